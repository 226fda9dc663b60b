//! Saving an edit of a skill that may have changed since the edit began.

use skilltree_bundle::package::Package;
use skilltree_model::{
    Base, BundlePath, Draft, Error, FileConflict, FileInfo, Intent, MergeOutcome, Permission, Result, RevisionId,
    SkillId,
};

use super::Revisions;
use super::merge::{Edit, Merge};
use super::revise::permission_for;
use crate::core::{Caller, Permit};

impl Revisions {
    /// Publishes a draft, or proposes it if that is all that the caller may do.
    ///
    /// If its skill has moved on, the two changes are merged unless they overlap.
    pub async fn save_edit(&self, caller: &Caller, mut draft: Draft) -> Result<MergeOutcome> {
        let publishing = permission_for(&draft.intent);
        if !caller.identity().only_proposes(publishing) {
            return self.save_draft(&caller.permit(publishing)?, draft).await;
        }
        if draft.intent.message.trim().is_empty() {
            draft.intent.message = if draft.intent.base == Base::New { "A new skill" } else { "An edit" }.to_owned();
        }
        self.save_draft(&caller.permit(Permission::Propose)?, draft).await
    }

    /// What the files of a draft must become, to be an edit of `current`. Each overlap is marked in its file.
    pub async fn catch_up(&self, caller: &Caller, draft: Draft, current: &RevisionId) -> Result<Draft> {
        let (Some(id), Base::Revision(base)) = (draft.intent.id.clone(), &draft.intent.base) else {
            return Err(Error::missing_argument("id"));
        };
        let before = self.files_at(caller, &id, base).await?;
        let package = self.assemble_on(before.clone(), id.clone(), draft).await?;
        self.catch_up_package(caller, &id, &Edit::leading_to(&package, before)?, current).await
    }

    pub(crate) async fn catch_up_package(
        &self,
        caller: &Caller,
        id: &SkillId,
        edit: &Edit,
        current: &RevisionId,
    ) -> Result<Draft> {
        edit.catch_up(&self.store, &self.files_at(caller, id, current.as_str()).await?).await
    }

    /// The permit says whether to publish or to propose.
    pub(super) async fn save_draft(&self, permit: &Permit, draft: Draft) -> Result<MergeOutcome> {
        let (intent, package) = match self.assemble(permit, draft.clone()).await {
            Err(Error::Stale { skill, base, current }) => {
                let Ok(before) = self.files_at(permit, &skill, &base).await else {
                    return Ok(without_base(skill, current));
                };
                let intent = Intent { id: Some(skill.clone()), ..draft.intent.clone() };
                (intent, self.assemble_on(before, skill, draft).await?)
            }
            assembled => assembled?,
        };
        self.save_package(permit, intent, package).await
    }

    /// The same for the whole of a skill.
    pub(crate) async fn save_package(&self, permit: &Permit, intent: Intent, package: Package) -> Result<MergeOutcome> {
        match self.submit(permit, intent.clone(), package.clone()).await {
            Err(Error::Stale { skill, base, current }) => {
                let Ok(before) = self.files_at(permit, &skill, &base).await else {
                    return Ok(without_base(skill, current));
                };
                self.save_merged(permit, &skill, &Edit::leading_to(&package, before)?, &intent.message).await
            }
            submitted => submitted,
        }
    }

    pub(crate) async fn save_merged(
        &self,
        permit: &Permit,
        id: &SkillId,
        edit: &Edit,
        message: &str,
    ) -> Result<MergeOutcome> {
        let skill = self.store.find(&permit.visibility, id).await?.summary;
        let mut draft = match edit.merge_into(&self.store, &skill).await? {
            Merge::Clean(draft) => draft,
            Merge::Conflicts(files) => {
                return Ok(MergeOutcome::Conflicts { skill: skill.id, current: skill.revision, files });
            }
        };
        let is_merge = edit.start != skill.revision;
        draft.intent.message = if is_merge { marked_as_merged(message, &skill.revision) } else { message.to_owned() };
        let (intent, package) = self.assemble(permit, draft).await?;
        let mut outcome = self.submit(permit, intent, package).await?;
        let notes = match &mut outcome {
            MergeOutcome::Published(published) if is_merge && published.changed => &mut published.notes,
            MergeOutcome::Proposed(proposed) if is_merge => &mut proposed.notes,
            _ => return Ok(outcome),
        };
        notes.insert(0, format!("it was merged with revision {}, which was saved meanwhile", skill.revision.short()));
        Ok(outcome)
    }

    async fn submit(&self, permit: &Permit, intent: Intent, package: Package) -> Result<MergeOutcome> {
        Ok(match permit.is_for(Permission::Propose) {
            true => MergeOutcome::Proposed(self.propose_package(permit, intent, package).await?.into()),
            false => MergeOutcome::Published(self.publish_package(permit, intent, package).await?),
        })
    }

    pub(crate) async fn files_at(&self, caller: &Caller, id: &SkillId, digits: &str) -> Result<Vec<FileInfo>> {
        let skill = self.store.find(&caller.visibility, id).await?;
        let (revision, _) = self.store.resolve_revision(&caller.visibility, &skill, Some(digits)).await?;
        Ok(self.store.manifest(&revision).await?)
    }
}

/// Nobody can tell what an edit changes once the revision that it started from has been purged.
fn without_base(skill: SkillId, current: RevisionId) -> MergeOutcome {
    MergeOutcome::Conflicts { skill, current, files: vec![FileConflict::whole(BundlePath::instructions())] }
}

pub(crate) fn marked_as_merged(message: &str, with: &RevisionId) -> String {
    let message = if message.trim().is_empty() { "Updated" } else { message.trim() };
    format!("{} (merged with {})", skilltree_model::shorten(message, 950), with.short())
}
