//! Beside a skill: its files, its details, its place in the tree and its latest activity.

use leptos::prelude::*;
use skilltree_model::{FileInfo, SkillSummary, taxonomy};

use super::data::{MoveSkill, SkillData};
use super::routing::RoutingSection;
use crate::components::{CopyButton, FormError, SubjectNames, Timeline, ago};
use crate::links;
use crate::pages::add::ProvenanceSection;

#[component]
pub fn Sidebar(data: SkillData, move_skill: ServerAction<MoveSkill>) -> impl IntoView {
    let SkillData { skill, reference, file: open_file, teaching, names, recent, now, .. } = data;
    let summary = skill.summary;
    let routing = view! { <RoutingSection id=summary.id.clone() teaching /> };
    let id = summary.id.to_string();
    let provenance =
        skill.provenance.map(|provenance| view! { <ProvenanceSection id=summary.id.clone() provenance /> });
    let mut files = skill.files;
    files.sort_by_key(|file| !file.path.is_instructions());
    let file = |file: FileInfo| {
        let mode = if file.executable { "executable · " } else { "" };
        view! {
            <li>
                <a href=links::skill_file(&reference, &file.path, false) aria-current=(file == open_file).then_some("true")>
                    {file.path.to_string()}
                </a>
                <span class="quiet">{format!("{mode}{}", size(file.bytes))}</span>
            </li>
        }
    };
    let facts = [
        ("Id", Some(id.clone())),
        ("Scope", Some(summary.scope.label().to_owned())),
        ("Project", summary.project.clone()),
        ("Version", summary.version.clone()),
        ("Revision", Some(summary.revision.short().to_owned())),
        ("Updated", Some(ago(skill.updated_at, now))),
        ("From", Some(skill.origin.unwrap_or_else(|| "The built-in examples".to_owned()))),
        ("Filed", Some(summary.filing.label().to_owned())),
    ];
    let fact = |(name, value): (&'static str, Option<String>)| Some(view! { <dt>{name}</dt> <dd>{value?}</dd> });
    view! {
        <aside class="panel" aria-label="About this skill">
            <p class="actions">
                <CopyButton text=format!("Load the skill `{id}` from Skilltree with get_skill, and follow it.") label="Copy prompt" />
            </p>
            <section>
                <h3>"Files"</h3>
                <ul class="files">{files.into_iter().map(file).collect_view()}</ul>
            </section>
            <section>
                <h3>"Details"</h3>
                <dl class="facts">{facts.into_iter().filter_map(fact).collect_view()}</dl>
                <MoveForm skill=summary names action=move_skill />
            </section>
            {routing}
            {provenance}
            <section>
                <h3><a href=links::address("/activity", &[("skill", Some(&id))])>"Activity"</a></h3>
                <Timeline events=recent now />
            </section>
        </aside>
    }
}

#[component]
fn MoveForm(skill: SkillSummary, names: SubjectNames, action: ServerAction<MoveSkill>) -> impl IntoView {
    // Ids are offered, since a built-in name need not spell its id.
    let mut ids: Vec<&str> = taxonomy::built_in_ids().chain(names.ids()).collect();
    ids.sort_unstable();
    ids.dedup();
    let option = |id: &str| view! { <option value=id.to_owned()></option> };
    let categories = ids.iter().filter(|id| !id.contains('/')).map(|id| option(id)).collect_view();
    let branches = ids.iter().filter_map(|id| id.split_once('/')).map(|(_, branch)| option(branch)).collect_view();
    view! {
        <details class="move">
            <summary>"Move"</summary>
            <ActionForm action>
                <input type="hidden" name="id" value=skill.id.to_string() />
                <label>"Category" <input name="category" list="categories" required value=skill.category /></label>
                <label>"Branch" <input name="branch" list="branches" value=skill.branch /></label>
                <datalist id="categories">{categories}</datalist>
                <datalist id="branches">{branches}</datalist>
                <p class="quiet">"Type a new name to add a category or branch."</p>
                <button class="button">"Move skill"</button>
            </ActionForm>
        </details>
        <FormError result=action.value() />
    }
}

fn size(bytes: u64) -> String {
    match bytes {
        0..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
