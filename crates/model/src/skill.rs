//! A skill as lists, pages and agents see it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{BundlePath, ContentHash, Placement, Provenance, RevisionId, SkillId, SkillRef};

word_enum! {
    /// Which part of life a skill belongs to.
    #[derive(Default)]
    Scope as "a skill's scope" {
        Work = "work",
        Personal = "personal",
        #[default]
        Both = "both",
    }
}

impl Scope {
    pub fn label(self) -> &'static str {
        match self {
            Self::Work => "Work",
            Self::Personal => "Personal",
            Self::Both => "Work and personal",
        }
    }
}

word_enum! {
    /// Which part of life a caller is asking about.
    #[derive(Default)]
    ScopeFilter as "a scope" {
        #[default]
        All = "all",
        Work = "work",
        Personal = "personal",
    }
}

impl ScopeFilter {
    pub fn admits(self, scope: Scope) -> bool {
        !matches!((self, scope), (Self::Work, Scope::Personal) | (Self::Personal, Scope::Work))
    }
}

word_enum! {
    /// Agents get only active skills.
    SkillState as "a skill's state" {
        Active = "active",
        Archived = "archived",
        /// Waiting for the owner's review.
        Held = "held",
    }
}

word_enum! {
    /// Who put a skill where it is in the tree.
    Filing as "a way of filing" {
        Unfiled = "unfiled",
        /// By keywords, or by a declared category alone, until the embedding model has seen the skill.
        Provisional = "provisional",
        /// By the skill's content. It stays there as the library grows.
        Automatic = "automatic",
        /// The skill's own frontmatter.
        Declared = "declared",
        /// The owner, whom no import overrules.
        Owner = "owner",
    }
}

impl Filing {
    pub fn label(self) -> &'static str {
        match self {
            Self::Unfiled => "Not yet",
            Self::Provisional => "Automatically, for now",
            Self::Automatic => "Automatically",
            Self::Declared => "As it declares",
            Self::Owner => "By you",
        }
    }
}

/// One line of the catalog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillSummary {
    pub id: SkillId,
    /// The name as its author typed it.
    pub title: String,
    pub description: String,
    /// As typed; never invented.
    pub version: Option<String>,
    pub revision: RevisionId,
    pub category: String,
    pub branch: String,
    pub filing: Filing,
    pub scope: Scope,
    pub state: SkillState,
    /// The folder in which agents get this skill; everywhere if absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// A workflow is kept as a skill whose files are generated, so it has a history, a place and grants like any other.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_workflow: bool,
}

impl SkillSummary {
    pub fn placement(&self) -> Placement {
        Placement { category: self.category.clone(), branch: self.branch.clone() }
    }

    /// This skill at this very revision.
    pub fn pinned(&self) -> SkillRef {
        SkillRef { id: self.id.clone(), revision: Some(self.revision.to_string()) }
    }

    pub fn place(&mut self, placement: Placement, filing: Filing) {
        (self.category, self.branch, self.filing) = (placement.category, placement.branch, filing);
    }
}

/// One revision of a skill, whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skill {
    #[serde(flatten)]
    pub summary: SkillSummary,
    /// The whole `SKILL.md`, unchanged.
    pub instructions: String,
    pub files: Vec<FileInfo>,
    pub updated_at: Timestamp,
    /// The folder that it was imported from. Only the owner is told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// Only the owner is told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
}

/// One entry of a revision's manifest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileInfo {
    pub path: BundlePath,
    pub bytes: u64,
    pub sha256: ContentHash,
    pub executable: bool,
}

/// Which skills to list: by id, or best first when there are words to look for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillQuery {
    pub words: Option<String>,
    pub scope: ScopeFilter,
    pub category: Option<String>,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillPage {
    pub skills: Vec<SkillSummary>,
    /// How many skills match, on all pages.
    pub total: usize,
}
