//! What agents ask for, use and fail with.

use serde::{Deserialize, Serialize};

use crate::{AgentStatus, SkillId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LibraryUse {
    /// Most frequent first.
    pub gaps: Vec<Gap>,
    /// The active skills that were used most.
    pub most_used: Vec<SkillUse>,
    /// The active skills with no native use, and no handoff or report in the activity that is kept.
    pub never_used: Vec<SkillId>,
    /// Most failures first.
    pub failing: Vec<Failing>,
    pub active_skills: usize,
    /// Without them, the only native uses that are known are those that Claude Code counts.
    pub reads_transcripts: bool,
    pub context: ContextCost,
}

impl LibraryUse {
    /// Gaps come from this many of the newest routes that matched no skill.
    pub const ROUTES_READ: usize = 2_000;
    /// Failures come from this many of the newest reports.
    pub const REPORTS_READ: usize = 10_000;
}

/// A task that keeps coming, and that nothing fits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    /// As it was last asked.
    pub task: String,
    pub count: usize,
    /// A few of its other wordings.
    pub variants: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillUse {
    pub id: SkillId,
    /// Handoffs and native uses together.
    pub uses: usize,
    pub handoffs: usize,
}

/// By agents' own word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failing {
    pub id: SkillId,
    pub failed: usize,
    pub completed: usize,
    pub last_failure: String,
}

/// What an agent reads before every conversation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContextCost {
    /// The name and description of every skill that a model may invoke.
    pub listing_bytes: usize,
    /// Skilltree's instructions and tools.
    pub skilltree_bytes: usize,
    /// What the agents on this machine really carry, which the two figures above do not tell.
    pub agents: Vec<AgentStatus>,
}

impl ContextCost {
    /// Keeps the agents that are on this machine, and whose requests can be estimated.
    pub fn add_agents(&mut self, statuses: Vec<AgentStatus>) {
        self.agents.extend(statuses.into_iter().filter(|status| status.found && status.context.is_some()));
    }

    /// An estimate, at four bytes each.
    pub fn tokens(bytes: usize) -> usize {
        bytes.div_ceil(4)
    }
}
