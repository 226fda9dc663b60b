//! What waits for the owner, and what the owner has decided.

use std::collections::{HashMap, HashSet};

use skilltree_model::RevisionId;

use crate::core::store::changes::Write;
use crate::core::store::rows::Value;
use crate::core::store::skills::SkillKey;
use crate::core::store::{Reader, Result};

impl Reader {
    pub async fn is_withheld(&self, skill: SkillKey, revision: &RevisionId) -> Result<bool> {
        let query = sqlx::query("SELECT skill FROM withheld_revisions WHERE skill = $1 AND revision = $2");
        Ok(query.bind(skill.0).bind(revision.as_str()).fetch_optional(&self.pool).await?.is_some())
    }

    /// Each with the skills for which it is withheld.
    pub async fn withheld_revisions(&self) -> Result<HashMap<RevisionId, HashSet<SkillKey>>> {
        let query = sqlx::query_as::<_, (String, i64)>("SELECT revision, skill FROM withheld_revisions");
        let mut withheld: HashMap<_, HashSet<_>> = HashMap::new();
        for (revision, skill) in query.fetch_all(&self.pool).await? {
            withheld.entry(revision.try_into()?).or_default().insert(SkillKey(skill));
        }
        Ok(withheld)
    }

    /// Each with the lower key first.
    pub async fn kept_pairs(&self) -> Result<HashSet<[SkillKey; 2]>> {
        let query = sqlx::query_as::<_, (i64, i64)>("SELECT first_skill, second_skill FROM kept_pairs");
        Ok(query.fetch_all(&self.pool).await?.into_iter().map(|(a, b)| [SkillKey(a), SkillKey(b)]).collect())
    }
}

impl Write {
    pub async fn withhold(&self, revisions: Vec<(SkillKey, RevisionId)>) -> Result<()> {
        let rows = revisions.into_iter().map(|(skill, revision)| [Value::integer(skill.0), Value::text(revision)]);
        let target = "withheld_revisions (skill, revision)";
        self.insert(target, "ON CONFLICT DO NOTHING", rows.collect()).await
    }

    pub async fn release(&self, skill: SkillKey, revision: &RevisionId) -> Result<()> {
        let query = sqlx::query("DELETE FROM withheld_revisions WHERE skill = $1 AND revision = $2");
        query.bind(skill.0).bind(revision.as_str()).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn set_pair_kept(&self, [first, second]: [SkillKey; 2], is_kept: bool) -> Result<()> {
        let query = sqlx::query(match is_kept {
            true => "INSERT INTO kept_pairs (first_skill, second_skill) VALUES ($1, $2) ON CONFLICT DO NOTHING",
            false => "DELETE FROM kept_pairs WHERE first_skill = $1 AND second_skill = $2",
        });
        query.bind(first.0).bind(second.0).execute(&self.pool).await?;
        Ok(())
    }
}
