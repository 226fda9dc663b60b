//! Who was handed which skill and when, and what they reported of it.

use jiff::Timestamp;
use skilltree_model::{EventDetail, RevisionId};
use sqlx::Row;

use crate::core::store::rows::{self, Value};
use crate::core::store::skills::SkillKey;
use crate::core::store::{Reader, Result, timestamp};

/// How many of a skill's newest events are searched for the handoff that a report is about.
const EVENTS_SEARCHED: i64 = 1_000;

/// One caller's handoffs of one skill.
pub struct Handoffs {
    pub skill: SkillKey,
    pub actor: String,
    pub count: usize,
    pub recent: usize,
    pub last: Timestamp,
}

impl Reader {
    /// Of one skill, or of all. Those from `recent` on are also counted apart.
    pub async fn handoffs_by_actor(&self, skill: Option<SkillKey>, recent: Timestamp) -> Result<Vec<Handoffs>> {
        let which = if skill.is_some() { "skill = $2" } else { "skill IS NOT NULL" };
        let sql = format!(
            "SELECT skill, actor, COUNT(*), COUNT(CASE WHEN at >= $1 THEN 1 END), MAX(at) FROM events
             WHERE type = 'handoff' AND {which} GROUP BY skill, actor"
        );
        let values = [recent.as_millisecond()].into_iter().chain(skill.map(|key| key.0)).map(Value::integer);
        let mut handoffs = Vec::new();
        for row in rows::bound(sql, values).fetch_all(&self.pool).await? {
            handoffs.push(Handoffs {
                skill: SkillKey(row.try_get(0)?),
                actor: row.try_get(1)?,
                count: row.try_get::<i64, _>(2)? as usize,
                recent: row.try_get::<i64, _>(3)? as usize,
                last: timestamp(row.try_get(4)?)?,
            });
        }
        Ok(handoffs)
    }

    /// Both ends are included.
    pub async fn was_handed_off(&self, skill: SkillKey, first: Timestamp, last: Timestamp) -> Result<bool> {
        // No index serves an expression, so the search walks that of the time.
        let sql =
            "SELECT id FROM events WHERE at BETWEEN $2 AND $3 AND skill + 0 = $1 AND type || '' = 'handoff' LIMIT 1";
        let query = sqlx::query(sql).bind(skill.0).bind(first.as_millisecond()).bind(last.as_millisecond());
        Ok(query.fetch_optional(&self.pool).await?.is_some())
    }

    /// The revision that this key or working folder was last handed, if that was after `since`.
    pub async fn revision_handed_off(
        &self,
        skill: SkillKey,
        audience: &str,
        since: Timestamp,
    ) -> Result<Option<RevisionId>> {
        let query = sqlx::query_scalar::<_, String>(
            "SELECT detail FROM (
                 SELECT id, at, type, audience, detail FROM events WHERE skill = $1 ORDER BY id DESC LIMIT $2
             ) AS newest WHERE type = 'handoff' AND audience = $3 AND at >= $4 ORDER BY id DESC LIMIT 1",
        );
        let query = query.bind(skill.0).bind(EVENTS_SEARCHED).bind(audience).bind(since.as_millisecond());
        Ok(match query.fetch_optional(&self.pool).await?.map(|json| serde_json::from_str(&json)).transpose()? {
            Some(EventDetail::Handoff { revision }) => Some(revision),
            _ => None,
        })
    }
}
