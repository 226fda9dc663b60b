//! Events, newest first.

use jiff::Timestamp;
use leptos::prelude::*;
use skilltree_model::{Event, EventDetail, Outcome, RouteStatus, count_of};

use crate::links;

/// The latest events, in brief. A served page that has one follows the activity.
#[component]
pub fn Timeline(events: Vec<Event>, now: Timestamp) -> impl IntoView {
    if events.is_empty() {
        return view! { <p class="quiet" data-live="activity">"Nothing yet. Routes, handoffs and agents' reports appear here."</p> }
            .into_any();
    }
    let entries = events.iter().map(|event| timeline_entry(event, now, ().into_any())).collect_view();
    view! { <ol class="timeline" data-live="activity">{entries}</ol> }.into_any()
}

/// One event, with `more` about it underneath.
pub fn timeline_entry(event: &Event, now: Timestamp, more: AnyView) -> AnyView {
    let (before, after) = event.detail.phrase();
    let is_report = matches!(event.detail, EventDetail::AgentReport { .. });
    let tone = match &event.detail {
        EventDetail::Route { route, .. } if route.status != RouteStatus::Matched => "unsure",
        EventDetail::AgentReport { outcome: Outcome::Failed, .. } => "bad",
        EventDetail::Script { end, .. } if end.exit_code != Some(0) => "bad",
        EventDetail::Import { .. } | EventDetail::Change { .. } => "plain",
        _ => "good",
    };
    let skill = event.skill_id.as_ref().map(|id| view! { " " <a href=links::skill(id.as_str())>{id.to_string()}</a> });
    let route = matches!(event.detail, EventDetail::Route { .. }).then(|| event.id.clone());
    let on_tree = route.map(|id| links::TreeAddress { route: Some(id), ..Default::default() }.href());
    let actor = match (event.actor.as_str(), is_report) {
        (agent, true) => format!("{agent}'s own report, not verified"),
        ("owner", _) if matches!(event.channel.as_str(), "web" | "cli") => "you".to_owned(),
        (agent, _) => agent.to_owned(),
    };
    view! {
        <li class=tone data-key=event.id.clone()>
            <p><a class="what" href=on_tree>{before}</a>{skill}{(!is_report).then(|| format!(" {after}"))}</p>
            <p class="quiet">
                {format!("{actor} · {} · ", event.channel)}
                <time datetime=event.at.to_string() title=format!("{:.0}", event.at)>{ago(event.at, now)}</time>
            </p>
            {more}
        </li>
    }
    .into_any()
}

pub fn ago(then: Timestamp, now: Timestamp) -> String {
    match (now.as_second() - then.as_second()).max(0) as usize {
        0..60 => "just now".to_owned(),
        seconds @ ..3_600 => format!("{} min ago", seconds / 60),
        seconds @ ..86_400 => format!("{} ago", count_of(seconds / 3_600, "hour")),
        seconds => format!("{} ago", count_of(seconds / 86_400, "day")),
    }
}
