//! Installing skills in agents' own folders.

use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{Agent, MergeOutcome, Name, RevisionId, SkillId, SkillRef};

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
    /// The import of the locked revisions that the library lacked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restored: Option<Box<crate::ImportReport>>,
}

impl SyncReport {
    pub fn drifted(&self) -> usize {
        self.copies.iter().filter(|copy| copy.state.is_drift()).count()
    }
}

/// Moves skills into agents' own lists, or out of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InstallRequest {
    pub skills: Vec<SkillRef>,
    pub agents: Vec<Agent>,
    pub dry_run: bool,
}

word_enum! {
    /// Where a skill stands with one agent.
    Availability as "a skill's state in an agent" {
        /// In the agent's own folder and list.
        Installed = "installed",
        /// Out of the agent's context until Skilltree suggests it or hands it over.
        OnDemand = "on demand",
    }
}

/// A skill that lay in an agent's folder before Skilltree came. Only the agent's setting for it is changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MovedOriginal {
    pub id: SkillId,
    pub agent: Agent,
    pub path: String,
    pub state: Availability,
    pub changed: bool,
    /// Why it is not in the state that was asked for, and what to do.
    pub advice: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InstallReport {
    pub dry_run: bool,
    pub originals: Vec<MovedOriginal>,
    /// The copies of the skills that were named, and of those that they need.
    pub copies: Vec<SyncedCopy>,
}

/// An edit that was made in an installed copy, and what came of taking it into the library.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adopted {
    pub id: SkillId,
    pub path: String,
    pub outcome: MergeOutcome,
    /// The skill's copies that followed.
    pub copies: Vec<SyncedCopy>,
}
