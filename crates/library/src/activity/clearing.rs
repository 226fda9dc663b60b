//! Clearing a task's text from everything that holds it.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use skilltree_model::workflow::RunId;
use skilltree_model::{EventDetail, Result, count_of};

use super::{ActivityLog, PAUSE, event_number};
use crate::backup::replace_backups_holding;
use crate::core::store::backup::Cell;
use crate::core::store::events::detail::decode;
use crate::core::store::workflows::StoredRun;
use crate::core::store::{EventFilter, StoredEvent, change};
use crate::text::storable;

const EVENTS_PER_BATCH: usize = 256;

/// Whose task text to clear.
pub enum Clearing {
    Everything,
    /// That of the events with these ids, of any other event with the same task, and of the rest of their threads.
    Events(Vec<String>),
}

/// How many things of each kind held the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cleared {
    #[serde(rename = "cleared")]
    pub events: usize,
    pub runs: usize,
    pub example_tasks: usize,
    pub trigger_tests: usize,
}

/// Something outside the activity that holds a task word for word.
enum Holder {
    ExampleTask(String),
    TriggerTest(String),
    Run(RunId),
}

impl ActivityLog {
    /// Erases tasks and whatever may quote them, down to the database's files and the automatic backups.
    ///
    /// The events themselves stay. Example tasks and trigger tests with the same text are removed.
    pub async fn clear_task_text(&self, clearing: Clearing) -> Result<Cleared> {
        let (cleared, chosen) = match clearing {
            Clearing::Everything => (self.clear_where(|_| true).await?, None),
            Clearing::Events(ids) => {
                let events = self.events_to_clear(&ids).await?;
                (self.clear_listed(&events).await?, Some(events.iter().map(|event| event.id).collect::<BTreeSet<_>>()))
            }
        };
        if cleared.events > 0 {
            let write = self.store.write(&self.owner).await?;
            write.record(None, change("Cleared the task text of", count_of(cleared.events, "event"))).await?;
            write.commit().await?;
        }
        // Even if nothing was left to clear, since an earlier attempt may have stopped here.
        self.store.rewrite_activity().await?;
        let has_text = move |table: &str, row: &[Cell]| match (table, row) {
            ("events", [Cell::Integer(Some(id)), .., Cell::Text(Some(detail))]) => {
                chosen.as_ref().is_none_or(|chosen| chosen.contains(id))
                    && decode(detail).map_or(true, |mut detail| detail.clear_task_text())
            }
            _ => false,
        };
        replace_backups_holding(&self.store, &self.data_dir, "the text", has_text).await?;
        Ok(cleared)
    }

    /// Goes through the whole activity.
    pub(crate) async fn clear_where(&self, is_chosen: impl Fn(&StoredEvent) -> bool) -> Result<Cleared> {
        let (mut holders, mut cleared, mut filter) =
            (self.task_holders().await?, Cleared::default(), EventFilter::default());
        loop {
            let mut events = self.store.events(&filter, EVENTS_PER_BATCH).await?;
            let Some(oldest) = events.last() else { return Ok(cleared) };
            filter.before = Some(oldest.id);
            events.retain(&is_chosen);
            self.clear_batch(&events, &mut holders, &mut cleared).await?;
        }
    }

    async fn clear_listed(&self, events: &[StoredEvent]) -> Result<Cleared> {
        let (mut holders, mut cleared) = (self.task_holders().await?, Cleared::default());
        for batch in events.chunks(EVENTS_PER_BATCH) {
            self.clear_batch(batch, &mut holders, &mut cleared).await?;
        }
        Ok(cleared)
    }

    /// The named events come last, so that clearing them again after an interruption still finds the others.
    async fn events_to_clear(&self, ids: &[String]) -> Result<Vec<StoredEvent>> {
        let (mut named, mut events) = (BTreeSet::new(), Vec::new());
        for id in ids {
            let id = event_number(&self.activity.event(&self.owner, id).await?.id)?;
            named.insert(id);
            events.extend(self.store.events(&EventFilter { id: Some(id), ..EventFilter::default() }, 1).await?);
        }
        let mut events = self.activity.whole_threads(events).await?;
        let tasks: BTreeSet<String> = events.iter().filter_map(task_of).map(str::to_owned).collect();
        for task in &tasks {
            let mut repeats = self.store.events_quoting(task).await?;
            repeats.retain(|event| task_of(event) == Some(task));
            events.extend(repeats);
        }
        let mut events = self.activity.whole_threads(events).await?;
        events.sort_by_key(|event| (named.contains(&event.id), task_of(event).is_some()));
        Ok(events)
    }

    /// The holders go first, since nothing could find them once the events are cleared.
    async fn clear_batch(
        &self,
        events: &[StoredEvent],
        holders: &mut HashMap<String, Vec<Holder>>,
        cleared: &mut Cleared,
    ) -> Result<()> {
        for (task, found) in events.iter().filter_map(|event| holders.remove_entry(&storable(task_of(event)?))) {
            let write = self.store.write(&self.owner).await?;
            for holder in found {
                match holder {
                    Holder::ExampleTask(id) => {
                        cleared.example_tasks += usize::from(write.remove_example_task(&id).await?.is_some());
                    }
                    Holder::TriggerTest(id) => {
                        cleared.trigger_tests += usize::from(write.remove_trigger_test(&id).await?)
                    }
                    Holder::Run(id) => cleared.runs += usize::from(write.clear_run_input(&id, &task).await?),
                }
            }
            write.commit().await?;
        }
        let has_text = |event: &&StoredEvent| event.detail.task_text().is_some_and(|text| !text.is_empty());
        let ids: Vec<i64> = events.iter().filter(has_text).map(|event| event.id).collect();
        if !ids.is_empty() {
            cleared.events += self.store.clear_events(&ids).await?;
            tokio::time::sleep(PAUSE).await;
        }
        Ok(())
    }

    /// By task.
    async fn task_holders(&self) -> Result<HashMap<String, Vec<Holder>>> {
        let (store, mut holders) = (&self.store, HashMap::<_, Vec<_>>::new());
        let mut add = |task: &str, holder| holders.entry(storable(task.trim())).or_default().push(holder);
        store.example_tasks().await?.into_iter().for_each(|it| add(&it.task, Holder::ExampleTask(it.id)));
        store.trigger_tests().await?.into_iter().for_each(|it| add(&it.task, Holder::TriggerTest(it.id)));
        store.runs(false, usize::MAX, |_, _| true, |run: StoredRun| add(&run.state.input, Holder::Run(run.id))).await?;
        Ok(holders)
    }
}

fn task_of(event: &StoredEvent) -> Option<&str> {
    match &event.detail {
        EventDetail::Route { query, .. } | EventDetail::Recommendation { query, .. } if !query.is_empty() => {
            Some(query)
        }
        _ => None,
    }
}

impl std::fmt::Display for Cleared {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Cleared the task text of {}", count_of(self.events, "event"))?;
        if self.runs > 0 {
            write!(formatter, " and {}", count_of(self.runs, "run"))?;
        }
        for (count, kind) in [(self.example_tasks, "example task"), (self.trigger_tests, "trigger test")] {
            if count > 0 {
                write!(formatter, ". Removed {} with the same text", count_of(count, kind))?;
            }
        }
        formatter.write_str(".")
    }
}
