//! Joins a route, its handoff and the agent's reports. Agents do not say which belong together, so it is inferred.

use jiff::SignedDuration;
use skilltree_model::{ActivitySearch, EventDetail, Outcome, Result, SkillId, Threads};

use super::describe;
use crate::catalog::Catalog;
use crate::store::StoredEvent;
use crate::{Caller, Library};

/// How long after a route its skill may be loaded.
const TIME_TO_LOAD: SignedDuration = SignedDuration::from_mins(30);
/// How long after its last event a thread may get a report.
const TIME_TO_REPORT: SignedDuration = SignedDuration::from_hours(12);

impl Library {
    /// One page of the activity, as threads.
    pub async fn threads(&self, caller: &Caller, search: &ActivitySearch) -> Result<Threads> {
        let catalog = self.catalog().await?;
        let (events, next_cursor) = self.page_of_events(caller, search, &catalog).await?;
        // The thread with the newest event is last.
        let mut threads: Vec<Vec<StoredEvent>> = Vec::new();
        for event in events.into_iter().rev() {
            let fitting = threads.iter().enumerate().filter(|(_, thread)| continues(thread, &event, &catalog));
            let best = fitting.max_by_key(|(_, thread)| thread[0].actor == event.actor).map(|(place, _)| place);
            let mut thread = best.map(|place| threads.remove(place)).unwrap_or_default();
            thread.push(event);
            threads.push(thread);
        }
        let described = |thread: Vec<StoredEvent>| thread.into_iter().map(|event| describe(event, &catalog)).collect();
        Ok(Threads { threads: threads.into_iter().rev().map(described).collect(), next_cursor })
    }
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
