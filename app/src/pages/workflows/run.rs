//! A run: its graph as it stands, its events, and a person's part in it.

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
use crate::clock::ago;
use crate::components::{Confirm, Loaded, Post, Postable, Snippet, hidden, keyed, load, when};
use crate::error::PageResult;
use crate::links;
use crate::live::Follow;
use crate::undo::Done;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunData {
    summary: RunSummary,
    steps: Vec<Step>,
    events: Vec<RunEvent>,
    /// None once the run's revision is purged.
    drawing: Option<(Workflow, Vec<Point>)>,
}

#[server(endpoint = "run_page", input = Json)]
async fn run_page(id: String) -> PageResult<RunData> {
    use skilltree_model::workflow::{RunDetail, StoredWorkflow, arrange};

    let visit = crate::Visit::current()?;
    let RunDetail { summary, steps, events, pinned, .. } = visit.owner()?.designer.run(&id.parse()?, Some(100)).await?;
    let drawing = pinned.map(|StoredWorkflow { workflow, layout, .. }| {
        let points = arrange(&workflow, &layout);
        (workflow, points)
    });
    Ok(RunData { summary, steps, events, drawing })
}

/// No field is called `action`, which would hide the form's own property from scripts.
#[server(endpoint = "decide_run")]
async fn decide_run(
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
        Action::Retry | Action::Reassign => "An agent can now take up",
        Action::Cancel => "Cancelled",
    };
    Ok(Done::saying(format!("{verb} {subject}.")))
}

#[server(endpoint = "finish_step")]
async fn finish_step(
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
async fn delete_run(run: RunId) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    visit.owner()?.designer.delete_run(&run).await?;
    leptos_axum::redirect("/workflows", false);
    Ok(Done::saying(format!("Deleted run {run}.")))
}

#[component]
pub fn RunPage() -> impl IntoView {
    let path = use_params_map();
    let data = load(Follow::Activity, move || path.read().get("id").unwrap_or_default(), run_page);
    view! { <Loaded data view=|data| keyed(move || [data.get()], |data| data.summary.id.to_string(), page) /> }
}

fn page(data: Memo<RunData>) -> AnyView {
    let RunSummary { id, workflow: name, .. } = data.read_untracked().summary.clone();
    let drawing = move || {
        match &*data.read() {
        RunData { drawing: Some((workflow, points)), steps, summary, .. } => graph(workflow, points, steps, summary.status.is_over()),
        _ => view! { <p class="callout unsure">"The revision of the workflow that this run started from was purged, so it cannot go on."</p> }.into_any(),
    }
    };
    let progress = move || {
        let count = |status| data.read().steps.iter().filter(|step| step.status == status).count();
        let skipped = Some(count(StepStatus::Skipped))
            .filter(|skipped| *skipped > 0)
            .map(|skipped| format!(", {skipped} skipped"));
        format!(
            "{} of {} steps done{}",
            count(StepStatus::Completed),
            data.read().steps.len(),
            skipped.unwrap_or_default()
        )
    };
    view! {
        <Title text=format!("Run of {name}") />
        <div class="run-page">
            <div class="run-main">
                <p class="quiet"><a href="/workflows">"Workflows"</a> " / " <a href=runs_link(&name)>{name.to_string()}</a></p>
                <header><h1>{format!("Run {id}")}</h1> <span role="status">{move || status_badge(data.read().summary.status)}</span></header>
                <p class="quiet">{progress}</p>
                {drawing}
            </div>
            {panel(id.clone(), data)}
        </div>
    }
    .into_any()
}

fn panel(id: RunId, data: Memo<RunData>) -> AnyView {
    let (is_over, command) = (move || data.read().summary.status.is_over(), format!("skilltree workflow run {id}"));
    let open_steps = move || {
        let RunData { steps, drawing, .. } = &*data.read();
        let is_open = |(_, step): &(usize, Step)| step.status.is_open() && drawing.is_some() && !is_over();
        steps.iter().cloned().enumerate().filter(is_open).collect::<Vec<_>>()
    };
    let id = StoredValue::new(id);
    let prompt = move |open: Memo<(usize, Step)>| {
        let ((place, step), data) = (open.get_untracked(), data.read_untracked());
        data.drawing.as_ref().map(|(workflow, _)| prompt(&id.get_value(), workflow, place, &step)).into_any()
    };
    let cancelling = move || {
        let form = decision(&id.get_value(), None, &[(Action::Cancel, "Cancel this run")]);
        view! { <details class="danger"><summary>"Cancel"</summary> <p>"A cancelled run cannot be taken up again."</p> {form}</details> }.into_any()
    };
    let deleting = move || {
        view! {
            <details class="danger">
                <summary>"Delete"</summary>
                <p>"This erases the run for good, with all that was reported in it."</p>
                <Post to=DeleteRun::target()>{hidden("run", id.get_value())} <button class="button bad">"Delete this run"</button></Post>
            </details>
        }
        .into_any()
    };
    let events = keyed(
        move || data.get().events.into_iter().rev(),
        |it| it.number.to_string(),
        |it| (move || event(it.get())).into_any(),
    );
    let is_whole = move || data.read().events.first().is_none_or(|event| event.number <= 1);
    view! {
        <aside class="panel" aria-label="What is next, and what happened">
            {keyed(open_steps, |(_, step)| format!("{} {} {}", step.id, step.status, step.attempt), prompt)}
            {when(move || !is_over(), cancelling)}
            {when(is_over, deleting)}
            <section>
                <h2>"Events"</h2>
                <ol class="run-events" aria-label="Events">{events}</ol>
                <p class="quiet" hidden=is_whole><code>{command}</code> " prints them all."</p>
            </section>
        </aside>
    }
    .into_any()
}

