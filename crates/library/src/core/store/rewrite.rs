//! Rewriting the database's files, where rows that were changed or deleted would otherwise linger.

use std::time::{Duration, Instant};

use sqlx::AssertSqlSafe;

use super::{Dialect, Result, Store};

const LONGEST_WAIT: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(20);

impl Store {
    /// Rewrites SQLite's file, or these tables of PostgreSQL. False if another reader kept the old rows alive.
    pub(super) async fn rewrite_files(&self, tables: &'static str) -> Result<bool> {
        if self.dialect == Dialect::Sqlite {
            self.synced_writer.link.make_writable().await?;
            sqlx::raw_sql("VACUUM").execute(&self.synced_writer).await?;
            return self.truncate_log().await;
        }
        let is_alone = self.outlast_open_transactions().await?;
        // The planner's statistics keep samples of values, so they are made anew too.
        sqlx::raw_sql(AssertSqlSafe(format!("VACUUM (FULL, ANALYZE) {tables}"))).execute(&self.synced_writer).await?;
        Ok(is_alone)
    }

    /// Empties SQLite's log, which holds rows as they were before. False if another program is reading it.
    pub async fn truncate_log(&self) -> Result<bool> {
        let checkpoint = sqlx::query_scalar::<_, i64>("PRAGMA wal_checkpoint(TRUNCATE)");
        Ok(self.dialect == Dialect::Postgres || checkpoint.fetch_all(&self.synced_writer).await? == [0])
    }

    /// PostgreSQL copies a deleted row into the new file while any transaction that is older than the deletion is open.
    async fn outlast_open_transactions(&self) -> Result<bool> {
        let present: i64 = sqlx::query_scalar("SELECT txid_current()").fetch_one(&self.synced_writer).await?;
        let began = Instant::now();
        while began.elapsed() < LONGEST_WAIT {
            // Writers count in any database of the server, and readers only in this one.
            let older = sqlx::query(
                "SELECT 1 FROM pg_stat_activity WHERE txid_snapshot_xmin(txid_current_snapshot()) <= $1
                 OR (datname = current_database() AND age(backend_xmin) >= age(CAST(CAST($1 % 4294967296 AS TEXT) AS xid)))",
            );
            if older.bind(present).fetch_optional(&self.pool).await?.is_none() {
                return Ok(true);
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(false)
    }
}
