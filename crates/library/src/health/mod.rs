//! What is wrong with a library.

mod hold;
mod overlap;
mod survey;
mod triggers;
mod usage;
mod why;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use skilltree_model::{Result, Route, ScopeFilter};
use skilltree_router::{Pace, Stage};
use tokio::sync::{Mutex, Notify, watch};

pub(crate) use self::overlap::{Contender, overlaps_among};
pub use self::survey::Survey;
use crate::routing::Inquiry;
use crate::{Caller, Library};

/// Embedding moves routes without any change to the library, so this is how often it is looked at meanwhile.
const PAUSE_WHILE_EMBEDDING: Duration = Duration::from_secs(2);
const PAUSE_AFTER_CHANGE: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_secs(30);
const REMEMBERED_ROUTES: usize = 256;

type Routes = HashMap<(String, ScopeFilter), Route>;

#[derive(Default)]
pub(crate) struct Memory {
    /// Locked by whoever is surveying.
    inspections: Mutex<survey::Inspections>,
    survey: watch::Sender<Survey>,
    /// A server that only agents use never reads the whole library.
    is_survey_wanted: AtomicBool,
    alarm: Notify,
    triggers: Mutex<triggers::LastRun>,
    routes: Mutex<(Moment, Routes)>,
}

/// What a route depends on. Embedding moves it without any change to the library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Moment {
    change: i64,
    /// By stage.
    is_embedded: [bool; 2],
}

impl Library {
    /// Until the library is closed: reruns the trigger tests after every change, and the survey once it is wanted.
    pub async fn keep_health_current(&self) {
        let (memory, mut changes) = (&self.0.health, self.changes());
        loop {
            let round = async {
                self.watch_trigger_tests().await?;
                match memory.is_survey_wanted.load(Ordering::Relaxed) {
                    true => self.refresh_survey(Pace::Background, &|_| {}).await,
                    false => Ok(()),
                }
            };
            let failure = round.await.err();
            if self.store().is_closed() {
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
        let memory = &self.0.health;
        let survey = Some(memory.survey.borrow().clone()).filter(Survey::is_made).map(|survey| survey.moment);
        let tests = memory.triggers.lock().await.moment();
        survey.into_iter().chain(tests).any(|moment| moment.is_embedded != [true; 2])
    }

    /// Where a task from the activity would go now. Pages ask about the same few again and again.
    async fn route_again(&self, task: &str, scope: ScopeFilter) -> Result<Route> {
        let (moment, routes) = &mut *self.0.health.routes.lock().await;
        let present = self.moment(*moment).await?;
        if std::mem::replace(moment, present) != present || routes.len() >= REMEMBERED_ROUTES {
            routes.clear();
        }
        let key = (task.to_owned(), scope);
        if let Some(route) = routes.get(&key) {
            return Ok(route.clone());
        }
        let route = Inquiry::new(self, &Caller::owner(), task, scope).await?.route_locally().await?;
        routes.insert(key, route.clone());
        Ok(route)
    }

    /// The present. It looks at the vectors only if `earlier` may be out of date, since routes wait meanwhile.
    async fn moment(&self, earlier: Moment) -> Result<Moment> {
        let change = self.catalog().await?.change;
        if earlier == (Moment { change, is_embedded: [true; 2] }) {
            return Ok(earlier);
        }
        let knowledge = self.knowledge(change).await?;
        Ok(Moment { change, is_embedded: Stage::ALL.map(|stage| knowledge.vectors.lacking(stage).is_empty()) })
    }
}
