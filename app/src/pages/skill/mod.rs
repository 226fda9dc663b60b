//! A skill: its rendered instructions, its files, and what is known about it.

mod data;
mod files;
#[cfg(feature = "ssr")]
mod load;
mod sidebar;
mod usage;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::{use_params_map, use_query_map};
use skilltree_model::{Permission, SkillState};

use self::data::{Address, SkillData, skill_page};
use crate::components::{CopyButton, Loaded, keyed, load, optional};
use crate::links::{self, TreeAddress, parameter};
use crate::live::Follow;
use crate::pages::add::conflict;
use crate::pages::archive::ArchiveButton;
use crate::pages::health::skill_health;
use crate::visitor::Visitor;

#[component]
pub fn SkillPage() -> impl IntoView {
    let (path, query) = (use_params_map(), use_query_map());
    let address = move || Address {
        reference: path.read().get("id").unwrap_or_default(),
        file: parameter(&query.read(), "file"),
        as_source: query.read().get_str("view") == Some("source"),
        lists_every_file: query.read().get_str("files") == Some("all"),
    };
    let data = load(Follow::Activity, address, skill_page);
    view! { <Loaded data view=|data| keyed(move || [data.get()], |data| data.reference.clone(), page) /> }
}

fn page(data: Memo<SkillData>) -> AnyView {
    let is_archived = Signal::derive(move || data.read().skill.summary.state == SkillState::Archived);
    // A decision that waits, or a serious finding, comes before the skill's text.
    let is_urgent = data.read_untracked().health.as_ref().is_some_and(|it| it.check.held || it.check.is_serious());
    let health = optional(move || data.read().health.clone(), move |health| skill_health(health, is_archived));
    let (above, below) = if is_urgent { (Some(health), None) } else { (None, Some(health)) };
    let conflict = keyed(
        move || data.read().conflict.clone(),
        |(it, ..)| format!("{} {}", it.edited_revision, it.source_revision),
        |it| it.with_untracked(|(it, changes, overlaps)| conflict(&it.id, it, changes.clone(), overlaps.clone())),
    );
    // Each file is a new element, so that it does not start scrolled like the last.
    let file = keyed(
        move || [data.read().file.path.to_string()],
        String::clone,
        move |_| (move || data.with(files::open_file)).into_any(),
    );
    view! {
        <Title text=move || data.read().skill.summary.title.clone() />
        <div class="skill-page">
            <div class="skill-main">{move || data.with(heading)} {actions(data)} {conflict} {above} {file} {below}</div>
            {sidebar::sidebar(data)}
        </div>
    }
    .into_any()
}

fn heading(data: &SkillData) -> AnyView {
    let skill = &data.skill.summary;
    let on_tree = TreeAddress::default().opening(&skill.placement().branch_id()).href();
    let state = (skill.state != SkillState::Active).then(|| {
        view! { <p class="badges"><span class="badge unsure">{format!("{}: agents do not get it", skill.state)}</span></p> }
    });
    let pinned = (data.reference != skill.id.as_str()).then(|| {
        view! {
            <p class="callout">
                {format!("This is revision {}. ", skill.revision.short())}
                <a href=links::skill(skill.id.as_str())>"Go to the current one"</a> "."
            </p>
        }
    });
    view! {
        <p class="place quiet" data-category=skill.category.clone()><a href=on_tree>{data.names.path(&skill.placement())}</a></p>
        <h1>{skill.title.clone()}</h1>
        {state}
        <p class="lead">{skill.description.clone()}</p>
        {pinned}
    }
    .into_any()
}

fn actions(data: Memo<SkillData>) -> AnyView {
    let (summary, reference) =
        (Memo::new(move |_| data.read().skill.summary.clone()), data.read_untracked().reference.clone());
    let skill = summary.get_untracked();
    let is_pinned = reference != skill.id.as_str();
    let visitor = Visitor::get();
    let edit = match skill.is_workflow {
        _ if is_pinned => None,
        true => Some((links::leaf(skill.id.as_str(), true), "Open the workflow")),
        false if visitor.only_proposes(Permission::Update) => Some((links::editor(&skill.id), "Propose a change")),
        false => visitor.may(Permission::Update).then(|| (links::editor(&skill.id), "Edit")),
    };
    let workflows = Signal::derive(move || data.read().workflows.clone());
    let prompt = format!("Load the skill `{}` from Skilltree with get_skill, and follow it.", skill.id);
    view! {
        <div class="actions">
            {edit.map(|(href, label)| view! { <a class="button primary" href=href>{label}</a> })}
            <a class="button to-files" href="#files">"Files and details"</a>
            <a class="button" href=links::history(&skill.id, is_pinned.then_some(&skill.revision))>"History"</a>
            <a class="button" href=format!("/download/{reference}") download="" title="Every file, as a zip that imports back">"Download"</a>
            {(!is_pinned && visitor.may(Permission::Archive)).then(|| view! { <ArchiveButton skill=summary workflows /> })}
            {(!is_pinned && visitor.is_owner()).then(|| view! { <a class="button" href=links::remove(std::slice::from_ref(&skill.id))>"Remove…"</a> })}
            <CopyButton text=prompt label="Copy prompt" />
        </div>
    }
    .into_any()
}
