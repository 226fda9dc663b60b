//! The record of activity.

pub mod detail;
mod figures;
mod forgetting;
mod losses;
mod recording;
mod usage;

use jiff::Timestamp;
use skilltree_model::{EventDetail, EventType, SkillId};
use sqlx::Row;
use sqlx::any::AnyRow;

pub(super) use self::recording::{Backlog, record_in};
pub use self::usage::Handoffs;
use super::rows::{self, Value};
use super::skills::SkillKey;
use super::{Reader, Result, timestamp};

const SELECT: &str = "SELECT id, at, actor, channel, skill, detail, audience FROM events";

pub struct StoredEvent {
    pub id: i64,
    pub at: Timestamp,
    pub audience: String,
    pub actor: String,
    pub channel: String,
    pub skill: Option<SkillKey>,
    pub detail: EventDetail,
}

#[derive(Clone, Copy, Default)]
pub struct EventFilter<'a> {
    pub audience: Option<&'a str>,
    pub actor: Option<&'a str>,
    pub kind: Option<EventType>,
    pub skill: Option<SkillKey>,
    /// Only recommendations of this skill. They name several, and so have no `skill`.
    pub recommending: Option<&'a SkillId>,
    pub id: Option<i64>,
    pub before: Option<i64>,
    pub span: Option<Span>,
}

/// A stretch of time, and the ids between which its events lie. A clock can be set back, so neither implies the other.
#[derive(Clone, Copy)]
pub struct Span {
    milliseconds: [i64; 2],
    ids: [i64; 2],
}

impl Reader {
    pub async fn last_event(&self) -> Result<i64> {
        Ok(sqlx::query_scalar("SELECT COALESCE(MAX(id), 0) FROM events").fetch_one(&self.pool).await?)
    }

    /// A number that moves with each job, client and event, even one that commits after another with a higher id.
    pub async fn activity_mark(&self) -> Result<i64> {
        let sum = "SELECT CAST(COALESCE(SUM(mark), 0) AS BIGINT) FROM (
                       SELECT id AS mark FROM (SELECT id FROM events ORDER BY id DESC LIMIT 200) AS newest
                       UNION ALL SELECT seen_at + is_running FROM import_jobs
                       UNION ALL SELECT seen_at FROM clients
                   ) AS marks";
        Ok(sqlx::query_scalar(sum).fetch_one(&self.pool).await?)
    }

    /// Both ends are included.
    pub async fn span(&self, first: Timestamp, last: Timestamp) -> Result<Span> {
        let milliseconds = [first, last].map(Timestamp::as_millisecond);
        // `+ 0` keeps PostgreSQL from walking the whole table in order of id.
        let query = sqlx::query_as::<_, (i64, i64)>(
            "SELECT COALESCE(MIN(id + 0), 0), COALESCE(MAX(id + 0), 0) FROM events WHERE at BETWEEN $1 AND $2",
        );
        let ids = query.bind(milliseconds[0]).bind(milliseconds[1]).fetch_one(&self.pool).await?;
        Ok(Span { milliseconds, ids: ids.into() })
    }

    /// The newest events that pass the filter, newest first.
    pub async fn events(&self, filter: &EventFilter<'_>, limit: usize) -> Result<Vec<StoredEvent>> {
        // No index serves an expression. So the search walks the agent's index, else the skill's, else the type's.
        let skill_is = if filter.actor.is_some() { "skill + 0 =" } else { "skill =" };
        let type_is = if filter.actor.is_some() || filter.skill.is_some() { "type || '' =" } else { "type =" };
        let span = filter.span.as_ref();
        let before = filter.before.into_iter().chain(span.map(|span| span.ids[1] + 1)).min();
        let conditions = [
            ("audience =", filter.audience.map(Value::text)),
            ("actor =", filter.actor.map(Value::text)),
            (type_is, filter.kind.map(Value::text)),
            (skill_is, filter.skill.map(|key| Value::integer(key.0))),
            ("detail LIKE", filter.recommending.map(|id| Value::text(format!(r#"%"skills":[%"{id}"%"#)))),
            ("id =", filter.id.map(Value::integer)),
            ("id <", before.map(Value::integer)),
            ("id >=", span.map(|span| Value::integer(span.ids[0]))),
            ("at + 0 >=", span.map(|span| Value::integer(span.milliseconds[0]))),
            ("at + 0 <=", span.map(|span| Value::integer(span.milliseconds[1]))),
        ];
        let mut sql = format!("{SELECT} WHERE TRUE");
        let mut values = vec![Value::integer(limit as i64)];
        for (test, value) in conditions {
            if let Some(value) = value {
                values.push(value);
                sql += &format!(" AND {test} ${}", values.len());
            }
        }
        sql += " ORDER BY id DESC LIMIT $1";
        rows::bound(sql, values).fetch_all(&self.pool).await?.iter().map(stored_event).collect()
    }

    /// At least the routes and recommendations of this task. It reads every one that there is.
    pub async fn events_quoting(&self, task: &str) -> Result<Vec<StoredEvent>> {
        // SQLite limits a pattern's length.
        let json = serde_json::to_string(&task.chars().take(200).collect::<String>())?;
        let start = json[..json.len() - 1].replace('!', "!!").replace('%', "!%").replace('_', "!_");
        let sql = format!("{SELECT} WHERE type IN ('route', 'recommendation') AND detail LIKE $1 ESCAPE '!'");
        let pattern = Value::text(format!("%\"query\":{start}%"));
        rows::bound(sql, [pattern]).fetch_all(&self.pool).await?.iter().map(stored_event).collect()
    }
}

fn stored_event(row: &AnyRow) -> Result<StoredEvent> {
    Ok(StoredEvent {
        id: row.try_get("id")?,
        at: timestamp(row.try_get("at")?)?,
        audience: row.try_get("audience")?,
        actor: row.try_get("actor")?,
        channel: row.try_get("channel")?,
        skill: row.try_get::<Option<i64>, _>("skill")?.map(SkillKey),
        detail: detail::decode(row.try_get("detail")?)?,
    })
}

/// The detail of an event that records a change.
pub fn change(verb: &str, object: impl Into<String>) -> EventDetail {
    EventDetail::Change { verb: verb.to_owned(), object: object.into() }
}
