//! What lives beside a workflow's files, and its runs.

mod runs;

use std::collections::BTreeSet;

use skilltree_model::SkillId;
use skilltree_model::workflow::Layout;
use sqlx::Row;

pub use self::runs::StoredRun;
use super::changes::Write;
use super::rows::{self, Value};
use super::skills::{COLUMNS, SKILLS, SkillKey, SkillRecord, record};
use super::{Reader, Result};

impl Reader {
    /// Read through an index of their own, so the cost does not grow with the library.
    pub async fn workflows(&self) -> Result<Vec<SkillRecord>> {
        self.skills_where("is_workflow = 1", None).await
    }

    pub async fn workflows_naming(&self, skill: &SkillId) -> Result<Vec<SkillRecord>> {
        self.skills_where("key IN (SELECT workflow FROM workflow_skills WHERE skill_id = $1)", Some(Value::text(skill)))
            .await
    }

    /// Each workflow with each skill that its steps name.
    pub async fn workflow_steps(&self) -> Result<Vec<(SkillKey, SkillRecord)>> {
        let sql = format!(
            "SELECT {}, workflow FROM {SKILLS} JOIN workflow_skills ON skill_id = skills.id",
            self.packed(COLUMNS)
        );
        let rows = rows::bound(sql, []).fetch_all(&self.pool).await?;
        rows.iter().map(|row| Ok((SkillKey(row.try_get("workflow")?), record(row)?))).collect()
    }

    pub async fn skill_by_key(&self, key: SkillKey) -> Result<SkillRecord> {
        Ok(self.skills_where("key = $1", Some(Value::integer(key.0))).await?.pop().ok_or(sqlx::Error::RowNotFound)?)
    }

    pub async fn workflow_layout(&self, workflow: SkillKey) -> Result<Layout> {
        let query = sqlx::query_scalar("SELECT layout FROM workflow_layouts WHERE workflow = $1").bind(workflow.0);
        let layout: Option<String> = query.fetch_optional(&self.pool).await?;
        Ok(layout.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default())
    }
}

impl Write {
    pub async fn put_workflow_layout(&self, workflow: SkillKey, layout: &Layout) -> Result<()> {
        let row = [Value::integer(workflow.0), Value::text(serde_json::to_string(layout)?)];
        let on_conflict = "ON CONFLICT (workflow) DO UPDATE SET layout = excluded.layout";
        self.insert("workflow_layouts (workflow, layout)", on_conflict, vec![row]).await
    }

    pub async fn put_workflow_skills(&self, workflow: SkillKey, skills: BTreeSet<SkillId>) -> Result<()> {
        let forget = sqlx::query("DELETE FROM workflow_skills WHERE workflow = $1").bind(workflow.0);
        forget.execute(&self.pool).await?;
        let rows = skills.into_iter().map(|id| [Value::integer(workflow.0), Value::text(id)]).collect();
        self.insert("workflow_skills (workflow, skill_id)", "", rows).await
    }
}
