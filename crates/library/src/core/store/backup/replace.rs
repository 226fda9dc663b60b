//! Replacing every table in one transaction.

use skilltree_model::Error;
use sqlx::{AssertSqlSafe, Executor};

use super::Session;
use super::schema::{Cell, Table, tables};
use crate::core::store::migrate::{FORMAT, apply_steps};
use crate::core::store::{Dialect, Result, Store, rows};
use crate::secrets::random_hex;

const BYTES_PER_STATEMENT: usize = 2 << 20;

impl Store {
    /// Trades this store for the only connection that any Skilltree has to the database. None if others have one.
    pub async fn into_sole_session(self) -> Result<Option<Session>> {
        self.synced_writer.link.make_writable().await?;
        let connection = self.synced_writer.acquire().await?.detach();
        let mut session = Session { connection, dialect: self.dialect };
        self.close().await;
        let (claim, refusal) = match self.dialect {
            Dialect::Sqlite => {
                ("PRAGMA busy_timeout = 3000; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT", "5")
            }
            // Every connection of ours shares this lock, from whichever machine.
            Dialect::Postgres => (
                "SET lock_timeout = 3000; DO $$ BEGIN PERFORM pg_advisory_lock(4784); END $$; RESET lock_timeout",
                "55P03",
            ),
        };
        match session.connection.execute(sqlx::raw_sql(claim)).await {
            Ok(_) => Ok(Some(session)),
            Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(refusal) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

/// Fills a new library of some format. Until it is committed, the old one is untouched.
pub struct Loader<'session> {
    session: &'session mut Session,
    format: i64,
    expected: Vec<Table>,
    table: Option<Table>,
    waiting: Vec<Cell>,
    bytes: usize,
}

impl<'session> Loader<'session> {
    pub async fn begin(session: &'session mut Session, format: i64) -> Result<Self> {
        session.execute("BEGIN").await?;
        for table in tables(FORMAT).await?.into_iter().rev() {
            session.execute(&format!("DROP TABLE IF EXISTS \"{}\"", table.name)).await?;
        }
        session.execute("DELETE FROM format").await?;
        apply_steps(&mut session.connection, session.dialect, 0, format).await?;
        Ok(Self { session, format, expected: tables(format).await?, table: None, waiting: Vec::new(), bytes: 0 })
    }

    /// Only names that our own migrations have get into a statement, whatever a file says.
    pub async fn start_table(&mut self, table: &Table) -> Result<()> {
        self.flush().await?;
        if !self.expected.iter().any(|ours| ours.name == table.name && ours.columns == table.columns) {
            let cause = format!("the backup's table {:?} is not that of format {}", table.name, self.format);
            return Err(Error::invalid(cause, "restore it with the Skilltree that made it; nothing was changed").into());
        }
        // A migration may have put a first row there.
        self.session.execute(&format!("DELETE FROM \"{}\"", table.name)).await?;
        self.table = Some(table.clone());
        Ok(())
    }

    pub async fn add_row(&mut self, row: Vec<Cell>) -> Result<()> {
        let is_last = self.waiting.len() >= row.len() * (rows::ROWS_PER_STATEMENT - 1);
        self.bytes += row.iter().map(Cell::size).sum::<usize>();
        self.waiting.extend(row);
        if is_last || self.bytes >= BYTES_PER_STATEMENT {
            self.flush().await?;
        }
        Ok(())
    }

    /// Brings what was loaded up to the present format, and makes it the library, under a new id.
    pub async fn commit(mut self) -> Result<()> {
        self.flush().await?;
        let Self { session, format, expected, .. } = self;
        if session.dialect == Dialect::Postgres {
            advance_sequences(session, &expected).await?;
        }
        apply_steps(&mut session.connection, session.dialect, format, FORMAT).await?;
        let renewal = sqlx::query("UPDATE library SET id = $1").bind(random_hex::<8>()?);
        if renewal.execute(&mut session.connection).await?.rows_affected() != 1 {
            return Err(Error::invalid("the backup holds no library", "use another; nothing was changed").into());
        }
        session.execute("COMMIT").await
    }

    async fn flush(&mut self) -> Result<()> {
        let Some(table) = self.table.as_ref().filter(|_| !self.waiting.is_empty()) else { return Ok(()) };
        let width = table.columns.len();
        let tuples = rows::tuples(self.waiting.len().div_ceil(width), width);
        let sql = format!("INSERT INTO \"{}\" ({}) VALUES {tuples}", table.name, table.column_list());
        let query = self.waiting.drain(..).fold(sqlx::query(AssertSqlSafe(sql)), |query, cell| match cell {
            Cell::Integer(value) => query.bind(value),
            Cell::Real(value) => query.bind(value),
            Cell::Text(value) => query.bind(value),
            Cell::Bytes(value) => query.bind(value),
        });
        self.bytes = 0;
        query.execute(&mut self.session.connection).await?;
        Ok(())
    }
}

/// PostgreSQL does not count on from ids that it was given.
async fn advance_sequences(session: &mut Session, ours: &[Table]) -> Result<()> {
    let numbered: Vec<(String, String)> = sqlx::query_as(
        "SELECT table_name::text, column_name::text FROM information_schema.columns
         WHERE table_schema = current_schema() AND (is_identity = 'YES' OR column_default LIKE 'nextval(%')",
    )
    .fetch_all(&mut session.connection)
    .await?;
    for (table, column) in numbered {
        if ours.iter().any(|own| own.name == table) {
            let sequence = format!("pg_get_serial_sequence('\"{table}\"', '{column}')");
            session.execute(&format!("SELECT setval({sequence}, MAX(\"{column}\")) FROM \"{table}\"")).await?;
        }
    }
    Ok(())
}
