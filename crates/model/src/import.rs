//! What an import did.

use serde::{Deserialize, Serialize};

use crate::SkillId;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ImportReport {
    pub added: Vec<SkillId>,
    pub updated: Vec<SkillId>,
    pub unchanged: Vec<SkillId>,
    /// Everything that was repaired, renamed or left out.
    pub problems: Vec<Problem>,
    /// Copies that were passed over for an identical one or a higher version.
    pub duplicates: Vec<Problem>,
    /// The examples that made way for the owner's first skills.
    pub archived_examples: Vec<SkillId>,
    /// False after a dry run, and after a strict import that met a problem.
    pub applied: bool,
}

impl ImportReport {
    pub fn skill_count(&self) -> usize {
        self.added.len() + self.updated.len() + self.unchanged.len()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Problem {
    pub path: String,
    pub message: String,
}

impl Problem {
    pub fn new(path: &std::path::Path, message: impl Into<String>) -> Self {
        Self { path: path.display().to_string(), message: message.into() }
    }
}

/// How far a long operation has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImportProgress {
    /// What is being done, as in `Reading`.
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
}

/// Where a skill came from, and why this copy was chosen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {}
