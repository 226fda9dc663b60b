//! What a run's page asks of the server.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilltree_model::workflow::{
    Action, InactiveSkill, Point, RunEvent, RunId, RunSummary, Step, StepOutcome, Tool, Workflow,
};

use crate::error::PageResult;
use crate::undo::Done;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunData {
    pub summary: RunSummary,
    pub steps: Vec<Step>,
    pub events: Vec<RunEvent>,
    /// None once the run's revision is purged.
    pub drawing: Option<(Workflow, Vec<Point>)>,
}

impl RunData {
    /// What keeps agents from an open step.
    pub fn obstacle(&self, step: &Step) -> Option<&InactiveSkill> {
        let is_for_an_agent = step.status.is_open() && step.tool != Tool::Manual;
        self.summary.inactive.iter().find(|skill| is_for_an_agent && skill.stops(&step.id))
    }
}

#[server(endpoint = "run_page", input = Json)]
pub async fn run_page(id: String) -> PageResult<RunData> {
    use skilltree_model::workflow::{RunDetail, StoredWorkflow, arrange};

    let visit = crate::Visit::current()?;
    let RunDetail { summary, steps, events, pinned, .. } =
        visit.library.workflows.run_detail(&visit.caller, &id.parse()?, Some(100)).await?;
    let drawing = pinned.map(|StoredWorkflow { workflow, layout, .. }| {
        let points = arrange(&workflow, &layout);
        (workflow, points)
    });
    Ok(RunData { summary, steps, events, drawing })
}

/// No field is called `action`, which would hide the form's own property from scripts.
#[server(endpoint = "decide_run")]
pub async fn decide_run(
    run: RunId,
    choice: Action,
    step: Option<String>,
    #[server(default)] note: String,
) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let decision = skilltree_model::workflow::Decision { action: choice, step, note };
    visit.library.workflows.decide_run(&visit.caller, &run, &decision).await?;
    let subject = decision.step.map_or(format!("run {run}"), |step| format!("the step {step}"));
    let verb = match choice {
        Action::Confirm => "Confirmed",
        Action::Release => "Released",
        Action::Decline => "Skipped",
        Action::Retry | Action::Reassign => "Reopened",
        Action::Cancel => "Cancelled",
    };
    Ok(Done::saying(format!("{verb} {subject}.")))
}

#[server(endpoint = "finish_step")]
pub async fn finish_step(
    run: RunId,
    step: String,
    attempt: u32,
    outcome: StepOutcome,
    #[server(default)] summary: String,
    branch: Option<String>,
) -> PageResult<Done> {
    let (visit, attempt) = (crate::Visit::current()?, Some(attempt));
    let report = skilltree_model::workflow::Report { step, attempt, outcome, summary, artifacts: Vec::new(), branch };
    visit.library.workflows.report_step(&visit.caller, &run, &report).await?;
    Ok(Done::saying(format!("Marked the step {} as {outcome}.", report.step)))
}

#[server(endpoint = "delete_run")]
pub async fn delete_run(run: RunId) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    visit.owner()?.designer.delete_run(&run).await?;
    leptos_axum::redirect("/workflows", false);
    Ok(Done::saying(format!("Deleted run {run}.")))
}