fn graph(workflow: &Workflow, points: &[Point], steps: &[Step], is_over: bool) -> AnyView {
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
        // A cancelled run keeps its steps as they were.
        let (class, state) = match is_over && step.status.is_open() && step.status != StepStatus::Failed {
            true => (StepStatus::Skipped, "stopped".to_owned()),
            false => (step.status, step.status.label()),
        };
        let line = format!("{} · {state}", step.tool.label());
        view! {
            <g class=format!("flow-step {class}") transform=placed(*point) role="img" aria-label=format!("{}: {line}", step.id)>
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
fn prompt(run: &RunId, workflow: &Workflow, place: usize, step: &Step) -> AnyView {
    let who = step.tool.label();
    let buttons = |choices: &[(Action, &'static str)]| decision(run, Some(&step.id), choices);
    let (text, form) = match step.status {
        StepStatus::Failed => ("It failed.".to_owned(), buttons(&[(Action::Retry, "Retry")])),
        _ if step.tool == Tool::Manual => ("This step is yours.".to_owned(), finishing(run, workflow, step)),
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

fn decision(run: &RunId, step: Option<&str>, choices: &[(Action, &'static str)]) -> AnyView {
    let button = |&(action, label): &(Action, &'static str)| {
        let class = match action {
            Action::Cancel => "button bad",
            Action::Decline | Action::Reassign => "button",
            _ => "button primary",
        };
        view! { <button class=class name="choice" value=action.as_str()>{label}</button> }
    };
    let (fields, buttons) =
        ((hidden("run", run), step.map(|step| hidden("step", step))), choices.iter().map(button).collect_view());
    let step = step.unwrap_or_default().to_owned();
    let question = move |choice: &str| {
        (choice == Action::Decline.as_str()).then(|| format!("Skip the step `{step}`? This cannot be undone."))
    };
    view! {
        <Post to=DecideRun::target() confirm=Confirm::by_field("choice", question)>
            {fields}
            <input name="note" aria-label="Note" placeholder="A note (optional)" maxlength="1000" />
            <p class="actions">{buttons}</p>
        </Post>
    }
    .into_any()
}

fn finishing(run: &RunId, workflow: &Workflow, step: &Step) -> AnyView {
    let option = |Branch { to, when }| view! { <option value=to>{when}</option> };
    let options: Vec<_> = Branch::all_from(workflow, &step.id).into_iter().map(option).collect();
    let branch = (!options.is_empty()).then(|| {
        view! { <label>"Which holds?" <select name="branch">{options} <option value="none">"None of these"</option></select></label> }
    });
    let (fields, id) =
        ([hidden("run", run), hidden("step", &step.id), hidden("attempt", step.attempt)], step.id.clone());
    // A step that failed can be tried again.
    let question = move |outcome: &str| {
        (outcome == "completed").then(|| format!("Sign off the step `{id}`? This cannot be undone."))
    };
    view! {
        <Post to=FinishStep::target() confirm=Confirm::by_field("outcome", question)>
            {fields}
            <textarea name="summary" rows="3" aria-label="Handoff" placeholder="What the next step should know" maxlength="4000"></textarea>
            {branch}
            <p class="actions">
                <button class="button primary" name="outcome" value="completed">"Finish"</button>
                <button class="button" name="outcome" value="failed">"Mark as failed"</button>
            </p>
        </Post>
    }
    .into_any()
}

fn paragraph(class: &'static str, text: String) -> impl IntoView {
    (!text.is_empty()).then(|| view! { <p class=class>{text}</p> })
}

fn event(RunEvent { at, actor, entry, .. }: RunEvent) -> AnyView {
    let artifacts = entry.artifacts.into_iter().map(|it| view! { <p><code>{it.path}</code> " " {it.summary}</p> });
    view! {
        <li>
            <strong>{entry.kind.verb()}</strong> " " {entry.step.unwrap_or_else(|| "the run".to_owned())}
            <p class="quiet">{format!("{actor} · ")} {ago(at)}</p>
            {paragraph("said", entry.text)}
            {artifacts.collect_view()}
        </li>
    }
    .into_any()
}
