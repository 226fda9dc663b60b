//! The schema's version, and the steps that lead to it.

use skilltree_model::Error;
use sqlx::AnyExecutor;

use super::{Dialect, Result, Store};

/// The SQL that leads to each format, for SQLite and for PostgreSQL. Never edit a step that was released.
const STEPS: &[(&str, &str)] = &[
    (include_str!("../../migrations/sqlite/1.sql"), include_str!("../../migrations/postgres/1.sql")),
    (
        concat!(
            include_str!("../../migrations/sqlite/2/workflows.sql"),
            include_str!("../../migrations/sqlite/2/activity.sql"),
            include_str!("../../migrations/sqlite/2/health.sql"),
            include_str!("../../migrations/sqlite/2/servers.sql")
        ),
        concat!(
            include_str!("../../migrations/postgres/2/workflows.sql"),
            include_str!("../../migrations/postgres/2/activity.sql"),
            include_str!("../../migrations/postgres/2/health.sql"),
            include_str!("../../migrations/postgres/2/servers.sql")
        ),
    ),
];
const FORMAT: i64 = STEPS.len() as i64;

impl Store {
    pub(super) async fn migrate(&self) -> Result<()> {
        // A new database has no such table; any other failure recurs below.
        if let Ok(format) = stored_format(&self.readers).await
            && pending_steps(format)?.is_empty()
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
        sqlx::raw_sql("CREATE TABLE IF NOT EXISTS format (version BIGINT NOT NULL)").execute(&mut *transaction).await?;
        let format = stored_format(&mut *transaction).await?;
        for ((sqlite, postgres), version) in pending_steps(format)?.iter().zip(format + 1..) {
            let step = if self.dialect == Dialect::Sqlite { sqlite } else { postgres };
            sqlx::raw_sql(*step).execute(&mut *transaction).await?;
            sqlx::query("INSERT INTO format (version) VALUES ($1)").bind(version).execute(&mut *transaction).await?;
        }
        if format == 0 {
            sqlx::query("INSERT INTO library (id, last_change, examples) VALUES ($1, 0, $2)")
                .bind(crate::access::random_hex::<8>()?)
                .bind(crate::examples::NOT_SEEDED)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }
}

async fn stored_format(executor: impl AnyExecutor<'_>) -> Result<i64> {
    Ok(sqlx::query_scalar("SELECT COALESCE(MAX(version), 0) FROM format").fetch_one(executor).await?)
}

fn pending_steps(format: i64) -> Result<&'static [(&'static str, &'static str)]> {
    Ok(STEPS.get(format as usize..).ok_or(Error::NewerFormat { found: format, supported: FORMAT })?)
}
