//! The record of activity.

use jiff::Timestamp;
use skilltree_model::{Error, EventDetail, EventType};
use sqlx::{AnyExecutor, Row};

use super::rows::{self, Value};
use super::{Result, SkillKey, Store, Write, now, timestamp};
use crate::Caller;

pub struct StoredEvent {
    pub id: i64,
    pub at: Timestamp,
    pub actor: String,
    pub channel: String,
    pub skill: Option<SkillKey>,
    pub detail: EventDetail,
}

#[derive(Default)]
pub struct EventFilter<'a> {
    pub audience: Option<&'a str>,
    pub kind: Option<EventType>,
    pub skill: Option<SkillKey>,
    pub id: Option<i64>,
    pub before: Option<i64>,
}

impl Store {
    pub async fn record(&self, caller: &Caller, skill: Option<SkillKey>, detail: EventDetail) -> Result<StoredEvent> {
        record(&self.writer, caller, skill, detail).await
    }

    pub async fn last_event(&self) -> Result<i64> {
        Ok(sqlx::query_scalar("SELECT COALESCE(MAX(id), 0) FROM events").fetch_one(&self.readers).await?)
    }

    /// The newest events that pass the filter, newest first.
    pub async fn events(&self, filter: &EventFilter<'_>, limit: usize) -> Result<Vec<StoredEvent>> {
        let conditions = [
            ("audience =", filter.audience.map(Value::text)),
            ("type =", filter.kind.map(Value::text)),
            ("skill =", filter.skill.map(|key| Value::integer(key.0))),
            ("id =", filter.id.map(Value::integer)),
            ("id <", filter.before.map(Value::integer)),
        ];
        let mut sql = "SELECT id, at, actor, channel, skill, detail FROM events WHERE TRUE".to_owned();
        let mut values = vec![Value::integer(limit as i64)];
        for (test, value) in conditions {
            if let Some(value) = value {
                values.push(value);
                sql += &format!(" AND {test} ${}", values.len());
            }
        }
        sql += " ORDER BY id DESC LIMIT $1";
        let rows = rows::bound(sql, values).fetch_all(&self.readers).await?;
        let event = |row: sqlx::any::AnyRow| {
            Ok(StoredEvent {
                id: row.try_get(0)?,
                at: timestamp(row.try_get(1)?)?,
                actor: row.try_get(2)?,
                channel: row.try_get(3)?,
                skill: row.try_get::<Option<i64>, _>(4)?.map(SkillKey),
                detail: serde_json::from_str(row.try_get(5)?)?,
            })
        };
        rows.into_iter().map(event).collect()
    }
}

impl Write {
    /// Records an event that stands or falls with this change.
    pub async fn record(&mut self, caller: &Caller, skill: Option<SkillKey>, detail: EventDetail) -> Result<()> {
        record(&mut *self.transaction, caller, skill, detail).await.map(drop)
    }
}

async fn record(
    executor: impl AnyExecutor<'_>,
    caller: &Caller,
    skill: Option<SkillKey>,
    detail: EventDetail,
) -> Result<StoredEvent> {
    let at = now();
    // SQLite commits only once the last row has been read, so `fetch_one` would return too early.
    let ids: Vec<i64> = sqlx::query_scalar(
        "INSERT INTO events (at, type, audience, actor, channel, skill, detail)
         VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id",
    )
    .bind(at.as_millisecond())
    .bind(detail.kind().as_str())
    .bind(&caller.audience)
    .bind(&caller.name)
    .bind(caller.channel)
    .bind(skill.map(|key| key.0))
    .bind(serde_json::to_string(&detail)?)
    .fetch_all(executor)
    .await?;
    let id = *ids.first().ok_or_else(|| Error::database("an event was not recorded"))?;
    Ok(StoredEvent { id, at, actor: caller.name.clone(), channel: caller.channel.to_owned(), skill, detail })
}
