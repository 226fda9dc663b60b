//! Why a task did, or did not, go to a skill.

use serde::{Deserialize, Serialize};

use crate::{Name, Route, ScopeFilter, SkillId};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WhyRequest {
    pub task: String,
    /// The leading skill if absent.
    pub skill: Option<SkillId>,
    pub scope: ScopeFilter,
    /// Route as an agent that works in this folder, given by its real path.
    pub project: Option<String>,
    /// Route as an agent with this profile.
    pub profile: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// The local router's route, as it is now. It is not recorded, and so has no id.
    pub route: Route,
    /// How many skills competed.
    pub pool: usize,
    /// The skill that was asked about.
    pub skill: Option<Standing>,
    /// The leading skill, unless that is the one.
    pub leader: Option<Standing>,
}

/// How one skill fares with a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    pub id: SkillId,
    pub description: String,
    /// From 1. Absent if it did not compete, or nothing speaks for it.
    pub rank: Option<usize>,
    pub probability: f64,
    /// The task's words that its name, description, tags or routing notes have.
    pub words_in_description: Vec<String>,
    /// Those that only its instructions have, where they count for less.
    pub words_in_instructions: Vec<String>,
    pub words_missing: Vec<String>,
    /// Why it was or was not chosen, in sentences.
    pub reasons: Vec<String>,
}
