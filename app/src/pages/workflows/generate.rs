//! Generating a workflow: first what would be written and where, then the button that writes it.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use leptos_router::components::Form;
use leptos_router::hooks::{use_params_map, use_query_map};
use serde::{Deserialize, Serialize};
use skilltree_model::workflow::PackageText;
use skilltree_model::{Base, CopyState, Result, SkillId, SkillSummary, SyncedCopy};

use super::{designer_link, generate_link};
use crate::components::{FormError, Loaded, Snippet, sentence};
use crate::error::PageResult;
use crate::links::parameter;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    workflow: SkillSummary,
    files: PackageText,
    /// Empty for the global folders.
    project: String,
    /// None in the demo, which neither reads nor writes its host.
    copies: Option<Result<Vec<SyncedCopy>>>,
}

#[cfg(feature = "ssr")]
async fn generate_in(
    visit: &crate::Visit,
    name: &SkillId,
    project: &str,
    base: Base,
    dry_run: bool,
) -> Result<Vec<SyncedCopy>> {
    use skilltree_library::{GenerateRequest, Machine, Place};

    if visit.installation.is_demo {
        return Err(super::demo_has_no_folders());
    }
    let machine = Machine::from_environment()?;
    let place = match project {
        "" => Place::global(&machine),
        project => Place::project(&machine, &skilltree_library::typed_folder(project)?)?,
    };
    let request = GenerateRequest { name: name.clone(), tools: Vec::new(), base: Some(base), dry_run };
    Ok(visit.library.generate_workflow(&visit.caller, &place, &request).await?.report.copies)
}

#[server(endpoint = "generation_preview", input = Json)]
async fn generation_preview(name: String, project: Option<String>) -> PageResult<Preview> {
    let (visit, name) = (crate::Visit::current()?, name.parse::<SkillId>()?);
    let workflow = visit.library.workflow(&visit.caller, &name.clone().into()).await?.summary;
    let files = visit.library.workflow_package(&visit.caller, &name).await?;
    let project = project.or(workflow.project.clone()).unwrap_or_default().trim().to_owned();
    let copies = match visit.installation.is_demo {
        true => None,
        false => Some(generate_in(&visit, &name, &project, (&workflow.revision).into(), true).await),
    };
    Ok(Preview { workflow, files, project, copies })
}

#[server(endpoint = "generate_workflow")]
async fn generate_workflow(name: SkillId, #[server(default)] project: String, base: Base) -> PageResult<()> {
    generate_in(&crate::Visit::current()?, &name, &project, base, false).await?;
    let project = Some(project.as_str()).filter(|project| !project.is_empty());
    leptos_axum::redirect(&crate::links::address(&generate_link(&name), &[("project", project)]), false);
    Ok(())
}

#[component]
pub fn GeneratePage() -> impl IntoView {
    let (path, query, generate) = (use_params_map(), use_query_map(), ServerAction::<GenerateWorkflow>::new());
    let wanted = move || (path.read().get("name").unwrap_or_default(), parameter(&query.read(), "project"));
    let data = Resource::new(
        move || (wanted(), generate.version().get()),
        |((name, project), _)| generation_preview(name, project),
    );
    let page = move |Preview { workflow, files, project, copies }| {
        let name = workflow.id.clone();
        let plan = match copies {
            None => view! { <p class="callout unsure">"The demo writes nothing on this machine. Your own library would put these files, and the skills that they need, in each tool's skills folder."</p> }.into_any(),
            Some(copies) => {
                let (action, shown) = (generate_link(&name), project.clone());
                view! {
                    <Form method="GET" action attr:class="actions one-line">
                        <input name="project" value=shown aria-label="Project folder" placeholder="A project's folder; empty for the global folders" />
                        <button class="button">"Preview"</button>
                    </Form>
                    {folders(&workflow, project, copies, generate)}
                    <FormError result=generate.value() />
                }
                .into_any()
            }
        };
        let file = |name: &'static str, text: String| view! { <section><h2>{name}</h2> <Snippet text /></section> };
        view! {
            <Title text=format!("Generate {name}") />
            <div class="page workflows">
                <p class="quiet"><a href="/workflows">"Workflows"</a> " / " <a href=designer_link(&name) rel="external">{name.to_string()}</a></p>
                <h1>"Generate"</h1>
                <p class="quiet">"Each tool gets the workflow and the skills of its own steps, so that it can run them even without Skilltree."</p>
                {plan}
                {file("SKILL.md", files.instructions)}
                {file("workflow.json", files.json)}
            </div>
        }
        .into_any()
    };
    view! { <Loaded data view=page /> }
}

fn folders(
    workflow: &SkillSummary,
    project: String,
    copies: Result<Vec<SyncedCopy>>,
    generate: ServerAction<GenerateWorkflow>,
) -> AnyView {
    let copies = match copies {
        Ok(copies) => copies,
        Err(error) => {
            return view! { <p class="form-error" role="alert">{sentence(&error.with_hint())}</p> }.into_any();
        }
    };
    let (name, base) = (workflow.id.to_string(), workflow.revision.to_string());
    let label = if project.is_empty() { "Write to the global folders" } else { "Write to this project" };
    let action = if copies.iter().any(|copy| matches!(copy.state, CopyState::Missing | CopyState::Outdated)) {
        view! {
            <ActionForm action=generate>
                <input type="hidden" name="name" value=name />
                <input type="hidden" name="project" value=project />
                <input type="hidden" name="base" value=base />
                <button class="button primary">{label}</button>
            </ActionForm>
        }
        .into_any()
    } else {
        let is_done = copies.iter().all(|copy| !copy.state.is_drift());
        is_done
            .then(|| view! { <p class="callout" role="status">"Generated. Every folder is up to date."</p> })
            .into_any()
    };
    view! { <ul class="entries" aria-label="Folders">{copies.into_iter().map(folder).collect_view()}</ul> {action} }
        .into_any()
}

fn folder(SyncedCopy { id, revision, state, agents, path, advice, command, .. }: SyncedCopy) -> AnyView {
    let (class, word) = match state {
        CopyState::Missing => ("badge good", "to be written"),
        CopyState::Outdated => ("badge good", "to be replaced"),
        state if state.is_drift() => ("badge bad", state.as_str()),
        _ => ("badge", "up to date"),
    };
    let agents: Vec<&str> = agents.iter().map(|agent| agent.label()).collect();
    view! {
        <li>
            <div>
                <code>{path}</code>
                <p class="quiet">{format!("{id}@{} for {}", revision.short(), agents.join(" and "))}</p>
                {advice.map(|advice| view! { <p>{advice} " " <code>{command}</code></p> })}
            </div>
            <span class=class>{word}</span>
        </li>
    }
    .into_any()
}
