//! Archiving hides a skill from agents and lists. Its history and its grants stay.

use skilltree_model::{Base, Error, Permission, Result, SkillId, SkillState, SkillSummary};

use super::Revisions;
use super::hold::Review;
use crate::core::store::{ChangeKind, change};
use crate::core::{Caller, Permit};

impl Revisions {
    /// Without a `base`, the skill is archived at whatever revision it has.
    pub async fn archive(&self, caller: &Caller, id: &SkillId, base: Option<Base>) -> Result<SkillSummary> {
        self.set_archived(&caller.permit(Permission::Archive)?, id, base, true).await
    }

    async fn set_archived(
        &self,
        permit: &Permit,
        id: &SkillId,
        base: Option<Base>,
        archived: bool,
    ) -> Result<SkillSummary> {
        let write = self.store.write(permit).await?;
        let mut skill = write.find_at(&write.caller.visibility, id, base.as_ref()).await?;
        if (skill.summary.state == SkillState::Archived) == archived {
            let cause = format!("`{id}` is {}", if archived { "archived already" } else { "not archived" });
            return Err(Error::invalid(cause, "`skilltree list --archived` shows which skills are"));
        }
        let (state, verb) = match archived {
            true => (SkillState::Archived, "Archived"),
            false => (write.state_outside_archive(&skill).await?, "Unarchived"),
        };
        skill.summary.state = state;
        let summary = skill.summary.clone();
        write.record(Some(skill.key), change(verb, "")).await?;
        write.put_skills(&[(skill, ChangeKind::Text)]).await?;
        write.commit().await?;
        Ok(summary)
    }
}

impl Review {
    pub async fn unarchive(&self, id: &SkillId, base: Option<Base>) -> Result<SkillSummary> {
        self.revisions.set_archived(&self.owner, id, base, false).await
    }

    /// In order of id.
    pub async fn archived(&self) -> Result<Vec<SkillSummary>> {
        let catalog = self.catalog.current().await?;
        let skills = catalog.all().map(|skill| &skill.summary);
        Ok(skills.filter(|skill| skill.state == SkillState::Archived).cloned().collect())
    }

    /// Those of the archived skills that are built-in examples, in order of id.
    pub async fn archived_examples(&self) -> Result<Vec<SkillId>> {
        let catalog = self.catalog.current().await?;
        let examples = catalog.all().filter(|skill| skill.is_example() && skill.summary.state == SkillState::Archived);
        Ok(examples.map(|skill| skill.summary.id.clone()).collect())
    }
}
