//! The workflows and their runs.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use leptos_router::hooks::{use_params_map, use_query_map};
use serde::{Deserialize, Serialize};
use skilltree_model::workflow::{RunStatus, RunSummary};
use skilltree_model::{Permission, SkillId, SkillSummary, count_of, shorten};

use super::{designer_link, generate_link, runs_link};
use crate::clock::ago;
use crate::components::{Loaded, Post, Postable, empty, hidden, keyed, load};
use crate::error::PageResult;
use crate::links::{self, parameter};
use crate::live::Follow;
use crate::undo::Done;
use crate::visitor::Visitor;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkflowsData {
    /// The one workflow that the page is about, if it is not about all.
    name: Option<SkillId>,
    /// Each with its number of problems.
    workflows: Vec<(SkillSummary, usize)>,
    runs: Vec<RunSummary>,
    has_more: bool,
}

#[server(endpoint = "workflows_page", input = Json)]
async fn workflows_page(name: Option<SkillId>) -> PageResult<WorkflowsData> {
    use skilltree_model::workflow::RunQuery;

    let visit = crate::Visit::current()?;
    let mut workflows = Vec::new();
    for workflow in visit.library.workflows.workflows(&visit.caller).await? {
        if name.as_ref().is_none_or(|name| *name == workflow.id) {
            let problems = match visit.owner() {
                Ok(owner) => owner.designer.workflow_problems(&workflow.id).await?.len(),
                Err(_) => 0,
            };
            workflows.push((workflow, problems));
        }
    }
    if !visit.caller.may(Permission::Run) {
        return Ok(WorkflowsData { name, workflows, runs: Vec::new(), has_more: false });
    }
    // Unfinished runs come first, however old.
    let query = RunQuery { workflow: name.clone(), only_open: true, limit: Some(100) };
    let open = visit.library.workflows.runs(&visit.caller, &query).await?;
    let latest =
        visit.library.workflows.runs(&visit.caller, &RunQuery { only_open: false, limit: Some(30), ..query }).await?;
    let runs = open.runs.into_iter().chain(latest.runs.into_iter().filter(|run| run.status.is_over())).collect();
    Ok(WorkflowsData { name, workflows, runs, has_more: open.has_more || latest.has_more })
}

#[server(endpoint = "start_run")]
async fn start_run(name: SkillId, #[server(default)] input: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let brief = visit.library.workflows.start_run(&visit.caller, &name, input.trim(), None).await?;
    leptos_axum::redirect(&format!("/runs/{}", brief.run), false);
    Ok(Done::default())
}

#[server(endpoint = "archive_workflow")]
async fn archive_workflow(name: SkillId) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let archived = visit.library.revisions.archive(&visit.caller, &name, None).await?;
    if !visit.caller.is_owner() {
        leptos_axum::redirect("/", false);
        return Ok(Done::saying(format!("Archived {name}.")));
    }
    leptos_axum::redirect("/archived", false);
    Ok(Done::saying(format!("Archived {name}."))
        .undone_by(crate::undo::Undo::Unarchive(name, (&archived.revision).into())))
}

#[component]
pub fn WorkflowsPage() -> impl IntoView {
    let (path, query) = (use_params_map(), use_query_map());
    let name = move || parameter(&path.read(), "name").or_else(|| parameter(&query.read(), "workflow"));
    let data = load(Follow::Activity, name, workflows_page);
    view! { <Loaded data view=page /> }
}

