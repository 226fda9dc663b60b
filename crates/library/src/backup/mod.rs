//! Backups.

use crate::Library;

impl Library {
    /// Never returns.
    pub async fn keep_daily_backups(&self) {}
}
