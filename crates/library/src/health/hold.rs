//! Holding a skill for the owner's review.
//!
//! It is a revision that is withheld, and a skill is held while its current revision is one. Archiving, restoring and
//! asking for an earlier revision are therefore no way around it.

use std::collections::HashSet;

use rayon::prelude::*;
use skilltree_bundle::Bundle;
use skilltree_model::health::Finding;
use skilltree_model::{Base, Error, Result, RevisionId, SkillId, SkillState, SkillSummary};
use skilltree_router::Pace;

use crate::activity::change;
use crate::native::Inspector;
use crate::store::{SkillKey, SkillRecord, Touch, Write};
use crate::{Caller, Library, blocking};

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
        let mut write = self.store().write().await?;
        let mut skill = self.find(caller, id).await?;
        base.map_or(Ok(()), |base| base.check(id, &skill.summary.revision))?;
        if skill.summary.state != SkillState::Held {
            let cause = format!("`{id}` is {}, not held", skill.summary.state);
            return Err(Error::invalid(cause, "`skilltree check` names the skills that are"));
        }
        skill.summary.state = SkillState::Active;
        let summary = skill.summary.clone();
        write.release(skill.key, &summary.revision).await?;
        write.record(caller, Some(skill.key), change("Approved", format!("@ {}", summary.revision.short()))).await?;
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

    /// Gives a skill the state that its new revision calls for. An edit does not end a hold; only approval does.
    pub(crate) async fn follow_hold(&self, write: &mut Write, skill: &mut SkillRecord, old: &RevisionId) -> Result<()> {
        let is_withheld = self.must_wait(skill.key, Some(old), &skill.summary.revision, false).await?;
        if is_withheld {
            write.withhold(vec![(skill.key, skill.summary.revision.clone())]).await?;
        }
        skill.set_held(is_withheld);
        Ok(())
    }

    /// A revision that the skill has had keeps its standing. Another waits if it is suspect, or follows one that waits.
    pub(crate) async fn must_wait(
        &self,
        skill: SkillKey,
        old: Option<&RevisionId>,
        new: &RevisionId,
        is_suspect: bool,
    ) -> Result<bool> {
        let (store, Some(old)) = (self.store(), old) else { return Ok(is_suspect) };
        if store.is_withheld(skill, new).await? {
            return Ok(true);
        }
        let is_doubted = is_suspect || store.is_withheld(skill, old).await?;
        Ok(is_doubted && store.history(skill).await?.iter().all(|entry| entry.revision != *new))
    }

    /// Those of the findings that the last revision which agents could have did not have too.
    pub(crate) async fn unapproved(&self, skill: &SkillRecord, mut findings: Vec<Finding>) -> Result<Vec<Finding>> {
        for entry in self.store().history(skill.key).await?.into_iter().filter(|entry| !entry.purged) {
            if !self.store().is_withheld(skill.key, &entry.revision).await? {
                let approved = self.inspect(skill, &entry.revision, Pace::Foreground).await?;
                let approved: HashSet<_> = approved.check.findings.iter().map(|finding| finding.digest).collect();
                findings.retain(|finding| !approved.contains(&finding.digest));
                break;
            }
        }
        Ok(findings)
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

/// The revisions that have serious findings, with those.
pub(crate) async fn suspects_among(bundles: Vec<Bundle>) -> Result<Vec<(RevisionId, Vec<Finding>)>> {
    let review = |bundle: Bundle| {
        let mut findings = Inspector::of_bundle(&bundle)?.finish().0.findings;
        findings.retain(Finding::is_serious);
        Ok((!findings.is_empty()).then_some((bundle.revision, findings)))
    };
    blocking(move || bundles.into_par_iter().map(review).filter_map(Result::transpose).collect()).await
}
