//! Trigger tests, and the form that adds one.

use leptos::prelude::*;
use skilltree_model::health::{TriggerResult, TriggerStatus};
use skilltree_model::{SkillId, count_of, grouped, shorten};

use super::actions::{AddTriggerTest, RemoveTriggerTest};
use super::data::{Address, Paged};
use super::parts::{badge, empty, hidden, pager, skill_link, why_href};
use crate::components::sentence;

pub fn all(address: &Address, page: Paged<TriggerResult>, failed: usize) -> AnyView {
    let pager = pager(address, &page);
    let results = match page.total {
        0 => empty("There are no trigger tests yet. Start with a task that you often give an agent."),
        total => view! {
            <article class="health-card">
                <header><h2>{format!("{} of {} failing", grouped(failed), count_of(total, "test"))}</h2></header>
                {list(page.entries, true)}
            </article>
        }
        .into_any(),
    };
    view! {
        <p class="quiet">"Tasks that should, and should not, go to a skill. They rerun on every change, so an edit or import that takes another skill's task is noticed."</p>
        {form(None)}
        {results}
        {pager}
    }
    .into_any()
}

pub fn list(results: Vec<TriggerResult>, names_skills: bool) -> AnyView {
    let row = move |TriggerResult { test, status, taken_by, message }| {
        let (tone, label) = match status {
            TriggerStatus::Passed => ("good", "Passes"),
            TriggerStatus::Failed => ("bad", "Fails"),
            TriggerStatus::Skipped => ("", "Skipped"),
        };
        let task = shorten(&test.task, 200);
        let (removal, field) = (format!("Remove “{task}”"), hidden("id", &test.id));
        let skill = if names_skills { skill_link(&test.skill_id) } else { "this skill".into_any() };
        let thief = taken_by.map(|thief| view! { <a href=super::overlap::comparison_href(&test.skill_id, &thief)>{format!("Compare with {thief}")}</a> });
        view! {
            <li>
                {badge(tone, label)}
                <div>
                    <p><q>{task}</q> {if test.should { " should go to " } else { " should not go to " }} {skill}</p>
                    <p class="quiet">{sentence(&message)} " " <a href=why_href(&test.task, Some(&test.skill_id))>"Why?"</a> " " {thief}</p>
                </div>
                <ActionForm action={ServerAction::<RemoveTriggerTest>::new()}>
                    {field} <button class="link quiet" aria-label=removal>"Remove"</button>
                </ActionForm>
            </li>
        }
    };
    view! { <ul class="health-lines tests" aria-label="Trigger tests">{results.into_iter().map(row).collect_view()}</ul> }.into_any()
}

/// Without a skill, it asks for one.
pub fn form(skill: Option<&SkillId>) -> AnyView {
    let (expectations, skill) = match skill {
        Some(id) => (["should come here", "should not come here"], hidden("id", id)),
        None => (
            ["should go to", "should not go to"],
            view! { <input name="id" aria-label="Skill" placeholder="skill-id" required autocomplete="off" /> }
                .into_any(),
        ),
    };
    view! {
        <div class="health-form">
            <ActionForm action={ServerAction::<AddTriggerTest>::new()}>
                <input class="wide" name="task" aria-label="Task to test" placeholder="A task, in a user's words" required autocomplete="off" />
                <select name="should" aria-label="Expectation">
                    <option value="true">{expectations[0]}</option>
                    <option value="false">{expectations[1]}</option>
                </select>
                {skill}
                <button class="button">"Add test"</button>
            </ActionForm>
        </div>
    }
    .into_any()
}
