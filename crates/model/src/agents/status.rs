//! How each agent stands now: its connection, its skills and what they cost.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Agent, Name, Result, SkillId, SyncedCopy, grouped};

/// An MCP client, under the name that it gives itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SeenClient {
    pub name: String,
    pub channel: String,
    pub seen_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum SetupState {
    NotSetUp,
    SetUp {
        hook: bool,
    },
    /// Its entry names the address of the server that is asking.
    OverHttp,
    /// Its entry names this library, but cannot start it.
    Broken {
        reason: String,
    },
    /// Its `skilltree` entry does not name this library.
    Elsewhere,
    Unreadable {
        reason: String,
    },
}

impl SetupState {
    pub fn is_connected(&self) -> bool {
        matches!(self, Self::SetUp { .. } | Self::OverHttp)
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::NotSetUp => "not connected",
            Self::SetUp { hook: false } => "connected",
            Self::SetUp { hook: true } => "connected, with the hook",
            Self::OverHttp => "connected over HTTP",
            Self::Broken { .. } => "broken",
            Self::Elsewhere => "connected to something else",
            Self::Unreadable { .. } => "unreadable",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillCounts {
    pub installed: usize,
    pub on_demand: usize,
    pub archived: usize,
}

impl std::fmt::Display for SkillCounts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [installed, on_demand, archived] = [self.installed, self.on_demand, self.archived].map(grouped);
        write!(formatter, "{installed} installed, {on_demand} on demand, {archived} archived")
    }
}

/// Estimated bytes in the first request of each conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentContext {
    /// The agent's own list of the user's skills.
    pub skills_bytes: usize,
    /// Skilltree's tools, instructions and bootstrap skill, and a line from the hook.
    pub skilltree_bytes: usize,
    /// What the list would take if Skilltree kept nothing out of it.
    pub without_skilltree_bytes: usize,
}

impl AgentContext {
    pub fn total_bytes(&self) -> usize {
        self.skills_bytes + self.skilltree_bytes
    }
}

/// Something that keeps an agent from getting the most out of the library.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentWarning {
    pub message: String,
    pub hint: String,
}

impl std::fmt::Display for AgentWarning {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}; {}.", self.message, self.hint)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentStatus {
    pub agent: Agent,
    /// Whether it has been used on this machine.
    pub found: bool,
    /// The one line that connects it.
    pub command: String,
    pub setup: SetupState,
    /// Whether `setup` has changed anything that it could take back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub can_undo: bool,
    pub profile: Option<Name>,
    /// The team's server whose skills it gets too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    pub skills: SkillCounts,
    /// The installed skills, by the names that the agent lists.
    pub installed_skills: Vec<String>,
    /// Absent for an agent whose requests were never measured.
    pub context: Option<AgentContext>,
    pub warnings: Vec<AgentWarning>,
}

/// The global folders, or one project's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SyncedPlace {
    pub project: Option<String>,
    /// The one line that syncs it.
    pub command: String,
    pub copies: Result<Vec<SyncedCopy>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentOverview {
    pub agents: Vec<AgentStatus>,
    /// The agents on this machine that Skilltree can only install skills for.
    pub others: Vec<crate::AgentFolders>,
    pub places: Vec<SyncedPlace>,
    /// Most recent first.
    pub clients: Vec<SeenClient>,
}

/// The agents on this machine, and what only the owner can move on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    pub agents: Vec<AgentStatus>,
    pub waiting: Waiting,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiting {
    pub held: Vec<SkillId>,
    pub conflicts: Vec<SkillId>,
    pub proposals: usize,
    /// Workflow runs that wait for a person, or have a failed step.
    pub runs: usize,
    /// The commands that sync the places whose copies are not as locked.
    pub syncs: Vec<String>,
}
