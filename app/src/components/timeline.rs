//! Events, newest first.

use std::collections::BTreeSet;

use jiff::Timestamp;
use leptos::prelude::*;
use skilltree_model::{
    Event, EventDetail, Level, Outcome, Route, RouteStatus, ScopeFilter, count_of, percent, shorten,
};

use super::{DecisionDetail, SubjectNames, Verdict};
use crate::links::{self, TreeAddress};

/// With `detail`, each route opens to its probabilities and path; without, the timeline is a brief one.
#[component]
pub fn Timeline(
    events: Vec<Event>,
    now: Timestamp,
    #[prop(optional)] detail: Option<(SubjectNames, RwSignal<BTreeSet<String>>)>,
) -> impl IntoView {
    if events.is_empty() {
        return view! { <p class="quiet">"Nothing yet. Routes, handoffs and agents' reports appear here."</p> }
            .into_any();
    }
    let entry = |event: Event| {
        let (before, after) = event.detail.phrase();
        let is_report = matches!(event.detail, EventDetail::AgentReport { .. });
        let tone = match &event.detail {
            EventDetail::Route { route, .. } if route.status != RouteStatus::Matched => "unsure",
            EventDetail::AgentReport { outcome: Outcome::Failed, .. } => "bad",
            EventDetail::Script { end, .. } if end.exit_code != Some(0) => "bad",
            EventDetail::Import { .. } | EventDetail::Change { .. } => "plain",
            _ => "good",
        };
        let skill = event.skill_id.map(|id| view! { " " <a href=links::skill(id.as_str())>{id.to_string()}</a> });
        let actor = match (event.actor.as_str(), is_report) {
            (agent, true) => format!("{agent}'s own report, not verified"),
            ("owner", _) if matches!(event.channel.as_str(), "web" | "cli") => "you".to_owned(),
            (agent, _) => agent.to_owned(),
        };
        let more = detail.as_ref().map(|(names, unfolded)| more_about(event.detail, names, *unfolded));
        view! {
            <li class=tone>
                <p><strong>{before}</strong>{skill}{(!is_report).then(|| format!(" {after}"))}</p>
                <p class="quiet">
                    {format!("{actor} · {} · ", event.channel)}
                    <time datetime=event.at.to_string() title=format!("{:.0}", event.at)>{ago(event.at, now)}</time>
                </p>
                {more}
            </li>
        }
    };
    view! { <ol class="timeline">{events.into_iter().map(entry).collect_view()}</ol> }.into_any()
}

pub fn ago(then: Timestamp, now: Timestamp) -> String {
    match (now.as_second() - then.as_second()).max(0) as usize {
        0..60 => "just now".to_owned(),
        seconds @ ..3_600 => format!("{} min ago", seconds / 60),
        seconds @ ..86_400 => format!("{} ago", count_of(seconds / 3_600, "hour")),
        seconds => format!("{} ago", count_of(seconds / 86_400, "day")),
    }
}

fn more_about(detail: EventDetail, names: &SubjectNames, unfolded: RwSignal<BTreeSet<String>>) -> AnyView {
    match detail {
        EventDetail::Route { query, scope, route } => decision(&query, scope, *route, names, unfolded),
        EventDetail::Recommendation { query, method, .. } => view! {
            <blockquote>{shorten(&query, 600)}</blockquote>
            <p class="quiet">{format!("Chosen by {}", method.name())}</p>
        }
        .into_any(),
        EventDetail::AgentReport { summary, .. } => view! { <blockquote>{summary}</blockquote> }.into_any(),
        EventDetail::Import { sources, problems, .. } => {
            let problems = (problems > 0).then(|| format!(", with {}", count_of(problems, "problem")));
            view! { <p class="quiet">"From " <code>{sources.join(", ")}</code> {problems}</p> }.into_any()
        }
        EventDetail::Script { revision, arguments, end, .. } => {
            let facts = format!(" · revision {} · {} ms", revision.short(), end.duration_ms);
            view! { <p class="quiet">"Arguments " <code>{arguments}</code> {facts}</p> }.into_any()
        }
        EventDetail::Handoff { .. } | EventDetail::Change { .. } => ().into_any(),
    }
}

fn decision(
    task: &str,
    scope: ScopeFilter,
    route: Route,
    names: &SubjectNames,
    unfolded: RwSignal<BTreeSet<String>>,
) -> AnyView {
    let step = |step: &skilltree_model::TraceStep| {
        let name = if step.level == Level::Skill { step.id.clone() } else { names.name(&step.id) };
        format!("{name} {}", percent(step.confidence))
    };
    let path = match route.status {
        RouteStatus::NoMatch => format!("None fits {}", percent(route.none_fits)),
        _ => route.trace.iter().map(step).collect::<Vec<_>>().join(" → "),
    };
    let on_tree = TreeAddress { scope, route: Some(route.id.clone()), ..TreeAddress::default() }.href();
    // New events push the others down, so what is unfolded is remembered by id and not by place.
    let (id, is_open) = (route.id.clone(), unfolded.read_untracked().contains(&route.id));
    let remember = move |event: web_sys::ToggleEvent| {
        let is_open = event_target::<web_sys::Element>(&event).has_attribute("open");
        unfolded.update(|ids| _ = if is_open { ids.insert(id.clone()) } else { ids.remove(&id) });
    };
    view! {
        <blockquote>{shorten(task, 600)}</blockquote>
        <details prop:open=is_open on:toggle=remember>
            <summary>{path}</summary>
            <Verdict route=route.clone() />
            <DecisionDetail route=route.clone() names=names.clone() />
            <p class="quiet">{format!("Decided in {:.1} ms · ", route.duration_ms)} <a href=on_tree>"Show on the tree"</a></p>
        </details>
    }
    .into_any()
}
