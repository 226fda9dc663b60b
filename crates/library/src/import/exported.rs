//! Reads what an export has beside its skills, so that all of it arrives in the import's one transaction.

use std::path::Path;
use std::sync::Arc;

use skilltree_bundle::package::Package;
use skilltree_bundle::{Bundle, Curation, ExportedWorkflow, exported_workflows};
use skilltree_model::{Error, Problem, Result, RevisionId, SkillId};

use super::found::{Found, SourceRules};
use super::reading::{SourceReader, Staged};
use crate::core::HostFiles;
use crate::core::store::Staging;
use crate::export::layout;
use crate::gate::Sender;
use crate::threads::blocking;
use crate::workflows::{read_workflow, workflow_bundle};

impl SourceReader<'_> {
    /// Adds the export's workflows to the skills that were `found` in it, and stages the revisions that they pin.
    pub(super) async fn stage_export(
        &self,
        rules: &Arc<SourceRules>,
        found: &mut Vec<Found>,
        all: &mut Staged,
    ) -> Result<()> {
        let manifest = Path::new(&rules.source);
        let folder = manifest.with_file_name("");
        let mut staging = Staging::new(&self.imports.store);
        for copy in found.iter_mut() {
            for revision in copy.standing.iter().flat_map(|standing| standing.pinned.clone()) {
                let path = folder.join(layout::pinned(&copy.offer.name, &revision));
                let (place, expected) = (path.clone(), revision.clone());
                let bundle = blocking(move || read_pinned(&place, &expected)).await;
                match self.stage_alone(&mut staging, bundle, &copy.offer.name, all).await? {
                    Ok(_) => copy.pinned.push(revision),
                    Err(error) => all.problems.push(not_imported(&path, &error)),
                }
            }
        }

        let entries = exported_workflows(manifest).map_err(|error| all.problems.push(not_imported(manifest, &error)));
        for entry in entries.unwrap_or_default() {
            let (path, id) = (folder.join(layout::workflow(&entry.id)), entry.id.clone());
            let (place, origin) = (path.clone(), format!("{}!/{}", rules.source, layout::workflow(&id)));
            let host = self.imports.host;
            let bundle = blocking(move || read_exported_workflow(host, &place, &id)).await;
            match self.stage_alone(&mut staging, bundle, &entry.id, all).await? {
                Ok(mut bundle) => {
                    bundle.origin = origin;
                    found.push(Found { is_workflow: true, ..Found::new(rules.clone(), bundle, curation(entry), None) });
                }
                Err(error) => {
                    all.problems.push(not_imported(&path, &error));
                    all.left_out.insert(origin);
                }
            }
        }
        Ok(staging.flush().await?)
    }

    /// Screens and stages one bundle. The inner error says why it is left out.
    async fn stage_alone(
        &self,
        staging: &mut Staging<'_>,
        bundle: Result<Bundle>,
        name: &SkillId,
        all: &mut Staged,
    ) -> Result<Result<Bundle>> {
        let screen = self.screen(name, None);
        let screened = blocking(move || bundle.and_then(|it| Ok((screen.bundle(&it, &it.files)?, it)))).await;
        let (findings, bundle) = match screened {
            Ok(screened) => screened,
            Err(error) => return Ok(Err(error)),
        };
        all.note_arrival(&bundle.revision, Sender::Owner, findings);
        if !self.options.dry_run
            && let Err(cause) = staging.add(&bundle).await?
        {
            return Ok(Err(Error::file(Path::new(&bundle.origin), cause)));
        }
        Ok(Ok(bundle))
    }
}

fn read_pinned(folder: &Path, revision: &RevisionId) -> Result<Bundle> {
    let bundle = Package::from_folder(folder)?.bundle;
    let changed = || {
        let cause = format!("a workflow pins revision {}, but these files have changed", revision.short());
        Error::invalid(cause, "export again, or pin another revision")
    };
    (bundle.revision == *revision).then_some(bundle).ok_or_else(changed)
}

fn read_exported_workflow(host: HostFiles, file: &Path, id: &SkillId) -> Result<Bundle> {
    let workflow = read_workflow(host, file)?;
    if workflow.check_form()? != *id {
        let cause = format!("the export lists it as `{id}`, but its `name` is `{}`", workflow.name);
        return Err(Error::invalid(cause, "make the two alike"));
    }
    workflow_bundle(&workflow)
}

fn curation(ExportedWorkflow { category, branch, scope, routing_notes, skilltree, .. }: ExportedWorkflow) -> Curation {
    Curation {
        category: Some(category),
        branch: Some(branch),
        scope: Some(scope),
        routing_notes,
        standing: Some(Box::new(skilltree)),
        ..Curation::default()
    }
}

fn not_imported(path: &Path, error: &Error) -> Problem {
    Problem::new(path, format!("not imported: {}", error.with_hint()))
}
