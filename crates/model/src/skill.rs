//! A skill as lists, pages and agents see it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{BundlePath, ContentHash, RevisionId, SkillId};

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
        /// The skill's own frontmatter.
        Declared = "declared",
        /// The owner, whom no import overrules.
        Owner = "owner",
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
}

/// One entry of a revision's manifest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileInfo {
    pub path: BundlePath,
    pub bytes: u64,
    pub sha256: ContentHash,
    pub executable: bool,
}

word_enum! {
    Encoding as "an encoding" {
        Utf8 = "utf8",
        Base64 = "base64",
    }
}

/// A stretch of a file. `bytes` and `sha256` describe the whole file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileContent {
    #[serde(flatten)]
    pub file: FileInfo,
    pub content: String,
    pub encoding: Encoding,
    /// The byte at which the rest begins, if the file goes on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<u64>,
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
