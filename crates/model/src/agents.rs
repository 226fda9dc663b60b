//! The agents that Skilltree can set up, and the state of what it installed for them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{Name, Result, RevisionId, SkillId, SkillRef, slug};

word_enum! {
    #[derive(PartialOrd, Ord)]
    Agent as "an agent that Skilltree can set up" {
        ClaudeCode = "claude-code",
        ClaudeDesktop = "claude-desktop",
        Codex = "codex",
        Cursor = "cursor",
        VsCode = "vscode",
        Gemini = "gemini",
    }
}

impl Agent {
    /// The agent that a person, or an MCP client introducing itself, means by a name.
    pub fn named(name: &str) -> Result<Self> {
        Ok(match slug(name).as_str() {
            "claude" | "claude-code" | "claudecode" => Self::ClaudeCode,
            "claude-desktop" | "desktop" | "claude-ai" => Self::ClaudeDesktop,
            "codex-cli" | "codex-mcp-client" => Self::Codex,
            "cursor-vscode" => Self::Cursor,
            "vs-code" | "code" | "visual-studio-code" | "copilot" | "github-copilot" => Self::VsCode,
            "gemini-cli" | "gemini-cli-mcp-client" => Self::Gemini,
            _ => name.parse()?,
        })
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::VsCode => "VS Code",
            Self::Gemini => "Gemini CLI",
        }
    }
}

/// How to set one agent up by hand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    pub agent: Agent,
    /// Where the text goes.
    pub place: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConnectRequest {
    pub agent: Agent,
    pub profile: Option<Name>,
    /// Adds the prompt hook; or, with `undo`, removes nothing else.
    pub hook: bool,
    pub undo: bool,
    pub dry_run: bool,
}

word_enum! {
    SetupPart as "a part of an agent's set-up" {
        Server = "server",
        Skill = "skill",
        Hook = "hook",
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConnectReport {
    pub agent: Agent,
    pub dry_run: bool,
    pub steps: Vec<SetupStep>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SyncRequest {
    pub agents: Vec<Agent>,
    pub skills: Vec<SkillRef>,
    pub profile: Option<Name>,
    pub remove: Vec<SkillId>,
    /// Moves every locked skill to its current revision.
    pub update: bool,
    /// Only compares.
    pub check: bool,
}

word_enum! {
    /// How a skill's folder stands to the lock file, or what a sync did about it.
    CopyState as "a copy's state" {
        Current = "current",
        Installed = "installed",
        Updated = "updated",
        Removed = "removed",
        Missing = "missing",
        /// An unedited copy of another revision than the locked one.
        Outdated = "outdated",
        /// An unedited copy that the lock file no longer lists.
        Unwanted = "unwanted",
        Edited = "edited",
        /// Something that Skilltree did not write is in the way.
        Blocked = "blocked",
        /// The library cannot supply the locked revision here.
        Unavailable = "unavailable",
    }
}

impl CopyState {
    pub fn is_drift(self) -> bool {
        !matches!(self, Self::Current | Self::Installed | Self::Updated | Self::Removed)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SyncedCopy {
    pub id: SkillId,
    pub revision: RevisionId,
    pub state: CopyState,
    /// Those that read this folder.
    pub agents: Vec<Agent>,
    pub path: Option<String>,
    /// The library's current revision, if that is another.
    pub newer: Option<RevisionId>,
    /// What is wrong, and what to do.
    pub advice: Option<String>,
    /// The command that the advice leads to.
    pub command: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SyncReport {
    pub lock_file: String,
    /// Whether the lock file was changed or, in a check, would be.
    pub lock_changed: bool,
    pub copies: Vec<SyncedCopy>,
}

impl SyncReport {
    pub fn drifted(&self) -> usize {
        self.copies.iter().filter(|copy| copy.state.is_drift()).count()
    }
}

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
    /// Its `skilltree` entry does not name this library.
    Elsewhere,
    Unreadable {
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentStatus {
    pub agent: Agent,
    /// The one line that sets it up.
    pub command: String,
    pub setup: SetupState,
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
    pub places: Vec<SyncedPlace>,
    /// Most recent first.
    pub clients: Vec<SeenClient>,
}
