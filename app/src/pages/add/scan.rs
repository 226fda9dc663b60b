//! What other agents have on this machine, to tick.

use leptos::prelude::*;
use skilltree_model::{Error, Scan, ScannedSkill, count_of, first_sentence};

use super::data::PreviewScanned;
use super::report::Problems;
use crate::components::FormError;
use crate::error::PageError;
use crate::links;

#[component]
pub fn ScanSection(scan: Result<Scan, Error>, project: Option<String>) -> impl IntoView {
    let found = match scan {
        Ok(scan) if scan.skills.is_empty() => view! {
            <p class="quiet">"No skills were found in the folders of Claude, Codex, Cursor or the other agents."</p>
            <Problems title="Could not be read" problems=scan.problems />
        }
        .into_any(),
        Ok(scan) => view! { <Found scan project=project.clone() /> }.into_any(),
        Err(error) => view! { <FormError result=Signal::stored(Some(Err(PageError(error)))) /> }.into_any(),
    };
    view! {
        <section aria-label="On this machine">
            <h2>"On this machine"</h2>
            <form class="field-row" method="get" action="/add">
                <input name="project" aria-label="Project folder" placeholder="A project's folder, to look there too" value=project />
                <button class="button">"Scan"</button>
            </form>
            {found}
        </section>
    }
    .into_any()
}

#[component]
fn Found(scan: Scan, project: Option<String>) -> impl IntoView {
    let action = ServerAction::<PreviewScanned>::new();
    let new = scan.skills.iter().filter(|skill| skill.imported_as.is_none()).count();
    let tally = format!("{} found, {new} not yet in the library", count_of(scan.skills.len(), "skill"));
    let folders = scan.skills.chunk_by(|a, b| a.folder == b.folder).map(|skills| {
        let (folder, agent) = (skills[0].folder.clone(), skills[0].agents.first().cloned());
        let project = skills[0].project.is_some().then(|| view! { <span class="badge">"Only in this project"</span> });
        view! {
            <li class="folder"><strong>{agent}</strong> <code class="quiet">{folder}</code> {project}</li>
            {skills.iter().cloned().map(|skill| view! { <Row skill /> }).collect_view()}
        }
    });
    let folders = folders.collect_view();
    view! {
        <ActionForm action attr:class="scan">
            <input type="hidden" name="project" value=project />
            <ul class="rows" tabindex="0" aria-label="Skills found">{folders}</ul>
            <div class="field-row">
                <span class="quiet">{tally}</span>
                {(new > 0).then(|| view! {
                    <button type="button" class="link needs-script" data-tick-all="">
                        "Tick all or none"
                    </button>
                    <button class="button primary">"Preview ticked"</button>
                })}
            </div>
        </ActionForm>
        <Problems title="Could not be read" problems=scan.problems />
    }
}

#[component]
fn Row(skill: ScannedSkill) -> impl IntoView {
    let name = format!("{}{}", if skill.is_command { "/" } else { "" }, skill.name);
    let (is_new, summary) = (skill.imported_as.is_none(), first_sentence(&skill.description).to_owned());
    let imported =
        skill.imported_as.map(|id| view! { <a class="badge good" href=links::skill(id.as_str())>"In the library"</a> });
    view! {
        <li data-key=skill.key.clone()>
            <label class="tick" title=skill.path>
                <input type="checkbox" name=format!("ticked[{}]", skill.key) disabled=!is_new checked=is_new />
                <strong>{name}</strong>
                <span class="quiet">{summary}</span>
            </label>
            {imported}
        </li>
    }
}
