//! The owner's operations that take a skill or a workflow from a path on this machine.

use std::path::Path;
use std::sync::Arc;

use skilltree_bundle::package::Package;
use skilltree_model::workflow::{FILE_NAME, Save, Whereabouts, Workflow};
use skilltree_model::{
    Base, Draft, Error, FileInfo, Intent, MergeOutcome, Proposed, Published, Result, RevisionId, SkillCheck, shorten,
};

use crate::core::store::Store;
use crate::core::{Core, HostFiles, Permit};
use crate::health::check_folder;
use crate::revisions::{Edit, Revisions};
use crate::threads::blocking;
use crate::workflows::{Designer, SavedFrom, read_workflow, workflow_document};

/// Publishes, proposes and checks what lies at a path.
#[derive(Clone)]
pub struct Folders {
    owner: Permit,
    host: HostFiles,
    store: Arc<Store>,
    revisions: Revisions,
    designer: Designer,
}

impl Folders {
    pub(crate) fn new(core: &Core, owner: &Permit, host: HostFiles, revisions: Revisions, designer: Designer) -> Self {
        Self { owner: owner.clone(), host, store: core.store.clone(), revisions, designer }
    }

    /// Checks the skills in a folder or an archive, without importing them.
    pub async fn check_path(&self, path: &Path) -> Result<Vec<SkillCheck>> {
        let (host, path) = (self.host, path.to_owned());
        blocking(move || check_folder(host, &path)).await
    }

    pub async fn propose_folder(&self, intent: Intent, folder: &Path) -> Result<Proposed> {
        self.revisions.propose_whole(&self.owner, intent, self.read_package(folder).await?).await
    }

    /// Makes a folder on this machine the whole of a skill.
    pub async fn publish_folder(&self, intent: Intent, folder: &Path) -> Result<Published> {
        self.revisions.publish_package(&self.owner, intent, self.read_package(folder).await?).await
    }

    /// The same, but if the skill has moved on from the intent's base, the two changes are merged unless they overlap.
    pub async fn publish_folder_merging(&self, intent: Intent, folder: &Path) -> Result<MergeOutcome> {
        self.revisions.save_package(&self.owner, intent, self.read_package(folder).await?).await
    }

    /// The files that a folder must get, or lose, to be an edit of `current` and no longer one of `before`.
    pub async fn merge_folder(
        &self,
        intent: Intent,
        before: &[FileInfo],
        current: &RevisionId,
        folder: &Path,
    ) -> Result<Draft> {
        let package = self.read_package(folder).await?;
        let (id, edit) = (intent.id.unwrap_or(package.bundle.id.clone()), Edit::leading_to(&package, before.to_vec())?);
        self.revisions.catch_up_package(&self.owner, &id, &edit, current).await
    }

    /// Saves a file of this machine, or of a folder its `workflow.json`.
    ///
    /// Without a `base`, it follows an earlier import, but never replaces an edit that was made in Skilltree.
    pub async fn import_workflow(
        &self,
        path: &Path,
        whereabouts: Whereabouts,
        base: Option<Base>,
    ) -> Result<Published> {
        let path = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        let file_name = shorten(&path.file_name().unwrap_or_default().to_string_lossy(), 200);
        let host = self.host;
        let workflow = blocking(move || read_workflow(host, &path)).await?;
        let base = match base {
            Some(base) => base,
            None => self.base_of_import(&workflow, &whereabouts).await?,
        };
        let message = format!("Imported from {file_name}");
        self.designer.save_from(SavedFrom::File, Save { workflow, base, whereabouts, message, ..Save::default() }).await
    }

    async fn base_of_import(&self, workflow: &Workflow, whereabouts: &Whereabouts) -> Result<Base> {
        let name = workflow.check_form()?;
        let Some(old) = self.store.skill(&name).await?.filter(|old| old.summary.is_workflow) else {
            return Ok(Base::New);
        };
        let current = &old.summary.revision;
        let refuse = |cause: String| {
            let hint = format!("choose another name, or replace it with `--expect {}`", current.short());
            Err(Error::invalid(cause, hint))
        };
        if let (Some(own), Whereabouts::Project(folder)) = (&old.summary.project, whereabouts)
            && *own != self.host.project_folder(Path::new(folder))?
        {
            return refuse(format!("a workflow `{name}` belongs to the project {own}"));
        }
        if !self.store.was_last_imported(&old).await? && workflow_document(&self.store, current).await? != *workflow {
            return refuse(format!("`{name}` was last changed in Skilltree, and the file differs from it"));
        }
        Ok(current.into())
    }

    async fn read_package(&self, folder: &Path) -> Result<Package> {
        let folder = folder.to_owned();
        blocking(move || Package::from_folder(&folder)).await
    }
}
