//! Several skills for one task.

use serde::{Deserialize, Serialize};

use crate::{Provider, ScopeFilter, SkillId};

// An operation: agents read these doc comments.
/// Find several skills for a task that has several parts or sides. The list is empty if none fits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "operations", derive(schemars::JsonSchema))]
pub struct RecommendRequest {
    /// The task, in the user's words
    pub task: String,
    #[serde(default)]
    pub scope: ScopeFilter,
    #[cfg_attr(feature = "operations", schemars(range(min = 1)))]
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recommendations {
    /// Best first; empty when nothing fits.
    pub skills: Vec<Recommended>,
    /// Who chose.
    pub method: Provider,
    /// Why Jev did not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fallback_reason: Option<String>,
    /// How many skills were weighed. Fewer than `total` means that Jev rated the local router's shortlist.
    pub considered: usize,
    pub total: usize,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recommended {
    pub id: SkillId,
    pub description: String,
    /// Jev's rating, from 0 to 4; not a probability. Null when the local router chose.
    pub relevance: Option<f64>,
}
