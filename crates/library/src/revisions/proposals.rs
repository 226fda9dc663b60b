//! Proposals: revisions that change nothing until the owner accepts them.

use skilltree_bundle::package::Package;
use skilltree_model::{
    Base, BundlePath, Diff, Draft, Error, FileConflict, Intent, Permission, Proposal, ProposalStatus, Proposed,
    Published, Result, RevisionId, SkillSummary, shorten,
};

use super::Revisions;
use super::diff::diff_stored;
use super::hold::Review;
use super::merge::{Edit, Merge};
use super::merging::marked_as_merged;
use super::revise::{Revising, RevisionAction, skill_to_update};
use crate::core::store::{ProposalFilter, Reader, change, now};
use crate::core::{Caller, Permit, Visibility};
use crate::gate::{Screened, Sender, findings_since, screen_revision, stage};
use crate::secrets::random_hex;
use crate::text::checked_message;

impl Revisions {
    pub async fn propose(&self, caller: &Caller, draft: Draft) -> Result<Proposed> {
        let permit = caller.permit(Permission::Propose)?;
        let (intent, package) = self.assemble(caller, draft).await?;
        self.propose_package(&permit, intent, package).await
    }

    /// Newest first. The owner gets all of them, and an agent its profile's, for the skills that it still has.
    pub async fn proposals(&self, caller: &Caller) -> Result<Vec<Proposal>> {
        caller.require(Permission::Propose)?;
        let filter = caller.profile.as_ref().map_or(ProposalFilter::All, ProposalFilter::Profile);
        let mut visible = Vec::new();
        for proposal in self.store.proposals(filter).await? {
            if self.store.look_for(&caller.visibility, &proposal.skill_id).await?.is_some() {
                visible.push(if proposal.status.is_decided() {
                    proposal
                } else {
                    with_findings(&self.store, proposal).await?
                });
            }
        }
        Ok(visible)
    }

    pub(crate) async fn propose_package(&self, caller: &Permit, intent: Intent, package: Package) -> Result<Proposed> {
        let message = checked_message(&intent.message)?;
        if intent.base == Base::New || message.is_empty() {
            let hint = "give the revision of the skill that you started from, and a message that says why";
            return Err(Error::invalid("a proposal needs an existing skill and a message", hint));
        }
        let Package { bundle, notes } = package;
        let skill = skill_to_update(&self.store, &caller.visibility, &intent, &bundle.id).await?;
        if skill.summary.revision == bundle.revision {
            return Err(Error::invalid("the proposal changes nothing", "send the files as they should be"));
        }
        let (write, _) = stage(&self.store, caller, &bundle, Some(&skill)).await?;
        let caller = &write.caller;
        let skill = skill_to_update(&write, &caller.visibility, &intent, &bundle.id).await?;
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
        write.record(Some(skill.key), change("Proposed a change to", "")).await?;
        write.commit().await?;
        Ok(Proposed { proposal: with_findings(&self.store, proposal).await?, notes })
    }
}

impl Review {
    pub async fn count_undecided_proposals(&self) -> Result<usize> {
        Ok(self.store.count_undecided_proposals().await?)
    }

    /// A proposal, and what it changes in the revision that it started from, or in the current one if that was purged.
    pub async fn review_proposal(&self, id: &str) -> Result<(Proposal, Diff)> {
        let proposal = with_findings(&self.store, proposal(&self.store, id).await?).await?;
        let from = start_of(&self.store, &proposal).await?.clone();
        let diff = diff_stored(&self.store, &proposal.skill_id, Some(from), proposal.revision.clone()).await?;
        Ok((proposal, diff))
    }

    /// The lines in which a stale proposal overlaps with what was published since it was made.
    pub async fn proposal_conflicts(&self, id: &str) -> Result<Vec<FileConflict>> {
        let proposal = proposal(&self.store, id).await?;
        if proposal.status != ProposalStatus::Stale {
            return Ok(Vec::new());
        }
        Ok(match self.merge_proposal(&proposal).await? {
            Merge::Clean(_) => Vec::new(),
            Merge::Conflicts(files) => files,
        })
    }

