//! A skill's history, and what differs between two of its revisions.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{BundlePath, Error, Result, RevisionId, SkillId, SkillState};

/// What came of a write.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Published {
    pub id: SkillId,
    pub revision: RevisionId,
    /// False if these files were current already, so that the history has no new entry.
    pub changed: bool,
    /// Whatever was repaired, left out or done otherwise than asked.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    pub id: SkillId,
    /// The current one.
    pub revision: RevisionId,
    pub state: SkillState,
    /// Newest first.
    pub entries: Vec<HistoryEntry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HistoryEntry {
    /// Counts from 1. A revision recurs when it is restored; a number never does.
    pub number: i64,
    pub revision: RevisionId,
    pub author: String,
    pub message: String,
    pub at: Timestamp,
    /// Whether its files were erased.
    pub purged: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diff {
    pub id: SkillId,
    /// Absent when `to` is the first revision.
    pub from: Option<RevisionId>,
    pub to: RevisionId,
    pub files: Vec<FileDiff>,
}

word_enum! {
    FileChange as "a change to a file" {
        Added = "added",
        Removed = "removed",
        Modified = "modified",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileDiff {
    pub path: BundlePath,
    pub change: FileChange,
    /// The hunks of a unified diff. Empty where `notes` tell the whole change.
    pub patch: String,
    /// What a patch does not show, such as a new executable bit.
    pub notes: Vec<String>,
}

/// What a purge erased, and what it had to leave.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Purged {
    pub id: SkillId,
    pub revision: RevisionId,
    pub erased: Vec<BundlePath>,
    /// Files that the current revision lacks, but that other revisions still hold.
    pub kept: Vec<KeptFile>,
    /// Other files, of any skill's revisions, that have what seems to be the secret.
    pub copies: Vec<KeptFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptFile {
    pub path: BundlePath,
    /// Each as `ID@REV`.
    pub holders: Vec<String>,
}

impl Purged {
    /// A first line on what was erased, then one for each file that may still hold the secret.
    pub fn lines(&self) -> Vec<String> {
        let erased = crate::count_of(self.erased.len(), "file");
        let kept = self.kept.iter().map(|file| {
            format!("{} is also in {}. If it holds the secret, purge there too.", file.path, file.holders.join(", "))
        });
        let copies = self.copies.iter().map(|file| {
            format!(
                "What seems to be the secret is still in {} of {}. Purge there too.",
                file.path,
                file.holders.join(", ")
            )
        });
        let first = format!("Purged {}@{}, erasing {erased}.", self.id, self.revision.short());
        [first].into_iter().chain(copies).chain(kept).collect()
    }
}

/// The revision that a write started from: its first digits, or `new` for a skill that does not exist yet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Base {
    #[default]
    New,
    Revision(String),
}

impl Base {
    pub fn is(&self, revision: &RevisionId) -> bool {
        matches!(self, Self::Revision(digits) if revision.starts_with(digits))
    }

    /// Refuses a write that did not start from the skill's current revision.
    pub fn check(&self, skill: &SkillId, current: &RevisionId) -> Result<()> {
        let (skill, current) = (skill.clone(), current.clone());
        match self {
            _ if self.is(&current) => Ok(()),
            Self::New => Err(Error::Exists { skill, current }),
            Self::Revision(digits) => Err(Error::Stale { skill, base: digits.chars().take(7).collect(), current }),
        }
    }
}

impl From<&RevisionId> for Base {
    fn from(revision: &RevisionId) -> Self {
        Self::Revision(revision.to_string())
    }
}

impl From<Base> for String {
    fn from(base: Base) -> Self {
        match base {
            Base::New => "new".to_owned(),
            Base::Revision(digits) => digits,
        }
    }
}

impl TryFrom<String> for Base {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        if text == "new" {
            Ok(Self::New)
        } else if (RevisionId::LEAST_DIGITS..=64).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_hexdigit()) {
            Ok(Self::Revision(text.to_ascii_lowercase()))
        } else {
            Err(Error::invalid(
                format!("`{}` is not a revision", crate::shorten(&text, 80)),
                "give at least the first four digits of the revision that you started from, or `new` for a new skill",
            ))
        }
    }
}

impl std::str::FromStr for Base {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.trim().to_owned().try_into()
    }
}
