//! Changing skills, and running their scripts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::schema::Cursor;
use crate::{Base, BundlePath, Proposal, SCRIPT_MOST_SECONDS, SkillId};

/// Create a skill, or publish its next revision. Send the files that are new or changed; the others are kept.
/// If the skill has changed since you loaded it, load it again and redo your change.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PublishSkill {
    /// The skill's id
    pub id: Option<SkillId>,
    /// The `revision` that you loaded, or `new` to create a skill
    // Absent means new, as in Skillbox. That can never overwrite a skill.
    #[schemars(extend("listedAsRequired" = true))]
    pub expected_revision: Base,
    pub files: Vec<SentFile>,
    /// Paths to delete
    pub remove: Vec<BundlePath>,
    /// Delete every file that is not in `files`
    pub replace: bool,
    /// What changed, and why
    pub message: String,
}

/// Suggest a change to a skill, or a new skill. Send the files that are new or changed. Nothing changes until a
/// reviewer accepts.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ProposeSkillUpdate {
    /// The skill's id
    #[schemars(extend("listedAsRequired" = true))]
    pub id: Option<SkillId>,
    /// The `revision` that you loaded, or `new` for a new skill
    #[schemars(extend("listedAsRequired" = true))]
    pub expected_revision: Base,
    pub files: Vec<SentFile>,
    /// Paths to delete
    pub remove: Vec<BundlePath>,
    /// Delete every file that is not in `files`
    pub replace: bool,
    /// What changed, and why
    #[schemars(extend("listedAsRequired" = true))]
    pub message: String,
}

// An unknown field is refused, since it was meant to have some effect.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SentFile {
    /// Such as SKILL.md
    pub path: BundlePath,
    /// The whole file
    pub content: Option<String>,
    #[schemars(extend("enum" = ["utf8", "base64"]))]
    pub encoding: Option<String>,
    pub executable: Option<bool>,
}

/// Make an earlier revision current again. The history keeps both.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RestoreSkill {
    /// The skill's id
    pub id: SkillId,
    /// From get_skill_history
    pub revision: String,
    /// The `revision` that you loaded
    #[schemars(required)]
    pub expected_revision: Option<Base>,
}

/// Hide a skill from every agent, you included. Only the owner can bring it back.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ArchiveSkill {
    /// The skill's id
    pub id: SkillId,
    /// The `revision` that you loaded
    #[schemars(required)]
    pub expected_revision: Option<Base>,
}

/// Proposals, with their status. One that has `conflicts` cannot be merged: make the change again on the current revision.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListSkillProposals {
    /// The last `nextCursor`
    pub cursor: Cursor,
}

/// Take back a proposal of your own.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WithdrawProposal {
    /// The proposal's id
    pub id: String,
}

#[derive(Serialize, Deserialize)]
pub struct ProposalList {
    pub proposals: Vec<Proposal>,
}

/// Run one of a skill's own scripts in a temporary copy of the skill. Expect no network and none of the
/// user's files: pass data in `args` or `stdin`, and read the output. Files that it writes are discarded.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunSkillScript {
    /// The skill's id
    pub id: SkillId,
    /// Relative to the skill, such as scripts/check.py
    pub path: String,
    /// No shell reads them
    #[serde(default)]
    pub args: Vec<String>,
    pub stdin: Option<String>,
    #[schemars(range(min = 1, max = SCRIPT_MOST_SECONDS))]
    pub timeout_seconds: Option<u64>,
}
