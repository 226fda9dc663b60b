//! Generating a workflow: first what would be written and where, then the button that writes it.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use leptos_router::hooks::{use_params_map, use_query_map};
use serde::{Deserialize, Serialize};
use skilltree_model::workflow::PackageText;
use skilltree_model::{Base, CopyState, Result, SkillId, SkillSummary, SyncReport, SyncedCopy};

use super::{designer_link, generate_link};
use crate::components::{
    Loaded, Post, Postable, Search, Snippet, badge, hidden, keyed, load, message, optional, refusal, sentence,
    with_code,
};
use crate::error::PageResult;
use crate::links::parameter;
use crate::live::Follow;
use crate::undo::Done;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    workflow: SkillSummary,
    files: PackageText,
    /// Empty for the global folders.
    project: String,
    /// None in the demo, which neither reads nor writes its host.
    plan: Option<Result<SyncReport>>,
}

#[cfg(feature = "ssr")]
async fn generate_in(
    visit: &crate::Visit,
    name: &SkillId,
    project: &str,
    base: Base,
    dry_run: bool,
) -> Result<SyncReport> {
    use skilltree_library::{GenerateRequest, Machine, Place};

    let host = visit.host()?;
    let machine = Machine::from_environment()?;
    let place = match project {
        "" => Place::global(&machine),
        project => Place::project(&machine, &skilltree_library::typed_folder(project)?)?,
    };
    let request = GenerateRequest { name: name.clone(), tools: Vec::new(), base: Some(base), dry_run };
    Ok(host.installs.generate_workflow(&place, &request).await?.report)
}

#[server(endpoint = "generation_preview", input = Json)]
async fn generation_preview(name: String, project: Option<String>) -> PageResult<Preview> {
    let (visit, name) = (crate::Visit::current()?, name.parse::<SkillId>()?);
    let workflow = visit.library.workflows.workflow(&visit.caller, &name.clone().into()).await?.summary;
    let files = visit.library.workflows.workflow_package(&visit.caller, &name).await?;
    let project = project.or(workflow.project.clone()).unwrap_or_default().trim().to_owned();
    let plan = match visit.host() {
        Err(_) => None,
        Ok(_) => Some(generate_in(&visit, &name, &project, (&workflow.revision).into(), true).await),
    };
    Ok(Preview { workflow, files, project, plan })
}

#[server(endpoint = "generate_workflow")]
async fn generate_workflow(name: SkillId, #[server(default)] project: String, base: Base) -> PageResult<Done> {
    let kept = generate_in(&crate::Visit::current()?, &name, &project, base, false).await?.drifted();
    if kept > 0 {
        let cause = format!("{} could not be written", skilltree_model::count_of(kept, "folder"));
        return Err(skilltree_model::Error::invalid(cause, "the list says why; the rest is in place").into());
    }
    let project = Some(project.as_str()).filter(|project| !project.is_empty());
    leptos_axum::redirect(&crate::links::address(&generate_link(&name), &[("project", project)]), false);
    Ok(Done::saying(format!(
        "Generated {name} in {}.",
        project.map_or("the global folders".into(), |it| format!("`{it}`"))
    )))
}

#[component]
pub fn GeneratePage() -> impl IntoView {
    let (path, query) = (use_params_map(), use_query_map());
    let wanted = move || (path.read().get("name").unwrap_or_default(), parameter(&query.read(), "project"));
    let data = load(Follow::Library, wanted, |(name, project)| generation_preview(name, project));
    view! { <Loaded data view=|data| keyed(move || [data.get()], |data| data.workflow.id.to_string(), page) /> }
}

fn page(data: Memo<Preview>) -> AnyView {
    let name = data.read_untracked().workflow.id.clone();
    let in_the_demo = data.read_untracked().plan.is_none().then(|| {
        view! { <p class="callout unsure">"The demo writes nothing on this machine. Your own library would put these files, and the skills that they need, in each tool's skills folder."</p> }
    });
    let file = |name: &'static str, text: String| view! { <section><h2>{name}</h2> <Snippet text /></section> };
    view! {
        <Title text=format!("Generate {name}") />
        <div class="page workflows">
            <p class="quiet"><a href="/workflows">"Workflows"</a> " / " <a href=designer_link(&name)>{name.to_string()}</a></p>
            <h1>"Generate"</h1>
            <p class="quiet">"Each tool gets the workflow and the skills of its own steps, so that it can run them even without Skilltree."</p>
            {in_the_demo}
            {optional(move || data.read().plan.clone(), move |plan| planning(data, plan))}
            {move || (file("SKILL.md", data.get().files.instructions), file("workflow.json", data.get().files.json))}
        </div>
    }
    .into_any()
}

