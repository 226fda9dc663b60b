//! Beside a skill: its files, its details, its place in the tree, its use and its past.

use leptos::prelude::*;
use skilltree_model::{HistoryEntry, SkillId};

use super::data::{MoveSkill, OwnersPart, SkillData};
use super::{files, usage};
use crate::clock::ago;
use crate::components::{ExampleTasks, Post, Postable, Timeline, hidden, optional};
use crate::links;
use crate::pages::add::provenance;
use crate::pages::health::similar_skills;
use crate::pages::teaching::{ExampleForm, NotesForm};

pub fn sidebar(data: Memo<SkillData>) -> AnyView {
    let id = data.read_untracked().skill.summary.id.clone();
    let (owners, stored_id) = (move || data.read().owners.clone(), StoredValue::new(id.clone()));
    let tuning = move |owners: Memo<OwnersPart>| {
        let similar = move || similar_skills(&stored_id.read_value(), &owners.read().similar);
        (move || usage::chart(&owners.read().usage), routing(stored_id.get_value(), owners), similar).into_any()
    };
    view! {
        <aside class="panel" aria-label="About this skill">
            <h2 class="visually-hidden">"About this skill"</h2>
            {move || data.with(files::browser)}
            <section>
                <h3>"Details"</h3>
                {move || data.with(facts)}
                {optional(owners, move |owners| move_form(&stored_id.read_value(), data, owners))}
            </section>
            {move || data.read().skill.provenance.as_ref().and_then(provenance)}
            {optional(owners, tuning)}
            {move || data.with(|data| (workflows(&data.workflows), revisions(data)))}
            <section>
                <h3><a href=links::address("/activity", &[("skill", Some(id.as_str()))])>"Activity"</a></h3>
                <Timeline events=Signal::derive(move || data.read().recent.clone()) />
            </section>
        </aside>
    }
    .into_any()
}

fn facts(SkillData { skill, owners, .. }: &SkillData) -> AnyView {
    let (summary, text) = (&skill.summary, |text: &str| text.to_owned().into_any());
    let facts = [
        ("Id", Some(text(summary.id.as_str()))),
        ("Scope", Some(text(summary.scope.label()))),
        ("Project", summary.project.as_deref().map(text)),
        ("Version", summary.version.as_deref().map(text)),
        ("Revision", Some(text(summary.revision.short()))),
        ("Updated", Some(ago(skill.updated_at))),
        ("From", owners.as_ref().map(|_| text(skill.origin.as_deref().unwrap_or("The built-in examples")))),
        ("Filed", Some(text(summary.filing.label()))),
    ];
    let fact = |(name, value): (&'static str, Option<AnyView>)| Some(view! { <dt>{name}</dt> <dd>{value?}</dd> });
    view! { <dl class="facts">{facts.into_iter().filter_map(fact).collect_view()}</dl> }.into_any()
}

fn move_form(id: &SkillId, data: Memo<SkillData>, owners: Memo<OwnersPart>) -> AnyView {
    let places = Memo::new(move |_| owners.read().places.clone());
    let options = move |are_branches: bool| {
        let places = places.get().into_iter().filter(|place| place.id.contains('/') == are_branches);
        let names: std::collections::BTreeSet<String> = places.map(|place| place.name).collect();
        names.into_iter().map(|name| view! { <option value=name></option> }).collect_view()
    };
    let category = move || data.with(|data| data.names.name(&data.skill.summary.category));
    let branch = move || data.with(|data| data.names.name(&data.skill.summary.placement().branch_id()));
    let field = hidden("id", id);
    view! {
        <details class="move">
            <summary>"Move"</summary>
            <Post to=MoveSkill::target()>
                {field}
                <label>"Category" <input name="category" list="categories" required value=category /></label>
                <label>"Branch" <input name="branch" list="branches" value=branch /></label>
                <datalist id="categories">{move || options(false)}</datalist>
                <datalist id="branches">{move || options(true)}</datalist>
                <p class="quiet">"Type a new name to add a category or branch."</p>
                <button class="button">"Move skill"</button>
            </Post>
        </details>
    }
    .into_any()
}

/// What the owner has told the router about the skill.
fn routing(id: SkillId, data: Memo<OwnersPart>) -> AnyView {
    let notes = Memo::new(move |_| data.read().teaching.notes.first().map(|it| it.text.clone()).unwrap_or_default());
    view! {
        <section class="teaching">
            <h3>"Routing"</h3>
            {move || (!notes.read().is_empty()).then(|| view! { <p class="notes">{notes.get()}</p> })}
            <ExampleTasks examples=Signal::derive(move || data.read().teaching.example_tasks.clone()) />
            <details><summary>"Routing notes"</summary> <NotesForm id=id.clone() notes /></details>
            <details><summary>"Add an example task"</summary> <ExampleForm id /></details>
        </section>
    }
    .into_any()
}

fn workflows(names: &[SkillId]) -> Option<AnyView> {
    let link = |name: &SkillId| view! { <li><a href=links::leaf(name.as_str(), true)>{name.to_string()}</a></li> };
    (!names.is_empty()).then(|| {
        view! { <section><h3>"In workflows"</h3> <ul>{names.iter().map(link).collect_view()}</ul></section> }.into_any()
    })
}

fn revisions(data: &SkillData) -> AnyView {
    let revision = |entry: &HistoryEntry| {
        let href = (!entry.purged).then(|| links::history_entry(&data.skill.summary.id, entry));
        let facts = format!("#{} · {} · ", entry.number, entry.author);
        view! { <li><a href=href>{entry.message.clone()}</a> <p class="quiet">{facts} {ago(entry.at)}</p></li> }
    };
    view! {
        <section>
            <h3>"Latest revisions"</h3>
            <ol class="revisions">{data.history.iter().map(revision).collect_view()}</ol>
        </section>
    }
    .into_any()
}
