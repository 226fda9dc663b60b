//! The lock file: which revisions go to which agents. It holds no credential, and names no folder to write to.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::{Deserialize, Serialize};
use skilltree_model::{Agent, Error, Name, Result, RevisionId, SkillId};

use crate::files::{self, Readers};
use crate::place::Place;

pub(crate) const LOCK_NAME: &str = "skilltree.lock";
const VERSION: u64 = 2;
/// Room for 100,000 skills.
const MAX_BYTES: u64 = 32 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    pub skills: BTreeMap<SkillId, Locked>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Locked {
    pub revision: RevisionId,
    pub agents: BTreeSet<Agent>,
    /// The profile that brought the skill, unless it was chosen by name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<LockedSource>,
    /// The address of the team's server that has the skill. It only chooses among the servers that the user has a key for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// Whether a team's skill was chosen at this very revision, and so does not follow the server by itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
}

/// Where a library that lacks a locked revision can get it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LockedSource {
    /// As `import` takes it.
    pub git: String,
    pub commit: String,
}

impl Locked {
    pub fn new(revision: RevisionId, agents: BTreeSet<Agent>) -> Self {
        Self { revision, agents, profile: None, source: None, server: None, pinned: false }
    }

    fn fits_version_1(&self) -> bool {
        self.source.is_none()
            && self.server.is_none()
            && !self.pinned
            && self.agents.iter().all(|agent| agent.can_be_set_up())
    }
}

impl Lock {
    pub fn read(place: &Place) -> Result<Option<Self>> {
        let path = place.lock_file();
        if let (Some(_), Ok(metadata)) = (&place.project, fs::symlink_metadata(&path)) {
            if !metadata.is_file() {
                let cause = format!("{} is not a plain file", path.display());
                return Err(Error::invalid(cause, "a project's lock file cannot be a link; put the file itself there"));
            }
            if metadata.len() > MAX_BYTES {
                return Err(Error::too_large(path.display().to_string(), "32 MiB"));
            }
        }
        files::read_versioned(&path, VERSION, "fix it, or delete it and choose the skills again; nothing was changed")
    }

    pub fn write(&self, place: &Place) -> Result<()> {
        // A file that needs nothing newer stays readable for a teammate who has not upgraded.
        let version = if self.skills.values().all(Locked::fits_version_1) { 1 } else { VERSION };
        files::write_versioned(&place.lock_file(), version, self, Readers::Everyone)
    }
}
