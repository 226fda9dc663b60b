//! What the owner tells the router about a skill, without touching its files.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::SkillId;

/// A task that belongs to a skill, and so do tasks like it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExampleTask {
    pub id: String,
    pub skill_id: SkillId,
    pub task: String,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Teaching {
    /// Each skill's routing notes, where it has any.
    pub notes: Vec<RoutingNotes>,
    /// Oldest first.
    pub example_tasks: Vec<ExampleTask>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RoutingNotes {
    pub skill_id: SkillId,
    pub text: String,
}
