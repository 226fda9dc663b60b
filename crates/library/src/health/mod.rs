//! What is wrong with a library.

use crate::Library;

#[derive(Default)]
pub(crate) struct Memory {}

impl Library {
    /// Never returns.
    pub async fn keep_health_current(&self) {}
}
