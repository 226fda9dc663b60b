//! Beside the tree until there is a route: the first steps, and after those the keys.

use leptos::prelude::*;
use skilltree_model::FirstSteps;

use super::data::RouteTask;
use crate::components::{Post, Postable};
use crate::demo::Demo;
use crate::links;
use crate::visitor::Visitor;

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

pub fn welcome(FirstSteps { has_routed, has_own_skills, has_agent }: FirstSteps) -> AnyView {
    let key = |(key, does): (&'static str, &'static str)| view! { <dt><kbd>{key}</kbd></dt> <dd>{does}</dd> };
    let is_owner = Visitor::get().is_owner();
    let is_theirs = |(key, _): &(&str, &str)| is_owner || !matches!(*key, "F2" | "Drag");
    if has_own_skills && has_agent {
        return view! {
            <h2>"The right skill for each task"</h2>
            <p class="quiet">"Describe a task to see where your agents would be sent, and how sure the router is."</p>
            <dl class="keys needs-script">{KEYS.into_iter().filter(is_theirs).map(key).collect_view()}</dl>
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
        (!is_done && (href == links::AGENTS || !Demo::is_on()))
            .then(|| view! { <a class="button" href=href>{label}</a> })
            .into_any()
    };
    let steps = [
        step(
            has_routed,
            "Try a task",
            "Its path lights up, with how sure the router is at each level.",
            samples.into_any(),
        ),
        step(
            has_agent,
            "Set up your agent",
            "Skilltree imports its skills, and it asks here before each task. You see the plan first.",
            link(has_agent, links::AGENTS, "Set up an agent"),
        ),
        step(
            has_own_skills,
            "Bring your own skills",
            "From a folder, an archive or git. The examples then step aside.",
            link(has_own_skills, "/add", "Find my skills"),
        ),
    ];
    view! { <h2>"The right skill for each task"</h2> <ol class="steps" aria-label="First steps">{steps}</ol> }
        .into_any()
}
