//! A skill: its rendered instructions, its files, and what is known about it.

mod data;
mod files;
mod routing;
mod sidebar;
mod usage;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::{use_params_map, use_query_map};
use skilltree_model::SkillState;

use self::data::SkillData;
use crate::components::CopyButton;
use crate::links::{self, TreeAddress, parameter};
use crate::pages::archive::{ArchiveButton, SetArchived};
use crate::pages::health::SkillHealth;
use crate::served::awaited;

#[component]
pub fn SkillPage() -> impl IntoView {
    let (path, query) = (use_params_map().get_untracked(), use_query_map().get_untracked());
    awaited(async move {
        let (reference, as_source) = (path.get("id").unwrap_or_default(), query.get_str("view") == Some("source"));
        let data = SkillData::load(&crate::Visit::current()?, reference, parameter(&query, "file"), as_source).await?;
        Ok(page(&data, query.get_str("files") == Some("all")))
    })
}

fn page(data: &SkillData, lists_every_file: bool) -> AnyView {
    let skill = &data.skill.summary;
    let on_tree = TreeAddress::default().opening(&skill.placement().branch_id()).href();
    let state = (skill.state != SkillState::Active).then(|| {
        view! { <p class="badges"><span class="badge unsure">{format!("{}: agents do not get it", skill.state)}</span></p> }
    });
    let is_pinned = data.reference != skill.id.as_str();
    let pinned = is_pinned.then(|| {
        view! {
            <p class="callout">
                {format!("This is revision {}. ", skill.revision.short())}
                <a href=links::skill(skill.id.as_str())>"Go to the current one"</a> "."
            </p>
        }
    });
    let edit = (!is_pinned).then(|| match skill.is_workflow {
        true => (links::leaf(skill.id.as_str(), true), "Open the workflow"),
        false => (links::editor(&skill.id), "Edit"),
    });
    let action = ServerAction::<SetArchived>::new();
    let archiving = (!is_pinned).then(|| skill.clone()).map(|skill| view! { <ArchiveButton skill action /> });
    let prompt = format!("Load the skill `{}` from Skilltree with get_skill, and follow it.", skill.id);
    let is_archived = skill.state == SkillState::Archived;
    let health = (!is_pinned).then(|| skill.id.clone()).map(|skill| view! { <SkillHealth skill is_archived /> });
    // A skill that is held waits for a decision, which comes before its text.
    let (above, below) = if skill.state == SkillState::Held { (health, None) } else { (None, health) };
    let title = skill.title.clone();
    view! {
        <Title text=title />
        <div class="skill-page">
            <div class="skill-main">
                <p class="place quiet" data-category=skill.category.clone()><a href=on_tree>{data.names.path(&skill.placement())}</a></p>
                <h1>{skill.title.clone()}</h1>
                {state}
                <p class="lead">{skill.description.clone()}</p>
                {pinned}
                <div class="actions">
                    {edit.map(|(href, label)| view! { <a class="button primary" href=href rel="external">{label}</a> })}
                    <a class="button" href=links::history(&skill.id, is_pinned.then_some(&skill.revision))>"History"</a>
                    <a class="button" href=format!("/download/{}", data.reference) download="" title="Every file, as a zip that imports back">"Download"</a>
                    {archiving}
                    <CopyButton text=prompt label="Copy prompt" />
                </div>
                {above}
                {files::open_file(data)}
                {below}
            </div>
            {sidebar::sidebar(data, lists_every_file)}
        </div>
    }
    .into_any()
}
