//! What was found in each skill's revision, kept so that it is read only once.

use std::collections::HashMap;

use skilltree_model::{RevisionId, SkillCheck};
use skilltree_router::Sketch;
use sqlx::Row;

use crate::core::store::rows::{self, Value};
use crate::core::store::skills::SkillKey;
use crate::core::store::{Reader, Result, Store};

/// Raise it whenever a check, a finding or a sketch would come out differently, and every skill is read again.
const RULES: i64 = 2;

pub struct Inspection {
    pub revision: RevisionId,
    pub check: SkillCheck,
    pub sketch: Sketch,
}

impl Reader {
    /// A row that cannot be read counts as missing, since it can be made again.
    pub async fn inspections(&self, skills: &[SkillKey]) -> Result<HashMap<SkillKey, Inspection>> {
        let sql = format!(
            "SELECT skill, revision, sketch, detail FROM inspections WHERE rules = {RULES} AND skill IN {}",
            rows::placeholders(0, skills.len())
        );
        let rows = rows::bound(sql, skills.iter().map(|key| Value::integer(key.0))).fetch_all(&self.pool).await?;
        let entry = |row: sqlx::any::AnyRow| {
            let inspection = Inspection {
                revision: row.try_get::<String, _>(1).ok()?.try_into().ok()?,
                sketch: Sketch::from_bytes(&row.try_get::<Vec<u8>, _>(2).ok()?)?,
                check: serde_json::from_str(row.try_get(3).ok()?).ok()?,
            };
            Some((SkillKey(row.try_get(0).ok()?), inspection))
        };
        Ok(rows.into_iter().filter_map(entry).collect())
    }
}

impl Store {
    /// The skills come in order of key, so that two servers lock PostgreSQL's rows in the same order.
    pub async fn save_inspections(&self, inspections: &[(SkillKey, Inspection)]) -> Result<()> {
        let row = |(skill, Inspection { revision, check, sketch }): &(SkillKey, Inspection)| {
            let (sketch, detail) = (Value::Bytes(sketch.to_bytes()), Value::text(serde_json::to_string(check)?));
            Ok([Value::integer(skill.0), Value::text(revision), Value::integer(RULES), sketch, detail])
        };
        let rows = inspections.iter().map(row).collect::<Result<_>>()?;
        let replace = "ON CONFLICT (skill) DO UPDATE SET revision = excluded.revision, rules = excluded.rules,
                       sketch = excluded.sketch, detail = excluded.detail";
        let mut transaction = self.begin(&self.writer).await?;
        rows::insert(&mut transaction, "inspections (skill, revision, rules, sketch, detail)", replace, rows).await?;
        Ok(transaction.commit().await?)
    }
}
