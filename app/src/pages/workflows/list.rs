//! The workflows and their runs.

use jiff::Timestamp;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};
use skilltree_model::workflow::{RunStatus, RunSummary};
use skilltree_model::{SkillId, SkillSummary, count_of, shorten};

use super::{designer_link, generate_link, runs_link};
use crate::components::{FormError, Loaded, ago};
use crate::error::PageResult;
use crate::links::{self, parameter};
use crate::live::Live;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkflowsData {
    /// The one workflow that the page is about, if it is not about all.
    name: Option<SkillId>,
    /// Each with its number of problems.
    workflows: Vec<(SkillSummary, usize)>,
    runs: Vec<RunSummary>,
    has_more: bool,
    now: Timestamp,
}

#[server(endpoint = "workflows_page", input = Json)]
async fn workflows_page(name: Option<SkillId>) -> PageResult<WorkflowsData> {
    use skilltree_model::workflow::RunQuery;

    let crate::Visit { library, caller, .. } = crate::Visit::current()?;
    let mut workflows = Vec::new();
    for workflow in library.workflows(&caller).await? {
        if name.as_ref().is_none_or(|name| *name == workflow.id) {
            let problems = library.workflow_problems(&caller, &workflow.id).await?.len();
            workflows.push((workflow, problems));
        }
    }
    // Unfinished runs come first, however old.
    let query = RunQuery { workflow: name.clone(), only_open: true, limit: Some(100) };
    let open = library.runs(&caller, &query).await?;
    let latest = library.runs(&caller, &RunQuery { only_open: false, limit: Some(30), ..query }).await?;
    let runs = open.runs.into_iter().chain(latest.runs.into_iter().filter(|run| run.status.is_over())).collect();
    Ok(WorkflowsData { name, workflows, runs, has_more: open.has_more || latest.has_more, now: Timestamp::now() })
}

#[server(endpoint = "start_run")]
async fn start_run(name: SkillId, #[server(default)] input: String) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    let brief = visit.library.start_run(&visit.caller, &name, input.trim(), None).await?;
    leptos_axum::redirect(&format!("/runs/{}", brief.run), false);
    Ok(())
}

#[server(endpoint = "archive_workflow")]
async fn archive_workflow(name: SkillId) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    visit.library.archive(&visit.caller, &name, None).await?;
    leptos_axum::redirect("/archived", false);
    Ok(())
}

#[server(endpoint = "workflows_using", input = Json)]
async fn workflows_using(skill: SkillId) -> PageResult<Vec<SkillSummary>> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.workflows_using(&visit.caller, &skill).await?)
}

#[component]
pub fn WorkflowsPage() -> impl IntoView {
    let (query, live) = (use_query_map(), Live::get());
    let (start, archive) = (ServerAction::<StartRun>::new(), ServerAction::<ArchiveWorkflow>::new());
    let data = Resource::new(
        move || (parameter(&query.read(), "workflow"), live.anything()),
        |(name, _)| workflows_page(name),
    );
    let page = move |WorkflowsData { name, workflows, runs, has_more, now }| {
        let heading = name.as_ref().map_or("Workflows".to_owned(), SkillId::to_string);
        let is_one = name.is_some();
        let forms = name.filter(|_| !workflows.is_empty()).map(|name| forms(&name, start, archive));
        let workflows = match workflows.is_empty() {
            true if is_one => view! { <p class="empty">"This workflow is archived."</p> }.into_any(),
            true => view! { <p class="empty">"A workflow chains skills, such as research, draft and review, and stops where you want a say. Draw your first one."</p> }.into_any(),
            false => {
                let rows = workflows.into_iter().map(|(workflow, problems)| workflow_row(workflow, problems, is_one));
                view! { <ul class="entries" aria-label="Workflows">{rows.collect_view()}</ul> }.into_any()
            }
        };
        let runs = match runs.is_empty() {
            true => view! { <p class="empty">"No run yet. Ask a connected agent to start a workflow by its name."</p> }.into_any(),
            false => view! { <ul class="entries" aria-label="Runs">{runs.into_iter().map(|run| run_row(&run, now)).collect_view()}</ul> }.into_any(),
        };
        view! {
            <Title text=heading.clone() />
            <div class="page workflows" data-live="activity">
                {is_one.then(|| view! { <p class="quiet"><a href="/workflows">"Workflows"</a></p> })}
                <header>
                    <h1>{heading}</h1>
                    <a class="button primary" href="/new-workflow" rel="external" hidden=is_one>"New workflow"</a>
                </header>
                {workflows}
                {forms}
                <section>
                    <h2>"Runs"</h2>
                    {runs}
                    {has_more.then(|| view! { <p class="quiet"><code>"skilltree workflow runs"</code> " lists the older ones."</p> })}
                </section>
            </div>
        }
        .into_any()
    };
    view! { <Loaded data view=page /> }
}

