//! Running workflows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::schema::Cursor;
use crate::workflow::{Action, Artifact, Brief, Entry, RunId, RunSummary, StepOutcome, Tool};
use crate::{RevisionId, SkillId};

/// The user's workflows (chains of skills), and their unfinished runs, latest first.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListWorkflows {
    /// Only this one
    pub workflow: Option<SkillId>,
    /// The last `nextCursor`
    pub cursor: Cursor,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WorkflowList {
    pub workflows: Vec<ListedWorkflow>,
    pub runs: Vec<RunSummary>,
    pub has_more_runs: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ListedWorkflow {
    pub name: SkillId,
    pub description: String,
    pub revision: RevisionId,
    pub project: Option<String>,
}

/// Start a new run of a workflow, and get its first step. Always do what the result's `next` says.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct StartRun {
    /// Its name
    pub workflow: SkillId,
    /// Which you are
    pub tool: Tool,
    /// What the user wants from this run
    pub input: Option<String>,
}

/// Continue a run: take your next step, with its skill, constraints and handoff, or learn what it waits for.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetRunStep {
    /// The run's id
    pub run: RunId,
    /// Which you are
    #[schemars(extend("listedAsRequired" = true))]
    pub tool: Option<Tool>,
    /// Get the step that you took before, after losing context
    #[serde(default)]
    pub resume: bool,
    /// A finished step's id: only read its whole report
    pub report: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum RunStep {
    Next(Box<Brief>),
    Report(Entry),
}

/// End the step that you took, and get the next. Safe to repeat.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ReportRunStep {
    /// The run's id
    pub run: RunId,
    /// The step's id
    pub step: String,
    /// As it came with the step
    #[schemars(range(min = 1))]
    pub attempt: Option<u32>,
    pub outcome: StepOutcome,
    /// The handoff: all that the next agent will know of your work. Up to 4,000 characters
    pub summary: String,
    #[serde(default)]
    pub artifacts: Vec<Artifact>,
    /// If the step has `branches`: the `to` whose `when` holds, or none
    pub branch: Option<String>,
}

/// Record the user's answer where a run asks for confirmation, retry a failed step, or cancel the run. Confirm
/// only after the user has said yes. Only a person can release a manual step, so you cannot.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct UpdateRun {
    /// The run's id
    pub run: RunId,
    #[schemars(extend("enum" = [Action::Confirm, Action::Decline, Action::Retry, Action::Cancel]))]
    pub action: Action,
    /// Needed if several wait
    pub step: Option<String>,
    /// The user's own words
    pub note: Option<String>,
}
