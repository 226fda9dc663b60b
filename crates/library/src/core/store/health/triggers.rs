//! Trigger tests. Their results are never stored, since any change can overturn them.

use std::collections::HashMap;

use skilltree_router::Task;
use sqlx::Row;

use crate::core::store::changes::Write;
use crate::core::store::skills::SkillKey;
use crate::core::store::{Reader, Result, Store, now, rows};

pub struct StoredTest {
    pub id: String,
    pub skill: SkillKey,
    pub task: String,
    pub should: bool,
}

impl Reader {
    /// Oldest first. Every publish reads them all, so they come as one row.
    pub async fn trigger_tests(&self) -> Result<Vec<StoredTest>> {
        let sql = format!("SELECT {} FROM trigger_tests", self.all_packed("created_at, id, skill, task, should"));
        let packed: Option<String> = rows::bound(sql, []).fetch_one(&self.pool).await?.try_get(0)?;
        let mut rows: Vec<(i64, String, i64, String, u8)> = serde_json::from_str(packed.as_deref().unwrap_or("[]"))?;
        rows.sort_unstable();
        let test = |(_, id, skill, task, should)| StoredTest { id, skill: SkillKey(skill), task, should: should != 0 };
        Ok(rows.into_iter().map(test).collect())
    }

    /// The vectors of the tests' tasks, by id, without those of another encoder.
    pub async fn trigger_vectors(&self) -> Result<HashMap<String, Vec<u8>>> {
        let query = sqlx::query_as("SELECT id, vector FROM trigger_tests WHERE vector IS NOT NULL");
        let vectors: Vec<(String, Vec<u8>)> = query.fetch_all(&self.pool).await?;
        Ok(vectors.into_iter().filter(|(_, stored)| Task::is_current(stored)).collect())
    }
}

impl Store {
    /// Vectors are derived, so this is no change to the library.
    pub async fn put_trigger_vectors(&self, vectors: &[(String, Vec<u8>)]) -> Result<()> {
        let mut transaction = self.begin(&self.writer).await?;
        for (id, vector) in vectors {
            let update = sqlx::query("UPDATE trigger_tests SET vector = $2 WHERE id = $1");
            update.bind(id).bind(vector.clone()).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}

impl Write {
    pub async fn put_trigger_test(&self, test: &StoredTest) -> Result<()> {
        sqlx::query(
            "INSERT INTO trigger_tests (id, skill, task, should, created_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (id) DO UPDATE SET should = excluded.should",
        )
        .bind(&test.id)
        .bind(test.skill.0)
        .bind(&test.task)
        .bind(i64::from(test.should))
        .bind(now().as_millisecond())
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Whether there was such a test.
    pub async fn remove_trigger_test(&self, id: &str) -> Result<bool> {
        let query = sqlx::query("DELETE FROM trigger_tests WHERE id = $1").bind(id);
        Ok(query.execute(&self.pool).await?.rows_affected() > 0)
    }
}
