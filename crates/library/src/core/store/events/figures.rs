//! Counts and names drawn from the activity.

use jiff::Timestamp;
use skilltree_model::EventType;

use crate::core::store::skills::SkillKey;
use crate::core::store::{Reader, Result};

impl Reader {
    /// The first of the names that events bear. It hops along the index, and so does not read every event.
    pub async fn actors(&self, limit: i64) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "WITH RECURSIVE names (name) AS (
                 SELECT MIN(actor) FROM events
                 UNION ALL
                 SELECT (SELECT MIN(actor) FROM events WHERE actor > name) FROM names WHERE name IS NOT NULL
             ) SELECT name FROM names WHERE name IS NOT NULL LIMIT $1",
        );
        Ok(query.bind(limit).fetch_all(&self.pool).await?)
    }

    /// A skill's routes and handoffs, for each day after `start` that has any event.
    pub async fn daily_use(&self, skill: SkillKey, start: Timestamp) -> Result<Vec<(i64, i64, i64)>> {
        let query = sqlx::query_as(
            "SELECT (at - $2) / 86400000, COUNT(CASE WHEN type = 'route' THEN 1 END),
                    COUNT(CASE WHEN type = 'handoff' THEN 1 END)
             FROM events
             WHERE skill = $1 AND at + 0 >= $2 AND id >= (SELECT id FROM events WHERE at >= $2 ORDER BY at, id LIMIT 1)
             GROUP BY 1",
        );
        Ok(query.bind(skill.0).bind(start.as_millisecond()).fetch_all(&self.pool).await?)
    }

    pub async fn has_event(&self, kind: EventType) -> Result<bool> {
        let query = sqlx::query("SELECT id FROM events WHERE type = $1 ORDER BY id LIMIT 1").bind(kind.as_str());
        Ok(query.fetch_optional(&self.pool).await?.is_some())
    }

    pub async fn has_seen_client(&self) -> Result<bool> {
        Ok(sqlx::query("SELECT name FROM clients LIMIT 1").fetch_optional(&self.pool).await?.is_some())
    }
}
