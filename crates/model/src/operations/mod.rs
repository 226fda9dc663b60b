//! What an agent or a key can ask of a library. MCP, WebMCP and `--server` all use these types.
//!
//! A request's doc comments are its tool's description, and every word of them costs context in every conversation. A
//! field that the schema skips is for Skilltree's own commands.

mod reading;
mod runs;
mod schema;
mod team;
mod writing;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::reading::*;
pub use self::runs::*;
pub use self::schema::{Cursor, InputSchema};
pub use self::team::*;
pub use self::writing::*;
use crate::workflow::Brief;
use crate::{
    ActivityPage, ActivityQuery, AgentReport, Candidate, Diff, Draft, Event, History, Layout, Membership, MergeOutcome,
    Proposal, ProposalReview, Proposed, Published, RecommendRequest, Recommendations, ReopenedProposal, Result, Route,
    ScriptRun, Skill, SkillCheck, SkillPage, SkillRef, SkillSummary, TeamSkill, TreeNode,
};

pub trait Operation: Serialize + DeserializeOwned + schemars::JsonSchema + Send + 'static {
    /// Its tool's name.
    const NAME: &str;
    type Reply: Serialize + Send;
}

macro_rules! operations {
    ($($name:literal: $request:ty => $reply:ty,)+) => {
        $(impl Operation for $request {
            const NAME: &str = $name;
            type Reply = $reply;
        })+
    };
}

operations! {
    "route_query": RouteQuery => Route,
    "recommend_skills": RecommendRequest => Recommendations,
    "get_skill": GetSkill => Skill,
    "get_skill_file": GetSkillFile => FilePage,
    "list_skills": ListSkills => SkillPage,
    "get_skill_tree": GetSkillTree => TreeNode,
    "get_activity": ActivityQuery => ActivityPage,
    "report_skill_activity": AgentReport => Event,
    "get_skill_history": GetSkillHistory => History,
    "diff_skill": DiffSkill => Diff,
    "publish_skill": PublishSkill => Published,
    "restore_skill": RestoreSkill => Published,
    "archive_skill": ArchiveSkill => SkillSummary,
    "propose_skill_update": ProposeSkillUpdate => Proposed,
    "list_skill_proposals": ListSkillProposals => ProposalList,
    "withdraw_proposal": WithdrawProposal => Proposal,
    "run_skill_script": RunSkillScript => ScriptRun,
    "list_workflows": ListWorkflows => WorkflowList,
    "start_run": StartRun => Brief,
    "get_run_step": GetRunStep => RunStep,
    "report_run_step": ReportRunStep => Brief,
    "update_run": UpdateRun => Brief,
    "find_unserved": FindUnserved => Vec<SkillRef>,
    "get_membership": GetMembership => Membership,
    "suggest_skills": SuggestSkills => Vec<Candidate>,
    "get_layout": GetLayout => Layout,
    "get_team_skills": GetTeamSkills => Vec<Result<TeamSkill>>,
    "check_skills": CheckSkills => Vec<SkillCheck>,
    "save_edit": SaveEdit => MergeOutcome,
    "catch_up_edit": CatchUpEdit => Draft,
    "review_proposal": ReviewProposal => ProposalReview,
    "accept_proposal": AcceptProposal => Published,
    "reject_proposal": RejectProposal => Proposal,
    "reopen_proposal": ReopenProposal => ReopenedProposal,
}
