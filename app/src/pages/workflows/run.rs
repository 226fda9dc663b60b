//! A run: its graph as it stands, its events, and a person's part in it.

use jiff::Timestamp;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;
use serde::{Deserialize, Serialize};
use skilltree_model::workflow::{
    Action, Branch, Graph, Point, RunEvent, RunId, RunSummary, Step, StepOutcome, StepStatus, Tool, Workflow,
};

use super::drawing::{bounds, card, curve, edge_label, placed};
use super::list::status_badge;
use super::runs_link;
use crate::components::{FormError, Loaded, Snippet, ago};
use crate::error::PageResult;
use crate::links;
use crate::live::Live;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunData {
    summary: RunSummary,
    steps: Vec<Step>,
    events: Vec<RunEvent>,
    /// None once the run's revision is purged.
    drawing: Option<(Workflow, Vec<Point>)>,
    now: Timestamp,
}

#[server(endpoint = "run_page", input = Json)]
async fn run_page(id: String) -> PageResult<RunData> {
    use skilltree_model::workflow::{RunDetail, StoredWorkflow, arrange};

    let visit = crate::Visit::current()?;
    let RunDetail { summary, steps, events, pinned, .. } =
        visit.library.run(&visit.caller, &id.parse()?, Some(100)).await?;
    let drawing = pinned.map(|StoredWorkflow { workflow, layout, .. }| {
        let points = arrange(&workflow, &layout);
        (workflow, points)
    });
    Ok(RunData { summary, steps, events, drawing, now: Timestamp::now() })
}

/// No field is called `action`, which would hide the form's own property from scripts.
#[server(endpoint = "decide_run")]
async fn decide_run(
    run: RunId,
    choice: Action,
    step: Option<String>,
    #[server(default)] note: String,
) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    let decision = skilltree_model::workflow::Decision { action: choice, step, note };
    visit.library.decide_run(&visit.caller, &run, &decision).await?;
    Ok(())
}

#[server(endpoint = "finish_step")]
async fn finish_step(
    run: RunId,
    step: String,
    attempt: u32,
    outcome: StepOutcome,
    #[server(default)] summary: String,
    branch: Option<String>,
) -> PageResult<()> {
    let (visit, attempt) = (crate::Visit::current()?, Some(attempt));
    let report = skilltree_model::workflow::Report { step, attempt, outcome, summary, artifacts: Vec::new(), branch };
    visit.library.report_step(&visit.caller, &run, &report).await?;
    Ok(())
}

#[derive(Clone, Copy)]
struct Actions {
    decide: ServerAction<DecideRun>,
    finish: ServerAction<FinishStep>,
}

#[component]
pub fn RunPage() -> impl IntoView {
    let (path, live) = (use_params_map(), Live::get());
    let actions = Actions { decide: ServerAction::new(), finish: ServerAction::new() };
    live.check_after(move || actions.decide.version().get() + actions.finish.version().get());
    let data =
        Resource::new(move || (path.read().get("id").unwrap_or_default(), live.anything()), |(id, _)| run_page(id));
    let page = move |RunData { summary, steps, events, drawing, now }| {
        let (id, name, is_over) = (&summary.id, &summary.workflow, summary.status.is_over());
        let (graph, prompts) = match &drawing {
            Some((workflow, points)) => {
                let open = steps.iter().enumerate().filter(|(_, step)| step.status.is_open() && !is_over);
                let prompts = open.map(|(place, step)| prompt(id, workflow, place, step, actions)).collect();
                (graph(workflow, points, &steps), prompts)
            }
            None => {
                let text = "The revision of the workflow that this run started from was purged, so it cannot go on.";
                (view! { <p class="callout unsure">{text}</p> }.into_any(), Vec::new())
            }
        };
        let cancel = (!is_over).then(|| {
            let form = decision(id, None, &[(Action::Cancel, "Cancel this run")], actions);
            view! { <details class="danger"><summary>"Cancel"</summary> <p>"A cancelled run cannot be taken up again."</p> {form}</details> }
        });
        let is_cut = events.first().is_some_and(|event| event.number > 1);
        let earlier = is_cut.then(
            || view! { <p class="quiet"><code>{format!("skilltree workflow run {id}")}</code> " prints them all."</p> },
        );
        view! {
            <Title text=format!("Run of {name}") />
            <div class="run-page" data-live="activity">
                <div class="run-main">
                    <p class="quiet"><a href="/workflows">"Workflows"</a> " / " <a href=runs_link(name)>{name.to_string()}</a></p>
                    <header><h1>{format!("Run {id}")}</h1> <span role="status">{status_badge(summary.status)}</span></header>
                    <p class="quiet">{format!("{} of {} steps", summary.steps_over, summary.steps_total)}</p>
                    {graph}
                </div>
                <aside class="panel" aria-label="What is next, and what happened">
                    {prompts}
                    <FormError result=actions.decide.value() />
                    <FormError result=actions.finish.value() />
                    <section>
                        <h2>"Events"</h2>
                        <ol class="run-events" aria-label="Events">{events.into_iter().rev().map(|it| event(it, now)).collect_view()}</ol>
                        {earlier}
                    </section>
                    {cancel}
                </aside>
            </div>
        }
        .into_any()
    };
    view! { <Loaded data view=page /> }
}

