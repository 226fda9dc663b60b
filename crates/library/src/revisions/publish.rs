//! Publishing files as a revision, and restoring an earlier one.

use skilltree_bundle::package::Package;
use skilltree_model::{Base, Draft, Intent, Permission, Published, Result, RevisionId, SkillId};

use super::Revisions;
use super::revise::{Revising, RevisionAction, check_write, permission_for};
use crate::core::store::Write;
use crate::core::{Caller, Permit};
use crate::export::layout;
use crate::gate::{Screened, Sender, screen_revision, stage};
use crate::workflows::restore_workflow;

impl Revisions {
    /// Creates or updates a skill. Of several writes from one base, exactly one succeeds.
    pub async fn publish(&self, caller: &Caller, draft: Draft) -> Result<Published> {
        let permit = caller.permit(permission_for(&draft.intent))?;
        let (intent, package) = self.assemble(caller, draft).await?;
        self.publish_package(&permit, intent, package).await
    }

    /// Makes an earlier revision current again, as a new entry. Without a `base`, whatever is current gives way.
    pub async fn restore(
        &self,
        caller: &Caller,
        id: &SkillId,
        revision: &str,
        base: Option<Base>,
    ) -> Result<Published> {
        let permit = caller.permit(Permission::Update)?;
        let skill = self.store.find_at(&caller.visibility, id, base.as_ref()).await?;
        let (revision, _) = self.store.resolve_revision(&caller.visibility, &skill, Some(revision)).await?;
        let screened =
            Screened { sender: Sender::of(caller), findings: screen_revision(&self.store, &skill, &revision).await? };

        // Looked up again, since the skill may have moved on, or the revision been purged, while it was screened.
        let write = self.store.write(&permit).await?;
        let skill = write.find_at(&caller.visibility, id, base.as_ref()).await?;
        write.resolve_revision(&caller.visibility, &skill, Some(revision.as_str())).await?;
        let message = format!("Restored {}", revision.short());
        if skill.summary.is_workflow {
            return restore_workflow(write, &skill.summary.revision, (revision, screened), message).await;
        }
        let intent = Intent { id: Some(id.clone()), base: (&skill.summary.revision).into(), message };
        let (author, act) = (caller.signature(), RevisionAction::Restore);
        self.revise(write, Revising { intent, name: None, revision, screened, author, act }).await
    }

    pub(crate) async fn publish_staged(
        &self,
        write: Write,
        intent: Intent,
        revision: RevisionId,
        screened: Screened,
    ) -> Result<Published> {
        let (author, act) = (write.caller.signature(), RevisionAction::Publish);
        self.revise(write, Revising { intent, name: None, revision, screened, author, act }).await
    }

    pub(crate) async fn publish_package(&self, caller: &Permit, intent: Intent, package: Package) -> Result<Published> {
        let Package { bundle, notes } = package;
        // Checked again in the write. This time it keeps a refused caller's files out of the database.
        let old = check_write(&self.store, caller, &intent, &bundle.id).await?;
        let (write, findings) = stage(&self.store, caller, &bundle, old.as_ref()).await?;
        let sender = if layout::is_held(&bundle.origin) { Sender::Unapproved } else { Sender::of(caller) };
        let (name, revision, screened) = (Some(bundle.id), bundle.revision, Screened { sender, findings });
        let revising =
            Revising { intent, name, revision, screened, author: caller.signature(), act: RevisionAction::Publish };
        let mut published = self.revise(write, revising).await?;
        published.notes.extend(notes);
        Ok(published)
    }
}
