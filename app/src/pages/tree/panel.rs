//! Beside the tree: the route's result or first steps, and the latest activity.

use leptos::prelude::*;
use skilltree_model::{Route, RouteStatus, shorten};

use super::correction::{Correction, CorrectionState};
use super::data::TreeData;
use crate::components::{CopyButton, DecisionDetail, SubjectNames, Timeline, Verdict};
use crate::links;

#[component]
pub fn Panel(data: TreeData, correction: CorrectionState) -> impl IntoView {
    let names = SubjectNames::of(&data.outline);
    let top = match data.route {
        Some((task, route)) => view! {
            <Verdict route=route.clone() />
            {answer(&task, &route)}
            <Correction route=route.clone() state=correction />
            <DecisionDetail route names />
        }
        .into_any(),
        None => first_steps(),
    };
    view! {
        <aside class="panel" aria-label="Route">
            <div aria-live="polite">{top}</div>
            <section>
                <h3><a href="/activity">"Activity"</a></h3>
                <Timeline events=data.recent now=data.now />
            </section>
        </aside>
    }
}

fn answer(task: &str, route: &Route) -> AnyView {
    let Some(chosen) = route.candidates.iter().find(|candidate| Some(&candidate.id) == route.selected_skill.as_ref())
    else {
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
        <p>{shorten(&chosen.description, 200)}</p>
        <p class="actions">
            <a class="button primary" href=links::skill(chosen.id.as_str())>"Open skill"</a>
            <CopyButton text=prompt label="Copy prompt" />
        </p>
    }
    .into_any()
}

fn first_steps() -> AnyView {
    view! {
        <h2>"The right skill for each task"</h2>
        <ol class="steps">
            <li><strong>"Try a task"</strong> " in the box. Its path lights up, with how sure the router is at each level."</li>
            <li><strong>"Bring your skills"</strong> " from any folder: " <code>"skilltree import ~/.claude/skills"</code></li>
            <li><a href="/connect"><strong>"Connect an agent"</strong></a> ", and it routes its own tasks."</li>
        </ol>
    }
    .into_any()
}
