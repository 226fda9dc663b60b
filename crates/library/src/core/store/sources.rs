//! Remembered sources, and where each skill came from.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skilltree_model::{Conflict, Provenance, RevisionId, Scope, SkillId, SkillState, SourceKind};

use super::changes::Write;
use super::packed::PerSkill;
use super::rows::Value;
use super::skills::{SkillKey, SkillRecord};
use super::{Reader, Result, Store};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceRecord {
    pub address: String,
    pub kind: SourceKind,
    /// Shared by the sources that were imported together, whose copies go on competing.
    pub group: String,
    /// What its new skills get.
    pub scope: Option<Scope>,
    pub project: Option<String>,
    /// Where a manifest's relative paths start.
    pub working_folder: Option<PathBuf>,
    /// The paths in it that the owner did not choose.
    pub skipped: Vec<String>,
    /// Absent if all of its skills are taken, also new ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choice: Option<SkillChoice>,
    pub commit: Option<String>,
    pub is_watched: bool,
    pub added_at: Timestamp,
}

/// Which of a source's skills the owner wants, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SkillChoice {
    pub chosen: BTreeSet<SkillId>,
    /// The others that the owner has been told of.
    pub declined: BTreeSet<SkillId>,
}

/// All that a source says a skill should be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceVersion {
    pub revision: RevisionId,
    pub name: SkillId,
    pub title: String,
    pub category: Option<String>,
    pub branch: Option<String>,
    pub scope: Option<Scope>,
    pub routing_notes: String,
    /// The state that it had in the library that exported it. Absent unless the source is an export.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exported_as: Option<SkillState>,
}

/// What tells a change in a skill's source from one made in Skilltree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    /// The last offer that was taken, or that the owner declined.
    pub imported: SourceVersion,
    /// A later one, which met an edit.
    pub pending: Option<SourceVersion>,
    /// The origins of copies that were put aside for another source, which an update must not bring back.
    pub replaced: Vec<String>,
    pub provenance: Provenance,
}

impl Lineage {
    /// The offer that the skill last agreed with. Restoring a pending one is a way to take it.
    pub fn base(&self, current: &RevisionId) -> &SourceVersion {
        self.pending.as_ref().filter(|pending| pending.revision == *current).unwrap_or(&self.imported)
    }

    pub fn conflict(&self, skill: &SkillRecord) -> Option<Conflict> {
        let pending = self.pending.as_ref().filter(|pending| pending.revision != skill.summary.revision)?;
        Some(Conflict {
            id: skill.summary.id.clone(),
            edited_revision: skill.summary.revision.clone(),
            source_revision: pending.revision.clone(),
        })
    }
}

impl Reader {
    /// In order of address.
    pub async fn sources(&self) -> Result<Vec<SourceRecord>> {
        let details: Vec<String> = sqlx::query_scalar("SELECT detail FROM sources").fetch_all(&self.pool).await?;
        let sources = details.iter().map(|detail| serde_json::from_str(detail));
        let mut sources: Vec<SourceRecord> = sources.collect::<serde_json::Result<_>>()?;
        sources.sort_by(|a, b| a.address.cmp(&b.address));
        Ok(sources)
    }

    pub async fn lineage(&self, skill: SkillKey) -> Result<Option<Lineage>> {
        let query = sqlx::query_scalar("SELECT detail FROM lineages WHERE skill = $1").bind(skill.0);
        let detail: Option<String> = query.fetch_optional(&self.pool).await?;
        Ok(detail.as_deref().map(serde_json::from_str).transpose()?)
    }

    pub async fn lineages(&self) -> Result<HashMap<SkillKey, Lineage>> {
        self.lineages_from("(SELECT skill AS key, detail FROM lineages) AS chosen").await
    }

    pub async fn pending_lineages(&self) -> Result<HashMap<SkillKey, Lineage>> {
        self.lineages_from("(SELECT skill AS key, detail FROM lineages WHERE has_pending = 1) AS chosen").await
    }

    /// At least those that name a git commit.
    pub async fn lineages_with_commit(&self) -> Result<HashMap<SkillKey, Lineage>> {
        self.lineages_from(r#"(SELECT skill AS key, detail FROM lineages WHERE detail LIKE '%"commit":"%') AS chosen"#)
            .await
    }

    async fn lineages_from(&self, tables: &'static str) -> Result<HashMap<SkillKey, Lineage>> {
        let mut lineages = HashMap::new();
        let take = |(skill, detail): (i64, String)| {
            lineages.insert(SkillKey(skill), serde_json::from_str(&detail)?);
            Ok(())
        };
        self.rows_changed_since(PerSkill { columns: "key, detail", tables }, 0, take).await?;
        Ok(lineages)
    }
}

impl Store {
    pub fn is_closed(&self) -> bool {
        self.pool.is_closed()
    }
}

impl Write {
    pub async fn put_sources(&self, sources: &[SourceRecord]) -> Result<()> {
        let row =
            |source: &SourceRecord| Ok([Value::text(&source.address), Value::text(serde_json::to_string(source)?)]);
        let rows = sources.iter().map(row).collect::<Result<_>>()?;
        let replace = "ON CONFLICT (address) DO UPDATE SET detail = excluded.detail";
        self.insert("sources (address, detail)", replace, rows).await
    }

    pub async fn remove_source(&self, address: &str) -> Result<()> {
        sqlx::query("DELETE FROM sources WHERE address = $1").bind(address).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn put_lineages(&self, lineages: Vec<(SkillKey, Lineage)>) -> Result<()> {
        let row = |(skill, lineage): (SkillKey, Lineage)| {
            let detail = Value::text(serde_json::to_string(&lineage)?);
            Ok([Value::integer(skill.0), Value::integer(lineage.pending.is_some()), detail])
        };
        let rows = lineages.into_iter().map(row).collect::<Result<_>>()?;
        let replace = "ON CONFLICT (skill) DO UPDATE SET has_pending = excluded.has_pending, detail = excluded.detail";
        self.insert("lineages (skill, has_pending, detail)", replace, rows).await
    }
}
