//! What accepting a proposal would do, worked out without changing anything.

use skilltree_bundle::package::read_header;
use skilltree_model::{Proposal, ProposalEffects, ProposalStatus, Result};

use super::hold::Review;
use super::proposals::undecided_proposal;
use super::revise::follow_frontmatter;
use crate::core::Visibility;
use crate::core::store::SkillRecord;
use crate::gate::stage;

impl Review {
    /// Where an undecided proposal would put its skill, who would get it there, and which trigger tests would break.
    pub async fn proposal_effects(&self, id: &str) -> Result<ProposalEffects> {
        let mut proposal = undecided_proposal(&self.store, id).await?;
        let old = self.store.find(&Visibility::All, &proposal.skill_id).await?;
        if proposal.status == ProposalStatus::Stale {
            // Staged, so that it can be read like any revision. Nothing points at it unless it is accepted.
            let merged = self.merged_package(&proposal).await?.bundle;
            stage(&self.store, &self.owner, &merged, Some(&old)).await?;
            proposal.revision = merged.revision;
        }
        let new = self.once_accepted(&old, &proposal).await?;
        let (mut granted_to, mut taken_from) = (Vec::new(), Vec::new());
        for profile in self.store.profiles().await? {
            let agent = self.store.visibility_under(&Visibility::GLOBAL, &profile.name).await?;
            let Visibility::Agent { grant: Some(grant), .. } = agent else { continue };
            match (grant.includes(&old), grant.includes(&new)) {
                (false, true) => granted_to.push(profile.name),
                (true, false) => taken_from.push(profile.name),
                _ => {}
            }
        }
        Ok(ProposalEffects {
            state: old.summary.state,
            placement: if_changed([old.summary.placement(), new.summary.placement()]),
            scope: if_changed([old.summary.scope, new.summary.scope]),
            granted_to,
            taken_from,
            broken_tests: self.revisions.triggers.tests_that_would_break(&new).await?,
        })
    }

    /// The skill as [`Revisions::revise`](super::Revisions::revise) would leave it.
    async fn once_accepted(&self, old: &SkillRecord, proposal: &Proposal) -> Result<SkillRecord> {
        let earlier = self.store.revision(&old.summary.revision).await?.instructions;
        let (_, earlier) = read_header(earlier.as_bytes(), old.name.as_str())?;
        let instructions = self.store.revision(&proposal.revision).await?.instructions;
        let (_, header) = read_header(instructions.as_bytes(), old.summary.id.as_str())?;
        let mut skill = old.clone();
        skill.adopt_declarations(&earlier, &header);
        follow_frontmatter(&mut skill, Some(&earlier), &header, &instructions, &mut Vec::new());
        (skill.summary.title, skill.summary.revision) = (header.title, proposal.revision.clone());
        skill.model_may_invoke = header.model_may_invoke;
        Ok(skill)
    }
}

fn if_changed<T: PartialEq>(pair: [T; 2]) -> Option<[T; 2]> {
    (pair[0] != pair[1]).then_some(pair)
}
