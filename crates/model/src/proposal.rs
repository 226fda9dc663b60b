//! Changes that wait for someone to accept them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::health::{Finding, TriggerResult};
use crate::text::word_enum;
use crate::{Diff, DraftFile, FileConflict, Name, Placement, RevisionId, Scope, SkillId, SkillState};

word_enum! {
    ProposalStatus as "a proposal's status" {
        Open = "open",
        /// Undecided, but the skill has changed since. If the two changes overlap, it is back with its author.
        Stale = "stale",
        Accepted = "accepted",
        Rejected = "rejected",
        Withdrawn = "withdrawn",
    }
}

impl ProposalStatus {
    pub fn is_decided(self) -> bool {
        matches!(self, Self::Accepted | Self::Rejected | Self::Withdrawn)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    pub id: String,
    pub skill_id: SkillId,
    pub status: ProposalStatus,
    /// None for a new skill.
    pub base: Option<RevisionId>,
    pub revision: RevisionId,
    /// None while there is no such skill.
    pub current_revision: Option<RevisionId>,
    pub author: String,
    pub message: String,
    /// Whether the caller made it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_own: bool,
    /// Who accepted, rejected or withdrew it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub decided_by: String,
    /// Why it was rejected.
    pub reply: String,
    /// Where it overlaps with what was published since it was made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<FileConflict>,
    /// The serious findings that it would bring. A list gives them only for undecided proposals.
    #[serde(default)]
    pub findings: Vec<Finding>,
    pub created_at: Timestamp,
}

impl Proposal {
    /// Whether it is back with its author, since it cannot be merged.
    pub fn is_returned(&self) -> bool {
        !self.conflicts.is_empty()
    }

    pub fn waits_for_review(&self) -> bool {
        !self.status.is_decided() && !self.is_returned()
    }

    /// Its status as a person is told it.
    pub fn status_in_words(&self) -> &'static str {
        if self.is_returned() { "returned" } else { self.status.as_str() }
    }
}

/// What accepting a proposal would do, beyond changing the skill's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProposalEffects {
    /// The skill's, which accepting leaves as it is.
    pub state: SkillState,
    /// Whether a serious finding would hold the skill for the owner, as it does when anyone else accepts.
    pub would_be_held: bool,
    /// Where a new skill would be filed.
    pub first_placement: Option<Placement>,
    /// From and to, if it would move.
    pub placement: Option<[Placement; 2]>,
    pub scope: Option<[Scope; 2]>,
    /// The profiles that would get the skill, and those that would lose it.
    pub granted_to: Vec<Name>,
    pub taken_from: Vec<Name>,
    /// The trigger tests that pass now, and would fail.
    pub broken_tests: Vec<TriggerResult>,
}

impl ProposalEffects {
    /// One clause for each effect. `place` names a place in the tree.
    pub fn in_words(&self, place: impl Fn(&Placement) -> String) -> Vec<String> {
        let profiles = |names: &[Name], verb: &str| {
            let names: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
            let noun = if names.len() == 1 { "profile" } else { "profiles" };
            (!names.is_empty()).then(|| format!("the {noun} {} would {verb} the skill", names.join(", ")))
        };
        let clauses = [
            (self.state != SkillState::Active).then(|| format!("the skill stays {}, so no agent gets it", self.state)),
            self.would_be_held.then(|| "its findings hold the skill until the owner approves it".to_owned()),
            self.first_placement.as_ref().map(|first| format!("the skill is added to {}", place(first))),
            self.placement.as_ref().map(|[from, to]| format!("the skill moves from {} to {}", place(from), place(to))),
            self.scope.map(|[from, to]| format!("its scope changes from {from} to {to}")),
            profiles(&self.granted_to, "get"),
            profiles(&self.taken_from, "lose"),
        ];
        let tests = self.broken_tests.iter().map(|test| format!("a trigger test would fail: {test}"));
        clauses.into_iter().flatten().chain(tests).collect()
    }
}

/// A new proposal, with whatever was repaired or left out of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposed {
    #[serde(flatten)]
    pub proposal: Proposal,
    pub notes: Vec<String>,
}

/// All that a reviewer reads before deciding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProposalReview {
    #[serde(flatten)]
    pub proposal: Proposal,
    pub diff: Diff,
    /// Only for a caller who may decide, and while the proposal can be accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effects: Option<ProposalEffects>,
}

/// A proposal as an edit of the skill's current revision, with each overlap marked in its file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReopenedProposal {
    pub proposal: Proposal,
    pub changes: Vec<DraftFile>,
    pub removed: Vec<crate::BundlePath>,
}
