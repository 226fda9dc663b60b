//! The names of categories and branches.

use super::rows::{self, Value};
use super::{Result, Store, Write};

impl Store {
    /// The ids and names of the categories and branches that people added.
    pub async fn subjects(&self) -> Result<Vec<(String, String)>> {
        Ok(sqlx::query_as("SELECT id, name FROM subjects").fetch_all(&self.readers).await?)
    }
}

impl Write {
    /// Names categories and branches. One that has a name keeps it.
    pub async fn add_subjects(&mut self, subjects: Vec<(String, String)>) -> Result<()> {
        let subjects = subjects.into_iter().map(|(id, name)| [Value::text(id), Value::text(name)]).collect();
        rows::insert(&mut self.transaction, "subjects (id, name)", "ON CONFLICT DO NOTHING", subjects).await
    }
}