fn graph(workflow: &Workflow, points: &[Point], steps: &[Step]) -> AnyView {
    let ends = Graph::new(workflow).ends;
    let edges = workflow.edges.iter().zip(ends).filter_map(|(edge, ends)| {
        let (from, to) = ends?;
        let (path, middle) = curve(points[from], points[to], edge.is_conditional());
        let is_followed = steps[from].follows(edge) && steps[to].status != StepStatus::Skipped;
        let tone = if is_followed { "followed" } else { "" };
        let (class, label) = (format!("flow-edge {} {tone}", edge.mode), edge_label(edge));
        Some(view! { <g class=class><path d=path /> <text transform=placed(middle)>{label}</text></g> })
    });
    let cards = workflow.nodes.iter().zip(points).zip(steps).map(|((node, point), step)| {
        let line = format!("{} · {}", step.tool.label(), step.status.label());
        view! {
            <g class=format!("flow-step {}", step.status) transform=placed(*point) role="img" aria-label=format!("{}: {line}", step.id)>
                {card(node, &line)}
            </g>
        }
    });
    let ((left, top), (right, bottom)) = bounds(points);
    let (width, height) = (right - left, bottom - top);
    view! {
        <div class="run-graph" tabindex="0" role="group" aria-label="Steps">
            <svg width=width height=height viewBox=format!("{left} {top} {width} {height}")>
                {edges.collect_view()} {cards.collect_view()}
            </svg>
        </div>
    }
    .into_any()
}

/// What an open step waits for, with the buttons that answer it.
fn prompt(run: &RunId, workflow: &Workflow, place: usize, step: &Step, actions: Actions) -> AnyView {
    let who = step.tool.label();
    let buttons = |choices: &[(Action, &'static str)]| decision(run, Some(&step.id), choices, actions);
    let (text, form) = match step.status {
        StepStatus::Failed => ("It failed.".to_owned(), buttons(&[(Action::Retry, "Retry")])),
        _ if step.tool == Tool::Manual => ("This step is yours.".to_owned(), finishing(run, workflow, step, actions)),
        StepStatus::NeedsRelease => (
            format!("{who} goes on once you release it."),
            buttons(&[(Action::Release, "Release"), (Action::Decline, "Skip")]),
        ),
        StepStatus::NeedsConfirmation => (
            format!("{who} goes on once you confirm it, here or in the chat."),
            buttons(&[(Action::Confirm, "Confirm"), (Action::Decline, "Skip")]),
        ),
        StepStatus::Running => (
            format!("{who} is working on it."),
            view! { <details class="danger"><summary>"Is the agent gone?"</summary> {buttons(&[(Action::Reassign, "Offer it again")])}</details> }.into_any(),
        ),
        _ => (
            format!("It is ready. Tell {who}:"),
            view! { <Snippet text=format!("Continue Skilltree run {run}") /> }.into_any(),
        ),
    };
    let skill = step.skill.as_ref().map(|pin| {
        let pinned = format!("{}@{}", pin.id, pin.revision.short());
        view! { <p><a href=links::skill(&format!("{}@{}", pin.id, pin.revision))>{pinned}</a></p> }
    });
    view! {
        <section class="run-prompt" aria-label=format!("Step {}", step.id)>
            <h2>{step.id.clone()}</h2>
            {skill}
            {paragraph("quiet", workflow.nodes[place].constraints.clone())}
            <p>{text}</p>
            {form}
        </section>
    }
    .into_any()
}

fn decision(run: &RunId, step: Option<&str>, choices: &[(Action, &'static str)], actions: Actions) -> AnyView {
    let button = |&(action, label): &(Action, &'static str)| {
        let class = match action {
            Action::Cancel => "button bad",
            Action::Decline | Action::Reassign => "button",
            _ => "button primary",
        };
        view! { <button class=class name="choice" value=action.as_str()>{label}</button> }
    };
    let (run, step, buttons) =
        (run.to_string(), step.map(str::to_owned), choices.iter().map(button).collect::<Vec<_>>());
    view! {
        <ActionForm action=actions.decide>
            <input type="hidden" name="run" value=run />
            {step.map(|step| view! { <input type="hidden" name="step" value=step /> })}
            <input name="note" aria-label="Note" placeholder="A note (optional)" maxlength="1000" />
            <p class="actions">{buttons}</p>
        </ActionForm>
    }
    .into_any()
}

fn finishing(run: &RunId, workflow: &Workflow, step: &Step, actions: Actions) -> AnyView {
    let option = |Branch { to, when }| view! { <option value=to>{when}</option> };
    let options: Vec<_> = Branch::all_from(workflow, &step.id).into_iter().map(option).collect();
    let branch = (!options.is_empty()).then(|| {
        view! { <label>"Which holds?" <select name="branch">{options} <option value="none">"None of these"</option></select></label> }
    });
    let (run, id, attempt) = (run.to_string(), step.id.clone(), step.attempt);
    view! {
        <ActionForm action=actions.finish>
            <input type="hidden" name="run" value=run />
            <input type="hidden" name="step" value=id />
            <input type="hidden" name="attempt" value=attempt />
            <textarea name="summary" rows="3" aria-label="Handoff" placeholder="What the next step should know" maxlength="4000"></textarea>
            {branch}
            <p class="actions">
                <button class="button primary" name="outcome" value="completed">"Finish"</button>
                <button class="button" name="outcome" value="failed">"Mark as failed"</button>
            </p>
        </ActionForm>
    }
    .into_any()
}

fn paragraph(class: &'static str, text: String) -> impl IntoView {
    (!text.is_empty()).then(|| view! { <p class=class>{text}</p> })
}

fn event(RunEvent { at, actor, entry, .. }: RunEvent, now: Timestamp) -> AnyView {
    let artifacts = entry.artifacts.into_iter().map(|it| view! { <p><code>{it.path}</code> " " {it.summary}</p> });
    view! {
        <li>
            <strong>{entry.kind.verb()}</strong> " " {entry.step.unwrap_or_else(|| "the run".to_owned())}
            <p class="quiet" title=format!("{at:.0}")>{format!("{actor} · {}", ago(at, now))}</p>
            {paragraph("said", entry.text)}
            {artifacts.collect_view()}
        </li>
    }
    .into_any()
}
