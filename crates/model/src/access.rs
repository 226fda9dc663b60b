//! Keys that agents present over HTTP.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Name;

/// A key that was just made. Only its hash is kept, so this is the one time that it can be shown.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NewKey {
    pub id: String,
    pub key: String,
    pub profile: Name,
}

impl std::fmt::Debug for NewKey {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("NewKey").field("id", &self.id).finish_non_exhaustive()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KeyInfo {
    pub id: String,
    pub profile: Name,
    /// Whose key it is, in the owner's words.
    pub label: String,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    /// To the minute.
    pub last_used_at: Option<Timestamp>,
}

impl KeyInfo {
    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeyOptions {
    pub label: String,
    /// A span such as `30d`, a date or a timestamp.
    pub expires: Option<String>,
}
