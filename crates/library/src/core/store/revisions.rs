//! Immutable revisions.

use std::collections::HashSet;

use skilltree_bundle::Bundle;
use skilltree_model::{Error, FileInfo, RevisionId, SkillId};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::packed::PerSkill;
use super::rows::{self, Value};
use super::skills::{COLUMNS, SKILLS, SkillKey, SkillRecord, record};
use super::{Reader, Result};

pub(super) const TARGET: &str = "revisions (id, description, version, hints, model_may_invoke, instructions, manifest)";

/// The revisions that are in use, each with the skill that has it. Whatever comes to point at revisions belongs here.
pub(super) const LIVE: &str = "(SELECT skill, revision FROM history WHERE purged = 0
    UNION ALL SELECT skill, revision FROM proposals UNION ALL SELECT key, revision FROM skills) AS live";

pub(super) fn row(bundle: &Bundle) -> Result<[Value; 7]> {
    Ok([
        Value::text(&bundle.revision),
        Value::text(&bundle.header.description),
        Value::Text(bundle.header.version.clone()),
        Value::text(&bundle.header.hints),
        Value::integer(bundle.header.model_may_invoke),
        Value::text(&instructions_file(&bundle.files)?.sha256),
        Value::text(serde_json::to_string(&bundle.files)?),
    ])
}

pub struct Revision {
    pub description: String,
    pub version: Option<String>,
    pub files: Vec<FileInfo>,
    pub instructions: String,
}

/// What the router reads of an active skill.
pub struct SkillText {
    pub key: SkillKey,
    pub digest: skilltree_router::ContentDigest,
    pub name: String,
    pub description: String,
    pub hints: String,
    pub instructions: String,
}

impl Reader {
    /// Those of the revisions that are stored already.
    pub async fn known_revisions(&self, ids: Vec<&RevisionId>) -> Result<HashSet<String>> {
        self.revisions_among(ids, "SELECT id FROM revisions WHERE id").await
    }

    /// Those that are in use, and so are whole. One that was only staged may have lost files to a removal or a purge.
    pub async fn live_revisions(&self, ids: Vec<&RevisionId>) -> Result<HashSet<String>> {
        self.revisions_among(ids, &format!("SELECT revision AS id FROM {LIVE} WHERE revision")).await
    }

    async fn revisions_among(&self, ids: Vec<&RevisionId>, select: &str) -> Result<HashSet<String>> {
        if ids.is_empty() {
            return Ok(HashSet::new());
        }
        let sql = format!("{select} IN {}", rows::placeholders(0, ids.len()));
        let query = rows::bound(sql, ids.into_iter().map(Value::text));
        query.fetch_all(&self.pool).await?.iter().map(|row| Ok(row.try_get("id")?)).collect()
    }

    pub async fn manifest(&self, id: &RevisionId) -> Result<Vec<FileInfo>> {
        let query = sqlx::query_scalar("SELECT manifest FROM revisions WHERE id = $1").bind(id.as_str());
        let manifest: String = query.fetch_one(&self.pool).await?;
        Ok(serde_json::from_str(&manifest)?)
    }

    /// The bytes in all files of each skill that changed after `change`, and perhaps of others.
    pub async fn sizes_changed_since(&self, change: i64) -> Result<Vec<(SkillKey, u64)>> {
        #[derive(serde::Deserialize)]
        struct File {
            bytes: u64,
        }
        let mut sizes = Vec::new();
        let take = |(key, manifest): (i64, String)| {
            let files: Vec<File> = serde_json::from_str(&manifest)?;
            sizes.push((SkillKey(key), files.iter().map(|file| file.bytes).sum()));
            Ok(())
        };
        self.rows_changed_since(PerSkill { columns: "key, manifest", tables: SKILLS }, change, take).await?;
        Ok(sizes)
    }

    pub async fn revision(&self, id: &RevisionId) -> Result<Revision> {
        let row = sqlx::query(
            "SELECT description, version, manifest, bytes
             FROM revisions LEFT JOIN chunks ON hash = instructions WHERE id = $1",
        )
        .bind(id.as_str())
        .fetch_one(&self.pool)
        .await?;
        self.revision_in(&row, row.try_get("description")?, row.try_get("version")?).await
    }