fn workflow_row(workflow: SkillSummary, problems: usize, is_alone: bool) -> AnyView {
    let SkillSummary { id, description, project, .. } = workflow;
    let (other, label) = if is_alone { (links::history(&id, None), "History") } else { (runs_link(&id), "Runs") };
    let state = match problems {
        0 => view! { <a class="button" href=generate_link(&id)>"Generate"</a> }.into_any(),
        _ => view! { <span class="badge unsure">{format!("Draft · {}", count_of(problems, "problem"))}</span> }
            .into_any(),
    };
    view! {
        <li>
            <div>
                <a href=designer_link(&id) rel="external"><strong>{id.to_string()}</strong></a>
                <p class="quiet">{shorten(&description, 240)}</p>
                {project.map(|project| view! { <p class="quiet">"Only in " <code>{project}</code></p> })}
            </div>
            {state}
            <a class="button" href=other>{label}</a>
        </li>
    }
    .into_any()
}

fn forms(name: &SkillId, start: ServerAction<StartRun>, archive: ServerAction<ArchiveWorkflow>) -> AnyView {
    let (started, archived) = (name.to_string(), name.to_string());
    view! {
        <ActionForm action=start attr:class="actions one-line">
            <input type="hidden" name="name" value=started />
            <input name="input" aria-label="What this run is for" placeholder="What this run is for" maxlength="4000" />
            <button class="button primary">"Start a run"</button>
        </ActionForm>
        <FormError result=start.value() />
        <details class="danger">
            <summary>"Archive"</summary>
            <p>"Agents lose this workflow and its runs until you bring it back. Its history stays."</p>
            <ActionForm action=archive>
                <input type="hidden" name="name" value=archived />
                <button class="button bad">"Archive this workflow"</button>
            </ActionForm>
            <FormError result=archive.value() />
        </details>
    }
    .into_any()
}

fn run_row(run: &RunSummary, now: Timestamp) -> AnyView {
    view! {
        <li>
            <div>
                <a href=format!("/runs/{}", run.id)><strong>{run.workflow.to_string()}</strong> " " <code>{run.id.to_string()}</code></a>
                <p>{run.input.clone()}</p>
                <p class="quiet">{format!("{} · {}", run.progress(), ago(run.updated_at, now))}</p>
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

/// Nothing for a skill that no workflow uses.
#[component]
pub fn WorkflowsUsing(skill: SkillId) -> impl IntoView {
    let live = Live::get();
    let data = Resource::new(move || (skill.clone(), live.skills.get()), |(skill, _)| workflows_using(skill));
    let section = |workflows: Vec<SkillSummary>| {
        let link =
            |it: &SkillSummary| view! { <li><a href=designer_link(&it.id) rel="external">{it.id.to_string()}</a></li> };
        let links = workflows.iter().map(link).collect::<Vec<_>>();
        (!links.is_empty()).then(|| view! { <section><h3>"In workflows"</h3> <ul>{links}</ul></section> }).into_any()
    };
    view! { <Loaded data view=section /> }
}
