//! Beside the tree: the route's result, the forms that organize it, or first steps; and the latest activity.

use leptos::prelude::*;
use skilltree_model::{Route, RouteStatus, shorten};

use super::correction::correction;
use super::data::{ShownRoute, TreeData, chosen};
use super::organize;
use super::welcome::welcome;
use crate::clock::ago;
use crate::components::{CopyButton, DecisionDetail, SubjectNames, Timeline, Verdict, keyed, when};
use crate::links;
use crate::visitor::Visitor;

pub fn panel(data: Memo<TreeData>) -> AnyView {
    let is_organizing = move || data.read().address.organize.is_some();
    let route = move || data.read().route.clone().filter(|_| !is_organizing());
    let first_steps = move || data.with(|data| (data.route.is_none() && !is_organizing()).then_some(data.first_steps));
    view! {
        <aside class="panel" aria-label="Route" data-scrolls="">
            <div aria-live="polite">
                {when(is_organizing, move || organize::forms(data))}
                {keyed(route, |shown| shown.route.id.clone(), move |shown| decision(shown, data))}
                {keyed(first_steps, |steps| format!("{steps:?}"), |steps| welcome(steps.get_untracked()))}
            </div>
            <section class="latest">
                <h3><a href="/activity">"Activity"</a></h3>
                <Timeline events=Signal::derive(move || data.read().recent.clone()) />
            </section>
        </aside>
    }
    .into_any()
}

fn decision(shown: Memo<ShownRoute>, data: Memo<TreeData>) -> AnyView {
    let (route, task) = (move || shown.read().route.clone(), Memo::new(move |_| shown.read().task.clone()));
    let names = Memo::new(move |_| SubjectNames::of(&data.read().outline));
    // Only the owner can have a task taught or explained, and only until it is cleared.
    let is_owner = Visitor::get().is_owner();
    let has_task = move || is_owner && !task.read().is_empty();
    let why = move || {
        has_task().then(
            || view! { <a href=links::why_not(&task.read(), data.read().address.scope)>"Why not another skill?"</a> },
        )
    };
    view! {
        <div>
            {shown.get_untracked().asked_by.map(|(agent, at)| view! { <p class="asked quiet">{format!("{agent} asked ")} {ago(at)}</p> })}
            {move || view! { <Verdict route=route() /> {answer(&task.read(), &route())} }}
            {move || shown.get().since.map(|text| view! { <p class="callout unsure since">{text}</p> })}
            {when(has_task, move || correction(&route()))}
            {move || view! { <DecisionDetail route=route() names=names.get() /> }}
            <p class="why quiet">{why}</p>
        </div>
    }
    .into_any()
}

fn answer(task: &str, route: &Route) -> AnyView {
    let Some(chosen) = chosen(route) else {
        let (heading, text) = match route.status {
            RouteStatus::NoMatch => ("No skill fits", "An agent would carry on without one. Other words may find one."),
            _ => ("Which did you mean?", route.question()),
        };
        return view! { <h2>{heading}</h2> <p>{text.to_owned()}</p> }.into_any();
    };
    let prompt =
        format!("Load the skill `{}` from Skilltree with get_skill, and follow it for this task:\n\n{task}", chosen.id);
    view! {
        <h2>{chosen.id.to_string()}</h2>
        <p>{shorten(&chosen.description, 160)}</p>
        <p class="actions">
            <a class="button primary" href=links::skill(chosen.id.as_str())>"Open skill"</a>
            <CopyButton text=prompt label="Copy prompt" />
        </p>
    }
    .into_any()
}
