//! Accepting, rejecting and withdrawing a proposal.

use skilltree_bundle::package::Package;
use skilltree_model::{Base, Error, Intent, Permission, Proposal, ProposalStatus, Published, Result};

use super::effects::once_accepted;
use super::{Proposals, find, may_accept};
use crate::core::store::{Reader, StoredProposal, change};
use crate::core::{Caller, Permit};
use crate::gate::{Screened, Sender, screen_new_skill, screen_revision, stage};
use crate::revisions::{Merge, Revising, RevisionAction, marked_as_merged};
use crate::text::checked_message;

impl Proposals {
    /// Makes a proposal the skill's current revision, under its author's name. A stale one is merged, if it can be.
    pub async fn accept_proposal(&self, caller: &Caller, id: &str) -> Result<Published> {
        let permit = caller.permit(Permission::Review)?;
        let stored = undecided(&self.store, caller, id).await?;
        let mut proposal = Proposal { is_own: stored.audience == caller.audience, ..stored.proposal };
        if !may_accept(caller, &proposal) {
            return Err(Error::invalid("you cannot accept your own proposal", "ask the owner or another reviewer"));
        }
        let skill = match stored.skill {
            Some(_) => Some(self.store.find(&caller.visibility, &proposal.skill_id).await?),
            None => None,
        };
        let (write, findings) = match (&skill, proposal.current_revision.clone()) {
            (Some(skill), Some(current)) if proposal.status == ProposalStatus::Stale => {
                let bundle = self.merged_package(caller, &proposal).await?.bundle;
                proposal.message = marked_as_merged(&proposal.message, &current);
                proposal.revision = bundle.revision.clone();
                stage(&self.store, &permit, &bundle, Some(skill)).await?
            }
            _ => {
                let findings = match &skill {
                    Some(skill) => screen_revision(&self.store, skill, &proposal.revision).await?,
                    None => screen_new_skill(&self.store, &proposal.skill_id, &proposal.revision).await?,
                };
                (self.store.write(&permit).await?, findings)
            }
        };
        undecided(&write, &write.caller, id).await?;
        if skill.is_some() && !write.caller.visibility.allows(&once_accepted(&write, skill.as_ref(), &proposal).await?)
        {
            return Err(Error::OwnerOnly { action: "accept a change that moves a skill out of your profile".into() });
        }
        let base = proposal.current_revision.as_ref().map_or(Base::New, Base::from);
        let revising = Revising {
            intent: Intent { id: Some(proposal.skill_id), base, message: proposal.message },
            name: None,
            revision: proposal.revision,
            // Only the owner's acceptance is also an approval of the findings.
            screened: Screened { sender: Sender::of(caller), findings },
            author: proposal.author,
            act: RevisionAction::AcceptProposal,
        };
        write.decide_proposal(id, ProposalStatus::Accepted, "").await?;
        self.revisions.revise(write, revising).await
    }

    /// `reply` tells the proposer why.
    pub async fn reject_proposal(&self, caller: &Caller, id: &str, reply: &str) -> Result<Proposal> {
        self.close(&caller.permit(Permission::Review)?, id, ProposalStatus::Rejected, checked_message(reply)?).await
    }

    pub async fn withdraw_proposal(&self, caller: &Caller, id: &str) -> Result<Proposal> {
        self.close(&caller.permit(Permission::Propose)?, id, ProposalStatus::Withdrawn, String::new()).await
    }

    async fn close(&self, permit: &Permit, id: &str, status: ProposalStatus, reply: String) -> Result<Proposal> {
        let write = self.store.write(permit).await?;
        let StoredProposal { proposal, skill, audience, .. } = undecided(&write, &write.caller, id).await?;
        let (is_own, is_withdrawal) = (audience == permit.audience, status == ProposalStatus::Withdrawn);
        if is_withdrawal && !is_own {
            let cause = format!("proposal {id} was made by {}", proposal.author);
            return Err(Error::invalid(cause, "only its author withdraws it; a reviewer can reject it"));
        }
        let verb = if is_withdrawal { "Withdrew a proposal for" } else { "Rejected a proposal for" };
        let object = if skill.is_none() { format!("the new skill {}", proposal.skill_id) } else { String::new() };
        write.decide_proposal(id, status, &reply).await?;
        write.record(skill, change(verb, object)).await?;
        write.commit().await?;
        Ok(Proposal { status, reply, is_own, decided_by: permit.signature(), ..proposal })
    }

    /// The skill as accepting a stale proposal would leave it.
    pub(super) async fn merged_package(&self, caller: &Caller, proposal: &Proposal) -> Result<Package> {
        match self.merge(proposal).await? {
            Merge::Clean(draft) => Ok(self.revisions.assemble(caller, draft).await?.1),
            Merge::Conflicts(files) => {
                let (Proposal { id, skill_id, author, .. }, file) = (proposal, &files[0].path);
                let cause =
                    format!("proposal {id} is stale: newer work on `{skill_id}` changed the same part of {file}");
                Err(Error::invalid(cause, format!("it is back with {author}, who sees the conflict and can fix it")))
            }
        }
    }
}

async fn undecided(reader: &Reader, caller: &Caller, id: &str) -> Result<StoredProposal> {
    let stored = find(reader, caller, id).await?;
    if stored.proposal.status.is_decided() {
        let cause = format!("proposal {id} was {} already", stored.proposal.status);
        return Err(Error::invalid(cause, "the skill's history shows where it stands"));
    }
    Ok(stored)
}
