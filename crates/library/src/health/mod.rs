//! What is wrong with a library.

mod hold;
mod overlap;
mod survey;
mod triggers;
mod usage;
mod why;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use skilltree_model::Result;
use skilltree_router::{Pace, Stage};
use tokio::sync::{Mutex, Notify, watch};

pub(crate) use self::hold::suspects_among;
pub(crate) use self::overlap::{Contender, overlaps_among};
pub use self::survey::Survey;
use crate::Library;

const POLL: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct Memory {
    /// Locked by whoever is surveying.
    inspections: Mutex<survey::Inspections>,
    survey: watch::Sender<Survey>,
    /// A server that only agents use never reads the whole library.
    is_survey_wanted: AtomicBool,
    alarm: Notify,
    triggers: Mutex<triggers::LastRun>,
}

/// What a route depends on. Embedding moves it without any change to the library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Moment {
    change: i64,
    /// By stage.
    is_embedded: [bool; 2],
}

impl Library {
    /// Reruns the trigger tests after every change, and keeps the survey current once it is wanted. Never returns.
    pub async fn keep_health_current(&self) {
        let memory = &self.0.health;
        loop {
            let round = async {
                self.watch_trigger_tests().await?;
                match memory.is_survey_wanted.load(Ordering::Relaxed) {
                    true => self.refresh_survey(Pace::Background, &|_| {}).await,
                    false => Ok(()),
                }
            };
            let failure = round.await.err();
            let pause = if failure.is_some() { RETRY } else { POLL };
            if let Some(error) = &failure {
                tracing::warn!("health is not current: {}", error.with_hint());
            }
            memory.survey.send_modify(|survey| survey.failure = failure);
            tokio::time::timeout(pause, memory.alarm.notified()).await.ok();
        }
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
