//! One skill and its history, read without the catalog, so that the cost does not grow with the library.

use skilltree_model::{HistoryEntry, SkillId};

use super::rows::Value;
use super::skills::{SkillKey, SkillRecord};
use super::{Reader, Result, timestamp};

impl Reader {
    pub async fn skill(&self, id: &SkillId) -> Result<Option<SkillRecord>> {
        Ok(self.skills_where("skills.id = $1", Some(Value::text(id))).await?.pop())
    }

    /// The skills whose name asks for this id, whichever they hold.
    pub async fn namesakes(&self, name: &SkillId) -> Result<Vec<SkillRecord>> {
        self.skills_where("name = $1", Some(Value::text(name))).await
    }

    /// The lowest key that no skill has had. It stays so while a write is open.
    pub async fn next_skill_key(&self) -> Result<SkillKey> {
        let query = sqlx::query_scalar("SELECT COALESCE(MAX(key) + 1, 0) FROM skills");
        Ok(SkillKey(query.fetch_one(&self.pool).await?))
    }

    /// In milliseconds. Absent while the library has never had a skill.
    pub async fn first_revision_at(&self) -> Result<Option<i64>> {
        Ok(sqlx::query_scalar("SELECT at FROM history ORDER BY skill, number LIMIT 1")
            .fetch_optional(&self.pool)
            .await?)
    }

    /// Newest first.
    pub async fn history(&self, skill: SkillKey) -> Result<Vec<HistoryEntry>> {
        let rows: Vec<(i64, String, String, String, i64, i64)> = sqlx::query_as(
            "SELECT number, revision, author, message, at, purged FROM history WHERE skill = $1 ORDER BY number DESC",
        )
        .bind(skill.0)
        .fetch_all(&self.pool)
        .await?;
        let entry = |(number, revision, author, message, at, purged): (_, String, _, _, _, i64)| {
            let (revision, at) = (revision.try_into()?, timestamp(at)?);
            Ok(HistoryEntry { number, revision, author, message, at, purged: purged != 0 })
        };
        rows.into_iter().map(entry).collect()
    }
}