fn page(data: Memo<WorkflowsData>) -> AnyView {
    let heading = move || data.read().name.as_ref().map_or("Workflows".to_owned(), SkillId::to_string);
    let (is_one, visitor) = (move || data.read().name.is_some(), Visitor::get());
    let no_workflow = move || {
        data.read().workflows.is_empty().then(|| match is_one() {
            true => empty("This workflow is archived."),
            false if !visitor.is_owner() => empty("Your profile has no workflow."),
            false => empty("A workflow chains skills, such as research, draft and review, and stops where you want a say. Draw your first one."),
        })
    };
    let workflow = move |it: Memo<(SkillSummary, usize)>| {
        (move || workflow_row(it.get().0, it.read().1, is_one(), visitor)).into_any()
    };
    let run = |run: Memo<RunSummary>| (move || run.with(run_row)).into_any();
    let runnable = move || data.with(|data| data.name.clone().filter(|_| !data.workflows.is_empty()));
    view! {
        <Title text=heading />
        <div class="page workflows">
            {move || is_one().then(|| view! { <p class="quiet"><a href="/workflows">"Workflows"</a></p> })}
            <header>
                <h1>{heading}</h1>
                {visitor.is_owner().then(|| view! { <a class="button primary" href="/new-workflow" hidden=is_one>"New workflow"</a> })}
            </header>
            {no_workflow}
            <ul class="entries" aria-label="Workflows">{keyed(move || data.read().workflows.clone(), |it| it.0.id.to_string(), workflow)}</ul>
            {keyed(runnable, SkillId::to_string, |name| name.with_untracked(forms))}
            <section>
                <h2>"Runs"</h2>
                {move || data.read().runs.is_empty().then(|| empty("No run yet. Ask a connected agent to start a workflow by its name."))}
                <ul class="entries" aria-label="Runs">{keyed(move || data.read().runs.clone(), |run| run.id.to_string(), run)}</ul>
                <p class="quiet" hidden=move || !data.read().has_more><code>"skilltree workflow runs"</code> " lists the older ones."</p>
            </section>
        </div>
    }
    .into_any()
}

fn workflow_row(workflow: SkillSummary, problems: usize, is_alone: bool, visitor: Visitor) -> AnyView {
    let SkillSummary { id, description, project, .. } = workflow;
    let (other, label) = if is_alone { (links::history(&id, None), "History") } else { (runs_link(&id), "Runs") };
    let state = match problems {
        0 if !visitor.is_owner() => ().into_any(),
        0 => view! { <a class="button" href=generate_link(&id)>"Generate"</a> }.into_any(),
        _ => view! { <span class="badge unsure">{format!("Draft · {}", count_of(problems, "problem"))}</span> }
            .into_any(),
    };
    view! {
        <li>
            <div>
                <a href=designer_link(&id)><strong>{id.to_string()}</strong></a>
                <p class="quiet">{shorten(&description, 240)}</p>
                {project.map(|project| view! { <p class="quiet">"Only in " <code>{project}</code></p> })}
            </div>
            {state}
            <a class="button" href=other>{label}</a>
        </li>
    }
    .into_any()
}

fn forms(name: &SkillId) -> AnyView {
    let [started, archived] = [(); 2].map(|()| hidden("name", name));
    let starting = view! {
        <Post to=StartRun::target() class="actions one-line">
            {started}
            <input name="input" aria-label="What this run is for" placeholder="What this run is for" maxlength="4000" />
            <button class="button primary">"Start a run"</button>
        </Post>
    };
    let archiving = view! {
        <details class="danger">
            <summary>"Archive"</summary>
            <p>"Agents lose this workflow and its runs until you bring it back. Its history stays."</p>
            <Post to=ArchiveWorkflow::target()>{archived} <button class="button bad">"Archive this workflow"</button></Post>
        </details>
    };
    let visitor = Visitor::get();
    (visitor.may(Permission::Run).then_some(starting), visitor.may(Permission::Archive).then_some(archiving)).into_any()
}

fn run_row(run: &RunSummary) -> AnyView {
    view! {
        <li>
            <div>
                <a href=format!("/runs/{}", run.id)><strong>{run.workflow.to_string()}</strong> " " <code>{run.id.to_string()}</code></a>
                <p>{run.input.clone()}</p>
                <p class="quiet">{format!("{} · ", run.progress())} {ago(run.updated_at)}</p>
            </div>
            {status_badge(run.status)}
        </li>
    }
    .into_any()
}

pub fn status_badge(status: RunStatus) -> AnyView {
    let (class, text) = match status {
        RunStatus::Running => ("badge good", "Running"),
        RunStatus::Ready => ("badge good", "Ready for an agent"),
        RunStatus::Waiting => ("badge unsure", "Waiting for you"),
        RunStatus::Failed => ("badge bad", "Failed"),
        RunStatus::Completed => ("badge", "Completed"),
        RunStatus::Cancelled => ("badge", "Cancelled"),
    };
    view! { <span class=class>{text}</span> }.into_any()
}
