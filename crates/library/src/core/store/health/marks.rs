//! What purges have erased, kept as hashes.

use skilltree_model::{RevisionId, SkillId};

use crate::core::store::changes::Write;
use crate::core::store::rows::Value;
use crate::core::store::{Reader, Result};

#[derive(Clone)]
pub struct PurgeMark {
    /// The one whose purge left it.
    pub revision: RevisionId,
    /// The SHA-256 of a revision, a file, a line or a word.
    pub digest: String,
    /// It holds for every skill if absent.
    pub skill_name: Option<SkillId>,
}

impl Reader {
    pub async fn purge_marks(&self) -> Result<Vec<PurgeMark>> {
        let query = sqlx::query_as("SELECT revision, digest, skill_name FROM purge_marks");
        let mark = |(revision, digest, name): (String, String, String)| {
            Ok(PurgeMark { revision: revision.try_into()?, digest, skill_name: name.parse().ok() })
        };
        query.fetch_all(&self.pool).await?.into_iter().map(mark).collect()
    }
}

impl Write {
    pub async fn put_purge_marks(&self, marks: &[PurgeMark]) -> Result<()> {
        let row = |mark: &PurgeMark| {
            let name = mark.skill_name.as_ref().map_or("", SkillId::as_str);
            [Value::text(&mark.revision), Value::text(&mark.digest), Value::text(name)]
        };
        let target = "purge_marks (revision, digest, skill_name)";
        self.insert(target, "ON CONFLICT DO NOTHING", marks.iter().map(row).collect()).await
    }

    pub async fn remove_purge_marks(&self, revision: &RevisionId) -> Result<()> {
        let query = sqlx::query("DELETE FROM purge_marks WHERE revision = $1").bind(revision.as_str());
        query.execute(&self.pool).await?;
        Ok(())
    }
}
