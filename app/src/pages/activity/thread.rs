//! One thread of the timeline: a route, its handoff and the reports, or an event on its own.

use leptos::prelude::*;
use skilltree_model::{
    Event, EventDetail, Level, Route, RouteStatus, ScopeFilter, TraceStep, count_of, percent, shorten,
};

use crate::components::{DecisionDetail, Menu, Post, Postable, SubjectNames, Verdict, keyed, optional, timeline_entry};
use crate::error::PageResult;
use crate::links::{self, TreeAddress};
use crate::undo::Done;
use crate::visitor::Visitor;

const CLEARING: &str = "Erase this task's text wherever it is kept? That includes other events, example tasks and trigger \
                        tests with the same text. This cannot be undone.";

/// `events` are ids with spaces between them.
#[server(endpoint = "clear_task_text")]
async fn clear_task_text(events: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let events = skilltree_library::Clearing::Events(events.split_whitespace().map(str::to_owned).collect());
    let cleared = visit.owner()?.activity_log.clear_task_text(events).await?;
    Ok(Done::saying(cleared.to_string()))
}

pub fn thread(events: Memo<Vec<Event>>, names: Memo<SubjectNames>) -> AnyView {
    let is_owner = Visitor::get().is_owner();
    let entry = move |event: Memo<Event>| {
        timeline_entry(event, (move || more_about(&event.read().detail, &names.read(), is_owner)).into_any())
    };
    let with_text = move || {
        let has_text = |event: &&Event| event.detail.task_text().is_some_and(|text| !text.is_empty());
        let ids = events.read().iter().filter(has_text).map(|event| event.id.as_str()).collect::<Vec<_>>().join(" ");
        Some(ids).filter(|ids| is_owner && !ids.is_empty())
    };
    let clearing = |ids: Memo<String>| {
        view! {
            <Menu label="Actions">
                <Post to=ClearTaskText::target() confirm=CLEARING.to_owned()>
                    <button name="events" value=ids>"Clear the task text for good"</button>
                </Post>
            </Menu>
        }
        .into_any()
    };
    let entries = keyed(move || events.get(), |event| event.id.clone(), entry);
    view! { <li><ol class="timeline">{entries}</ol> {optional(with_text, clearing)}</li> }.into_any()
}

fn more_about(detail: &EventDetail, names: &SubjectNames, is_owner: bool) -> AnyView {
    let quote = match detail.task_text() {
        None => ().into_any(),
        Some("") => view! { <p class="cleared quiet">"The text was cleared."</p> }.into_any(),
        Some(text) => view! { <blockquote>{shorten(text, 600)}</blockquote> }.into_any(),
    };
    match detail {
        EventDetail::Route { query, scope, route } => {
            (quote, decision(query, *scope, route, names, is_owner)).into_any()
        }
        EventDetail::Recommendation { method, .. } => {
            view! { {quote} <p class="quiet">{format!("Chosen by {}", method.name())}</p> }.into_any()
        }
        EventDetail::Import { sources, problems, .. } => {
            let problems = (*problems > 0).then(|| format!(", with {}", count_of(*problems, "problem")));
            view! { <p class="quiet">"From " <code>{sources.join(", ")}</code> {problems}</p> }.into_any()
        }
        EventDetail::Script { revision, arguments, end, .. } => {
            let facts = format!("Revision {} · {} ms", revision.short(), end.duration_ms);
            let arguments = (!arguments.is_empty()).then(|| view! { " · arguments " <code>{arguments.clone()}</code> });
            view! { <p class="quiet">{facts} {arguments}</p> }.into_any()
        }
        EventDetail::AgentReport { .. } | EventDetail::Handoff { .. } | EventDetail::Change { .. } => quote,
    }
}

fn decision(task: &str, scope: ScopeFilter, route: &Route, names: &SubjectNames, is_owner: bool) -> AnyView {
    let step = |step: &TraceStep| {
        let name = if step.level == Level::Skill { step.id.clone() } else { names.name(&step.id) };
        format!("{name} {}", percent(step.confidence))
    };
    let path = match route.status {
        RouteStatus::NoMatch => format!("None fits {}", percent(route.none_fits)),
        _ => route.trace.iter().map(step).collect::<Vec<_>>().join(" → "),
    };
    let on_tree = TreeAddress { scope, route: Some(route.id.clone()), ..TreeAddress::default() }.href();
    let why = (is_owner && !task.is_empty())
        .then(|| view! { " · " <a href=links::why_not(task, scope)>"Why not another skill?"</a> });
    let duration = format!("Decided in {:.1} ms · ", route.duration_ms);
    let (decided, route, names) = (route.clone(), route.clone(), names.clone());
    view! {
        <details>
            <summary>{path}</summary>
            <Verdict route=decided />
            <DecisionDetail route names />
            <p class="quiet">{duration} <a href=on_tree>"Show on the tree"</a> {why}</p>
        </details>
    }
    .into_any()
}
