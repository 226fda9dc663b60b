//! Reading the activity, and agents' reports.

mod clearing;
mod expiry;
mod figures;
mod learning;
mod threads;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use skilltree_model::{
    ActivityPage, ActivityQuery, ActivitySearch, AgentReport, Candidate, Error, Event, EventDetail, EventType, Level,
    Result, SkillId, limits, shorten,
};

pub use self::clearing::{Cleared, Clearing};
use crate::core::store::{EventFilter, SkillRecord, Store, StoredEvent};
use crate::core::{Caller, Catalog, Core, LiveCatalog, Permit};
use crate::meaning::Meaning;
use crate::text::one_line;

const DEFAULT_EVENTS: usize = 30;
const MOST_EVENTS: usize = 1000;
/// A report is about a handoff of at most this long before.
const REPORT_DELAY: SignedDuration = SignedDuration::from_hours(12);
/// Other processes poll for SQLite's lock, and would never find it free between batches that follow at once.
const PAUSE: Duration = Duration::from_millis(8);

/// Shows a caller its events, and takes agents' reports.
#[derive(Clone)]
pub struct Activity {
    store: Arc<Store>,
    catalog: LiveCatalog,
    meaning: Arc<Meaning>,
}

impl Activity {
    pub(crate) fn new(core: &Core, meaning: Arc<Meaning>) -> Self {
        Self { store: core.store.clone(), catalog: core.catalog.clone(), meaning }
    }

    /// Events, newest first. The owner sees all of them, and an agent its own.
    pub async fn activity(&self, caller: &Caller, query: &ActivityQuery) -> Result<ActivityPage> {
        self.search_activity(caller, &ActivitySearch { query: query.clone(), ..ActivitySearch::default() }).await
    }

    pub async fn search_activity(&self, caller: &Caller, search: &ActivitySearch) -> Result<ActivityPage> {
        let catalog = self.catalog.current().await?;
        let (events, next_cursor) = self.page_of_events(caller, search, &catalog).await?;
        Ok(ActivityPage { events: events.into_iter().map(|event| describe(event, &catalog)).collect(), next_cursor })
    }

    async fn page_of_events(
        &self,
        caller: &Caller,
        search: &ActivitySearch,
        catalog: &Catalog,
    ) -> Result<(Vec<StoredEvent>, Option<String>)> {
        let ActivitySearch { query, agent, since, until } = search;
        let (first, last) = (since.map_or(Timestamp::MIN, |it| it.first), until.map_or(Timestamp::MAX, |it| it.last));
        if first > last {
            return Err(Error::invalid("the first date is after the last", "swap them, or leave one out"));
        }
        let agent = agent.as_deref().map(|name| one_line(name, "the agent's name", limits::NAME_CHARS)).transpose()?;
        let mut filter = EventFilter {
            actor: agent.as_deref(),
            span: if since.or(*until).is_some() { Some(self.store.span(first, last).await?) } else { None },
            kind: query.kind,
            skill: query
                .skill
                .as_ref()
                .map(|id| catalog.find(&caller.visibility, id))
                .transpose()?
                .map(|skill| skill.key),
            before: query.before.as_deref().map(event_number).transpose()?,
            ..visible_to(caller)
        };
        let limit = query.limit.unwrap_or(DEFAULT_EVENTS).clamp(1, MOST_EVENTS);
        let mut events = Vec::new();
        while events.len() <= limit {
            let mut batch = self.store.events(&filter, limit + 1).await?;
            if query.skill.is_some() && query.kind.is_none_or(|kind| kind == EventType::Recommendation) {
                let (kind, recommending) = (Some(EventType::Recommendation), query.skill.as_ref());
                batch.extend(
                    self.store.events(&EventFilter { kind, skill: None, recommending, ..filter }, limit + 1).await?,
                );
                batch.sort_by_key(|event| std::cmp::Reverse(event.id));
                batch.truncate(limit + 1);
            }
            let is_last = batch.len() <= limit;
            filter.before = batch.last().map(|event| event.id);
            events.extend(batch.into_iter().filter(|event| is_visible(event, caller, catalog)));
            if is_last {
                break;
            }
        }
        let next_cursor = (events.len() > limit).then(|| events[limit - 1].id.to_string());
        events.truncate(limit);
        Ok((events, next_cursor))
    }

