//! How routing is set up on this installation.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MeaningSetup {
    /// Why there is no model to route with.
    pub obstacle: Option<String>,
    /// Of the active skills, how many are embedded whole.
    pub embedded: usize,
    pub skills: usize,
}

/// Never holds a key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JevSetup {
    /// The model and where it is asked, or why it is not.
    pub state: Result<String, String>,
    /// Why the latest request with these settings failed, if it did.
    pub failure: Option<String>,
    /// The variables of the environment that choose a provider or a key. They outrank what was saved.
    pub from_environment: Vec<String>,
    /// The provider that the owner chose in Settings.
    pub saved_provider: Option<String>,
    /// Those to choose from; none where Jev cannot be set up.
    pub providers: Vec<String>,
}
