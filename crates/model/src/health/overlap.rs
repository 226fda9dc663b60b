//! Skills that get in each other's way.

use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{SkillId, count_of};

word_enum! {
    OverlapKind as "a kind of overlap" {
        /// A trigger test of one goes to the other, or agents' routes keep stopping between the two.
        Contested = "contested",
        Duplicate = "duplicate",
        /// Their descriptions claim the same tasks.
        Alike = "alike",
    }
}

impl OverlapKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Contested => "Take each other's tasks",
            Self::Duplicate => "Near-duplicates",
            Self::Alike => "Claim the same tasks",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlap {
    pub kind: OverlapKind,
    /// In order of id.
    pub skills: [SkillId; 2],
    /// From 0 to 1: of duplicates' instructions, or of descriptions. Absent for contested tasks.
    pub likeness: Option<f64>,
    /// The tasks that they contest.
    pub tasks: Vec<String>,
}

impl Overlap {
    pub fn in_words(&self) -> String {
        let likeness = (self.likeness.unwrap_or_default() * 100.0).round();
        match self.kind {
            OverlapKind::Contested => format!("they contest {}", count_of(self.tasks.len(), "task")),
            OverlapKind::Duplicate => format!("about {likeness}% of their text is the same"),
            OverlapKind::Alike => format!("their descriptions are {likeness}% alike"),
        }
    }
}

/// A skill that would get another's tasks if that one were gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SimilarSkill {
    pub id: SkillId,
    pub description: String,
    pub is_duplicate: bool,
}
