//! What is wrong with a library.

mod check;
mod checks;
mod inspector;
mod overlap;
mod survey;
mod usage;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use skilltree_model::{Result, Route, ScopeFilter};
use skilltree_router::Pace;
use tokio::sync::{Mutex, Notify, watch};

pub(crate) use self::check::check_folder;
pub use self::checks::Checks;
pub use self::survey::Survey;
use crate::core::store::Store;
use crate::core::{Core, LiveCatalog, Permit, Visibility, Watcher};
use crate::meaning::Meaning;
use crate::routing::{LocalRouter, RoutingTask, RoutingVersion};
use crate::skills::Skills;
use crate::triggers::Triggers;

/// Embedding moves routes without any change to the library, so this is how often it is looked at meanwhile.
const PAUSE_WHILE_EMBEDDING: Duration = Duration::from_secs(2);
const PAUSE_AFTER_CHANGE: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_secs(30);
const REMEMBERED_ROUTES: usize = 256;

type Routes = HashMap<(String, ScopeFilter), Route>;

#[derive(Default)]
pub(crate) struct HealthCache {
    /// Locked by whoever is surveying.
    inspections: Mutex<survey::Inspections>,
    survey: watch::Sender<Survey>,
    /// A server that only agents use never reads the whole library.
    is_survey_wanted: AtomicBool,
    alarm: Notify,
    routes: Mutex<(RoutingVersion, Routes)>,
}

/// Checks skills, and finds overlaps and gaps among them.
#[derive(Clone)]
pub struct Health {
    owner: Permit,
    store: Arc<Store>,
    catalog: LiveCatalog,
    watcher: Watcher,
    meaning: Arc<Meaning>,
    router: LocalRouter,
    memory: Arc<HealthCache>,
    skills: Skills,
    triggers: Triggers,
}

impl Health {
    pub(crate) fn new(
        core: &Core,
        owner: &Permit,
        meaning: Arc<Meaning>,
        router: LocalRouter,
        memory: Arc<HealthCache>,
        skills: Skills,
        triggers: Triggers,
    ) -> Self {
        Self {
            owner: owner.clone(),
            store: core.store.clone(),
            catalog: core.catalog.clone(),
            watcher: core.watcher.clone(),
            meaning,
            router,
            memory,
            skills,
            triggers,
        }
    }

    /// Until the library is closed: reruns the trigger tests after every change, and the survey once it is wanted.
    pub(crate) async fn keep_health_current(&self) {
        let (memory, mut changes) = (&self.memory, self.watcher.changes());
        loop {
            let round = async {
                self.triggers.watch_trigger_tests().await?;
                match memory.is_survey_wanted.load(Ordering::Relaxed) {
                    true => self.refresh_survey(Pace::Background, &|_| {}).await,
                    false => Ok(()),
                }
            };
            let failure = round.await.err();
            if self.store.is_closed() {
                return;
            }
            let pause = match failure {
                Some(_) => Some(RETRY),
                None => self.is_embedding().await.then_some(PAUSE_WHILE_EMBEDDING),
            };
            if let Some(error) = &failure {
                tracing::warn!("health is not current: {}", error.with_hint());
            }
            memory.survey.send_modify(|survey| survey.failure = failure);
            tokio::select! {
                () = memory.alarm.notified() => {}
                // A burst of changes would otherwise have every test run again for each.
                () = changes.next() => drop(tokio::time::timeout(PAUSE_AFTER_CHANGE, memory.alarm.notified()).await),
                () = tokio::time::sleep(pause.unwrap_or_default()), if pause.is_some() => {}
            }
        }
    }

    /// Whether the last results were made while skills still lacked vectors.
    async fn is_embedding(&self) -> bool {
        let memory = &self.memory;
        let survey = Some(memory.survey.borrow().clone()).filter(Survey::is_made).map(|survey| survey.version);
        let tests = self.triggers.last_version().await;
        survey.into_iter().chain(tests).any(|version| version.is_embedded != [true; 2])
    }

    /// Where a task from the activity would go now. Pages ask about the same few again and again.
    async fn route_again(&self, task: &str, scope: ScopeFilter) -> Result<Route> {
        let (version, routes) = &mut *self.memory.routes.lock().await;
        let present = self.router.version(*version).await?;
        if std::mem::replace(version, present) != present || routes.len() >= REMEMBERED_ROUTES {
            routes.clear();
        }
        let key = (task.to_owned(), scope);
        if let Some(route) = routes.get(&key) {
            return Ok(route.clone());
        }
        let route = RoutingTask::new(&self.router, &Visibility::All, task, scope).await?.route_locally().await?;
        routes.insert(key, route.clone());
        Ok(route)
    }
}
