//! An export's workflows, and the earlier revisions that they pin.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use skilltree_bundle::ExportedWorkflow;
use skilltree_model::{Result, RevisionId};

use super::{Exports, layout, standing, write_new};
use crate::core::Catalog;
use crate::core::store::{SkillKey, SkillRecord};
use crate::workflows::{package_text, pinned_revisions};

/// By skill, its earlier revisions that some workflow pins.
pub(super) type Pins = HashMap<SkillKey, BTreeSet<RevisionId>>;

impl Exports {
    /// Returns its entry in the manifest, and adds to the `pins`.
    pub(super) async fn export_workflow(
        &self,
        workflow: &SkillRecord,
        catalog: &Catalog,
        folder: &Path,
        pins: &mut Pins,
    ) -> Result<ExportedWorkflow> {
        let summary = workflow.summary.clone();
        for (skill, revision) in pinned_revisions(&self.store, &summary.revision).await? {
            pins.entry(skill).or_default().insert(revision);
        }
        let json = package_text(&self.store, &summary.revision).await?.json;
        write_new(&folder.join(layout::workflow(&summary.id)), json.as_bytes())?;
        Ok(ExportedWorkflow {
            skilltree: standing(workflow, catalog),
            id: summary.id,
            category: summary.category,
            branch: summary.branch,
            scope: summary.scope,
            routing_notes: workflow.routing_notes.clone(),
        })
    }
}
