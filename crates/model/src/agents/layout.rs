//! Handing a skill over: how much is said, and where its files go on the agent's disk.

use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{BundlePath, FileInfo, RevisionId, SkillId, SkillRef};

word_enum! {
    /// Whom a route or a loaded skill is worded for: a model, or a program that wants every field.
    #[derive(Default)]
    Detail as "a level of detail" {
        #[default]
        Brief = "brief",
        Full = "full",
    }
}

/// A skill with its siblings around it, so that the paths in its instructions lead somewhere.
///
/// Every path starts at one top folder, which also stands for the root of the skill's plugin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub skill: PlacedSkill,
    pub siblings: Vec<PlacedSkill>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlacedSkill {
    pub id: SkillId,
    pub revision: RevisionId,
    pub folder: BundlePath,
    pub files: Vec<FileInfo>,
}

impl Layout {
    /// The loaded skill comes first.
    pub fn skills(&self) -> impl Iterator<Item = &PlacedSkill> {
        std::iter::once(&self.skill).chain(&self.siblings)
    }
}

impl PlacedSkill {
    pub fn pinned(&self) -> SkillRef {
        SkillRef { id: self.id.clone(), revision: Some(self.revision.to_string()) }
    }
}
