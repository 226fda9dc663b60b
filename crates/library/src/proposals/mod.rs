//! Reading proposals, and deciding on them.

mod deciding;
mod effects;

use std::sync::Arc;

use skilltree_model::{
    BundlePath, Error, FileConflict, Permission, Proposal, ProposalReview, ProposalStatus, ReopenedProposal, Result,
    RevisionId, SkillSummary, shorten,
};

use crate::core::store::{ProposalFilter, Reader, Store, StoredProposal};
use crate::core::{Caller, Core, Visibility};
use crate::gate::findings_since;
use crate::revisions::{Edit, Merge, Revisions, diff_stored};
use crate::triggers::Triggers;

/// Shows a proposer their profile's proposals, and a reviewer those within their grant.
#[derive(Clone)]
pub struct Proposals {
    store: Arc<Store>,
    revisions: Revisions,
    triggers: Triggers,
}

impl Proposals {
    pub(crate) fn new(core: &Core, revisions: Revisions, triggers: Triggers) -> Self {
        Self { store: core.store.clone(), revisions, triggers }
    }

    /// Newest first.
    pub async fn proposals(&self, caller: &Caller) -> Result<Vec<Proposal>> {
        require_part_in_proposals(caller)?;
        let filter = match &caller.profile {
            Some(profile) if !caller.may(Permission::Review) => ProposalFilter::Profile(profile),
            _ => ProposalFilter::All,
        };
        let mut shown = Vec::new();
        for stored in self.store.proposals(filter).await? {
            if is_visible(&self.store, caller, &stored).await? {
                let proposal = self.with_conflicts(caller, stored).await?;
                shown.push(if proposal.status.is_decided() { proposal } else { self.with_findings(proposal).await? });
            }
        }
        Ok(shown)
    }

    /// How many wait for this caller: to be reviewed, or to be mended by their author.
    pub async fn count_waiting(&self, caller: &Caller) -> Result<usize> {
        let mut count = 0;
        for stored in self.store.proposals(ProposalFilter::Undecided).await? {
            if is_visible(&self.store, caller, &stored).await? {
                let proposal = self.with_conflicts(caller, stored).await?;
                let waits = if proposal.is_returned() { proposal.is_own } else { may_accept(caller, &proposal) };
                count += usize::from(waits);
            }
        }
        Ok(count)
    }

    /// A proposal, and what it changes in the revision that it started from, or in the current one if that was purged.
    pub async fn review_proposal(&self, caller: &Caller, id: &str) -> Result<ProposalReview> {
        require_part_in_proposals(caller)?;
        let stored = find(&self.store, caller, id).await?;
        let authors_profile = stored.profile.clone();
        let proposal = self.with_findings(self.with_conflicts(caller, stored).await?).await?;
        let from = self.start_of(&proposal).await?.cloned();
        let diff = diff_stored(&self.store, &proposal.skill_id, from, proposal.revision.clone()).await?;
        let effects = match caller.permit(Permission::Review).ok().filter(|_| proposal.waits_for_review()) {
            Some(permit) => Some(self.effects(&permit, &proposal, authors_profile.as_ref()).await?),
            None => None,
        };
        Ok(ProposalReview { proposal, diff, effects })
    }

    /// For its author to go on with, as after it has been returned. It changes nothing.
    pub async fn reopen_proposal(&self, caller: &Caller, id: &str) -> Result<ReopenedProposal> {
        caller.require(Permission::Propose)?;
        let proposal = self.with_conflicts(caller, find(&self.store, caller, id).await?).await?;
        let before = self.files_of(self.start_of(&proposal).await?).await?;
        let (start, after) = (skilltree_bundle::revision_id(&before), self.store.manifest(&proposal.revision).await?);
        let edit = Edit { start, before, after, unsaved: Default::default() };
        let draft = edit.laid_over(&self.store, &self.files_of(proposal.current_revision.as_ref()).await?).await?;
        Ok(ReopenedProposal { proposal, changes: draft.files, removed: draft.remove })
    }

