//! Holding a skill for the owner's review.
//!
//! It is a revision that is withheld, and a skill is held while its current revision is one. Archiving, restoring and
//! asking for an earlier revision are therefore no way around it.

use std::ops::Range;
use std::sync::Arc;

use skilltree_model::{Base, Error, FileInfo, Result, SkillId, SkillState, SkillSummary};

use super::Revisions;
use crate::core::store::{ChangeKind, Store, change};
use crate::core::{Core, LiveCatalog, Permit, Visibility};

/// The owner's decisions on held and archived skills.
#[derive(Clone)]
pub struct Review {
    pub(super) owner: Permit,
    pub(super) store: Arc<Store>,
    pub(super) catalog: LiveCatalog,
    pub(super) revisions: Revisions,
}

impl Review {
    pub(crate) fn new(core: &Core, owner: &Permit, revisions: Revisions) -> Self {
        Self { owner: owner.clone(), store: core.store.clone(), catalog: core.catalog.clone(), revisions }
    }

    /// The skills that wait for the owner, in order of id.
    pub async fn held(&self) -> Result<Vec<SkillSummary>> {
        let catalog = self.catalog.current().await?;
        Ok(catalog.all().map(|skill| &skill.summary).filter(|skill| skill.state == SkillState::Held).cloned().collect())
    }

    /// Lets agents have a held skill. With a `base`, only if that is still its revision, and so what the owner read.
    pub async fn approve(&self, id: &SkillId, base: Option<Base>) -> Result<SkillSummary> {
        self.set_held(id, base, false).await
    }

    /// Takes a skill away from agents until the owner approves it again.
    pub async fn hold(&self, id: &SkillId, base: Option<Base>) -> Result<SkillSummary> {
        self.set_held(id, base, true).await
    }

    async fn set_held(&self, id: &SkillId, base: Option<Base>, is_held: bool) -> Result<SkillSummary> {
        let write = self.store.write(&self.owner).await?;
        let mut skill = write.find_at(&Visibility::All, id, base.as_ref()).await?;
        let (needed, verb) = if is_held { (SkillState::Active, "Held") } else { (SkillState::Held, "Approved") };
        if skill.summary.state != needed {
            let cause = format!("`{id}` is {}, not {needed}", skill.summary.state);
            return Err(Error::invalid(cause, "`skilltree check` names the skills that are held"));
        }
        skill.set_held(is_held);
        let summary = skill.summary.clone();
        match is_held {
            true => write.withhold(vec![(skill.key, summary.revision.clone())]).await?,
            false => write.release(skill.key, &summary.revision).await?,
        }
        write.record(Some(skill.key), change(verb, format!("@ {}", summary.revision.short()))).await?;
        write.put_skills(&[(skill, ChangeKind::Text)]).await?;
        write.commit().await?;
        Ok(summary)
    }

    /// Part of a file whose entry the owner has already, which saves reading a long manifest for each file.
    pub async fn read_listed_file(&self, file: &FileInfo, range: Range<u64>) -> Result<Vec<u8>> {
        Ok(self.store.read_file(file, range).await?)
    }
}
