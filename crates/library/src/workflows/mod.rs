//! Workflows and their runs.
//!
//! A workflow is kept as a skill whose files are generated, so it has a history, a place and grants like any other.

mod checking;
mod documents;
mod examples;
mod run_records;
mod running;
mod saving;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilltree_model::workflow::{PackageText, StoredWorkflow};
use skilltree_model::{Error, Result, SkillId, SkillRef, SkillState, SkillSummary};

pub(crate) use self::checking::{pin_workflow, pinned_revisions};
pub(crate) use self::documents::{link_workflows, package_text, read_workflow, workflow_bundle, workflow_document};
pub use self::saving::Designer;
pub(crate) use self::saving::SavedFrom;
pub(crate) use self::saving::restore_workflow;
use crate::core::store::{Reader, SkillRecord, Store};
use crate::core::{Caller, Core, Visibility};
use crate::skills::Skills;

/// The JSON Schema of `workflow.json`.
pub const WORKFLOW_SCHEMA: &str = include_str!("../../../../docs/workflow.schema.json");

/// Reads workflows, and moves their runs on.
#[derive(Clone)]
pub struct Workflows {
    store: Arc<Store>,
    skills: Skills,
}

impl Workflows {
    pub(crate) fn new(core: &Core, skills: Skills) -> Self {
        Self { store: core.store.clone(), skills }
    }

    /// Those that are not archived, in order of name. The catalog is not loaded.
    pub async fn workflows(&self, caller: &Caller) -> Result<Vec<SkillSummary>> {
        Ok(listed(caller, self.store.workflows().await?))
    }

    /// The workflows that have a skill as one of their steps.
    pub async fn workflows_using(&self, caller: &Caller, skill: &SkillId) -> Result<Vec<SkillSummary>> {
        Ok(listed(caller, self.store.workflows_naming(skill).await?))
    }

    pub async fn workflow(&self, caller: &Caller, wanted: &SkillRef) -> Result<StoredWorkflow> {
        let record = find_workflow(&self.store, &caller.visibility, &wanted.id).await?;
        let shown = SkillRecord { summary: caller.visibility.summary_of(&record), ..record };
        workflow_at(&self.store, &shown, wanted.revision.as_deref()).await
    }

    /// The files that generating a valid workflow writes. Nothing of this machine is read.
    pub async fn workflow_package(&self, caller: &Caller, name: &SkillId) -> Result<PackageText> {
        let record = find_workflow(&self.store, &caller.visibility, name).await?;
        pin_workflow(&self.store, &caller.visibility, &record).await?;
        package_text(&self.store, &record.summary.revision).await
    }
}

pub(crate) async fn find_workflow(reader: &Reader, visibility: &Visibility, name: &SkillId) -> Result<SkillRecord> {
    let found = reader.look_for(visibility, name).await?.filter(|record| record.summary.is_workflow);
    found.ok_or_else(|| Error::not_found(format!("workflow `{name}`"), "list the workflows to get one's name"))
}

async fn workflow_at(reader: &Reader, record: &SkillRecord, digits: Option<&str>) -> Result<StoredWorkflow> {
    let (revision, _) = reader.resolve_revision(&Visibility::All, record, digits).await?;
    let (workflow, layout) = (workflow_document(reader, &revision).await?, reader.workflow_layout(record.key).await?);
    Ok(StoredWorkflow { summary: SkillSummary { revision, ..record.summary.clone() }, workflow, layout })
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
        |record: &SkillRecord| record.summary.state != SkillState::Archived && caller.visibility.allows(record);
    let mut summaries: Vec<_> =
        records.into_iter().filter(is_listed).map(|record| caller.visibility.summary_of(&record)).collect();
    summaries.sort_by(|a, b| a.id.cmp(&b.id));
    summaries
}

/// A workflow's files are generated, and its gates bind agents, so no write of files may reach one.
pub fn refuse_workflow(skill: &SkillSummary) -> Result<()> {
    if !skill.is_workflow {
        return Ok(());
    }
    let hint = "only the owner changes one, in the designer or with `skilltree workflow import`";
    Err(Error::invalid(format!("`{}` is a workflow", skill.id), hint))
}
