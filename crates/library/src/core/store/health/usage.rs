//! Figures from the activity. Each reads an index or a bounded number of events, however many there are.

use std::collections::HashMap;

use futures_util::TryStreamExt;
use skilltree_model::EventDetail;

use crate::core::store::events::detail::decode;
use crate::core::store::skills::SkillKey;
use crate::core::store::{Reader, Result};

impl Reader {
    pub async fn handoffs_by_skill(&self) -> Result<HashMap<SkillKey, usize>> {
        let query = sqlx::query_as("SELECT skill, COUNT(*) FROM events WHERE type = 'handoff' GROUP BY skill");
        let rows: Vec<(Option<i64>, i64)> = query.fetch_all(&self.pool).await?;
        Ok(rows.into_iter().filter_map(|(skill, count)| Some((SkillKey(skill?), count as usize))).collect())
    }

    /// Newest first.
    pub async fn visit_unmatched_routes(&self, limit: usize, mut visit: impl FnMut(EventDetail)) -> Result<()> {
        // Joining the type to nothing keeps SQLite off its index, which would lead through every matched route.
        let sql =
            "SELECT skill, detail FROM events WHERE skill IS NULL AND type || '' = 'route' ORDER BY id DESC LIMIT $1";
        self.visit_events(sql, limit, |_, detail| visit(detail)).await
    }

    /// Newest first.
    pub async fn visit_reports(&self, limit: usize, visit: impl FnMut(Option<SkillKey>, EventDetail)) -> Result<()> {
        let sql = "SELECT skill, detail FROM events WHERE type = 'agent_report' ORDER BY id DESC LIMIT $1";
        self.visit_events(sql, limit, visit).await
    }

    async fn visit_events(
        &self,
        sql: &'static str,
        limit: usize,
        mut visit: impl FnMut(Option<SkillKey>, EventDetail),
    ) -> Result<()> {
        let mut rows = sqlx::query_as::<_, (Option<i64>, String)>(sql).bind(limit as i64).fetch(&self.pool);
        while let Some((skill, detail)) = rows.try_next().await? {
            visit(skill.map(SkillKey), decode(&detail)?);
        }
        Ok(())
    }
}
