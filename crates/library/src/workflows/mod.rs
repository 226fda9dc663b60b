//! Workflows and their runs.
//!
//! A workflow is kept as a skill whose files are generated, so it has a history, a place and grants like any other.

mod checking;
mod examples;
mod run_records;
mod running;
mod saving;

use std::path::{Path, PathBuf};

use skilltree_model::workflow::{FILE_NAME, PackageText, StoredWorkflow, Workflow};
use skilltree_model::{Error, Result, RevisionId, SkillId, SkillRef, SkillState, SkillSummary};

pub use crate::revisions::refuse_workflow;
use crate::store::SkillRecord;
use crate::{Caller, Library};

/// The JSON Schema of `workflow.json`.
pub const WORKFLOW_SCHEMA: &str = include_str!("../../../../docs/workflow.schema.json");

impl Library {
    /// Those that are not archived, in order of name. The catalog is not loaded.
    pub async fn workflows(&self, caller: &Caller) -> Result<Vec<SkillSummary>> {
        Ok(listed(caller, self.store().workflows().await?))
    }

    /// The workflows that have a skill as one of their steps.
    pub async fn workflows_using(&self, caller: &Caller, skill: &SkillId) -> Result<Vec<SkillSummary>> {
        Ok(listed(caller, self.store().workflows_naming(skill).await?))
    }

    pub async fn workflow(&self, caller: &Caller, wanted: &SkillRef) -> Result<StoredWorkflow> {
        let record = self.find_workflow(caller, &wanted.id).await?;
        let shown = SkillRecord { summary: caller.sight.summary_of(&record), ..record };
        self.workflow_at(&shown, wanted.revision.as_deref()).await
    }

    pub(crate) async fn find_workflow(&self, caller: &Caller, name: &SkillId) -> Result<SkillRecord> {
        let found = self.look_for(caller, name).await?.filter(|record| record.summary.is_workflow);
        found.ok_or_else(|| Error::not_found(format!("workflow `{name}`"), "list the workflows to get one's name"))
    }

    async fn workflow_at(&self, record: &SkillRecord, digits: Option<&str>) -> Result<StoredWorkflow> {
        let (revision, _) = self.resolve_revision(&Caller::owner(), record, digits).await?;
        let (workflow, layout) =
            (self.workflow_document(&revision).await?, self.store().workflow_layout(record.key).await?);
        Ok(StoredWorkflow { summary: SkillSummary { revision, ..record.summary.clone() }, workflow, layout })
    }

    pub(crate) async fn workflow_document(&self, revision: &RevisionId) -> Result<Workflow> {
        Workflow::parse(&self.document_text(revision).await?)
    }

    /// The files of a revision, as they were generated when it was saved.
    pub(crate) async fn package_text(&self, revision: &RevisionId) -> Result<PackageText> {
        let instructions = self.store().revision(revision).await?.instructions;
        Ok(PackageText { instructions, json: self.document_text(revision).await? })
    }

    async fn document_text(&self, revision: &RevisionId) -> Result<String> {
        let file = self.store().manifest(revision).await?.into_iter().find(|file| file.path.as_str() == FILE_NAME);
        let file = file.ok_or_else(|| Error::database("a workflow has no workflow.json"))?;
        String::from_utf8(self.store().read_file(&file, 0..file.bytes).await?).map_err(Error::database)
    }
}

/// A project's folder as someone typed it in a page, where no working folder is meant.
pub fn typed_folder(typed: &str) -> Result<PathBuf> {
    let folder = skilltree_bundle::expand_home(Path::new(typed));
    if folder.is_absolute() {
        return Ok(folder);
    }
    Err(Error::invalid("a project's folder needs its whole path", "begin it at the root, or with `~`"))
}

fn listed(caller: &Caller, records: Vec<SkillRecord>) -> Vec<SkillSummary> {
    let is_listed =
        |record: &SkillRecord| record.summary.state != SkillState::Archived && caller.sight.includes(record);
    let mut summaries: Vec<_> =
        records.into_iter().filter(is_listed).map(|record| caller.sight.summary_of(&record)).collect();
    summaries.sort_by(|a, b| a.id.cmp(&b.id));
    summaries
}
