//! What accepting a proposal would do, worked out without changing anything.

use skilltree_bundle::package::read_header;
use skilltree_model::health::TriggerResult;
use skilltree_model::{Name, Proposal, ProposalEffects, ProposalStatus, Result};

use super::Proposals;
use crate::core::store::{Reader, SkillRecord};
use crate::core::{Caller, Permit, Visibility};
use crate::gate::{stage, unsaved_skill};
use crate::revisions::follow_frontmatter;

impl Proposals {
    /// Where a proposal would put its skill, who would get it there, and which trigger tests would break.
    pub(super) async fn effects(
        &self,
        reviewer: &Permit,
        proposal: &Proposal,
        authors_profile: Option<&Name>,
    ) -> Result<ProposalEffects> {
        let mut proposal = proposal.clone();
        let old = match proposal.current_revision {
            Some(_) => Some(self.store.find(&reviewer.visibility, &proposal.skill_id).await?),
            None => None,
        };
        if proposal.status == ProposalStatus::Stale {
            // Staged, so that it can be read like any revision. Nothing points at it unless it is accepted.
            let merged = self.merged_package(reviewer, &proposal).await?.bundle;
            stage(&self.store, reviewer, &merged, old.as_ref()).await?;
            proposal.revision = merged.revision;
        }
        let new = once_accepted(&self.store, old.as_ref(), &proposal).await?;
        let (mut granted_to, mut taken_from) = (Vec::new(), Vec::new());
        for profile in self.store.profiles().await? {
            let agent = self.store.visibility_under(&Visibility::GLOBAL, &profile.name).await?;
            let Visibility::Agent { grant: Some(grant), .. } = agent else { continue };
            let joins = old.is_none() && authors_profile == Some(&profile.name);
            match (old.as_ref().is_some_and(|old| grant.includes(old)), joins || grant.includes(&new)) {
                (false, true) => granted_to.push(profile.name),
                (true, false) => taken_from.push(profile.name),
                _ => {}
            }
        }
        let mut broken_tests = Vec::new();
        for result in self.triggers.tests_that_would_break(&new).await? {
            broken_tests.extend(self.as_shown_to(reviewer, &new, result).await?);
        }
        Ok(ProposalEffects {
            state: new.summary.state,
            would_be_held: !reviewer.is_owner() && !proposal.findings.is_empty(),
            first_placement: old.is_none().then(|| new.summary.placement()),
            placement: old.as_ref().and_then(|old| if_changed([old.summary.placement(), new.summary.placement()])),
            scope: old.as_ref().and_then(|old| if_changed([old.summary.scope, new.summary.scope])),
            granted_to,
            taken_from,
            broken_tests,
        })
    }

    /// A reviewer hears only of their own skills' tests. What became of a task may name any skill, so it is left out.
    async fn as_shown_to(
        &self,
        reviewer: &Caller,
        proposed: &SkillRecord,
        result: TriggerResult,
    ) -> Result<Option<TriggerResult>> {
        if reviewer.is_owner() {
            return Ok(Some(result));
        }
        let is_visible = self.store.look_for(&reviewer.visibility, &result.test.skill_id).await?.is_some();
        let taken_by = result.taken_by.filter(|id| *id == proposed.summary.id);
        let message = match &taken_by {
            Some(id) => format!("{id} would compete for it"),
            None if result.test.should => "it would no longer".to_owned(),
            None => "it would".to_owned(),
        };
        Ok(is_visible.then_some(TriggerResult { taken_by, message, ..result }))
    }
}

/// The skill as accepting the proposal would leave it. `old` is the skill as it is, unless it is new.
pub(super) async fn once_accepted(
    reader: &Reader,
    old: Option<&SkillRecord>,
    proposal: &Proposal,
) -> Result<SkillRecord> {
    let instructions = reader.revision(&proposal.revision).await?.instructions;
    let (_, header) = read_header(instructions.as_bytes(), proposal.skill_id.as_str())?;
    let (mut skill, earlier) = match old {
        Some(old) => {
            let earlier = reader.revision(&old.summary.revision).await?.instructions;
            (old.clone(), Some(read_header(earlier.as_bytes(), old.name.as_str())?.1))
        }
        None => (unsaved_skill(reader, &proposal.skill_id, &proposal.revision).await?, None),
    };
    earlier.iter().for_each(|earlier| skill.adopt_declarations(earlier, &header));
    follow_frontmatter(&mut skill, earlier.as_ref(), &header, &instructions, &mut Vec::new());
    (skill.summary.title, skill.summary.revision) = (header.title, proposal.revision.clone());
    skill.model_may_invoke = header.model_may_invoke;
    Ok(skill)
}

fn if_changed<T: PartialEq>(pair: [T; 2]) -> Option<[T; 2]> {
    (pair[0] != pair[1]).then_some(pair)
}
