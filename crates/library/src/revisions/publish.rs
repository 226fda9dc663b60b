//! Publishing files as a revision, and restoring an earlier one.

use std::path::Path;

use skilltree_bundle::package::Package;
use skilltree_model::{Base, Draft, Intent, Permission, Published, Result, SkillId};

use super::revise::{Act, permission_for};
use super::{Arrival, Revising, Sender};
use crate::export::layout;
use crate::{Caller, Library, blocking};

impl Library {
    /// Creates or updates a skill. Of several writes from one base, exactly one succeeds.
    pub async fn publish(&self, caller: &Caller, draft: Draft) -> Result<Published> {
        caller.require(permission_for(&draft.intent))?;
        let (intent, package) = self.assemble(caller, draft).await?;
        self.publish_package(caller, intent, package).await
    }

    /// Makes a folder on this machine the whole of a skill.
    pub async fn publish_folder(&self, caller: &Caller, intent: Intent, folder: &Path) -> Result<Published> {
        self.publish_package(caller, intent, read_folder(caller, folder).await?).await
    }

    /// Makes an earlier revision current again, as a new entry. Without a `base`, whatever is current gives way.
    pub async fn restore(
        &self,
        caller: &Caller,
        id: &SkillId,
        revision: &str,
        base: Option<Base>,
    ) -> Result<Published> {
        caller.require(Permission::Update)?;
        let skill = self.find_at(caller, id, base.as_ref()).await?;
        let (revision, _) = self.resolve_revision(caller, &skill, Some(revision)).await?;
        let arrival = Arrival { sender: Sender::of(caller), findings: self.screen_revision(&skill, &revision).await? };

        // Looked up again, since the skill may have moved on, or the revision been purged, while it was screened.
        let write = self.store().write().await?;
        let skill = self.find_at(caller, id, base.as_ref()).await?;
        self.resolve_revision(caller, &skill, Some(revision.as_str())).await?;
        let message = format!("Restored {}", revision.short());
        if skill.summary.is_workflow {
            return self.restore_workflow(write, caller, &skill.summary.revision, (revision, arrival), message).await;
        }
        let intent = Intent { id: Some(id.clone()), base: (&skill.summary.revision).into(), message };
        let (author, act) = (caller.signature(), Act::Restore);
        self.revise(write, caller, Revising { intent, name: None, revision, arrival, author, act }).await
    }

    async fn publish_package(&self, caller: &Caller, intent: Intent, package: Package) -> Result<Published> {
        let Package { bundle, notes } = package;
        // Checked again in the write. This time it keeps a refused caller's files out of the database.
        let old = self.check_write(caller, &intent, &bundle.id).await?;
        let (write, findings) = self.stage(&bundle, old.as_ref()).await?;
        let sender = if layout::is_held(&bundle.origin) { Sender::Unapproved } else { Sender::of(caller) };
        let (name, revision, arrival) = (Some(bundle.id), bundle.revision, Arrival { sender, findings });
        let revising = Revising { intent, name, revision, arrival, author: caller.signature(), act: Act::Publish };
        let mut published = self.revise(write, caller, revising).await?;
        published.notes.extend(notes);
        Ok(published)
    }
}

pub async fn read_folder(caller: &Caller, folder: &Path) -> Result<Package> {
    caller.require_owner("read a folder of this machine")?;
    let folder = folder.to_owned();
    blocking(move || Package::from_folder(&folder)).await
}