    /// A skill with its current revision. One query, since handing a skill over is what agents do most.
    pub async fn skill_with_revision(&self, id: &SkillId) -> Result<Option<(SkillRecord, Revision)>> {
        let sql = format!(
            "SELECT {}, manifest, bytes FROM {SKILLS} LEFT JOIN chunks ON hash = instructions WHERE skills.id = $1",
            self.packed(COLUMNS)
        );
        let Some(row) = rows::bound(sql, [Value::text(id)]).fetch_optional(&self.pool).await? else {
            return Ok(None);
        };
        let skill = record(&row)?;
        let revision = self.revision_in(&row, skill.summary.description.clone(), skill.summary.version.clone()).await?;
        Ok(Some((skill, revision)))
    }

    async fn revision_in(&self, row: &AnyRow, description: String, version: Option<String>) -> Result<Revision> {
        let files = serde_json::from_str(row.try_get("manifest")?)?;
        Ok(Revision { description, version, files, instructions: self.instructions(row).await? })
    }

    /// The texts of those of the skills that are active.
    pub async fn texts(&self, keys: &[SkillKey]) -> Result<Vec<SkillText>> {
        let sql = format!(
            "SELECT key, title, description, hints || '. ' || routing_notes AS hints, instructions, manifest, bytes
             FROM skills JOIN revisions ON revisions.id = revision LEFT JOIN chunks ON hash = instructions
             WHERE state = 'active' AND key IN {}",
            rows::placeholders(0, keys.len())
        );
        let query = rows::bound(sql, keys.iter().map(|key| Value::integer(key.0)));
        self.read_texts(query.fetch_all(&self.pool).await?).await
    }

    /// A skill's text as it would be at another revision, but for its name.
    pub async fn text_at(&self, key: SkillKey, revision: &RevisionId) -> Result<SkillText> {
        let query = sqlx::query(
            "SELECT CAST($1 AS BIGINT) AS key, COALESCE(title, '') AS title, description, instructions, manifest, bytes,
                    hints || '. ' || COALESCE(routing_notes, '') AS hints
             FROM revisions LEFT JOIN skills ON key = $1 LEFT JOIN chunks ON hash = instructions WHERE revisions.id = $2",
        );
        let row = query.bind(key.0).bind(revision.as_str()).fetch_one(&self.pool).await?;
        Ok(self.read_texts(vec![row]).await?.remove(0))
    }

    async fn read_texts(&self, rows: Vec<AnyRow>) -> Result<Vec<SkillText>> {
        let mut texts = Vec::with_capacity(rows.len());
        for row in rows {
            let instructions = self.instructions(&row).await?;
            // Read here and not stored, so that revisions from earlier formats have them too.
            let triggers = skilltree_bundle::trigger_phrases(&instructions);
            texts.push(SkillText {
                instructions,
                key: SkillKey(row.try_get("key")?),
                digest: super::catalog::digest(row.try_get("title")?, row.try_get("instructions")?),
                name: row.try_get("title")?,
                description: row.try_get("description")?,
                hints: format!("{triggers}. {}", row.try_get::<String, _>("hints")?),
            });
        }
        Ok(texts)
    }

    /// `SKILL.md` from a row that has its `manifest` and, if the file is a single chunk, its `bytes`.
    async fn instructions(&self, row: &AnyRow) -> Result<String> {
        let bytes = match row.try_get::<Option<Vec<u8>>, _>("bytes")? {
            Some(bytes) => bytes,
            None => {
                let files: Vec<FileInfo> = serde_json::from_str(row.try_get("manifest")?)?;
                self.read_file(instructions_file(&files)?, 0..u64::MAX).await?
            }
        };
        Ok(skilltree_bundle::decode(&bytes)?.into_owned())
    }
}

fn instructions_file(files: &[FileInfo]) -> Result<&FileInfo> {
    let file = files.iter().find(|file| file.path.is_instructions());
    Ok(file.ok_or_else(|| Error::database("a revision has no SKILL.md"))?)
}
