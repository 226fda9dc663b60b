//! Reading and replacing the whole database, whatever tables it has.

mod integrity;
mod replace;
mod schema;
mod withdrawals;

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor, Row};

pub use self::replace::Loader;
pub use self::schema::{Cell, Kind, Table, tables};
pub use self::withdrawals::Withdrawals;
use super::examples::EXAMPLES_SOURCE;
use super::migrate::{FORMAT, stored_format};
use super::{Dialect, Result, Store};

/// Tables that fill without the owner's doing, or that follow from `skills`. A row in any other is content.
const BOOKKEEPING: &[&str] = &[
    "changes",
    "chunks",
    "clients",
    "events",
    "file_parts",
    "history",
    "inspections",
    "library",
    "lineages",
    "revisions",
    "skills",
    "staging",
];

/// A connection of its own, so that long work takes none from requests. Dropping it undoes what is unfinished.
pub struct Session {
    connection: AnyConnection,
    dialect: Dialect,
}

impl Store {
    pub async fn session(&self) -> Result<Session> {
        Ok(Session { connection: self.pool.acquire().await?.detach(), dialect: self.dialect })
    }
}

impl Session {
    /// From now on, reads see the database as it is at this moment, while writers go on. Returns its format.
    pub async fn begin_snapshot(&mut self) -> Result<i64> {
        self.execute(match self.dialect {
            Dialect::Sqlite => "BEGIN",
            Dialect::Postgres => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        })
        .await?;
        stored_format(&mut self.connection).await
    }

    pub async fn end_snapshot(&mut self) -> Result<()> {
        self.execute("ROLLBACK").await
    }

    pub fn rows<'a>(&'a mut self, table: &'a Table) -> BoxStream<'a, Result<Vec<Cell>>> {
        let sql = format!("SELECT {} FROM \"{}\"", table.column_list(), table.name);
        let rows = sqlx::query(AssertSqlSafe(sql)).fetch(&mut self.connection);
        rows.err_into().and_then(move |row| std::future::ready(cells(table, &row))).boxed()
    }

    /// Whether the library holds anything but the untouched examples and their activity.
    pub async fn has_content(&mut self) -> Result<bool> {
        let own_skills = format!(
            "skills WHERE source <> '{}' OR revision_number > 1 OR filing = 'owner' OR owner_set_scope <> 0
             OR routing_notes <> ''",
            EXAMPLES_SOURCE
        );
        let mut places = vec![own_skills];
        for table in tables(FORMAT).await? {
            if !table.is_transient() && !BOOKKEEPING.contains(&table.name.as_str()) {
                places.push(format!("\"{}\"", table.name));
            }
        }
        for place in places {
            if self.has_rows(&place).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub async fn has_events(&mut self) -> Result<bool> {
        self.has_rows("events").await
    }

    pub async fn close(self) -> Result<()> {
        Ok(self.connection.close().await?)
    }

    async fn has_rows(&mut self, place: &str) -> Result<bool> {
        let query = sqlx::query(AssertSqlSafe(format!("SELECT 1 FROM {place} LIMIT 1")));
        Ok(!query.fetch_all(&mut self.connection).await?.is_empty())
    }

    async fn execute(&mut self, sql: &str) -> Result<()> {
        self.connection.execute(sqlx::raw_sql(AssertSqlSafe(sql))).await?;
        Ok(())
    }
}

fn cells(table: &Table, row: &AnyRow) -> Result<Vec<Cell>> {
    let mut cells = Vec::with_capacity(table.columns.len());
    for (place, column) in table.columns.iter().enumerate() {
        cells.push(match column.kind {
            Kind::Integer => Cell::Integer(row.try_get(place)?),
            Kind::Real => Cell::Real(row.try_get(place)?),
            Kind::Text => Cell::Text(row.try_get(place)?),
            Kind::Bytes => Cell::Bytes(row.try_get(place)?),
        });
    }
    Ok(cells)
}
