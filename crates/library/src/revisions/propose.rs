//! Offering a revision that changes nothing until a reviewer accepts it.

use skilltree_bundle::package::Package;
use skilltree_model::{
    Base, Draft, Error, Intent, MergeOutcome, Permission, Proposal, ProposalStatus, Proposed, Result,
};

use super::Revisions;
use super::revise::check_write;
use crate::core::store::{StoredProposal, change, now};
use crate::core::{Caller, Permit};
use crate::gate::{findings_since, id_for_proposed_skill, stage};
use crate::secrets::random_hex;
use crate::text::checked_message;

impl Revisions {
    /// Proposes a change or a new skill. A change that is behind is merged, unless it overlaps with the newer work.
    pub async fn propose(&self, caller: &Caller, draft: Draft) -> Result<Proposed> {
        let (permit, base) = (caller.permit(Permission::Propose)?, draft.intent.base.clone());
        proposed(self.save_draft(&permit, draft).await?, &base)
    }

    pub(crate) async fn propose_whole(&self, caller: &Caller, intent: Intent, package: Package) -> Result<Proposed> {
        let (permit, base) = (caller.permit(Permission::Propose)?, intent.base.clone());
        proposed(self.save_package(&permit, intent, package).await?, &base)
    }

    pub(super) async fn propose_package(&self, permit: &Permit, intent: Intent, package: Package) -> Result<Proposed> {
        let (message, Package { bundle, notes }) = (checked_message(&intent.message)?, package);
        if message.is_empty() {
            return Err(Error::invalid("a proposal needs a message", "say what it changes, and why"));
        }
        let skill = check_write(&self.store, permit, &intent, &bundle.id).await?;
        if skill.as_ref().is_some_and(|skill| skill.summary.revision == bundle.revision) {
            return Err(Error::invalid("the proposal changes nothing", "send the files as they should be"));
        }
        let (write, _) = stage(&self.store, permit, &bundle, skill.as_ref()).await?;
        let caller = write.caller.clone();
        let skill = check_write(&write, &caller, &intent, &bundle.id).await?;
        let (skill_id, event) = match &skill {
            Some(skill) => (skill.summary.id.clone(), change("Proposed a change to", "")),
            None => {
                let id = id_for_proposed_skill(&write, intent.id.as_ref().unwrap_or(&bundle.id)).await?;
                (id.clone(), change("Proposed", format!("the new skill {id}")))
            }
        };
        let base = skill.as_ref().map(|skill| skill.summary.revision.clone());
        let proposal = Proposal {
            id: random_hex::<4>()?,
            skill_id,
            status: ProposalStatus::Open,
            current_revision: base.clone(),
            base,
            revision: bundle.revision,
            author: caller.signature(),
            message,
            is_own: true,
            decided_by: String::new(),
            reply: String::new(),
            conflicts: Vec::new(),
            findings: Vec::new(),
            created_at: now(),
        };
        let (profile, audience) = (caller.profile.clone(), caller.audience.clone());
        let stored = StoredProposal { proposal, skill: skill.map(|skill| skill.key), profile, audience };
        write.add_proposal(&stored).await?;
        write.record(stored.skill, event).await?;
        write.commit().await?;
        let proposal = stored.proposal;
        let findings = findings_since(&self.store, proposal.base.as_ref(), &proposal.revision).await?;
        Ok(Proposed { proposal: Proposal { findings, ..proposal }, notes })
    }
}

fn proposed(outcome: MergeOutcome, base: &Base) -> Result<Proposed> {
    match outcome {
        MergeOutcome::Proposed(proposed) => Ok(*proposed),
        MergeOutcome::Conflicts { skill, current, .. } => {
            let base = if let Base::Revision(digits) = base { digits.clone() } else { "new".to_owned() };
            Err(Error::Stale { skill, base, current })
        }
        MergeOutcome::Published(_) => unreachable!("a permit to propose publishes nothing"),
    }
}
