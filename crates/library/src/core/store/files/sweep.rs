//! Deletes what was staged and never became part of a skill: the leavings of cancelled and killed imports.

use std::collections::HashSet;

use futures_util::TryStreamExt;
use jiff::SignedDuration;
use skilltree_model::FileInfo;
use sqlx::{AnyConnection, AssertSqlSafe};

use crate::core::store::revisions::LIVE;
use crate::core::store::rows::{self, Value};
use crate::core::store::{Reader, Result, Store, now};

/// Far longer than any writer takes from its last staged file to its commit.
const QUIET: SignedDuration = SignedDuration::from_hours(1);
const ROWS_PER_TRANSACTION: usize = 32;

/// Puts the next sweep off, and stops one that is under way.
pub(super) async fn note_use(connection: &mut AnyConnection) -> Result<()> {
    sqlx::query("UPDATE staging SET used_at = $1, needs_sweep = 1")
        .bind(now().as_millisecond())
        .execute(connection)
        .await?;
    Ok(())
}

impl Reader {
    async fn files_of_revisions(&self) -> Result<HashSet<String>> {
        let mut manifests = sqlx::query_scalar::<_, String>("SELECT manifest FROM revisions").fetch(&self.pool);
        let mut hashes = HashSet::new();
        while let Some(manifest) = manifests.try_next().await? {
            hashes.extend(serde_json::from_str::<Vec<FileInfo>>(&manifest)?.iter().map(|file| file.sha256.to_string()));
        }
        Ok(hashes)
    }
}

impl Store {
    /// Does nothing unless files were staged since the last sweep, and none lately.
    pub async fn sweep_staged(&self) -> Result<()> {
        let due = sqlx::query_scalar("SELECT used_at FROM staging WHERE needs_sweep = 1 AND used_at < $1");
        let due = due.bind((now() - QUIET).as_millisecond()).fetch_optional(&self.pool).await?;
        let Some(used_at) = due else { return Ok(()) };

        // In this order, so that whatever is left at any moment is whole.
        let unused = format!("SELECT id FROM revisions EXCEPT SELECT revision FROM {LIVE}");
        let revisions = sqlx::query_scalar(AssertSqlSafe(unused)).fetch_all(&self.pool).await?;
        self.delete("revisions WHERE id", revisions, used_at).await?;
        let mut used = self.files_of_revisions().await?;
        let parts: Vec<(String, String)> =
            sqlx::query_as("SELECT file, chunk FROM file_parts").fetch_all(&self.pool).await?;
        let (kept, unused): (Vec<_>, Vec<_>) = parts.into_iter().partition(|(file, _)| used.contains(file));
        self.delete("file_parts WHERE file", unused.into_iter().map(|(file, _)| file).collect(), used_at).await?;
        used.extend(kept.into_iter().map(|(_, chunk)| chunk));
        let mut chunks: Vec<String> = sqlx::query_scalar("SELECT hash FROM chunks").fetch_all(&self.pool).await?;
        chunks.retain(|hash| !used.contains(hash));
        self.delete("chunks WHERE hash", chunks, used_at).await?;

        sqlx::query("UPDATE staging SET needs_sweep = 0 WHERE used_at = $1")
            .bind(used_at)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// Deletes rows for as long as nobody has used the staging since `used_at`.
    async fn delete(&self, table_and_column: &'static str, keys: Vec<String>, used_at: i64) -> Result<()> {
        for keys in keys.chunks(ROWS_PER_TRANSACTION) {
            let mut transaction = self.begin(&self.writer).await?;
            // Locks the row, so that a writer who starts now waits for these deletions.
            let guard = sqlx::query("UPDATE staging SET used_at = used_at WHERE used_at = $1").bind(used_at);
            if guard.execute(&mut *transaction).await?.rows_affected() == 0 {
                break;
            }
            let sql = format!("DELETE FROM {table_and_column} IN {}", rows::placeholders(0, keys.len()));
            rows::bound(sql, keys.iter().map(Value::text)).execute(&mut *transaction).await?;
            transaction.commit().await?;
        }
        Ok(())
    }
}
