//! Publishing the owner's edit of a skill that may have changed since the edit began.

use skilltree_bundle::package::Package;
use skilltree_model::{
    Base, BundlePath, Draft, Error, FileConflict, FileInfo, Intent, MergeOutcome, Result, RevisionId, SkillId,
};

use super::hold::Review;
use super::merge::{Edit, Merge};
use crate::core::Visibility;

impl Review {
    /// Publishes a draft. If its skill has moved on, the two changes are merged unless they overlap.
    pub async fn publish_merging(&self, draft: Draft) -> Result<MergeOutcome> {
        let (id, base, current) = match self.revisions.publish(&self.owner, draft.clone()).await {
            Err(Error::Stale { skill, base, current }) => (skill, base, current),
            published => return published.map(MergeOutcome::Published),
        };
        // The draft's base may have been purged.
        let Ok(before) = self.files_at(&id, &base).await else {
            return Ok(MergeOutcome::Conflicts {
                current,
                files: vec![FileConflict::whole(BundlePath::instructions())],
            });
        };
        let message = draft.intent.message.clone();
        let package = self.revisions.assemble_on(before.clone(), id.clone(), draft).await?;
        self.publish_edit(&id, &Edit::leading_to(&package, before)?, &message).await
    }

    /// The same for the whole of a skill.
    pub(crate) async fn publish_package_merging(&self, intent: Intent, package: Package) -> Result<MergeOutcome> {
        if let (Some(id), Base::Revision(base)) = (&intent.id, &intent.base)
            && !intent.base.is(&self.store.find(&Visibility::All, id).await?.summary.revision)
        {
            let edit = Edit::leading_to(&package, self.files_at(id, base).await?)?;
            return self.publish_edit(id, &edit, &intent.message).await;
        }
        self.revisions.publish_package(&self.owner, intent, package).await.map(MergeOutcome::Published)
    }

    pub(crate) async fn publish_edit(&self, id: &SkillId, edit: &Edit, message: &str) -> Result<MergeOutcome> {
        let skill = self.store.find(&Visibility::All, id).await?.summary;
        let mut draft = match edit.merge_into(&self.store, &skill).await? {
            Merge::Clean(draft) => draft,
            Merge::Conflicts(files) => return Ok(MergeOutcome::Conflicts { current: skill.revision, files }),
        };
        let is_merge = edit.start != skill.revision;
        draft.intent.message = if is_merge { marked_as_merged(message, &skill.revision) } else { message.to_owned() };
        let mut published = self.revisions.publish(&self.owner, draft).await?;
        if is_merge && published.changed {
            let note = format!("it was merged with revision {}, which was saved meanwhile", skill.revision.short());
            published.notes.insert(0, note);
        }
        Ok(MergeOutcome::Published(published))
    }

    pub(crate) async fn files_at(&self, id: &SkillId, digits: &str) -> Result<Vec<FileInfo>> {
        let skill = self.store.find(&Visibility::All, id).await?;
        let (revision, _) = self.store.resolve_revision(&Visibility::All, &skill, Some(digits)).await?;
        Ok(self.store.manifest(&revision).await?)
    }
}

pub(super) fn marked_as_merged(message: &str, with: &RevisionId) -> String {
    let message = if message.trim().is_empty() { "Updated" } else { message.trim() };
    format!("{} (merged with {})", skilltree_model::shorten(message, 950), with.short())
}
