//! Letting old events expire.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use skilltree_model::{Result, Retention};

use super::{ActivityLog, PAUSE};
use crate::core::store::change;

const EXPIRY_INTERVAL: Duration = Duration::from_secs(3600);
/// Rewriting the database's files takes as long as copying them, so the hourly expiry does it only this often.
const REWRITE_INTERVAL: SignedDuration = SignedDuration::from_hours(24);

impl ActivityLog {
    pub async fn retention(&self) -> Result<Retention> {
        Ok(self.store.retention().await?)
    }

    /// Sets how long events are kept, deletes those that are older, and says how many they were.
    pub async fn set_retention(&self, retention: Retention) -> Result<usize> {
        let write = self.store.write(&self.owner).await?;
        write.set_retention(retention).await?;
        write.record(None, change("Set the activity to be kept", retention.to_string())).await?;
        write.commit().await?;
        self.expire_activity(SignedDuration::ZERO).await
    }

    /// Deletes expired events, and files that were staged in vain, now and once an hour. Never returns.
    pub(crate) async fn keep_expiring_activity(&self) {
        loop {
            if let Err(error) = self.store.sweep_staged().await {
                tracing::warn!("what cancelled imports left was not deleted: {}", skilltree_model::Error::from(error));
            }
            if let Err(error) = self.expire_activity(REWRITE_INTERVAL).await {
                tracing::warn!("old activity was not deleted: {}", error.with_hint());
            }
            tokio::time::sleep(EXPIRY_INTERVAL).await;
        }
    }

    async fn expire_activity(&self, rewrite_interval: SignedDuration) -> Result<usize> {
        let (now, mut expired) = (Timestamp::now(), 0);
        // Read for each batch, so that raising the setting stops a deletion that is under way.
        while let Some(days) = self.store.retention().await?.days {
            match self.store.expire_batch(now - SignedDuration::from_hours(24 * i64::from(days))).await? {
                0 => break,
                deleted => expired += deleted,
            }
            tokio::time::sleep(PAUSE).await;
        }
        if expired > 0 && self.store.claim_rewrite(rewrite_interval).await? {
            self.store.rewrite_activity().await?;
        } else if expired > 0 {
            self.store.truncate_log().await?;
        }
        Ok(expired)
    }
}
