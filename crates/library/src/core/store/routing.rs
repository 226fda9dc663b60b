//! What routing keeps beside the skills: example tasks and Jev's provider.

use jiff::Timestamp;
use skilltree_router::Task;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::changes::{ChangeKind, Write};
use super::skills::SkillKey;
use super::{Reader, Result, timestamp};

pub struct StoredExample {
    pub id: String,
    pub skill: SkillKey,
    pub task: String,
    /// None until this encoder has seen the task.
    pub vector: Option<Vec<u8>>,
    pub created_at: Timestamp,
}

#[derive(PartialEq, Eq)]
pub struct SavedProvider {
    pub provider: String,
    /// A nonce, then the encrypted key.
    pub sealed_key: Vec<u8>,
}

impl Reader {
    /// Oldest first.
    pub async fn example_tasks(&self) -> Result<Vec<StoredExample>> {
        let query =
            sqlx::query("SELECT id, skill, task, vector, created_at FROM example_tasks ORDER BY created_at, id");
        let example = |row: AnyRow| {
            Ok(StoredExample {
                id: row.try_get("id")?,
                skill: SkillKey(row.try_get("skill")?),
                task: row.try_get("task")?,
                vector: row.try_get::<Option<Vec<u8>>, _>("vector")?.filter(|stored| Task::is_current(stored)),
                created_at: timestamp(row.try_get("created_at")?)?,
            })
        };
        query.fetch_all(&self.pool).await?.into_iter().map(example).collect()
    }

    pub async fn saved_provider(&self) -> Result<Option<SavedProvider>> {
        let row = sqlx::query_as("SELECT provider, sealed_key FROM jev_provider").fetch_optional(&self.pool).await?;
        Ok(row.map(|(provider, sealed_key)| SavedProvider { provider, sealed_key }))
    }
}

impl Write {
    /// Adds an example, in place of any other of the same task.
    pub async fn put_example_task(&self, example: &StoredExample) -> Result<()> {
        sqlx::query("DELETE FROM example_tasks WHERE task = $1").bind(&example.task).execute(&self.pool).await?;
        sqlx::query("INSERT INTO example_tasks (id, skill, task, vector, created_at) VALUES ($1, $2, $3, $4, $5)")
            .bind(&example.id)
            .bind(example.skill.0)
            .bind(&example.task)
            .bind(example.vector.clone())
            .bind(example.created_at.as_millisecond())
            .execute(&self.pool)
            .await?;
        self.note(vec![(ChangeKind::ExampleTask, None)]).await
    }

    pub async fn set_example_vector(&self, id: &str, vector: Vec<u8>) -> Result<()> {
        sqlx::query("UPDATE example_tasks SET vector = $1 WHERE id = $2")
            .bind(vector)
            .bind(id)
            .execute(&self.pool)
            .await?;
        self.note(vec![(ChangeKind::ExampleTask, None)]).await
    }

    /// Returns the skill that the example belonged to.
    pub async fn remove_example_task(&self, id: &str) -> Result<Option<SkillKey>> {
        let query = sqlx::query_scalar("DELETE FROM example_tasks WHERE id = $1 RETURNING skill").bind(id);
        let skill = query.fetch_optional(&self.pool).await?;
        self.note(vec![(ChangeKind::ExampleTask, None)]).await?;
        Ok(skill.map(SkillKey))
    }

    pub async fn set_provider(&self, saved: Option<&SavedProvider>) -> Result<()> {
        sqlx::query("DELETE FROM jev_provider").execute(&self.pool).await?;
        if let Some(saved) = saved {
            let query = sqlx::query("INSERT INTO jev_provider (provider, sealed_key) VALUES ($1, $2)");
            query.bind(&saved.provider).bind(saved.sealed_key.clone()).execute(&self.pool).await?;
        }
        self.note(vec![(ChangeKind::Provider, None)]).await
    }
}
