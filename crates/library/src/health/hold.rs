//! Holding a skill for the owner's review.
//!
//! It is a revision that is withheld, and a skill is held while its current revision is one. Archiving, restoring and
//! asking for an earlier revision are therefore no way around it.

use skilltree_model::{Base, Error, Result, RevisionId, SkillId, SkillState, SkillSummary};

use crate::activity::change;
use crate::store::{SkillKey, SkillRecord, Touch};
use crate::{Caller, Library};

impl Library {
    /// The skills that wait for the owner, in order of id.
    pub async fn held(&self, caller: &Caller) -> Result<Vec<SkillSummary>> {
        caller.require_owner("list the held skills")?;
        let catalog = self.catalog().await?;
        Ok(catalog.all().map(|skill| &skill.summary).filter(|skill| skill.state == SkillState::Held).cloned().collect())
    }

    /// Lets agents have a held skill. With a `base`, only if that is still its revision, and so what the owner read.
    pub async fn approve(&self, caller: &Caller, id: &SkillId, base: Option<Base>) -> Result<SkillSummary> {
        caller.require_owner("approve a held skill")?;
        self.set_held(caller, id, base, false).await
    }

    /// Takes a skill away from agents until the owner approves it again.
    pub async fn hold(&self, caller: &Caller, id: &SkillId, base: Option<Base>) -> Result<SkillSummary> {
        caller.require_owner("hold a skill")?;
        self.set_held(caller, id, base, true).await
    }

    async fn set_held(&self, caller: &Caller, id: &SkillId, base: Option<Base>, is_held: bool) -> Result<SkillSummary> {
        let mut write = self.store().write().await?;
        let mut skill = self.find_at(caller, id, base.as_ref()).await?;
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
        write.record(caller, Some(skill.key), change(verb, format!("@ {}", summary.revision.short()))).await?;
        write.put_skills(&[(skill, Touch::Text)]).await?;
        write.commit().await?;
        Ok(summary)
    }

    /// The state that a skill has unless it is archived.
    pub(crate) async fn state_outside_archive(&self, skill: &SkillRecord) -> Result<SkillState> {
        let is_withheld = self.store().is_withheld(skill.key, &skill.summary.revision).await?;
        Ok(if is_withheld { SkillState::Held } else { SkillState::Active })
    }

    pub(crate) async fn refuse_withheld(&self, skill: SkillKey, id: &SkillId, revision: &RevisionId) -> Result<()> {
        if !self.store().is_withheld(skill, revision).await? {
            return Ok(());
        }
        Err(Error::invalid(
            format!("revision {} of `{id}` is held for the owner's review", revision.short()),
            format!(
                "the owner reads it with `skilltree check {id}`, and lets it through with `skilltree approve {id}`"
            ),
        ))
    }
}

impl SkillRecord {
    /// An archived skill stays so.
    pub(crate) fn set_held(&mut self, is_held: bool) {
        if self.summary.state != SkillState::Archived {
            self.summary.state = if is_held { SkillState::Held } else { SkillState::Active };
        }
    }
}