fn planning(data: Memo<Preview>, plan: Memo<Result<SyncReport>>) -> AnyView {
    let (project, typed) = (Memo::new(move |_| data.read().project.clone()), RwSignal::new(None::<String>));
    // Only what was previewed can be written, so the plan goes as soon as another folder is typed.
    let is_previewed = move || typed.read().as_ref().is_none_or(|typed| typed.trim() == *project.read());
    Effect::watch(move || project.get(), move |_, _, _| typed.set(None), false);
    let shown =
        move || data.with(|it| Some((it.workflow.clone(), project.get(), plan.get().ok().filter(|_| is_previewed())?)));
    view! {
        <Search action=generate_link(&data.read_untracked().workflow.id) class="actions one-line">
            <input name="project" value=project aria-label="Project folder" placeholder="A project's folder; empty for the global folders"
                on:input=move |event| typed.set(Some(event_target_value(&event))) />
            <button class="button">"Preview"</button>
        </Search>
        {move || (!is_previewed()).then(|| view! { <p class="empty">"Preview this folder to see what would be written there."</p> })}
        {move || plan.get().err().filter(|_| is_previewed()).map(refusal)}
        {keyed(shown, |shown| format!("{shown:?}"), |shown| shown.with_untracked(|(it, project, plan)| folders(it, project, plan)))}
    }
    .into_any()
}

fn folders(workflow: &SkillSummary, project: &str, plan: &SyncReport) -> AnyView {
    let has = |states: &[CopyState]| plan.copies.iter().any(|copy| states.contains(&copy.state));
    let action = if has(&[CopyState::Edited, CopyState::Blocked, CopyState::Unavailable]) {
        view! { <p class="callout unsure" role="status">"Nothing can be written until the folders marked in red are dealt with."</p> }.into_any()
    } else if plan.lock_changed || plan.copies.iter().any(|copy| copy.state.is_drift()) {
        let fields = [hidden("name", &workflow.id), hidden("project", project), hidden("base", &workflow.revision)];
        let label = if project.is_empty() { "Write to the global folders" } else { "Write to this project" };
        view! { <Post to=GenerateWorkflow::target()>{fields} <button class="button primary">{label}</button></Post> }
            .into_any()
    } else {
        view! { <p class="callout" role="status">"Generated. Every folder is up to date."</p> }.into_any()
    };
    let lock = if plan.lock_changed { badge("good", "to be written") } else { badge("", "up to date") };
    view! {
        <ul class="entries" aria-label="Folders">
            {plan.copies.iter().cloned().map(folder).collect_view()}
            <li><div><code>{plan.lock_file.clone()}</code> <p class="quiet">"Lists these skills and their revisions"</p></div> {lock}</li>
        </ul>
        {action}
    }
    .into_any()
}

fn folder(SyncedCopy { id, revision, state, agents, path, advice, command, .. }: SyncedCopy) -> AnyView {
    let (class, word) = match state {
        CopyState::Missing => ("badge good", "to be written"),
        CopyState::Outdated => ("badge good", "to be replaced"),
        CopyState::Unwanted => ("badge unsure", "to be removed"),
        state if state.is_drift() => ("badge bad", state.as_str()),
        _ => ("badge", "up to date"),
    };
    // Advice that has a command ends in the middle of its sentence.
    let advice = advice.map(|advice| match command {
        Some(_) => with_code(&format!("{}:", sentence(&advice).trim_end_matches('.'))),
        None => message(&advice),
    });
    let agents: Vec<&str> = agents.iter().map(|agent| agent.label()).collect();
    view! {
        <li>
            <div>
                <code>{path}</code>
                <p class="quiet">{format!("{id}@{} for {}", revision.short(), agents.join(" and "))}</p>
                {advice.map(|advice| view! { <p>{advice}</p> })}
                {command.map(|text| view! { <Snippet text /> })}
            </div>
            <span class=class>{word}</span>
        </li>
    }
    .into_any()
}
