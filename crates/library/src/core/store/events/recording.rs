//! Recording events. Those that arrive while the database is busy go in together, with one turn at its lock.
//!
//! An agent gets its skill even if the event has to wait for another process's write, or cannot be stored at all.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use skilltree_model::{Error, EventDetail, count_of};
use sqlx::{AnyConnection, AnyExecutor, Row};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::losses::{Losses, Unsaved};
use super::{StoredEvent, change, detail};
use crate::core::caller::Caller;
use crate::core::store::changes::Write;
use crate::core::store::pool::Pool;
use crate::core::store::rows::{self, Value};
use crate::core::store::skills::SkillKey;
use crate::core::store::{Result, Store, now};

const COLUMNS: usize = 7;
/// Longer than any of our transactions holds the lock, unless its process is suspended or is rewriting the file.
const LONGEST_WAIT: Duration = Duration::from_millis(500);
const WAIT_AT_EXIT: Duration = Duration::from_secs(2);
/// Bounds the memory that events take while they wait for the lock.
const MOST_WAITING: usize = 2_000;

pub struct Backlog {
    waiting: Mutex<Vec<([Value; COLUMNS], Receipt)>>,
    turn: tokio::sync::Mutex<()>,
    writing_since: Mutex<Option<Instant>>,
    losses: Arc<Losses>,
}

struct Receipt {
    id: oneshot::Sender<skilltree_model::Result<i64>>,
    /// None if the caller is told of a failure.
    unsaved: Option<Unsaved>,
}

impl Store {
    /// Records an event of a request that succeeds without it. Its id is 0 if it is not in the database yet.
    pub async fn record(&self, caller: &Caller, skill: Option<SkillKey>, detail: EventDetail) -> Result<StoredEvent> {
        self.writer.link.check()?;
        let (event, unsaved) = (StoredEvent::new(caller, skill, detail), self.backlog.losses.watch());
        if locked(&self.backlog.waiting).len() >= MOST_WAITING {
            return Ok(event);
        }
        let id = timeout(self.backlog.wait_left(), self.enqueue(event.row()?, Some(unsaved))).await;
        Ok(StoredEvent { id: id.ok().and_then(Result::ok).unwrap_or(0), ..event })
    }

    /// Returns once the event is in the database.
    pub async fn record_now(
        &self,
        caller: &Caller,
        skill: Option<SkillKey>,
        detail: EventDetail,
    ) -> Result<StoredEvent> {
        let event = StoredEvent::new(caller, skill, detail);
        Ok(StoredEvent { id: self.enqueue(event.row()?, None).await?, ..event })
    }

    /// Runs a write that a later request will make again, and gives it up if another process keeps it waiting.
    pub async fn write_if_free(&self, write: impl Future<Output = Result<()>>) -> Result<()> {
        timeout(self.backlog.wait_left(), write).await.unwrap_or(Ok(()))
    }

    /// Fails with the reason that events cannot be recorded at present.
    pub async fn check_recording(&self) -> Result<()> {
        self.writer.link.file.as_ref().map_or(Ok(()), |file| file.check_room())?;
        let attempt = tokio::spawn(self.backlog.clone().write_some(self.writer.clone()));
        match timeout(LONGEST_WAIT, attempt).await {
            Ok(written) => Ok(written.map_err(Error::database)??),
            Err(_) => Err(Error::storage(skilltree_model::StorageFault::Busy, "the database is locked").into()),
        }
    }

    /// How many events were lost since the activity last said so.
    pub fn lost_events(&self) -> usize {
        self.backlog.losses.count()
    }

    fn enqueue(&self, row: [Value; COLUMNS], unsaved: Option<Unsaved>) -> impl Future<Output = Result<i64>> {
        let (id, answer) = oneshot::channel();
        locked(&self.backlog.waiting).push((row, Receipt { id, unsaved }));
        // In a task of its own, so that a request that is cancelled takes no other's event with it.
        tokio::spawn(self.backlog.clone().write_some(self.writer.clone()));
        async { Ok(answer.await.map_err(|_| Error::database("an event was not recorded"))??) }
    }
}

impl Write {
    /// Records an event that stands or falls with this change.
    pub async fn record(&self, skill: Option<SkillKey>, detail: EventDetail) -> Result<()> {
        record_in(&mut **self.pool.transaction().await?, &self.caller, skill, detail).await
    }
}

