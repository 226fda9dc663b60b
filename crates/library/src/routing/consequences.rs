//! Which recorded routes an example task would change.

use std::collections::HashSet;

use skilltree_model::{ChangedRoute, EventDetail, EventType, Result, SkillId, shorten};
use skilltree_router::{Example, Task};

use super::local::RoutingTask;
use super::tuning::Tuning;
use crate::core::Visibility;
use crate::core::store::{EventFilter, StoredEvent};
use crate::text::{checked_task, storable};
use crate::threads::blocking;

/// Each different task among them is embedded, while the owner waits.
const ROUTES_READ: usize = 300;
const TASK_CHARS: usize = 200;

impl Tuning {
    /// The latest routes of other tasks that end differently with this example task than without it. Newest first.
    ///
    /// It changes nothing, and answers the same before and after the example is added.
    pub async fn routes_changed_by(&self, id: &SkillId, task: &str) -> Result<Vec<ChangedRoute>> {
        let (task, catalog) = (storable(checked_task(task)?), self.catalog.current().await?);
        let key = catalog.find(&Visibility::All, id)?.key.0 as u64;
        let filter = EventFilter { kind: Some(EventType::Route), ..EventFilter::default() };
        let (events, model) =
            (self.store.events(&filter, ROUTES_READ).await?, self.meaning.model.if_downloaded().await);
        let (example, alike) = blocking(move || {
            let prepare = |text: &str| Task::new(text, model.as_deref().ok());
            let (example, mut seen) = (prepare(&task), HashSet::new());
            let if_alike = |StoredEvent { id, audience, detail, .. }| {
                let EventDetail::Route { query, scope, .. } = detail else { return None };
                (!query.is_empty() && query != task && seen.insert((query.clone(), scope, audience.clone())))
                    .then_some(())?;
                let other = prepare(&query);
                (other.likeness(&example) > 0.0).then_some((id, audience, scope, query, other))
            };
            let alike: Vec<_> = events.into_iter().filter_map(if_alike).collect();
            (Example { key, task: example }, alike)
        })
        .await;

        let mut changed: Vec<ChangedRoute> = Vec::new();
        for (route, audience, scope, text, task) in alike {
            // Its key or profile may be gone, and then it asks nothing more.
            let Ok(asker) = self.store.visibility_of(&audience).await else { continue };
            let routing_task = RoutingTask::prepared(&self.router, &asker, (&text, task), scope, catalog.clone()).await;
            let rankings = routing_task.rank_without_and_with(&example).await?;
            let [before, after] = rankings.map(|ranking| routing_task.local_route(&ranking).selected_skill);
            let task = shorten(&text, TASK_CHARS);
            if before != after && changed.iter().all(|it| it.task != task) {
                changed.push(ChangedRoute { route: route.to_string(), task, before, after });
            }
        }
        Ok(changed)
    }
}
