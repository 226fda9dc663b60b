//! What a teammate's commands, hook and bridge ask of a server. No model is offered these, so they have no schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Draft, RevisionId, SkillId, SkillRef};

/// Who the caller is, and how many skills it gets.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetMembership {}

/// The skills that the prompt hook should name. The prompt is not recorded.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SuggestSkills {
    pub prompt: String,
}

/// Where a skill's files belong in a loaded folder. It records no handoff.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetLayout {
    pub id: SkillId,
}

/// For each of these, what an installed copy is made from, or why there can be none.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetTeamSkills {
    #[schemars(with = "Vec<String>")]
    pub skills: Vec<SkillRef>,
}

impl GetTeamSkills {
    pub const MOST_SKILLS: usize = 100;
}

/// Checks a skill, or all of the caller's.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CheckSkills {
    #[schemars(skip)]
    pub skill: Option<SkillRef>,
}

/// Publishes an edit, or proposes it if that is all that the caller may do. It is merged with newer work.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SaveEdit {
    #[schemars(skip)]
    pub draft: Draft,
}

/// What an edit's files must become, to be an edit of a newer revision.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CatchUpEdit {
    #[schemars(skip)]
    pub draft: Draft,
    #[schemars(with = "String")]
    pub current: RevisionId,
}

/// A proposal with its diff, and what else accepting it would do.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ReviewProposal {
    pub id: String,
}

/// Makes a proposal its skill's current revision.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AcceptProposal {
    pub id: String,
}

/// Closes a proposal, and tells its author why.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RejectProposal {
    pub id: String,
    pub reply: String,
}

/// A proposal as an edit to go on with.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ReopenProposal {
    pub id: String,
}