pub(in crate::core::store) async fn record_in(
    transaction: &mut AnyConnection,
    caller: &Caller,
    skill: Option<SkillKey>,
    detail: EventDetail,
) -> Result<()> {
    insert(transaction, vec![StoredEvent::new(caller, skill, detail).row()?]).await.map(drop)
}

impl Backlog {
    pub fn new(data_dir: &Path) -> Self {
        let losses = Arc::new(Losses::new(data_dir));
        Self { waiting: Mutex::default(), turn: tokio::sync::Mutex::default(), writing_since: Mutex::default(), losses }
    }

    /// Gives the events that still wait a last chance. False if that was not enough, and they count as lost.
    pub async fn finish(&self) -> bool {
        let is_finished = timeout(WAIT_AT_EXIT, self.turn.lock()).await.is_ok();
        if !is_finished {
            locked(&self.waiting).clear();
        }
        is_finished
    }

    /// Once one request has waited in vain, the next ones do not wait.
    fn wait_left(&self) -> Duration {
        LONGEST_WAIT.saturating_sub(locked(&self.writing_since).map(|since| since.elapsed()).unwrap_or_default())
    }

    /// Runs once for each event, so none is left behind.
    async fn write_some(self: Arc<Self>, writer: Pool) -> skilltree_model::Result<()> {
        let _turn = self.turn.lock().await;
        let (mut rows, receipts): (Vec<_>, Vec<_>) = {
            let mut waiting = locked(&self.waiting);
            let count = waiting.len().min(rows::ROWS_PER_STATEMENT);
            waiting.drain(..count).unzip()
        };
        let earlier = self.losses.take();
        if let Some(lost) = &earlier {
            let skilltree = Caller::owner().named("skilltree");
            rows.push(
                StoredEvent::new(&skilltree, None, change("Could not record", count_of(lost.count, "event"))).row()?,
            );
        }
        if rows.is_empty() {
            return Ok(());
        }

        *locked(&self.writing_since) = Some(Instant::now());
        let inserted = async {
            writer.link.make_writable().await?;
            insert(&writer, rows).await
        };
        let ids = inserted.await.map_err(Error::from);
        *locked(&self.writing_since) = None;
        writer.link.commits.of_activity.notify_one();
        self.losses.note_outcome(ids.as_ref().err());
        earlier.into_iter().filter(|_| ids.is_ok()).for_each(Unsaved::saved);
        for (place, Receipt { id, unsaved }) in receipts.into_iter().enumerate() {
            unsaved.into_iter().filter(|_| ids.is_ok()).for_each(Unsaved::saved);
            drop(id.send(ids.as_ref().map(|ids| ids[place]).map_err(Error::clone)));
        }
        ids.map(drop)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl StoredEvent {
    /// It has no id until it is inserted.
    fn new(caller: &Caller, skill: Option<SkillKey>, detail: EventDetail) -> Self {
        let (audience, actor, channel) = (caller.audience.clone(), caller.actor(), caller.channel.as_str().to_owned());
        Self { id: 0, at: now(), audience, actor, channel, skill, detail }
    }

    fn row(&self) -> Result<[Value; COLUMNS]> {
        Ok([
            Value::integer(self.at.as_millisecond()),
            Value::text(self.detail.kind()),
            Value::text(&self.audience),
            Value::text(&self.actor),
            Value::text(&self.channel),
            Value::Integer(self.skill.map(|key| key.0)),
            Value::Text(Some(detail::encode(&self.detail)?)),
        ])
    }
}

/// The rows' ids, in their order.
async fn insert(executor: impl AnyExecutor<'_>, events: Vec<[Value; COLUMNS]>) -> Result<Vec<i64>> {
    let sql = format!(
        "INSERT INTO events (at, type, audience, actor, channel, skill, detail) VALUES {} RETURNING id",
        rows::tuples(events.len(), COLUMNS)
    );
    let inserted = rows::bound(sql, events.into_iter().flatten()).fetch_all(executor).await?;
    let mut ids = inserted.iter().map(|row| row.try_get(0)).collect::<sqlx::Result<Vec<i64>>>()?;
    // Ids are given in the rows' order, but may be returned in any.
    ids.sort_unstable();
    Ok(ids)
}
