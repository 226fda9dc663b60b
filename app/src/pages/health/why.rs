//! "Why not this skill?"

use leptos::prelude::*;
use skilltree_model::health::{Explanation, Standing};
use skilltree_model::{Candidate, RouteStatus, ScopeFilter, grouped, percent, shorten};

use super::actions::{AddExampleTask, AddTriggerTest};
use super::data::Address;
use super::parts::{Bar, badge, bars, hidden, skill_link, with_code};
use crate::components::sentence;
use crate::error::PageResult;
use crate::links;

pub fn explanation(address: &Address, answer: Option<PageResult<Box<Explanation>>>) -> AnyView {
    let Address { task, skill, scope, project, profile, .. } = address.clone();
    let option = |filter: &ScopeFilter| {
        view! { <option value=filter.as_str() selected=scope.as_deref() == Some(filter.as_str())>{format!("Scope: {filter}")}</option> }
    };
    let is_for_agent = project.is_some() || profile.is_some();
    let answer = answer.map(|answer| match answer {
        Ok(explanation) => explained(address, *explanation),
        Err(error) => view! { <p class="form-error" role="alert">{sentence(&error.to_string())}</p> }.into_any(),
    });
    view! {
        <p class="quiet">"How the local router ranks a task now, and how one skill fares. Nothing is recorded, and Jev is not asked."</p>
        <div class="health-form">
            <form method="get" action="/health/why">
                <input class="wide" name="task" value=task aria-label="Task" placeholder="A task, as it was asked" required autocomplete="off" />
                <input name="skill" value=skill aria-label="The skill that you expected" placeholder="expected-skill-id" autocomplete="off" />
                <select name="scope" aria-label="Scope">{ScopeFilter::ALL.iter().map(option).collect_view()}</select>
                <button class="button primary">"Explain"</button>
                <details open=is_for_agent>
                    <summary class="quiet">"As a particular agent"</summary>
                    <input name="project" value=project aria-label="Working folder" placeholder="Its working folder" />
                    <input name="profile" value=profile aria-label="Profile" placeholder="Its profile" />
                </details>
            </form>
        </div>
        {answer}
    }
    .into_any()
}

fn explained(address: &Address, Explanation { route, pool, skill, leader }: Explanation) -> AnyView {
    let task = address.task.clone().unwrap_or_default();
    let verdict = match (&route.selected_skill, route.status) {
        (Some(id), _) => format!("This task goes to {id}"),
        (None, RouteStatus::NoMatch) => "No skill fits this task".to_owned(),
        (None, _) => "The router is unsure, and would ask".to_owned(),
    };
    let candidate = |Candidate { id, probability, .. }: &Candidate| {
        let query = [
            ("task", Some(task.as_str())),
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
    let side = |it: Standing| {
        let is_chosen = route.selected_skill.as_ref() == Some(&it.id);
        standing(it, pool, &task, is_chosen)
    };
    view! {
        <article class="health-card" aria-label="Explanation">
            <header><h2>{verdict}</h2></header>
            <div class="side-by-side">{skill.into_iter().chain(leader).map(side).collect_view()}</div>
        </article>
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
    let teach = (!is_chosen).then(|| view! {
        <ActionForm action={ServerAction::<AddExampleTask>::new()}>{to_teach} <button class="button">"Send this task here"</button></ActionForm>
    });
    view! {
        <div role="group" aria-label=standing.id.to_string()>
            <h3>{skill_link(&standing.id)} " " {badge(if is_chosen { "good" } else { "" }, rank)}</h3>
            <p class="reasons">{with_code(&standing.reasons.join(" "))}</p>
            <p class="quiet">{shorten(&standing.description, 300)}</p>
            {lists.map(words).collect_view()}
            <div class="remedies">
                {teach}
                <ActionForm action={ServerAction::<AddTriggerTest>::new()}>
                    {to_test} {hidden("should", true)} <button class="button">"Add as a trigger test"</button>
                </ActionForm>
            </div>
        </div>
    }
    .into_any()
}
