//! Recording events. Those that arrive while the database is busy go in together, with one turn at its lock.

use std::sync::{Arc, Mutex, PoisonError};

use skilltree_model::{Error, EventDetail};
use sqlx::{AnyExecutor, Row};
use tokio::sync::oneshot;

use super::StoredEvent;
use crate::Caller;
use crate::store::rows::{self, Value};
use crate::store::{Pool, Result, SkillKey, Store, Write, now};

const COLUMNS: usize = 7;

type Waiting = ([Value; COLUMNS], oneshot::Sender<skilltree_model::Result<i64>>);

#[derive(Default)]
pub struct Backlog {
    waiting: Mutex<Vec<Waiting>>,
    turn: tokio::sync::Mutex<()>,
}

impl Store {
    /// Returns once the event is in the database.
    pub async fn record(&self, caller: &Caller, skill: Option<SkillKey>, detail: EventDetail) -> Result<StoredEvent> {
        let event = StoredEvent::new(caller, skill, detail);
        let (sender, id) = oneshot::channel();
        self.backlog.waiting.lock().unwrap_or_else(PoisonError::into_inner).push((event.row()?, sender));
        // In a task of its own, so that a request that is cancelled takes no other's event with it.
        tokio::spawn(self.backlog.clone().write_some(self.writer.clone()));
        Ok(StoredEvent { id: id.await.map_err(|_| Error::database("an event was not recorded"))??, ..event })
    }
}

impl Write {
    /// Records an event that stands or falls with this change.
    pub async fn record(&mut self, caller: &Caller, skill: Option<SkillKey>, detail: EventDetail) -> Result<()> {
        let row = StoredEvent::new(caller, skill, detail).row()?;
        insert(&mut *self.transaction, vec![row]).await.map(drop)
    }
}

impl Backlog {
    /// Runs once for each event, so none is left behind.
    async fn write_some(self: Arc<Self>, writer: Pool) {
        let _turn = self.turn.lock().await;
        let (rows, senders): (Vec<_>, Vec<_>) = {
            let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
            let count = waiting.len().min(rows::ROWS_PER_STATEMENT);
            waiting.drain(..count).unzip()
        };
        if rows.is_empty() {
            return;
        }
        match insert(&writer, rows).await.map_err(Error::from) {
            Ok(ids) => senders.into_iter().zip(ids).for_each(|(sender, id)| drop(sender.send(Ok(id)))),
            Err(error) => senders.into_iter().for_each(|sender| drop(sender.send(Err(error.clone())))),
        }
    }
}

impl StoredEvent {
    /// It has no id until it is inserted.
    fn new(caller: &Caller, skill: Option<SkillKey>, detail: EventDetail) -> Self {
        let (audience, actor, channel) = (caller.audience.clone(), caller.name.clone(), caller.channel.to_owned());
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
            Value::Text(Some(serde_json::to_string(&self.detail)?)),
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
