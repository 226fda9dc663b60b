//! Trigger tests, and the form that adds one.

use leptos::prelude::*;
use skilltree_model::health::{TriggerResult, TriggerStatus};
use skilltree_model::{SkillId, count_of, grouped, shorten};

use super::actions::{AddTriggerTest, ImportOwnTests, RemoveTriggerTest};
use super::data::{Address, Paged};
use super::parts::{pager, why_href};
use crate::components::{Post, Postable, SkillField, badge, empty, hidden, keyed, message, skill_link, when};

/// `results` has how many tests fail in all.
pub fn all(address: Memo<Address>, results: Memo<(Paged<TriggerResult>, usize)>) -> AnyView {
    let total = move || results.read().0.total;
    let card = move || {
        view! {
            <article class="health-card">
                <header><h2>{move || format!("{} of {} failing", grouped(results.read().1), count_of(total(), "test"))}</h2></header>
                {list(Signal::derive(move || results.get().0.entries), true)}
            </article>
        }
        .into_any()
    };
    view! {
        <p class="quiet">"Tasks that should, and should not, go to a skill. They rerun on every change, so an edit or import that takes another skill's task is noticed."</p>
        {form(None)}
        {import_form(None, || "Add the tests in skills' own evals.json files and trigger sets".to_owned())}
        {move || (total() == 0).then(|| empty("There are no trigger tests yet. Start with a task that you often give an agent."))}
        {when(move || total() != 0, card)}
        {move || pager(&address.read(), &results.read().0)}
    }
    .into_any()
}

pub fn list(results: Signal<Vec<TriggerResult>>, names_skills: bool) -> AnyView {
    let row = move |result: Memo<TriggerResult>| {
        let test = result.get_untracked().test;
        let removal = format!("Remove “{}”", shorten(&test.task, 200));
        view! {
            <li>
                {move || outcome(&result.read(), names_skills)}
                <Post to=RemoveTriggerTest::target()>
                    {[hidden("id", test.id), hidden("skill", test.skill_id), hidden("task", test.task), hidden("should", test.should)]}
                    <button class="link quiet" aria-label=removal>"Remove"</button>
                </Post>
            </li>
        }
        .into_any()
    };
    let rows = keyed(move || results.get(), |result| format!("{} {}", result.test.id, result.test.should), row);
    view! { <ul class="health-lines tests" aria-label="Trigger tests">{rows}</ul> }.into_any()
}

fn outcome(result: &TriggerResult, names_skills: bool) -> AnyView {
    let status = match result.status {
        TriggerStatus::Passed => badge("good", "Passes"),
        TriggerStatus::Failed => badge("bad", "Fails"),
        TriggerStatus::Skipped => badge("", "Skipped"),
    };
    let test = &result.test;
    let skill = if names_skills { skill_link(&test.skill_id) } else { "this skill".into_any() };
    let thief = result.taken_by.as_ref().map(|thief| {
        view! { <a href=super::overlap::comparison_href(&test.skill_id, thief)>{format!("Compare with {thief}")}</a> }
    });
    view! {
        {status}
        <div>
            <p><q>{shorten(&test.task, 200)}</q> {if test.should { " should go to " } else { " should not go to " }} {skill}</p>
            <p class="quiet">{message(&result.message)} " " <a href=why_href(&test.task, Some(&test.skill_id))>"Why?"</a> " " {thief}</p>
        </div>
    }
    .into_any()
}

/// Without a skill, it asks for one.
pub fn form(skill: Option<&SkillId>) -> AnyView {
    let (expectations, skill) = match skill {
        Some(id) => (["should come here", "should not come here"], hidden("id", id)),
        None => (
            ["should go to", "should not go to"],
            view! { <SkillField name="id" label="Skill" placeholder="skill-id" required=true /> }.into_any(),
        ),
    };
    view! {
        <div class="health-form">
            <Post to=AddTriggerTest::target()>
                <input class="wide" name="task" aria-label="Task to test" placeholder="A task, in a user's words" required autocomplete="off" />
                <select name="should" aria-label="Expectation">
                    <option value="true">{expectations[0]}</option>
                    <option value="false">{expectations[1]}</option>
                </select>
                {skill}
                <button class="button">"Add test"</button>
            </Post>
        </div>
    }
    .into_any()
}

/// Adds the tests in one skill's own files, or in those of all.
pub fn import_form(skill: Option<&SkillId>, label: impl Fn() -> String + Send + Sync + 'static) -> AnyView {
    let (skill, label) = (skill.map(|id| hidden("id", id)), Signal::derive(label));
    view! { <Post to=ImportOwnTests::target()>{skill} <button class="link">{label}</button></Post> }.into_any()
}
