//! Removing purged content from what a data folder derives from the library.
//!
//! Servers that share a PostgreSQL have a data folder each, and a purge cleans only that of the one that made it.

use std::fs;
use std::time::Duration;

use skilltree_model::{Error, Result};

use super::Purging;

/// Holds the library's id, and the change of the last purge that this data folder was cleaned after.
const LAST_PURGE: &str = "last-purge";
const RETRY: Duration = Duration::from_secs(30);

impl Purging {
    /// Follows every purge, whichever server made it and even if this one was stopped then. Never returns.
    pub(crate) async fn keep_following_purges(&self) {
        let (mut changes, mut seen) = (self.watcher.changes(), self.last_purge_followed());
        loop {
            match self.follow_purges(seen).await {
                Ok(change) => {
                    seen = change;
                    changes.next().await;
                }
                Err(error) => {
                    tracing::warn!("purged words may still be in the data folder: {}", error.with_hint());
                    tokio::time::sleep(RETRY).await;
                }
            }
        }
    }

    /// Returns the change up to which this data folder is clean.
    async fn follow_purges(&self, seen: i64) -> Result<i64> {
        let change = self.store.last_change().await?;
        if change > seen
            && let Some(purge) = self.store.last_purge_since(seen).await?
            && purge > self.last_purge_followed()
        {
            self.index.save_after(purge).await?;
            self.embedding.forget_stale_vectors().await?;
            self.loading.erase_purged_folders(&self.owner).await?;
            let note = self.data_dir.join(LAST_PURGE);
            fs::write(&note, format!("{} {purge}", self.library_id)).map_err(|cause| Error::file(&note, cause))?;
        }
        Ok(change)
    }

    fn last_purge_followed(&self) -> i64 {
        let note = fs::read_to_string(self.data_dir.join(LAST_PURGE)).unwrap_or_default();
        note.strip_prefix(&self.library_id).and_then(|change| change.trim().parse().ok()).unwrap_or(0)
    }
}
