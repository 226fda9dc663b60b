//! Proposals: revisions that change nothing until the owner accepts them.

use std::path::Path;

use skilltree_bundle::package::Package;
use skilltree_model::{
    Base, Diff, Draft, Error, Intent, Permission, Proposal, ProposalStatus, Proposed, Published, Result, RevisionId,
    shorten,
};

use crate::access::random_hex;
use crate::activity::change;
use crate::revisions::{Act, Arrival, Revising, Sender, checked_message, read_folder};
use crate::store::{ProposalFilter, now};
use crate::{Caller, Library};

impl Library {
    pub async fn propose(&self, caller: &Caller, draft: Draft) -> Result<Proposed> {
        caller.require(Permission::Propose)?;
        let (intent, package) = self.assemble(caller, draft).await?;
        self.propose_package(caller, intent, package).await
    }

    pub async fn propose_folder(&self, caller: &Caller, intent: Intent, folder: &Path) -> Result<Proposed> {
        self.propose_package(caller, intent, read_folder(caller, folder).await?).await
    }

    /// Newest first. The owner gets all of them, and an agent its profile's, for the skills that it still has.
    pub async fn proposals(&self, caller: &Caller) -> Result<Vec<Proposal>> {
        caller.require(Permission::Propose)?;
        let filter = caller.profile.as_ref().map_or(ProposalFilter::All, ProposalFilter::Profile);
        let mut visible = Vec::new();
        for proposal in self.store().proposals(filter).await? {
            if self.look_for(caller, &proposal.skill_id).await?.is_some() {
                visible.push(if proposal.status.is_decided() {
                    proposal
                } else {
                    self.with_findings(proposal).await?
                });
            }
        }
        Ok(visible)
    }

    pub async fn count_undecided_proposals(&self, caller: &Caller) -> Result<usize> {
        caller.require_owner("count the proposals")?;
        Ok(self.store().count_undecided_proposals().await?)
    }

    /// A proposal, and what it changes in the revision that it started from, or in the current one if that was purged.
    pub async fn review_proposal(&self, caller: &Caller, id: &str) -> Result<(Proposal, Diff)> {
        caller.require_owner("review a proposal")?;
        let proposal = self.with_findings(self.proposal(id).await?).await?;
        let from = self.start_of(&proposal).await?.clone();
        let diff = self.diff_stored(&proposal.skill_id, Some(from), proposal.revision.clone()).await?;
        Ok((proposal, diff))
    }

    /// Makes a proposal the skill's current revision, under its author's name. A stale one is refused.
    pub async fn accept_proposal(&self, caller: &Caller, id: &str) -> Result<Published> {
        caller.require_owner("accept a proposal")?;
        let Proposal { skill_id, revision, .. } = self.undecided_proposal(id).await?;
        let findings = self.screen_revision(&self.find(caller, &skill_id).await?, &revision).await?;
        let mut write = self.store().write().await?;
        let proposal = self.undecided_proposal(id).await?;
        if proposal.status == ProposalStatus::Stale {
            let (skill, current) = (&proposal.skill_id, proposal.current_revision.short());
            let cause = format!("proposal {id} is stale: `{skill}` has moved on to revision {current}");
            return Err(Error::invalid(
                cause,
                "reject it, and ask for a new one that starts from the current revision",
            ));
        }
        let revising = Revising {
            intent: Intent { id: Some(proposal.skill_id), base: (&proposal.base).into(), message: proposal.message },
            name: None,
            revision: proposal.revision,
            // Accepting is the owner's approval of what the proposal showed.
            arrival: Arrival { sender: Sender::Owner, findings },
            author: proposal.author,
            act: Act::AcceptProposal,
        };
        write.decide_proposal(id, ProposalStatus::Accepted, "").await?;
        self.revise(write, caller, revising).await
    }

    /// `reply` tells the proposer why.
    pub async fn reject_proposal(&self, caller: &Caller, id: &str, reply: &str) -> Result<Proposal> {
        caller.require_owner("reject a proposal")?;
        let reply = checked_message(reply)?;
        let mut write = self.store().write().await?;
        let proposal = self.undecided_proposal(id).await?;
        let skill = self.find(caller, &proposal.skill_id).await?.key;
        write.decide_proposal(id, ProposalStatus::Rejected, &reply).await?;
        write.record(caller, Some(skill), change("Rejected a proposal for", "")).await?;
        write.commit().await?;
        Ok(Proposal { status: ProposalStatus::Rejected, reply, ..proposal })
    }

    async fn propose_package(&self, caller: &Caller, intent: Intent, package: Package) -> Result<Proposed> {
        let message = checked_message(&intent.message)?;
        if intent.base == Base::New || message.is_empty() {
            let hint = "give the revision of the skill that you started from, and a message that says why";
            return Err(Error::invalid("a proposal needs an existing skill and a message", hint));
        }
        let Package { bundle, notes } = package;
        let skill = self.skill_to_update(caller, &intent, &bundle.id).await?;
        if skill.summary.revision == bundle.revision {
            return Err(Error::invalid("the proposal changes nothing", "send the files as they should be"));
        }
        let (mut write, _) = self.stage(&bundle, Some(&skill)).await?;
        let caller = &self.renew(caller).await?;
        caller.require(Permission::Propose)?;
        let skill = self.skill_to_update(caller, &intent, &bundle.id).await?;
        let proposal = Proposal {
            id: random_hex::<4>()?,
            skill_id: skill.summary.id,
            status: ProposalStatus::Open,
            base: skill.summary.revision.clone(),
            revision: bundle.revision,
            current_revision: skill.summary.revision,
            author: caller.signature(),
            message,
            reply: String::new(),
            findings: Vec::new(),
            created_at: now(),
        };
        write.add_proposal(&proposal, skill.key, caller.profile.as_ref()).await?;
        write.record(caller, Some(skill.key), change("Proposed a change to", "")).await?;
        write.commit().await?;
        Ok(Proposed { proposal: self.with_findings(proposal).await?, notes })
    }

    /// They are found each time, from the changed files alone, so that they follow the review's present rules.
    async fn with_findings(&self, proposal: Proposal) -> Result<Proposal> {
        let findings = self.findings_since(self.start_of(&proposal).await?, &proposal.revision).await?;
        Ok(Proposal { findings, ..proposal })
    }

    async fn start_of<'a>(&self, proposal: &'a Proposal) -> Result<&'a RevisionId> {
        Ok(if self.is_stored(&proposal.base).await? { &proposal.base } else { &proposal.current_revision })
    }

    async fn proposal(&self, id: &str) -> Result<Proposal> {
        let id = shorten(&id.replace(char::is_control, " "), 40);
        let proposal = self.store().proposals(ProposalFilter::Id(&id)).await?.pop();
        proposal.ok_or_else(|| Error::not_found(format!("proposal `{id}`"), "`skilltree proposal list` shows the ids"))
    }

    async fn undecided_proposal(&self, id: &str) -> Result<Proposal> {
        let proposal = self.proposal(id).await?;
        if proposal.status.is_decided() {
            let cause = format!("proposal {id} was {} already", proposal.status);
            return Err(Error::invalid(cause, "the skill's history shows where it stands"));
        }
        Ok(proposal)
    }
}
