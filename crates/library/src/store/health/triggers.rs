//! Trigger tests. Their results are never stored, since any change can overturn them.

use crate::store::{Result, SkillKey, Store, Write, now};

pub struct StoredTest {
    pub id: String,
    pub skill: SkillKey,
    pub task: String,
    pub should: bool,
}

impl Store {
    /// Oldest first.
    pub async fn trigger_tests(&self) -> Result<Vec<StoredTest>> {
        let query = sqlx::query_as("SELECT id, skill, task, should FROM trigger_tests ORDER BY created_at, id");
        let rows: Vec<(String, i64, String, i64)> = query.fetch_all(&self.readers).await?;
        let test = |(id, skill, task, should)| StoredTest { id, skill: SkillKey(skill), task, should: should != 0 };
        Ok(rows.into_iter().map(test).collect())
    }
}

impl Write {
    pub async fn put_trigger_test(&mut self, test: &StoredTest) -> Result<()> {
        sqlx::query(
            "INSERT INTO trigger_tests (id, skill, task, should, created_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (id) DO UPDATE SET should = excluded.should",
        )
        .bind(&test.id)
        .bind(test.skill.0)
        .bind(&test.task)
        .bind(i64::from(test.should))
        .bind(now().as_millisecond())
        .execute(&mut *self.transaction)
        .await?;
        Ok(())
    }

    /// Whether there was such a test.
    pub async fn remove_trigger_test(&mut self, id: &str) -> Result<bool> {
        let query = sqlx::query("DELETE FROM trigger_tests WHERE id = $1").bind(id);
        Ok(query.execute(&mut *self.transaction).await?.rows_affected() > 0)
    }
}
