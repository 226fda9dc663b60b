//! Skills: what lives beside their files.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skilltree_model::{Filing, RevisionId, Scope, SkillId, SkillState, SkillSummary};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::changes::{ChangeKind, Write};
use super::examples::EXAMPLES_SOURCE;
use super::rows::{self, Value};
use super::{Reader, Result, timestamp};
use crate::core::refused::RefusedPlacements;

/// A skill's permanent identity, which history and events point at. Its id is only a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SkillKey(pub i64);

#[derive(Clone, Debug, PartialEq)]
pub struct SkillRecord {
    pub key: SkillKey,
    pub summary: SkillSummary,
    /// The id that its name asks for, which a namesake may hold.
    pub name: SkillId,
    pub revision_number: i64,
    pub model_may_invoke: bool,
    /// Whether the scope outranks the one in the frontmatter.
    pub owner_set_scope: bool,
    /// Present once an agent has edited the skill.
    pub refused: Option<Box<RefusedPlacements>>,
    /// What the owner or a manifest adds for the router, without touching the files.
    pub routing_notes: String,
    /// What was imported, and the skill's own folder within that.
    pub source: String,
    pub origin: String,
    pub updated_at: Timestamp,
}

impl SkillRecord {
    pub fn is_example(&self) -> bool {
        self.source == EXAMPLES_SOURCE
    }

    /// An archived skill stays so.
    pub fn set_held(&mut self, is_held: bool) {
        if self.summary.state != SkillState::Archived {
            self.summary.state = if is_held { SkillState::Held } else { SkillState::Active };
        }
    }
}

pub(super) const SKILLS: &str = "skills JOIN revisions ON revisions.id = revision";
pub(super) const COLUMNS: &str =
    "key, skills.id, name, title, revision, revision_number, state, category, branch, filing,
    scope, owner_set_scope, project, source, origin, updated_at, description, version, model_may_invoke, routing_notes,
    is_workflow, refused";

/// [`COLUMNS`], in their order. The saved catalog has these too, so a change here needs a new layout there.
#[derive(Serialize, Deserialize)]
pub(super) struct Packed {
    key: i64,
    pub id: SkillId,
    name: SkillId,
    pub title: String,
    revision: RevisionId,
    revision_number: i64,
    state: SkillState,
    category: String,
    branch: String,
    filing: Filing,
    scope: Scope,
    owner_set_scope: u8,
    project: Option<String>,
    source: String,
    origin: String,
    updated_at: i64,
    description: String,
    version: Option<String>,
    model_may_invoke: u8,
    routing_notes: String,
    is_workflow: u8,
    refused: Option<String>,
}

impl Reader {
    /// The skills for which `condition` holds, given `value` as `$1`, in order of key.
    pub(super) async fn skills_where(&self, condition: &str, value: Option<Value>) -> Result<Vec<SkillRecord>> {
        let sql = format!("SELECT {} FROM {SKILLS} WHERE {condition} ORDER BY key", self.packed(COLUMNS));
        rows::bound(sql, value).fetch_all(&self.pool).await?.iter().map(record).collect()
    }
}

impl Write {
    /// Adds or replaces skills, in order, so that one can take the id that an earlier one gives up.
    pub async fn put_skills(&self, skills: &[(SkillRecord, ChangeKind)]) -> Result<()> {
        self.insert(
            "skills (key, id, name, title, revision, revision_number, state, category, branch, filing, scope,
                     owner_set_scope, project, source, origin, updated_at, routing_notes, is_workflow, refused)",
            "ON CONFLICT (key) DO UPDATE SET id = excluded.id, name = excluded.name, title = excluded.title,
                revision = excluded.revision, revision_number = excluded.revision_number, state = excluded.state,
                category = excluded.category, branch = excluded.branch, filing = excluded.filing,
                scope = excluded.scope, owner_set_scope = excluded.owner_set_scope, project = excluded.project,
                source = excluded.source, origin = excluded.origin, updated_at = excluded.updated_at,
                routing_notes = excluded.routing_notes, refused = excluded.refused",
            skills.iter().map(|(skill, _)| row(skill)).collect::<Result<_>>()?,
        )
        .await?;
        self.note(skills.iter().map(|(skill, kind)| (*kind, Some(skill.key))).collect()).await
    }
}

fn row(skill: &SkillRecord) -> Result<[Value; 19]> {
    let summary = &skill.summary;
    Ok([
        Value::integer(skill.key.0),
        Value::text(&summary.id),
        Value::text(&skill.name),
        Value::text(&summary.title),
        Value::text(&summary.revision),
        Value::integer(skill.revision_number),
        Value::text(summary.state),
        Value::text(&summary.category),
        Value::text(&summary.branch),
        Value::text(summary.filing),
        Value::text(summary.scope),
        Value::integer(skill.owner_set_scope),
        Value::Text(summary.project.clone()),
        Value::text(&skill.source),
        Value::text(&skill.origin),
        Value::integer(skill.updated_at.as_millisecond()),
        Value::text(&skill.routing_notes),
        Value::integer(summary.is_workflow),
        Value::Text(skill.refused.as_ref().map(serde_json::to_string).transpose()?),
    ])
}

/// From a row that begins with [`COLUMNS`], packed.
pub(super) fn record(row: &AnyRow) -> Result<SkillRecord> {
    serde_json::from_str::<Packed>(row.try_get(0)?)?.unpack()
}

impl Packed {
    pub(super) fn unpack(self) -> Result<SkillRecord> {
        let Self { id, title, revision, state, category, branch, filing, scope, project, description, version, .. } =
            self;
        let is_workflow = self.is_workflow != 0;
        Ok(SkillRecord {
            key: SkillKey(self.key),
            summary: SkillSummary {
                id,
                title,
                description,
                version,
                revision,
                category,
                branch,
                filing,
                scope,
                state,
                project,
                is_workflow,
            },
            name: self.name,
            revision_number: self.revision_number,
            owner_set_scope: self.owner_set_scope != 0,
            refused: self.refused.as_deref().map(serde_json::from_str).transpose()?,
            source: self.source,
            origin: self.origin,
            updated_at: timestamp(self.updated_at)?,
            model_may_invoke: self.model_may_invoke != 0,
            routing_notes: self.routing_notes,
        })
    }
}
