//! What an agent or a key can ask of a library. MCP, WebMCP and `--server` all use these types.
//!
//! A request's doc comments are its tool's description, and every word of them costs context in every conversation. A
//! field that the schema skips is for Skilltree's own commands.

mod reading;
mod runs;
mod schema;
mod writing;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::reading::*;
pub use self::runs::*;
pub use self::schema::{Cursor, InputSchema};
pub use self::writing::*;
use crate::workflow::Brief;
use crate::{
    ActivityPage, ActivityQuery, AgentReport, Diff, Event, History, Proposed, Published, RecommendRequest,
    Recommendations, Route, ScriptRun, Skill, SkillPage, SkillRef, SkillSummary, TreeNode,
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
    "run_skill_script": RunSkillScript => ScriptRun,
    "list_workflows": ListWorkflows => WorkflowList,
    "start_run": StartRun => Brief,
    "get_run_step": GetRunStep => RunStep,
    "report_run_step": ReportRunStep => Brief,
    "update_run": UpdateRun => Brief,
    "find_unserved": FindUnserved => Vec<SkillRef>,
}
