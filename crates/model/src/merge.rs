//! What stands in the way when two changes to one skill are merged.

use serde::{Deserialize, Serialize};

use crate::{BundlePath, Proposed, Published, RevisionId, SkillId};

/// What became of an edit that may have started from an earlier revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MergeOutcome {
    Published(Published),
    /// The caller may only propose.
    Proposed(Box<Proposed>),
    /// Nothing was changed. `current` is the revision that the edit overlaps with.
    Conflicts {
        skill: SkillId,
        current: RevisionId,
        files: Vec<FileConflict>,
    },
}

impl MergeOutcome {
    /// What was repaired or left out, if the edit was saved.
    pub fn notes_mut(&mut self) -> Option<&mut Vec<String>> {
        match self {
            Self::Published(published) => Some(&mut published.notes),
            Self::Proposed(proposed) => Some(&mut proposed.notes),
            Self::Conflicts { .. } => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileConflict {
    pub path: BundlePath,
    /// None if the file cannot be merged by line, because it is not text, is too long, or was deleted on one side.
    pub overlaps: Vec<LineConflict>,
    /// The merged text, with both sides of each overlap between git's markers.
    #[serde(skip)]
    pub marked: Option<String>,
}

/// Lines that both sides changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineConflict {
    /// Where they would begin in the merged file, from 1.
    pub line: usize,
    /// As the skill's current revision has them.
    pub current: String,
    pub incoming: String,
}

impl FileConflict {
    pub const WHOLE_FILE: &str = "both sides changed this file, and it cannot be merged line by line";

    pub fn whole(path: BundlePath) -> Self {
        Self { path, overlaps: Vec::new(), marked: None }
    }
}