    async fn files_of(&self, revision: Option<&RevisionId>) -> Result<Vec<skilltree_model::FileInfo>> {
        let Some(revision) = revision else { return Ok(Vec::new()) };
        Ok(self.store.manifest(revision).await?)
    }

    /// They are found each time, from the changed files alone, so that they follow the review's present rules.
    async fn with_findings(&self, proposal: Proposal) -> Result<Proposal> {
        let findings = findings_since(&self.store, self.start_of(&proposal).await?, &proposal.revision).await?;
        Ok(Proposal { findings, ..proposal })
    }

    async fn with_conflicts(&self, caller: &Caller, stored: StoredProposal) -> Result<Proposal> {
        let mut proposal = Proposal { is_own: stored.audience == caller.audience, ..stored.proposal };
        if proposal.status == ProposalStatus::Stale
            && let Merge::Conflicts(files) = self.merge(&proposal).await?
        {
            proposal.conflicts = files;
        }
        Ok(proposal)
    }

    /// Carries a stale proposal over to its skill's current revision.
    async fn merge(&self, proposal: &Proposal) -> Result<Merge> {
        // Without the revision that it started from, nobody can tell what the proposal changes.
        let (Some(base), Some(current)) = (self.stored_base(proposal).await?, &proposal.current_revision) else {
            return Ok(Merge::Conflicts(vec![FileConflict::whole(BundlePath::instructions())]));
        };
        let skill = self.store.find(&Visibility::All, &proposal.skill_id).await?.summary;
        let skill = SkillSummary { revision: current.clone(), ..skill };
        Edit::between(&self.store, base, &proposal.revision).await?.merge_into(&self.store, &skill).await
    }

    async fn start_of<'a>(&self, proposal: &'a Proposal) -> Result<Option<&'a RevisionId>> {
        let current = proposal.base.as_ref().and(proposal.current_revision.as_ref());
        Ok(self.stored_base(proposal).await?.or(current))
    }

    async fn stored_base<'a>(&self, proposal: &'a Proposal) -> Result<Option<&'a RevisionId>> {
        let Some(base) = &proposal.base else { return Ok(None) };
        Ok(self.store.is_stored(base).await?.then_some(base))
    }
}

fn require_part_in_proposals(caller: &Caller) -> Result<()> {
    if caller.may(Permission::Review) { Ok(()) } else { caller.require(Permission::Propose) }
}

/// A review is a second person's, so only the owner accepts their own proposal.
fn may_accept(caller: &Caller, proposal: &Proposal) -> bool {
    caller.may(Permission::Review) && (caller.is_owner() || !proposal.is_own)
}

/// A new skill joins its author's profile, so it is within that profile's grant wherever it would be filed.
async fn is_visible(reader: &Reader, caller: &Caller, stored: &StoredProposal) -> Result<bool> {
    let (reviews, is_profiles) = (caller.may(Permission::Review), caller.profile == stored.profile);
    if caller.is_owner() || !(reviews || is_profiles) {
        return Ok(caller.is_owner());
    }
    Ok(match stored.skill {
        Some(_) => reader.look_for(&caller.visibility, &stored.proposal.skill_id).await?.is_some(),
        None => is_profiles || caller.visibility.allows(&effects::once_accepted(reader, None, &stored.proposal).await?),
    })
}

async fn find(reader: &Reader, caller: &Caller, id: &str) -> Result<StoredProposal> {
    let id = shorten(&id.replace(char::is_control, " "), 40);
    match reader.proposals(ProposalFilter::Id(&id)).await?.pop() {
        Some(stored) if is_visible(reader, caller, &stored).await? => Ok(stored),
        _ => Err(Error::not_found(format!("proposal `{id}`"), "`skilltree proposal list` shows the ids")),
    }
}
