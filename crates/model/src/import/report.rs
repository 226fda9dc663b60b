//! What an import did.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::health::TriggerResult;
use crate::{BundlePath, Diff, Error, OfferedSkill, RevisionId, SkillId, count_of, grouped};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ImportReport {
    pub added: Vec<SkillId>,
    pub updated: Vec<SkillId>,
    pub unchanged: Vec<SkillId>,
    /// Those of the updated skills whose edit in Skilltree was merged with their source's change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub merged: Vec<SkillId>,
    /// Changed in the same lines in their source and in Skilltree. The edit stays current.
    pub conflicts: Vec<SkillId>,
    /// No longer found in their source, and kept.
    pub missing: Vec<SkillId>,
    /// New in a source of which the owner chose only some skills, and so not added.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub available: Vec<OfferedSkill>,
    /// All that the sources have, in a preview that lets the owner choose.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offered: Vec<OfferedSkill>,
    /// How the sources of updated and conflicting skills differ from what was current.
    pub changes: Vec<FileChanges>,
    /// The lines that those sources changed, if they were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diffs: Vec<Diff>,
    /// Everything that was repaired, renamed or left out.
    pub problems: Vec<Problem>,
    /// Copies that were passed over for an identical one or a higher version.
    pub duplicates: Vec<Problem>,
    /// Those of the added and updated skills that agents do not get until the owner approves them.
    #[serde(default)]
    pub held: Vec<SkillId>,
    /// The serious findings that the import brings, whether or not their skills are held for them.
    #[serde(default)]
    pub findings: Vec<Problem>,
    /// The failing trigger tests that the added and updated skills own or take.
    #[serde(default)]
    pub failed_triggers: Vec<TriggerResult>,
    /// The examples that made way for the owner's first skills.
    pub archived_examples: Vec<SkillId>,
    /// False after a dry run, and after a strict import that met a problem.
    pub applied: bool,
    /// Whether it was strict and met a problem, so that it imports nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
    /// The revisions of the added and updated skills.
    #[serde(skip)]
    pub revisions: HashMap<SkillId, RevisionId>,
}

impl ImportReport {
    pub fn skill_count(&self) -> usize {
        self.added.len() + self.updated.len() + self.unchanged.len() + self.conflicts.len()
    }

    pub fn changed(&self) -> impl Iterator<Item = &SkillId> {
        self.added.iter().chain(&self.updated)
    }

    /// As in `3 skills: 1 added, 0 updated, 2 unchanged`.
    pub fn tally(&self) -> String {
        let [added, updated, unchanged] = [&self.added, &self.updated, &self.unchanged].map(|ids| grouped(ids.len()));
        let if_any = |ids: &[SkillId], words: &str| match ids.len() {
            0 => String::new(),
            count => format!(", {} {words}", grouped(count)),
        };
        let (conflicts, held) = (if_any(&self.conflicts, "in conflict"), if_any(&self.held, "of them held for review"));
        let skills = count_of(self.skill_count(), "skill");
        format!("{skills}: {added} added, {updated} updated, {unchanged} unchanged{conflicts}{held}")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChanges {
    pub id: SkillId,
    pub added: Vec<BundlePath>,
    pub changed: Vec<BundlePath>,
    pub removed: Vec<BundlePath>,
}

impl FileChanges {
    /// As in `changed SKILL.md; added notes.md`.
    pub fn in_words(&self) -> String {
        let clause = |(verb, paths): (&str, &Vec<BundlePath>)| match paths.len() {
            0 => None,
            1..=3 => Some(format!("{verb} {}", paths.iter().map(BundlePath::as_str).collect::<Vec<_>>().join(", "))),
            count => Some(format!("{verb} {}", count_of(count, "file"))),
        };
        let kinds = [("changed", &self.changed), ("added", &self.added), ("removed", &self.removed)];
        kinds.into_iter().filter_map(clause).collect::<Vec<_>>().join("; ")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Problem {
    pub path: String,
    pub message: String,
}

impl Problem {
    pub fn new(path: &std::path::Path, message: impl Into<String>) -> Self {
        Self { path: path.display().to_string(), message: message.into() }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.path, self.message)
    }
}

crate::text::word_enum! {
    /// What a long operation is doing, in the word that a progress bar shows.
    ProgressStage as "stage" {
        Starting = "Starting",
        Fetching = "Fetching",
        Searching = "Searching",
        Reading = "Reading",
        ReadingTranscripts = "Read (MB)",
        Indexing = "Indexing",
        DownloadingModel = "Model (MB)",
        EmbeddingSummaries = "Summaries",
        EmbeddingSections = "Sections",
        Filing = "Filing",
        Checking = "Checking",
        Comparing = "Comparing",
        Routing = "Routing",
        Writing = "Writing",
    }
}

/// How far a long operation has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImportProgress {
    pub stage: ProgressStage,
    pub done: usize,
    pub total: usize,
}

/// An import that runs in a server while a page looks on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportJob {
    pub id: String,
    /// What is being imported, for a person to read.
    pub subject: String,
    pub is_preview: bool,
    pub state: JobState,
}

impl ImportJob {
    /// The address of the page that shows the job with this id.
    pub fn page(id: &str) -> String {
        format!("/add?job={id}")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JobState {
    Running { stage: String, done: usize, total: usize },
    Done(Box<ImportReport>),
    Failed(Error),
}
