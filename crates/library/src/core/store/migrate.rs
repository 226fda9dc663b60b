//! The schema's version, and the steps that lead to it.

use skilltree_model::Error;
use sqlx::{AnyConnection, AnyExecutor, Executor};

use super::examples::ExampleState;
use super::{Dialect, Result, Store, format_3};
use crate::secrets::random_hex;

/// The SQL that leads to each format, for SQLite and for PostgreSQL. Never edit a step that was released.
const STEPS: &[(&str, &str)] = &[
    (include_str!("../../../migrations/sqlite/1.sql"), include_str!("../../../migrations/postgres/1.sql")),
    (include_str!("../../../migrations/sqlite/2.sql"), include_str!("../../../migrations/postgres/2.sql")),
    (include_str!("../../../migrations/sqlite/3.sql"), include_str!("../../../migrations/postgres/3.sql")),
];
pub(super) const FORMAT: i64 = STEPS.len() as i64;
const FORMAT_TABLE: &str = "CREATE TABLE IF NOT EXISTS format (version BIGINT NOT NULL)";

impl Store {
    /// The newest format that this build reads, and the one that it writes.
    pub const FORMAT: i64 = FORMAT;

    pub(super) async fn migrate<Backup>(&self, back_up: impl FnOnce(Self) -> Backup) -> Result<()>
    where
        Backup: Future<Output = skilltree_model::Result<()>>,
    {
        // A new database has no such table; any other failure recurs below.
        if let Ok(format) = stored_format(&self.pool).await
            && is_current(format)?
        {
            return Ok(());
        }
        if self.dialect == Dialect::Sqlite {
            sqlx::raw_sql("PRAGMA journal_mode = WAL").execute(&self.synced_writer).await?;
        }
        let mut transaction = self.begin(&self.synced_writer).await?;
        if self.dialect == Dialect::Postgres {
            // Servers on other machines do not share the data folder's lock.
            sqlx::raw_sql("DO $$ BEGIN PERFORM pg_advisory_xact_lock(4783); END $$").execute(&mut *transaction).await?;
        }
        transaction.execute(sqlx::raw_sql(FORMAT_TABLE)).await?;
        let format = stored_format(&mut *transaction).await?;
        if !is_current(format)? && format > 0 && self.dialect == Dialect::Sqlite {
            // Writers are held off by now, so the backup lacks nothing.
            back_up(self.clone()).await?;
        }
        apply_steps(&mut transaction, self.dialect, format, FORMAT).await?;
        if format == 0 {
            sqlx::query("INSERT INTO library (id, last_change, examples) VALUES ($1, 0, $2)")
                .bind(random_hex::<8>()?)
                .bind(ExampleState::NotAdded.as_str())
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }
}

/// Leads a database from one format to a later one.
pub(super) async fn apply_steps(connection: &mut AnyConnection, dialect: Dialect, from: i64, to: i64) -> Result<()> {
    connection.execute(sqlx::raw_sql(FORMAT_TABLE)).await?;
    for version in from + 1..=to {
        let (sqlite, postgres) = STEPS[version as usize - 1];
        connection.execute(sqlx::raw_sql(if dialect == Dialect::Sqlite { sqlite } else { postgres })).await?;
        if version == 3 {
            format_3::read_revisions_again(connection).await?;
        }
        sqlx::query("INSERT INTO format (version) VALUES ($1)").bind(version).execute(&mut *connection).await?;
    }
    Ok(())
}

pub(super) async fn stored_format(executor: impl AnyExecutor<'_>) -> Result<i64> {
    Ok(sqlx::query_scalar("SELECT COALESCE(MAX(version), 0) FROM format").fetch_one(executor).await?)
}

fn is_current(format: i64) -> Result<bool> {
    match format {
        0..=FORMAT => Ok(format == FORMAT),
        _ => Err(Error::NewerFormat { found: format, supported: FORMAT }.into()),
    }
}
