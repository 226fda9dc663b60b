//! Events, newest first.

use leptos::prelude::*;
use skilltree_model::{Event, EventDetail, Outcome, RouteStatus};

use super::{keyed, skill_link, when};
use crate::clock::ago;
use crate::links;

/// The latest events, in brief.
#[component]
pub fn Timeline(#[prop(into)] events: Signal<Vec<Event>>) -> impl IntoView {
    let nothing =
        || view! { <p class="quiet">"Nothing yet. Routes, handoffs and agents' reports appear here."</p> }.into_any();
    let entries = keyed(move || events.get(), |event| event.id.clone(), |event| timeline_entry(event, ().into_any()));
    view! { {when(move || events.read().is_empty(), nothing)} <ol class="timeline">{entries}</ol> }.into_any()
}

/// One event, with `more` about it underneath.
pub fn timeline_entry(current: Memo<Event>, more: AnyView) -> AnyView {
    let event = current.get_untracked();
    let (before, after) = event.detail.phrase();
    let is_report = matches!(event.detail, EventDetail::AgentReport { .. });
    let tone = match &event.detail {
        EventDetail::Route { route, .. } if route.status != RouteStatus::Matched => "unsure",
        EventDetail::AgentReport { outcome: Outcome::Failed, .. } => "bad",
        EventDetail::Script { end, .. } if end.exit_code != Some(0) => "bad",
        EventDetail::Import { .. } | EventDetail::Change { .. } => "plain",
        _ => "good",
    };
    let skill = move || current.read().skill_id.as_ref().map(|id| (" ", skill_link(id)));
    let route = matches!(event.detail, EventDetail::Route { .. }).then(|| event.id.clone());
    let on_tree = route.map(|id| links::TreeAddress { route: Some(id), ..Default::default() }.href());
    let actor = match (event.actor.as_str(), is_report) {
        (agent, true) => format!("{agent}'s own report, not verified"),
        ("owner", _) if matches!(event.channel.as_str(), "web" | "cli") => "you".to_owned(),
        (agent, _) => agent.to_owned(),
    };
    view! {
        <li class=tone>
            <p><a class="what" href=on_tree>{before}</a>{skill}{(!is_report).then(|| format!(" {after}"))}</p>
            <p class="quiet">
                {format!("{actor} · {} · ", event.channel)}
                {ago(event.at)}
            </p>
            {more}
        </li>
    }
    .into_any()
}
