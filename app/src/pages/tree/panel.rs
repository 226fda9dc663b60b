//! Beside the tree: the route's result, the forms that organize it, or first steps; and the latest activity.

use leptos::prelude::*;
use skilltree_model::{FirstSteps, Route, RouteStatus, shorten};

use super::correction::correction;
use super::data::{RouteTask, ShownRoute, TreeData, chosen};
use super::organize;
use crate::components::{CopyButton, DecisionDetail, Post, Postable, SubjectNames, Timeline, Verdict, keyed, when};
use crate::links;

/// Tasks that the examples answer.
const SAMPLE_TASKS: [&str; 2] =
    ["the nightly build went red after yesterday's merge", "plan our dinners for the week and make a shopping list"];
const KEYS: [(&str, &str); 6] = [
    ("Ctrl K", "Jump to a skill or page"),
    ("/", "Search the tree"),
    ("↑ ↓ ← →", "Walk, open and close it"),
    ("F2", "Rename a branch, or move a skill"),
    ("+ − 0", "Zoom, and fit"),
    ("Drag", "Pan the map, or refile a skill"),
];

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
    // A task that was cleared can be neither taught nor explained.
    let has_task = move || !task.read().is_empty();
    let why = move || {
        has_task().then(
            || view! { <a href=links::why_not(&task.read(), data.read().address.scope)>"Why not another skill?"</a> },
        )
    };
    view! {
        <div>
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

fn welcome(FirstSteps { has_routed, has_own_skills, has_agent }: FirstSteps) -> AnyView {
    let key = |(key, does): (&'static str, &'static str)| view! { <dt><kbd>{key}</kbd></dt> <dd>{does}</dd> };
    if has_own_skills && has_agent {
        return view! {
            <h2>"The right skill for each task"</h2>
            <p class="quiet">"Describe a task to see where your agents would be sent, and how sure the router is."</p>
            <dl class="keys needs-script">{KEYS.map(key)}</dl>
        }
        .into_any();
    }
    let samples = (!has_own_skills).then(|| {
        let sample = |task: &'static str| view! { <button class="sample" name="task" value=task>{task}</button> };
        view! { <Post to=RouteTask::target()><input type="hidden" name="scope" value="all" /> {SAMPLE_TASKS.map(sample)}</Post> }
    });
    let step = |is_done: bool, title: &'static str, text: &'static str, action: AnyView| {
        let done = is_done.then(|| view! { <span class="visually-hidden">" (done)"</span> });
        view! { <li class:done=is_done><strong>{title} {done}</strong> <p class="quiet">{text}</p> {action}</li> }
    };
    let link = |is_done: bool, href: &'static str, label: &'static str| {
        (!is_done).then(|| view! { <a class="button" href=href>{label}</a> }).into_any()
    };
    let steps = [
        step(
            has_routed,
            "Try a task",
            "Its path lights up, with how sure the router is at each level.",
            samples.into_any(),
        ),
        step(
            has_own_skills,
            "Bring your own skills",
            "From your agents' folders, an archive or git. The examples then step aside.",
            link(has_own_skills, "/add", "Find my skills"),
        ),
        step(
            has_agent,
            "Connect your agent",
            "One command, and it asks here before each task.",
            link(has_agent, "/connect", "Connect an agent"),
        ),
    ];
    view! { <h2>"The right skill for each task"</h2> <ol class="steps" aria-label="First steps">{steps}</ol> }
        .into_any()
}
