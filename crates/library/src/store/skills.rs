//! Skills: what lives beside their files.

use futures_util::TryStreamExt;
use jiff::Timestamp;
use skilltree_model::{SkillId, SkillSummary};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::rows::{self, Value};
use super::{Result, Store, Touch, Write, timestamp};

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
    /// What the owner or a manifest adds for the router, without touching the files.
    pub routing_notes: String,
    /// What was imported, and the skill's own folder within that.
    pub source: String,
    pub origin: String,
    pub updated_at: Timestamp,
}

macro_rules! select_skills {
    ($filter:literal $(, also $columns:literal)?) => {
        concat!(
            "SELECT key, skills.id, name, title, revision, revision_number, state, category, branch, filing, scope,
                    owner_set_scope, project, source, origin, updated_at, description, version, model_may_invoke,
                    routing_notes, is_workflow",
            $(", ", $columns,)?
            " FROM skills JOIN revisions ON revisions.id = revision ",
            $filter
        )
    };
}
pub(super) use select_skills;

impl Store {
    /// The skills that changed after `change`; all of them after change 0.
    pub async fn skills_changed_since(&self, change: i64) -> Result<Vec<SkillRecord>> {
        let query = match change {
            0 => sqlx::query(select_skills!("")),
            _ => sqlx::query(select_skills!("WHERE key IN (SELECT skill FROM changes WHERE change > $1)")).bind(change),
        };
        let mut rows = query.fetch(&self.readers);
        let mut records = Vec::new();
        while let Some(row) = rows.try_next().await? {
            records.push(record(&row)?);
        }
        Ok(records)
    }
}

impl Write {
    /// Adds or replaces skills, in order, so that one can take the id that an earlier one gives up.
    pub async fn put_skills(&mut self, skills: &[(SkillRecord, Touch)]) -> Result<()> {
        rows::insert(
            &mut self.transaction,
            "skills (key, id, name, title, revision, revision_number, state, category, branch, filing, scope,
                     owner_set_scope, project, source, origin, updated_at, routing_notes, is_workflow)",
            "ON CONFLICT (key) DO UPDATE SET id = excluded.id, name = excluded.name, title = excluded.title,
                revision = excluded.revision, revision_number = excluded.revision_number, state = excluded.state,
                category = excluded.category, branch = excluded.branch, filing = excluded.filing,
                scope = excluded.scope, owner_set_scope = excluded.owner_set_scope, project = excluded.project,
                source = excluded.source, origin = excluded.origin, updated_at = excluded.updated_at,
                routing_notes = excluded.routing_notes",
            skills.iter().map(|(skill, _)| row(skill)).collect(),
        )
        .await?;
        self.note(skills.iter().map(|(skill, touch)| (touch.kind(), Some(skill.key))).collect()).await
    }

    /// Appends the current revision of each skill to its history.
    pub async fn add_history(&mut self, skills: Vec<&SkillRecord>, author: &str, message: &str) -> Result<()> {
        let entry = |skill: &SkillRecord| {
            [
                Value::integer(skill.key.0),
                Value::integer(skill.revision_number),
                Value::text(&skill.summary.revision),
                Value::text(author),
                Value::text(message),
                Value::integer(skill.updated_at.as_millisecond()),
            ]
        };
        let entries = skills.into_iter().map(entry).collect();
        rows::insert(&mut self.transaction, "history (skill, number, revision, author, message, at)", "", entries).await
    }
}

fn row(skill: &SkillRecord) -> [Value; 18] {
    let summary = &skill.summary;
    [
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
    ]
}

pub(super) fn record(row: &AnyRow) -> Result<SkillRecord> {
    let text = |column: usize| row.try_get::<&str, _>(column);
    let number = |column: usize| row.try_get::<i64, _>(column);
    Ok(SkillRecord {
        key: SkillKey(number(0)?),
        summary: SkillSummary {
            id: text(1)?.parse()?,
            title: row.try_get(3)?,
            revision: text(4)?.parse()?,
            state: text(6)?.parse()?,
            category: row.try_get(7)?,
            branch: row.try_get(8)?,
            filing: text(9)?.parse()?,
            scope: text(10)?.parse()?,
            project: row.try_get(12)?,
            description: row.try_get(16)?,
            version: row.try_get(17)?,
            is_workflow: number(20)? != 0,
        },
        name: text(2)?.parse()?,
        revision_number: number(5)?,
        owner_set_scope: number(11)? != 0,
        source: row.try_get(13)?,
        origin: row.try_get(14)?,
        updated_at: timestamp(number(15)?)?,
        model_may_invoke: number(18)? != 0,
        routing_notes: row.try_get(19)?,
    })
}
