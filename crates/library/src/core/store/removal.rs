//! Deleting skills, and what is kept so that they stay deleted.

use std::collections::HashSet;

use skilltree_model::ContentHash;

use super::changes::{ChangeKind, Write};
use super::rows::Value;
use super::skills::SkillKey;
use super::{Reader, Result};

/// What refers to a skill, in an order that no foreign key objects to.
const DELETIONS: [&str; 17] = [
    "DELETE FROM run_events WHERE run IN (SELECT id FROM runs WHERE workflow = $1)",
    "DELETE FROM runs WHERE workflow = $1",
    "DELETE FROM workflow_layouts WHERE workflow = $1",
    "DELETE FROM workflow_skills WHERE workflow = $1",
    "DELETE FROM bundle_skills WHERE skill = $1",
    "DELETE FROM profile_skills WHERE skill = $1",
    "DELETE FROM proposals WHERE skill = $1",
    "DELETE FROM lineages WHERE skill = $1",
    "DELETE FROM example_tasks WHERE skill = $1",
    "DELETE FROM trigger_tests WHERE skill = $1",
    "DELETE FROM lessons WHERE skill = $1",
    "DELETE FROM kept_pairs WHERE first_skill = $1 OR second_skill = $1",
    "DELETE FROM withheld_revisions WHERE skill = $1",
    "DELETE FROM inspections WHERE skill = $1",
    "DELETE FROM events WHERE skill = $1",
    "DELETE FROM history WHERE skill = $1",
    "DELETE FROM skills WHERE key = $1",
];

impl Reader {
    pub async fn skills_removed_since(&self, change: i64) -> Result<Vec<SkillKey>> {
        let query = sqlx::query_scalar("SELECT skill FROM changes WHERE change > $1 AND kind = 'removal'");
        Ok(query.bind(change).fetch_all(&self.pool).await?.into_iter().map(SkillKey).collect())
    }

    /// The places that removed skills came from.
    pub async fn removed_origins(&self) -> Result<HashSet<String>> {
        let query = sqlx::query_scalar::<_, String>("SELECT origin FROM removed_origins");
        Ok(query.fetch_all(&self.pool).await?.into_iter().collect())
    }
}

impl Write {
    /// Also deletes the revisions and files that no other skill has.
    pub async fn remove_skills(&self, skills: &[SkillKey], origins: Vec<String>) -> Result<()> {
        let mut revisions = HashSet::new();
        for skill in skills {
            let sql =
                "SELECT revision FROM history WHERE skill = $1 UNION SELECT revision FROM proposals WHERE skill = $1";
            revisions.extend(sqlx::query_scalar::<_, String>(sql).bind(skill.0).fetch_all(&self.pool).await?);
            for sql in DELETIONS {
                sqlx::query(sql).bind(skill.0).execute(&self.pool).await?;
            }
        }
        let (unused, kept): (Vec<_>, Vec<_>) =
            self.all_revisions().await?.into_iter().partition(|it| !it.is_referenced && revisions.contains(&it.id));
        for revision in &unused {
            sqlx::query("DELETE FROM revisions WHERE id = $1").bind(&revision.id).execute(&self.pool).await?;
        }
        let [unused, kept]: [HashSet<&ContentHash>; 2] =
            [&unused, &kept].map(|revisions| revisions.iter().flat_map(|it| &it.files).map(|it| &it.sha256).collect());
        self.erase_files(&(&unused - &kept), &kept).await?;

        let origins = origins.into_iter().map(|origin| [Value::text(origin)]).collect();
        self.insert("removed_origins (origin)", "ON CONFLICT DO NOTHING", origins).await?;
        let kinds = [ChangeKind::Removal, ChangeKind::Text];
        self.note(skills.iter().flat_map(|skill| kinds.map(|kind| (kind, Some(*skill)))).collect()).await
    }

    /// Lets skills that were imported again follow their sources as before.
    pub async fn forget_removals(&self) -> Result<()> {
        let sql = "DELETE FROM removed_origins WHERE origin IN (SELECT origin FROM skills)";
        Ok(sqlx::query(sql).execute(&self.pool).await.map(drop)?)
    }
}
