//! When clients were seen, and which skills have had a revision.

use skilltree_model::{ContentHash, RevisionId, SeenClient, SkillId};

use super::{Reader, Result, Store, now, timestamp};
use crate::core::caller::Channel;

/// Clients choose their own names, so the number that is kept has a limit.
const CLIENTS: i64 = 50;
/// How much of the activity is searched for clients that have stayed connected.
const RECENT_EVENTS: i64 = 5_000;

impl Reader {
    /// Most recent first. A report is left out, since its actor is whatever the agent typed.
    pub async fn clients(&self) -> Result<Vec<SeenClient>> {
        let query = sqlx::query_as(
            "SELECT name, channel, MAX(seen_at) AS latest FROM (
                 SELECT name, channel, seen_at FROM clients
                 UNION ALL
                 SELECT actor, channel, at FROM events
                 WHERE id > $1 AND channel IN ('stdio', 'http') AND type <> 'agent_report'
             ) AS sightings GROUP BY name, channel ORDER BY latest DESC LIMIT $2",
        );
        let query = query.bind(self.last_event().await? - RECENT_EVENTS).bind(CLIENTS);
        let rows: Vec<(String, String, i64)> = query.fetch_all(&self.pool).await?;
        rows.into_iter().map(|(name, channel, at)| Ok(SeenClient { name, channel, seen_at: timestamp(at)? })).collect()
    }

    pub async fn key_hash(&self, id: &str) -> Result<Option<ContentHash>> {
        let query = sqlx::query_scalar("SELECT hash FROM keys WHERE id = $1").bind(id);
        let hash: Option<String> = query.fetch_optional(&self.pool).await?;
        Ok(hash.map(TryInto::try_into).transpose()?)
    }

    /// The skills that have this revision in their history, oldest first.
    pub async fn skills_with_revision(&self, revision: &RevisionId) -> Result<Vec<SkillId>> {
        let query = sqlx::query_scalar(
            "SELECT id FROM skills WHERE key IN (SELECT skill FROM history WHERE revision = $1) ORDER BY key",
        );
        let ids: Vec<String> = query.bind(revision.as_str()).fetch_all(&self.pool).await?;
        ids.into_iter().map(|id| Ok(id.try_into()?)).collect()
    }
}

impl Store {
    pub async fn note_client(&self, name: &str, channel: Channel) -> Result<()> {
        let upsert = sqlx::query(
            "INSERT INTO clients (name, channel, seen_at) VALUES ($1, $2, $3)
             ON CONFLICT (name, channel) DO UPDATE SET seen_at = excluded.seen_at",
        );
        upsert.bind(name).bind(channel.as_str()).bind(now().as_millisecond()).execute(&self.writer).await?;
        let prune = sqlx::query(
            "DELETE FROM clients WHERE seen_at <= (SELECT seen_at FROM clients ORDER BY seen_at DESC LIMIT 1 OFFSET $1)",
        );
        prune.bind(CLIENTS).execute(&self.writer).await?;
        Ok(())
    }
}
