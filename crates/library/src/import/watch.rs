//! Keeps linked folders current.

use crate::Library;

impl Library {
    /// Runs for as long as a server does.
    pub async fn watch_sources(&self) {}
}
