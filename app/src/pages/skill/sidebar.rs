//! Beside a skill: its files, its details, its place in the tree, its use and its past.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use skilltree_model::HistoryEntry;

use super::data::{MoveSkill, SkillData};
use super::routing::RoutingSection;
use super::{files, usage};
use crate::components::{Post, Timeline, ago};
use crate::links;
use crate::pages::add::ProvenanceSection;
use crate::pages::health::SimilarSkills;
use crate::pages::workflows::WorkflowsUsing;

const LISTED_REVISIONS: usize = 3;

pub fn sidebar(data: &SkillData, lists_every_file: bool) -> AnyView {
    let (skill, summary, now) = (&data.skill, &data.skill.summary, data.now);
    let id = || summary.id.clone();
    let facts = [
        ("Id", Some(id().to_string())),
        ("Scope", Some(summary.scope.label().to_owned())),
        ("Project", summary.project.clone()),
        ("Version", summary.version.clone()),
        ("Revision", Some(summary.revision.short().to_owned())),
        ("Updated", Some(ago(skill.updated_at, now))),
        ("From", Some(skill.origin.clone().unwrap_or_else(|| "The built-in examples".to_owned()))),
        ("Filed", Some(summary.filing.label().to_owned())),
    ];
    let fact = |(name, value): (&'static str, Option<String>)| Some(view! { <dt>{name}</dt> <dd>{value?}</dd> });
    let revision = |entry: &HistoryEntry| {
        let href = (!entry.purged).then(|| links::history(&summary.id, Some(&entry.revision)));
        let facts = format!("#{} · {} · {}", entry.number, entry.author, ago(entry.at, now));
        view! { <li><a href=href>{entry.message.clone()}</a> <p class="quiet">{facts}</p></li> }
    };
    view! {
        <aside class="panel" aria-label="About this skill">
            {files::browser(data, lists_every_file)}
            <section>
                <h3>"Details"</h3>
                <dl class="facts">{facts.into_iter().filter_map(fact).collect_view()}</dl>
                {move_form(data)}
            </section>
            {skill.provenance.clone().map(|provenance| view! { <ProvenanceSection id=id() provenance /> })}
            {usage::chart(&data.usage)}
            <RoutingSection id=id() teaching=data.teaching.clone() />
            <SimilarSkills skill=id() />
            <WorkflowsUsing skill=id() />
            <section>
                <h3>"Latest revisions"</h3>
                <ol class="revisions">{data.history.iter().take(LISTED_REVISIONS).map(revision).collect_view()}</ol>
            </section>
            <section>
                <h3><a href=links::address("/activity", &[("skill", Some(summary.id.as_str()))])>"Activity"</a></h3>
                <Timeline events=data.recent.clone() now />
            </section>
        </aside>
    }
    .into_any()
}

fn move_form(SkillData { skill, places, names, .. }: &SkillData) -> AnyView {
    let options = |are_branches: bool| {
        let places = places.iter().filter(|place| place.id.contains('/') == are_branches);
        let names: std::collections::BTreeSet<String> = places.map(|place| place.name.clone()).collect();
        names.into_iter().map(|name| view! { <option value=name></option> }).collect_view()
    };
    let (categories, branches) = (options(false), options(true));
    let (id, place) = (skill.summary.id.to_string(), skill.summary.placement());
    let (category, branch) = (names.name(&place.category), names.name(&place.branch_id()));
    view! {
        <details class="move">
            <summary>"Move"</summary>
            <Post to=MoveSkill::PATH>
                <input type="hidden" name="id" value=id />
                <label>"Category" <input name="category" list="categories" required value=category /></label>
                <label>"Branch" <input name="branch" list="branches" value=branch /></label>
                <datalist id="categories">{categories}</datalist>
                <datalist id="branches">{branches}</datalist>
                <p class="quiet">"Type a new name to add a category or branch."</p>
                <button class="button">"Move skill"</button>
            </Post>
        </details>
    }
    .into_any()
}
