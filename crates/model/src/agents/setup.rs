//! Connecting an agent and putting its skills on demand.

use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{Agent, Error, ImportReport, Name, SkillCounts};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConnectRequest {
    pub agent: Agent,
    pub profile: ProfileChoice,
    /// Adds the prompt hook; or, with `undo`, removes nothing else.
    pub hook: bool,
    pub undo: bool,
    pub dry_run: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ProfileChoice {
    /// The one that the agent has, if it has one.
    #[default]
    Keep,
    Use(Name),
    Drop,
}

impl ProfileChoice {
    pub fn applied_to(&self, current: Option<Name>) -> Option<Name> {
        match self {
            Self::Keep => current,
            Self::Use(profile) => Some(profile.clone()),
            Self::Drop => None,
        }
    }
}

word_enum! {
    SetupPart as "a part of an agent's set-up" {
        Server = "server",
        Skill = "skill",
        Hook = "hook",
        /// The hook that updates a team's installed skills when the agent starts.
        StartHook = "start-hook",
        Permission = "permission",
        /// The settings that keep skills out of the agent's own list.
        OnDemand = "on-demand",
    }
}

impl SetupPart {
    pub fn label(self) -> &'static str {
        match self {
            Self::Server => "MCP server",
            Self::Skill => "bootstrap skill",
            Self::Hook => "prompt hook",
            Self::StartHook => "start hook",
            Self::Permission => "permission to read",
            Self::OnDemand => "skills on demand",
        }
    }
}

word_enum! {
    SetupChange as "a change to an agent's set-up" {
        Added = "added",
        Updated = "updated",
        Unchanged = "unchanged",
        Removed = "removed",
        /// Someone else wrote or edited it.
        Kept = "kept",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetupStep {
    pub part: SetupPart,
    pub change: SetupChange,
    pub path: String,
}

impl SetupStep {
    pub fn changes_something(&self) -> bool {
        !matches!(self.change, SetupChange::Unchanged | SetupChange::Kept)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConnectReport {
    pub agent: Agent,
    pub dry_run: bool,
    pub steps: Vec<SetupStep>,
    /// What the user should know or do next, in sentences.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SetupRequest {
    /// Every agent on this machine, if empty.
    pub agents: Vec<Agent>,
    pub profile: ProfileChoice,
    pub dry_run: bool,
}

word_enum! {
    /// Why `setup` leaves a skill in an agent's own list.
    #[derive(PartialOrd, Ord)]
    KeptBecause as "a reason to keep a skill installed" {
        Chosen = "chosen",
        Always = "always",
        Used = "used",
        Native = "native",
        Manual = "manual",
        NotServed = "not-served",
        BuiltInName = "built-in-name",
        Plugin = "plugin",
    }
}

impl KeptBecause {
    pub fn label(self) -> &'static str {
        match self {
            Self::Chosen => "chosen by you",
            Self::Always => "must always apply",
            Self::Used => "used most",
            Self::Native => "needs the agent's own features",
            Self::Manual => "started only by name",
            Self::NotServed => "Skilltree cannot serve it to this agent",
            Self::BuiltInName => "has the name of a built-in skill",
            Self::Plugin => "part of a plugin, which is switched only as a whole",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptSkill {
    /// As the agent lists it.
    pub name: String,
    pub reason: KeptBecause,
}

/// What `setup` did, or would do, for one agent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentSetup {
    pub agent: Agent,
    pub steps: Vec<SetupStep>,
    pub skills: SkillCounts,
    pub kept: Vec<KeptSkill>,
    /// Estimated bytes that skills and Skilltree add to a conversation's first request. Absent where it is unknown.
    pub context: Option<ContextChange>,
    pub notes: Vec<String>,
    /// Why this agent was left as it was.
    pub error: Option<Error>,
}

impl AgentSetup {
    pub fn new(agent: Agent, steps: Result<Vec<SetupStep>, Error>) -> Self {
        let (skills, kept, context, notes) = Default::default();
        Self {
            agent,
            error: steps.as_ref().err().cloned(),
            steps: steps.unwrap_or_default(),
            skills,
            kept,
            context,
            notes,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContextChange {
    pub before_bytes: usize,
    pub after_bytes: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetupReport {
    pub dry_run: bool,
    /// The agents' folders that are imported and watched or, after an undo, no longer watched.
    pub folders: Vec<String>,
    /// How many skills in them the library lacked.
    pub new_skills: usize,
    pub import: Option<ImportReport>,
    pub agents: Vec<AgentSetup>,
}

impl SetupReport {
    pub fn changes_something(&self) -> bool {
        self.new_skills > 0 || self.agents.iter().flat_map(|agent| &agent.steps).any(SetupStep::changes_something)
    }
}
