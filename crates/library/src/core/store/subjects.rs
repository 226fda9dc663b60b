//! The names of categories and branches.

use super::changes::Write;
use super::rows::Value;
use super::{Reader, Result};

impl Reader {
    /// The ids and names of the categories and branches that people added.
    pub async fn subjects(&self) -> Result<Vec<(String, String)>> {
        Ok(sqlx::query_as("SELECT id, name FROM subjects").fetch_all(&self.pool).await?)
    }

    /// The ids of those that the owner added, which are shown even while they are empty.
    pub async fn kept_subjects(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar("SELECT id FROM subjects WHERE kept = 1").fetch_all(&self.pool).await?)
    }
}

impl Write {
    /// Names categories and branches. One that has a name keeps it.
    pub async fn add_subjects(&self, subjects: Vec<(String, String)>) -> Result<()> {
        let subjects = subjects.into_iter().map(|(id, name)| [Value::text(id), Value::text(name)]).collect();
        self.insert("subjects (id, name)", "ON CONFLICT DO NOTHING", subjects).await
    }

    pub async fn name_subject(&self, id: &str, name: &str) -> Result<()> {
        let upsert = "INSERT INTO subjects (id, name) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET name = $2";
        sqlx::query(upsert).bind(id).bind(name).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn keep_subject(&self, id: &str, is_kept: bool) -> Result<()> {
        let update = sqlx::query("UPDATE subjects SET kept = $2 WHERE id = $1");
        update.bind(id).bind(i64::from(is_kept)).execute(&self.pool).await?;
        Ok(())
    }
}
