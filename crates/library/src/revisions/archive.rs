//! Archiving hides a skill from agents and lists. Its history and its grants stay.

use skilltree_model::{Base, Error, Permission, Result, SkillId, SkillState, SkillSummary};

use crate::activity::change;
use crate::store::Touch;
use crate::{Caller, Library};

impl Library {
    /// Without a `base`, the skill is archived at whatever revision it has.
    pub async fn archive(&self, caller: &Caller, id: &SkillId, base: Option<Base>) -> Result<SkillSummary> {
        self.set_archived(caller, id, base, true).await
    }

    pub async fn unarchive(&self, caller: &Caller, id: &SkillId, base: Option<Base>) -> Result<SkillSummary> {
        caller.require_owner("bring an archived skill back")?;
        self.set_archived(caller, id, base, false).await
    }

    /// In order of id.
    pub async fn archived(&self, caller: &Caller) -> Result<Vec<SkillSummary>> {
        caller.require_owner("list the archived skills")?;
        let catalog = self.catalog().await?;
        let skills = catalog.all().map(|skill| &skill.summary);
        Ok(skills.filter(|skill| skill.state == SkillState::Archived).cloned().collect())
    }

    async fn set_archived(
        &self,
        caller: &Caller,
        id: &SkillId,
        base: Option<Base>,
        archived: bool,
    ) -> Result<SkillSummary> {
        let mut write = self.store().write().await?;
        let caller = &self.renew(caller).await?;
        caller.require(Permission::Archive)?;
        let mut skill = self.find_at(caller, id, base.as_ref()).await?;
        if (skill.summary.state == SkillState::Archived) == archived {
            let cause = format!("`{id}` is {}", if archived { "archived already" } else { "not archived" });
            return Err(Error::invalid(cause, "`skilltree list --archived` shows which skills are"));
        }
        let (state, verb) = match archived {
            true => (SkillState::Archived, "Archived"),
            false => (self.state_outside_archive(&skill).await?, "Unarchived"),
        };
        skill.summary.state = state;
        let summary = skill.summary.clone();
        write.record(caller, Some(skill.key), change(verb, "")).await?;
        write.put_skills(&[(skill, Touch::Text)]).await?;
        write.commit().await?;
        Ok(summary)
    }
}
