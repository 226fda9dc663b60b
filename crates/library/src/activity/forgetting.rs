//! Clearing task text, and letting old events expire.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use skilltree_model::{Result, Retention, count_of};

use super::{change, event_number};
use crate::{Caller, Library};

const EXPIRY_INTERVAL: Duration = Duration::from_secs(3600);
/// Other processes poll for SQLite's lock, and would never find it free between batches that follow at once.
const PAUSE: Duration = Duration::from_millis(8);

/// Whose task text to clear.
pub enum Clearing {
    Everything,
    /// Those of the events with these ids.
    Events(Vec<String>),
}

impl Library {
    /// Erases tasks and whatever may quote them, and says how many events had any. The events themselves stay.
    pub async fn clear_task_text(&self, caller: &Caller, clearing: Clearing) -> Result<usize> {
        caller.require_owner("clear task text")?;
        let mut ranges = Vec::new();
        match clearing {
            Clearing::Everything => ranges.push((0, self.store().last_event().await?)),
            Clearing::Events(ids) => {
                for id in ids {
                    let number = event_number(&self.event(caller, &id).await?.id)?;
                    ranges.push((number, number));
                }
            }
        }
        let mut cleared = 0;
        for (mut first, last) in ranges {
            while let Some((count, reached)) = self.store().clear_batch(first, last).await? {
                (cleared, first) = (cleared + count, reached + 1);
                tokio::time::sleep(PAUSE).await;
            }
        }
        if cleared > 0 {
            let mut write = self.store().write().await?;
            write.record(caller, None, change("Cleared the task text of", count_of(cleared, "event"))).await?;
            write.commit().await?;
            self.store().empty_log().await?;
        }
        Ok(cleared)
    }

    pub async fn retention(&self, caller: &Caller) -> Result<Retention> {
        caller.require_owner("read the settings")?;
        Ok(self.store().retention().await?)
    }

    /// Sets how long events are kept, deletes those that are older, and says how many they were.
    pub async fn set_retention(&self, caller: &Caller, retention: Retention) -> Result<usize> {
        caller.require_owner("set how long the activity is kept")?;
        let mut write = self.store().write().await?;
        write.set_retention(retention).await?;
        write.record(caller, None, change("Set the activity to be kept", retention.to_string())).await?;
        write.commit().await?;
        self.expire_activity().await
    }

    /// Deletes expired events now and once an hour. Never returns.
    pub async fn keep_expiring_activity(&self) {
        loop {
            if let Err(error) = self.expire_activity().await {
                tracing::warn!("old activity was not deleted: {}", error.with_hint());
            }
            tokio::time::sleep(EXPIRY_INTERVAL).await;
        }
    }

    async fn expire_activity(&self) -> Result<usize> {
        let (now, mut expired) = (Timestamp::now(), 0);
        // Read for each batch, so that raising the setting stops a deletion that is under way.
        while let Some(days) = self.store().retention().await?.days {
            match self.store().expire_batch(now - SignedDuration::from_hours(24 * i64::from(days))).await? {
                0 => break,
                deleted => expired += deleted,
            }
            tokio::time::sleep(PAUSE).await;
        }
        Ok(expired)
    }
}
