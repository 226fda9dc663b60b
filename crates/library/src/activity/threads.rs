//! Joins a route, its handoff and the agent's reports. Agents do not say which belong together, so it is inferred.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use skilltree_model::{ActivitySearch, EventDetail, EventType, Outcome, Result, SkillId, Threads};

use super::{Activity, describe};
use crate::core::store::{EventFilter, StoredEvent};
use crate::core::{Caller, Catalog};

/// How long after a route its skill may be loaded.
const TIME_TO_LOAD: SignedDuration = SignedDuration::from_mins(30);
/// How long after its last event a thread may get a report.
const TIME_TO_REPORT: SignedDuration = SignedDuration::from_hours(12);

impl Activity {
    /// One page of the activity, as threads.
    pub async fn threads(&self, caller: &Caller, search: &ActivitySearch) -> Result<Threads> {
        let catalog = self.catalog.current().await?;
        let (events, next_cursor) = self.page_of_events(caller, search, &catalog).await?;
        let threads = into_threads(events, &catalog).into_iter().rev();
        let described = |thread: Vec<StoredEvent>| thread.into_iter().map(|event| describe(event, &catalog)).collect();
        Ok(Threads { threads: threads.map(described).collect(), next_cursor })
    }

    /// The events of every thread that holds one of `events`, whichever page or filter would show them.
    pub(super) async fn whole_threads(&self, events: Vec<StoredEvent>) -> Result<Vec<StoredEvent>> {
        let catalog = self.catalog.current().await?;
        let mut left: BTreeMap<i64, StoredEvent> = events.into_iter().map(|event| (event.id, event)).collect();
        let (mut found, mut reach) = (BTreeMap::new(), TIME_TO_REPORT * 2);
        while let Some((&id, event)) = left.first_key_value() {
            let (first, last) = (event.at - reach, event.at + reach);
            let span = Some(self.store.span(first, last).await?);
            let filter = EventFilter { audience: Some(&event.audience), span, ..EventFilter::default() };
            let around = self.store.events(&filter, i32::MAX as usize).await?;
            if around.iter().all(|event| event.id != id) {
                // It has expired meanwhile.
                left.remove(&id);
            }
            for thread in into_threads(around, &catalog) {
                let is_far_from_ends =
                    |it: &StoredEvent| first + TIME_TO_REPORT <= it.at && it.at + TIME_TO_REPORT <= last;
                if thread.iter().all(is_far_from_ends) && thread.iter().any(|it| left.contains_key(&it.id)) {
                    for event in thread {
                        left.remove(&event.id);
                        found.insert(event.id, event);
                    }
                }
            }
            reach = if left.contains_key(&id) { reach * 2 } else { TIME_TO_REPORT * 2 };
        }
        Ok(found.into_values().collect())
    }
}

/// `events` are newest first. The thread with the newest event comes last.
pub(super) fn into_threads(events: Vec<StoredEvent>, catalog: &Catalog) -> Vec<Vec<StoredEvent>> {
    let mut threads: Vec<Vec<StoredEvent>> = Vec::new();
    for event in events.into_iter().rev() {
        let can_join = matches!(event.detail.kind(), EventType::Handoff | EventType::AgentReport | EventType::Script);
        let is_recent =
            |thread: &[StoredEvent]| thread.last().is_some_and(|it| event.at.duration_since(it.at) <= TIME_TO_REPORT);
        let recent = threads.iter().enumerate().rev().take_while(|(_, thread)| can_join && is_recent(thread));
        let mut fitting = recent.filter(|(_, thread)| continues(thread, &event, catalog));
        let best = fitting.clone().find(|(_, thread)| thread[0].actor == event.actor).or_else(|| fitting.next());
        let mut thread = best.map(|(place, _)| place).map(|place| threads.remove(place)).unwrap_or_default();
        thread.push(event);
        threads.push(thread);
    }
    threads
}

fn continues(thread: &[StoredEvent], event: &StoredEvent, catalog: &Catalog) -> bool {
    let (Some(first), Some(skill)) = (thread.first(), event.skill.and_then(|key| catalog.by_key(key))) else {
        return false;
    };
    if (&first.audience, &first.channel) != (&event.audience, &event.channel) {
        return false;
    }
    let latest = thread.iter().rfind(|earlier| earlier.skill == event.skill);
    match &event.detail {
        EventDetail::Handoff { .. } => {
            first.actor == event.actor
                && offers(&first.detail, &skill.summary.id)
                && latest.is_none_or(|latest| latest.id == first.id)
                && event.at.duration_since(first.at) <= TIME_TO_LOAD
        }
        // A report's actor is whatever the agent typed, which need not be the name that its client gives.
        EventDetail::AgentReport { .. } | EventDetail::Script { .. } => latest
            .is_some_and(|latest| is_under_way(&latest.detail) && event.at.duration_since(latest.at) <= TIME_TO_REPORT),
        _ => false,
    }
}

fn offers(detail: &EventDetail, skill: &SkillId) -> bool {
    match detail {
        EventDetail::Route { route, .. } => match &route.selected_skill {
            Some(selected) => selected == skill,
            None => route.candidates.iter().any(|candidate| candidate.id == *skill),
        },
        EventDetail::Recommendation { skills, .. } => skills.contains(skill),
        _ => false,
    }
}

fn is_under_way(detail: &EventDetail) -> bool {
    match detail {
        EventDetail::AgentReport { outcome, .. } => *outcome == Outcome::Started,
        EventDetail::Route { .. } | EventDetail::Handoff { .. } | EventDetail::Script { .. } => true,
        _ => false,
    }
}