    pub async fn event(&self, caller: &Caller, id: &str) -> Result<Event> {
        let catalog = self.catalog.current().await?;
        let filter = EventFilter { id: Some(event_number(id)?), ..visible_to(caller) };
        let event = self.store.events(&filter, 1).await?.pop().filter(|event| is_visible(event, caller, &catalog));
        let event = event.ok_or_else(|| Error::not_found(format!("event {id}"), "take an id from the activity"))?;
        Ok(describe(event, &catalog))
    }

    /// Records what an agent says became of using a skill.
    pub async fn report(&self, caller: &Caller, report: AgentReport) -> Result<Event> {
        if report.summary.chars().nth(limits::REPORT_CHARS).is_some() {
            return Err(Error::too_large("the summary", "4,000 characters"));
        }
        let catalog = self.catalog.current().await?;
        let skill = catalog.find(&caller.visibility, &report.skill)?;
        let handed =
            self.store.revision_handed_off(skill.key, &caller.audience, Timestamp::now() - REPORT_DELAY).await?;
        let revision = Some(handed.unwrap_or_else(|| skill.summary.revision.clone()));
        let AgentReport { outcome, summary, agent, .. } = report;
        let detail = EventDetail::AgentReport { outcome, summary, verified: false, revision };
        let event = self.store.record_now(&caller.named(&agent), Some(skill.key), detail).await?;
        if let Err(error) = self.learn_from(&event, &catalog).await {
            tracing::warn!("nothing was learned from a report: {}", error.with_hint());
        }
        Ok(describe(event, &catalog))
    }

    /// Notes that a client is connected. Called when it starts, not for each tool call.
    pub async fn note_client(&self, caller: &Caller) -> Result<()> {
        Ok(self.store.write_if_free(self.store.note_client(&caller.actor(), caller.channel)).await?)
    }
}

/// The owner's view of the whole activity: its figures, how long it is kept, and clearing it.
#[derive(Clone)]
pub struct ActivityLog {
    owner: Permit,
    store: Arc<Store>,
    catalog: LiveCatalog,
    data_dir: PathBuf,
    activity: Activity,
}

impl ActivityLog {
    pub(crate) fn new(core: &Core, owner: &Permit, activity: Activity) -> Self {
        Self {
            owner: owner.clone(),
            store: core.store.clone(),
            catalog: core.catalog.clone(),
            data_dir: core.config.data_dir.clone(),
            activity,
        }
    }
}

fn visible_to(caller: &Caller) -> EventFilter<'_> {
    EventFilter { audience: (!caller.is_owner()).then_some(&caller.audience), ..EventFilter::default() }
}

/// An agent's own event is hidden too once it names a skill that the agent no longer has.
fn is_visible(event: &StoredEvent, caller: &Caller, catalog: &Catalog) -> bool {
    let sees = |skill: Option<&SkillRecord>| skill.is_some_and(|skill| caller.visibility.allows(skill));
    let sees_rivals = || {
        let ids: Vec<SkillId> = match &event.detail {
            EventDetail::Recommendation { skills, .. } => skills.clone(),
            EventDetail::Route { route, .. } => {
                let options = route
                    .trace
                    .iter()
                    .filter(|step| step.level == Level::Skill)
                    .flat_map(|step| step.probabilities.keys());
                options
                    .filter_map(|id| id.parse().ok())
                    .chain(route.candidates.iter().map(|rival| rival.id.clone()))
                    .collect()
            }
            _ => Vec::new(),
        };
        ids.iter().all(|id| catalog.by_id(id).is_none_or(|skill| caller.visibility.allows(skill)))
    };
    caller.is_owner() || (event.skill.is_none_or(|key| sees(catalog.by_key(key))) && sees_rivals())
}

fn event_number(id: &str) -> Result<i64> {
    id.parse().map_err(|_| {
        Error::invalid(format!("`{}` is not an event's id", shorten(id, 40)), "take an id or cursor from the activity")
    })
}

fn describe(event: StoredEvent, catalog: &Catalog) -> Event {
    let StoredEvent { id, at, actor, channel, skill, mut detail, .. } = event;
    // A route is stored before its event has an id.
    if let EventDetail::Route { route, .. } = &mut detail {
        route.id = id.to_string();
        for candidate in route.candidates.iter_mut().filter(|it| it.description.is_empty()) {
            let description = catalog.by_id(&candidate.id).map(|skill| skill.summary.description.as_str());
            candidate.description = shorten(description.unwrap_or_default(), Candidate::DESCRIPTION_CHARS);
        }
    }
    let skill_id = skill.and_then(|key| catalog.by_key(key)).map(|skill| skill.summary.id.clone());
    Event { id: id.to_string(), at, actor, channel, title: detail.title(skill_id.as_ref()), skill_id, detail }
}
