//! An export's workflows, and the earlier revisions that they pin.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use skilltree_bundle::ExportedWorkflow;
use skilltree_model::{Result, RevisionId};

use super::{layout, standing, write_new};
use crate::Library;
use crate::catalog::Catalog;
use crate::store::{SkillKey, SkillRecord};

/// By skill, its earlier revisions that some workflow pins.
pub(super) type Pins = HashMap<SkillKey, BTreeSet<RevisionId>>;

impl Library {
    /// Returns its entry in the manifest, and adds to the `pins`.
    pub(super) async fn export_workflow(
        &self,
        workflow: &SkillRecord,
        catalog: &Catalog,
        folder: &Path,
        pins: &mut Pins,
    ) -> Result<ExportedWorkflow> {
        let summary = workflow.summary.clone();
        for (skill, revision) in self.pinned_revisions(&summary.revision).await? {
            pins.entry(skill).or_default().insert(revision);
        }
        let json = self.package_text(&summary.revision).await?.json;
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