    /// Makes a proposal the skill's current revision, under its author's name. A stale one is merged, if it can be.
    pub async fn accept_proposal(&self, id: &str) -> Result<Published> {
        let proposal = undecided_proposal(&self.store, id).await?;
        let (skill, current) =
            (self.store.find(&Visibility::All, &proposal.skill_id).await?, &proposal.current_revision);
        let (write, revision, findings, message) = if proposal.status == ProposalStatus::Stale {
            let bundle = self.merged_package(&proposal).await?.bundle;
            let (write, findings) = stage(&self.store, &self.owner, &bundle, Some(&skill)).await?;
            (write, bundle.revision, findings, marked_as_merged(&proposal.message, current))
        } else {
            let findings = screen_revision(&self.store, &skill, &proposal.revision).await?;
            (self.store.write(&self.owner).await?, proposal.revision, findings, proposal.message)
        };
        undecided_proposal(&write, id).await?;
        let revising = Revising {
            intent: Intent { id: Some(proposal.skill_id), base: current.into(), message },
            name: None,
            revision,
            // Accepting is the owner's approval of what the proposal showed.
            screened: Screened { sender: Sender::Owner, findings },
            author: proposal.author,
            act: RevisionAction::AcceptProposal,
        };
        write.decide_proposal(id, ProposalStatus::Accepted, "").await?;
        self.revisions.revise(write, revising).await
    }

    /// The skill as accepting a stale proposal would leave it.
    pub(super) async fn merged_package(&self, proposal: &Proposal) -> Result<Package> {
        match self.merge_proposal(proposal).await? {
            Merge::Clean(draft) => Ok(self.revisions.assemble(&self.owner, draft).await?.1),
            Merge::Conflicts(files) => {
                let Proposal { id, skill_id, current_revision, .. } = proposal;
                let (current, file) = (current_revision.short(), &files[0].path);
                let cause = format!(
                    "proposal {id} is stale: revision {current} of `{skill_id}` changed the same part of {file}"
                );
                Err(Error::invalid(cause, "reject it, and ask for a new one that starts from the current revision"))
            }
        }
    }

    async fn merge_proposal(&self, proposal: &Proposal) -> Result<Merge> {
        // Without the revision that it started from, nobody can tell what the proposal changes.
        if !self.store.is_stored(&proposal.base).await? {
            return Ok(Merge::Conflicts(vec![FileConflict::whole(BundlePath::instructions())]));
        }
        let skill = self.store.find(&Visibility::All, &proposal.skill_id).await?.summary;
        let skill = SkillSummary { revision: proposal.current_revision.clone(), ..skill };
        Edit::between(&self.store, &proposal.base, &proposal.revision).await?.merge_into(&self.store, &skill).await
    }

    /// `reply` tells the proposer why.
    pub async fn reject_proposal(&self, id: &str, reply: &str) -> Result<Proposal> {
        let reply = checked_message(reply)?;
        let write = self.store.write(&self.owner).await?;
        let proposal = undecided_proposal(&write, id).await?;
        let skill = write.find(&Visibility::All, &proposal.skill_id).await?.key;
        write.decide_proposal(id, ProposalStatus::Rejected, &reply).await?;
        write.record(Some(skill), change("Rejected a proposal for", "")).await?;
        write.commit().await?;
        Ok(Proposal { status: ProposalStatus::Rejected, reply, ..proposal })
    }
}

/// They are found each time, from the changed files alone, so that they follow the review's present rules.
async fn with_findings(reader: &Reader, proposal: Proposal) -> Result<Proposal> {
    let findings = findings_since(reader, start_of(reader, &proposal).await?, &proposal.revision).await?;
    Ok(Proposal { findings, ..proposal })
}

async fn start_of<'a>(reader: &Reader, proposal: &'a Proposal) -> Result<&'a RevisionId> {
    Ok(if reader.is_stored(&proposal.base).await? { &proposal.base } else { &proposal.current_revision })
}

async fn proposal(reader: &Reader, id: &str) -> Result<Proposal> {
    let id = shorten(&id.replace(char::is_control, " "), 40);
    let proposal = reader.proposals(ProposalFilter::Id(&id)).await?.pop();
    proposal.ok_or_else(|| Error::not_found(format!("proposal `{id}`"), "`skilltree proposal list` shows the ids"))
}

pub(super) async fn undecided_proposal(reader: &Reader, id: &str) -> Result<Proposal> {
    let proposal = proposal(reader, id).await?;
    if proposal.status.is_decided() {
        let cause = format!("proposal {id} was {} already", proposal.status);
        return Err(Error::invalid(cause, "the skill's history shows where it stands"));
    }
    Ok(proposal)
}
