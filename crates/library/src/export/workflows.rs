//! An export's workflows, on their way out and back in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use skilltree_bundle::{ExportedWorkflow, Source, exported_workflows};
use skilltree_model::workflow::Whereabouts;
use skilltree_model::{ImportReport, Problem, Result, SkillId};

use super::{standing, write_new};
use crate::catalog::Catalog;
use crate::placement::TypedPlacement;
use crate::store::{SkillRecord, Touch};
use crate::{Caller, Library};

impl Library {
    /// Returns its entry in the manifest.
    pub(super) async fn export_workflow(
        &self,
        workflow: &SkillRecord,
        catalog: &Catalog,
        folder: &Path,
    ) -> Result<ExportedWorkflow> {
        let summary = workflow.summary.clone();
        write_new(&file_of(folder, &summary.id), self.package_text(&summary.revision).await?.json.as_bytes())?;
        Ok(ExportedWorkflow {
            skilltree: standing(workflow, catalog),
            id: summary.id,
            category: summary.category,
            branch: summary.branch,
            scope: summary.scope,
            routing_notes: workflow.routing_notes.clone(),
        })
    }

    /// Imports the workflows of those sources that are exports, once their skills are in.
    pub(crate) async fn import_exported_workflows(
        &self,
        caller: &Caller,
        sources: &[PathBuf],
        project: Option<&Path>,
        report: &mut ImportReport,
    ) {
        for source in sources {
            let Ok(Source::Manifest { file: manifest, .. }) = Source::parse(source) else { continue };
            let mut report_problem = |path: &Path, error: skilltree_model::Error| {
                let message =
                    format!("not imported: {}; `skilltree workflow import` takes a workflow alone", error.with_hint());
                report.problems.push(Problem { path: path.display().to_string(), message });
            };
            let entries = exported_workflows(&manifest).map_err(|error| report_problem(&manifest, error));
            for entry in entries.unwrap_or_default() {
                let file = file_of(&manifest.with_file_name(""), &entry.id);
                match self.import_exported_workflow(caller, &file, &entry, project).await {
                    Ok(Outcome::Added) => report.added.push(entry.id),
                    Ok(Outcome::Updated) => report.updated.push(entry.id),
                    Ok(Outcome::Unchanged) => report.unchanged.push(entry.id),
                    Err(error) => report_problem(&file, error),
                }
            }
        }
    }

    async fn import_exported_workflow(
        &self,
        caller: &Caller,
        file: &Path,
        entry: &ExportedWorkflow,
        project: Option<&Path>,
    ) -> Result<Outcome> {
        let project = project.map(|folder| folder.display().to_string()).or_else(|| entry.skilltree.project.clone());
        let whereabouts = project.map_or(Whereabouts::AsBefore, Whereabouts::Project);
        let before = self.latest_catalog().await?;
        let saved = self.import_workflow(caller, file, whereabouts, None).await?;
        if before.by_id(&saved.id).is_some() {
            return Ok(if saved.changed { Outcome::Updated } else { Outcome::Unchanged });
        }

        let mut write = self.store().write().await?;
        let mut workflow = self.latest_catalog().await?.find(caller, &saved.id)?.clone();
        let mut names = BTreeMap::new();
        if let Some(TypedPlacement { placement, subjects }) = TypedPlacement::new(&entry.category, Some(&entry.branch))
        {
            workflow.summary.place(placement, workflow.summary.filing);
            names.extend(subjects);
        }
        entry.skilltree.apply(&mut workflow.summary, &mut names);
        (workflow.summary.scope, workflow.routing_notes) = (entry.scope, entry.routing_notes.clone());
        write.add_subjects(names.into_iter().collect()).await?;
        write.put_skills(&[(workflow, Touch::Text)]).await?;
        write.commit().await?;
        Ok(Outcome::Added)
    }
}

enum Outcome {
    Added,
    Updated,
    Unchanged,
}

fn file_of(export: &Path, workflow: &SkillId) -> PathBuf {
    export.join("workflows").join(format!("{workflow}.json"))
}
