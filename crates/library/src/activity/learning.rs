//! Learning from use: a report of success says which candidate of an unsure route was right.

use skilltree_model::{EventDetail, EventType, Outcome, Result, RouteStatus, shorten};

use super::Activity;
use super::threads::into_threads;
use crate::core::Catalog;
use crate::core::store::{EventFilter, StoredEvent, StoredLesson};
use crate::meaning::task_vector;
use crate::text::storable;

/// How far back among an agent's events the route is looked for.
const EVENTS_READ: usize = 100;
/// More than the model reads.
const TASK_CHARS: usize = 1_000;

impl Activity {
    /// A report of failure takes back all that its audience had taught about the skill.
    pub(super) async fn learn_from(&self, report: &StoredEvent, catalog: &Catalog) -> Result<()> {
        let (EventDetail::AgentReport { outcome, .. }, Some(skill)) = (&report.detail, report.skill) else {
            return Ok(());
        };
        match outcome {
            Outcome::Started => return Ok(()),
            Outcome::Failed => return Ok(self.store.unlearn(&report.audience, skill).await?),
            Outcome::Completed => {}
        }
        let audience = Some(report.audience.as_str());
        let filter = EventFilter { audience, before: Some(report.id + 1), ..EventFilter::default() };
        let thread = into_threads(self.store.events(&filter, EVENTS_READ).await?, catalog).pop().unwrap_or_default();
        let Some(StoredEvent { id, detail: EventDetail::Route { query, route, .. }, .. }) = thread.first() else {
            return Ok(());
        };
        let was_loaded = thread.iter().any(|it| it.detail.kind() == EventType::Handoff && it.skill == Some(skill));
        if route.status != RouteStatus::NeedsClarification || !was_loaded {
            return Ok(());
        }
        let task = storable(&shorten(query, TASK_CHARS));
        let vector = match self.meaning.model.if_downloaded().await {
            Ok(model) => task_vector(task.clone(), model).await,
            Err(_) => Vec::new(),
        };
        let lesson = StoredLesson { route: *id, audience: report.audience.clone(), skill, task, vector };
        Ok(self.store.add_lesson(&lesson).await?)
    }
}
