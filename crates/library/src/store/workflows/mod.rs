//! What lives beside a workflow's files, and its runs.

mod runs;

use std::collections::BTreeSet;

use skilltree_model::SkillId;
use skilltree_model::workflow::Layout;

pub use self::runs::StoredRun;
use super::rows::{self, Value};
use super::skills::{record, select_skills};
use super::{Result, SkillKey, SkillRecord, Store, Write};

impl Store {
    /// Read through an index of their own, so the cost does not grow with the library.
    pub async fn workflows(&self) -> Result<Vec<SkillRecord>> {
        let query = sqlx::query(select_skills!("WHERE is_workflow = 1"));
        query.fetch_all(&self.readers).await?.iter().map(record).collect()
    }

    pub async fn workflows_naming(&self, skill: &SkillId) -> Result<Vec<SkillRecord>> {
        let sql = select_skills!("WHERE key IN (SELECT workflow FROM workflow_skills WHERE skill_id = $1)");
        sqlx::query(sql).bind(skill.as_str()).fetch_all(&self.readers).await?.iter().map(record).collect()
    }

    pub async fn skill_by_key(&self, key: SkillKey) -> Result<SkillRecord> {
        record(&sqlx::query(select_skills!("WHERE key = $1")).bind(key.0).fetch_one(&self.readers).await?)
    }

    pub async fn workflow_layout(&self, workflow: SkillKey) -> Result<Layout> {
        let query = sqlx::query_scalar("SELECT layout FROM workflow_layouts WHERE workflow = $1").bind(workflow.0);
        let layout: Option<String> = query.fetch_optional(&self.readers).await?;
        Ok(layout.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default())
    }
}

impl Write {
    pub async fn put_workflow_layout(&mut self, workflow: SkillKey, layout: &Layout) -> Result<()> {
        let row = [Value::integer(workflow.0), Value::text(serde_json::to_string(layout)?)];
        let on_conflict = "ON CONFLICT (workflow) DO UPDATE SET layout = excluded.layout";
        rows::insert(&mut self.transaction, "workflow_layouts (workflow, layout)", on_conflict, vec![row]).await
    }

    pub async fn put_workflow_skills(&mut self, workflow: SkillKey, skills: BTreeSet<SkillId>) -> Result<()> {
        let forget = sqlx::query("DELETE FROM workflow_skills WHERE workflow = $1").bind(workflow.0);
        forget.execute(&mut *self.transaction).await?;
        let rows = skills.into_iter().map(|id| [Value::integer(workflow.0), Value::text(id)]).collect();
        rows::insert(&mut self.transaction, "workflow_skills (workflow, skill_id)", "", rows).await
    }
}
