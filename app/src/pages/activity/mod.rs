//! The timeline of everything that agents and the owner did.

use std::collections::BTreeSet;

use jiff::Timestamp;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};
use skilltree_model::{ActivityQuery, EventType, SkillId};

use crate::components::{Loaded, Segment, Segments, SubjectNames, Timeline};
use crate::error::PageResult;
use crate::links::{self, parameter};
use crate::live::Live;

const FILTERS: [(Option<EventType>, &str); 8] = [
    (None, "All"),
    (Some(EventType::Route), "Routes"),
    (Some(EventType::Recommendation), "Recommendations"),
    (Some(EventType::Handoff), "Handoffs"),
    (Some(EventType::AgentReport), "Reports"),
    (Some(EventType::Script), "Scripts"),
    (Some(EventType::Import), "Imports"),
    (Some(EventType::Change), "Changes"),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActivityData {
    query: ActivityQuery,
    page: skilltree_model::ActivityPage,
    names: SubjectNames,
    now: Timestamp,
}

#[server(endpoint = "activity_page", input = Json)]
async fn activity_page(query: ActivityQuery) -> PageResult<ActivityData> {
    let visit = crate::Visit::current()?;
    let page = visit.library.activity(&visit.caller, &query).await?;
    let names = SubjectNames::of(&visit.outline(Default::default()).await?);
    Ok(ActivityData { query, page, names, now: Timestamp::now() })
}

#[component]
pub fn ActivityPage() -> impl IntoView {
    let (address, live) = (use_query_map(), Live::get());
    let query = move || {
        let address = address.read();
        ActivityQuery {
            kind: parameter(&address, "type"),
            skill: parameter(&address, "skill"),
            before: parameter(&address, "before"),
            limit: None,
        }
    };
    let data = Resource::new(move || (query(), live.activity.get()), |(query, _)| activity_page(query));
    let unfolded = RwSignal::new(BTreeSet::new());
    let page = move |ActivityData { query, page, names, now }| {
        let filter =
            |(kind, label)| Segment { label, href: href(kind, &query.skill, None), is_current: query.kind == kind };
        let link = |before: Option<&str>, label| view! { <a class="button" href=href(query.kind, &query.skill, before)>{label}</a> };
        let heading = query.skill.as_ref().map_or("Activity".to_owned(), |skill| format!("Activity of {skill}"));
        view! {
            <div class="page">
                <h1>{heading}</h1>
                <p class="quiet">"What was routed and handed to agents, and what they said became of it."</p>
                <Segments label="Type of event" segments=FILTERS.map(filter).into() />
                <Timeline events=page.events now detail=(names, unfolded) />
                <p class="actions">
                    {query.before.as_ref().map(|_| link(None, "Newest"))}
                    {page.next_cursor.map(|cursor| link(Some(&cursor), "Older"))}
                </p>
            </div>
        }
        .into_any()
    };
    view! {
        <Title text="Activity" />
        <Loaded data view=page />
    }
}

fn href(kind: Option<EventType>, skill: &Option<SkillId>, before: Option<&str>) -> String {
    let skill = skill.as_ref().map(SkillId::as_str);
    links::address("/activity", &[("type", kind.map(EventType::as_str)), ("skill", skill), ("before", before)])
}
