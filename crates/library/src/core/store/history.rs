//! One skill and its history, read without the catalog, so that the cost does not grow with the library.

use skilltree_model::{HistoryEntry, RevisionId, SkillId};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::changes::Write;
use super::rows::{self, Value};
use super::skills::{COLUMNS, SKILLS, SkillKey, SkillRecord, record};
use super::{Reader, Result, timestamp};

const SELECT_ENTRIES: &str = "SELECT number, revision, author, message, at, purged FROM history";

/// Who made a change to a skill, and what they said of it.
#[derive(Clone, Copy)]
pub struct HistoryNote<'a> {
    pub author: &'a str,
    pub message: &'a str,
    /// Whether the revision came from a source or a file, so that another import may replace it.
    pub is_import: bool,
}

impl<'a> HistoryNote<'a> {
    pub fn edit(author: &'a str, message: &'a str) -> Self {
        Self { author, message, is_import: false }
    }

    pub fn import(author: &'a str, message: &'a str) -> Self {
        Self { author, message, is_import: true }
    }
}

impl Reader {
    pub async fn skill(&self, id: &SkillId) -> Result<Option<SkillRecord>> {
        let sql = format!("SELECT {} FROM {SKILLS} WHERE skills.id = $1", self.packed(COLUMNS));
        rows::bound(sql, [Value::text(id)]).fetch_optional(&self.pool).await?.as_ref().map(record).transpose()
    }

    /// The skills whose name asks for this id, whichever they hold.
    pub async fn namesakes(&self, name: &SkillId) -> Result<Vec<SkillRecord>> {
        self.skills_where("name = $1", Some(Value::text(name))).await
    }

    /// The lowest key that no skill has had. It stays so while a write is open.
    pub async fn next_skill_key(&self) -> Result<SkillKey> {
        let query = sqlx::query_scalar(
            "SELECT COALESCE(MAX(key) + 1, 0) FROM (
                 SELECT MAX(key) AS key FROM skills UNION ALL SELECT MAX(skill) FROM changes WHERE kind = 'removal'
             ) AS used",
        );
        Ok(SkillKey(query.fetch_one(&self.pool).await?))
    }

    /// In milliseconds. Absent while the library has never had a skill.
    pub async fn first_revision_at(&self) -> Result<Option<i64>> {
        Ok(sqlx::query_scalar("SELECT at FROM history ORDER BY skill, number LIMIT 1")
            .fetch_optional(&self.pool)
            .await?)
    }

    /// Newest first.
    pub async fn history(&self, skill: SkillKey) -> Result<Vec<HistoryEntry>> {
        let sql = format!("{SELECT_ENTRIES} WHERE skill = $1 ORDER BY number DESC");
        rows::bound(sql, [Value::integer(skill.0)]).fetch_all(&self.pool).await?.iter().map(history_entry).collect()
    }

    /// The newest entry of the skill's history that has this revision. Its cost does not grow with the history.
    pub async fn last_entry_with(&self, skill: SkillKey, revision: &RevisionId) -> Result<Option<HistoryEntry>> {
        // No index serves an expression, so the search uses that of the revision.
        let sql = format!("{SELECT_ENTRIES} WHERE revision = $1 AND skill + 0 = $2 ORDER BY number DESC LIMIT 1");
        let query = rows::bound(sql, [Value::text(revision), Value::integer(skill.0)]);
        query.fetch_optional(&self.pool).await?.as_ref().map(history_entry).transpose()
    }

    /// Whether an import wrote the skill's latest history entry, and not an edit in Skilltree.
    pub async fn was_last_imported(&self, skill: &SkillRecord) -> Result<bool> {
        let query = sqlx::query("SELECT number FROM history WHERE skill = $1 AND number = $2 AND is_import = 1");
        Ok(query.bind(skill.key.0).bind(skill.revision_number).fetch_optional(&self.pool).await?.is_some())
    }
}

impl Write {
    /// Appends the current revision of each skill to its history.
    pub async fn add_history(&self, skills: Vec<&SkillRecord>, note: HistoryNote<'_>) -> Result<()> {
        let entry = |skill: &SkillRecord| {
            [
                Value::integer(skill.key.0),
                Value::integer(skill.revision_number),
                Value::text(&skill.summary.revision),
                Value::text(note.author),
                Value::text(note.message),
                Value::integer(note.is_import),
                Value::integer(skill.updated_at.as_millisecond()),
            ]
        };
        let entries = skills.into_iter().map(entry).collect();
        self.insert("history (skill, number, revision, author, message, is_import, at)", "", entries).await
    }
}

fn history_entry(row: &AnyRow) -> Result<HistoryEntry> {
    Ok(HistoryEntry {
        number: row.try_get("number")?,
        revision: row.try_get::<&str, _>("revision")?.parse()?,
        author: row.try_get("author")?,
        message: row.try_get("message")?,
        at: timestamp(row.try_get("at")?)?,
        purged: row.try_get::<i64, _>("purged")? != 0,
    })
}
