//! "Why not this skill?"

use leptos::prelude::*;
use skilltree_model::health::{Explanation, Standing};
use skilltree_model::{Candidate, Route, RouteStatus, ScopeFilter, grouped, percent, shorten};

use super::actions::AddTriggerTest;
use super::data::Address;
use super::parts::{Bar, bars};
use crate::components::{
    Post, Postable, Search, SkillField, badge, hidden, keyed, optional, refusal, skill_link, with_code,
};
use crate::error::PageResult;
use crate::links;
use crate::pages::teaching::AddExampleTask;

pub fn explanation(address: Memo<Address>, answer: Memo<Option<PageResult<Box<Explanation>>>>) -> AnyView {
    let option = move |filter: &'static ScopeFilter| {
        let is_chosen = move || address.read().scope.as_deref() == Some(filter.as_str());
        view! { <option value=filter.as_str() selected=is_chosen>{format!("Scope: {filter}")}</option> }
    };
    let is_for_agent = address.with_untracked(|it| it.project.is_some() || it.profile.is_some());
    view! {
        <p class="quiet">"How the local router ranks a task now, and how one skill fares. Nothing is recorded, and Jev is not asked."</p>
        <div class="health-form">
            <Search action="/health/why">
                <input class="wide" name="task" value=move || address.get().task aria-label="Task" placeholder="A task, as it was asked" required autocomplete="off" />
                <SkillField name="skill" label="The skill that you expected" placeholder="expected-skill-id" value=Signal::derive(move || address.get().skill) />
                <select name="scope" aria-label="Scope">{ScopeFilter::ALL.iter().map(option).collect_view()}</select>
                <button class="button primary">"Explain"</button>
                <details open=is_for_agent>
                    <summary class="quiet">"As a particular agent"</summary>
                    <input name="project" value=move || address.get().project aria-label="Working folder" placeholder="Its working folder" />
                    <input name="profile" value=move || address.get().profile aria-label="Profile" placeholder="Its profile" />
                </details>
            </Search>
        </div>
        {move || answer.get()?.err().map(refusal)}
        {optional(move || answer.get()?.ok().map(|it| *it), move |it| explained(address, it))}
    }
    .into_any()
}

fn explained(address: Memo<Address>, explanation: Memo<Explanation>) -> AnyView {
    let sides = move || {
        let Explanation { route, pool, skill, leader } = explanation.get();
        let (task, chosen) = (address.get().task.unwrap_or_default(), route.selected_skill);
        skill.into_iter().chain(leader).map(move |it| (Some(&it.id) == chosen.as_ref(), it, pool, task.clone()))
    };
    let side = |side: Memo<(bool, Standing, usize, String)>| {
        let (is_chosen, it, pool, task) = side.get_untracked();
        standing(it, pool, &task, is_chosen)
    };
    view! {
        <article class="health-card" aria-label="Explanation">
            <header><h2>{move || verdict(&explanation.read().route)}</h2></header>
            <div class="side-by-side">{keyed(sides, |side| format!("{side:?}"), side)}</div>
        </article>
        {move || shares(&address.read(), &explanation.read().route)}
    }
    .into_any()
}

fn verdict(route: &Route) -> String {
    match (&route.selected_skill, route.status) {
        (Some(id), _) => format!("This task goes to {id}"),
        (None, RouteStatus::NoMatch) => "No skill fits this task".to_owned(),
        (None, _) => "The router is unsure, and would ask".to_owned(),
    }
}

fn shares(address: &Address, route: &Route) -> AnyView {
    let candidate = |Candidate { id, probability, .. }: &Candidate| {
        let query = [
            ("task", address.task.as_deref()),
            ("skill", Some(id.as_str())),
            ("scope", address.scope.as_deref()),
            ("project", address.project.as_deref()),
            ("profile", address.profile.as_deref()),
        ];
        let label = view! { <a href=links::address("/health/why", &query)>{id.to_string()}</a> }.into_any();
        let tone = if route.selected_skill.as_ref() == Some(id) { "good" } else { "" };
        Bar { label, value: *probability, figure: percent(*probability), tone }
    };
    let none =
        Bar { label: "None fits".into_any(), value: route.none_fits, figure: percent(route.none_fits), tone: "" };
    let shares = bars("Shares", 1.0, route.candidates.iter().map(candidate).chain([none]).collect());
    view! {
        <section>
            <h2>"Shares"</h2>
            <p class="quiet">
                "Choose a skill to see why it stands where it does. "
                {route.words_alone.as_ref().map(|reason| format!("By words alone: {reason}."))}
            </p>
            <div class="health-card">{shares}</div>
        </section>
    }
    .into_any()
}

fn standing(standing: Standing, pool: usize, task: &str, is_chosen: bool) -> AnyView {
    let rank =
        standing.rank.map_or("Not ranked".to_owned(), |rank| format!("Rank {} of {}", grouped(rank), grouped(pool)));
    let words = |(title, class, words): (&'static str, &'static str, Vec<String>)| {
        let marks = words.iter().map(|word| view! { <li class=class>{word.clone()}</li> }).collect_view();
        (!words.is_empty()).then(|| view! { <div class="task-words"><span class="quiet">{title}</span> <ul aria-label=title>{marks}</ul></div> })
    };
    let lists = [
        ("In its description", "found", standing.words_in_description),
        ("Only in its instructions", "faint", standing.words_in_instructions),
        ("Missing", "missing", standing.words_missing),
    ];
    let fields = || [hidden("id", &standing.id), hidden("task", task)].collect_view();
    let (to_teach, to_test) = (fields(), fields());
    let teach = (!is_chosen).then(|| {
        view! {
            <Post to=AddExampleTask::target()>{to_teach} <button class="button">"Send this task here"</button></Post>
        }
    });
    view! {
        <div role="group" aria-label=standing.id.to_string()>
            <h3>{skill_link(&standing.id)} " " {badge(if is_chosen { "good" } else { "" }, rank)}</h3>
            <p class="reasons">{with_code(&standing.reasons.join(" "))}</p>
            <p class="quiet">{shorten(&standing.description, 300)}</p>
            {lists.map(words).collect_view()}
            <div class="remedies">
                {teach}
                <Post to=AddTriggerTest::target()>
                    {to_test} {hidden("should", true)} <button class="button">"Add as a trigger test"</button>
                </Post>
            </div>
        </div>
    }
    .into_any()
}
