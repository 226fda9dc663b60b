//! Writes, and the table of changes that tells each process what to refresh.

use std::sync::Arc;
use std::time::Duration;

use sqlx::{Any, Transaction};

use tokio::sync::Notify;

use super::link::Link;
use super::rows::{self, Value};
use super::sqlite_file::SqliteFile;
use super::{Result, SkillKey, Store, identity};

/// What a write did to a skill.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    /// Its record, but nothing that the router reads.
    Record,
    /// Its revision or its state, so that it must be indexed anew.
    Text,
}

/// One change to the library. Writes take turns, so changes are numbered in the order in which they commit.
pub struct Write {
    pub(super) transaction: Transaction<'static, Any>,
    change: i64,
    link: Arc<Link>,
}

/// Wakes the watcher as soon as this process has committed something.
#[derive(Default)]
pub struct Commits {
    pub of_changes: Notify,
    pub of_activity: Notify,
}

impl Store {
    pub fn commits(&self) -> &Commits {
        &self.readers.link.commits
    }

    /// False if SQLite's files show, without a query, that no process has written lately.
    pub fn may_have_changed(&self) -> bool {
        self.readers.link.file.as_ref().is_none_or(SqliteFile::may_have_changed)
    }

    /// How long an idle process waits between looks. A query wakes it three times, and a look at a file once.
    pub fn idle_pause(&self) -> Duration {
        Duration::from_millis(if self.readers.link.file.is_some() { 500 } else { 1_000 })
    }

    pub async fn write(&self) -> Result<Write> {
        let mut transaction = self.begin_unchecked(&self.synced_writer).await?;
        let change = self.checked_change(identity::BUMP, &mut *transaction).await? + 1;
        Ok(Write { transaction, change, link: self.readers.link.clone() })
    }

    /// The latest purge after `change`, if there was one.
    pub async fn last_purge_since(&self, change: i64) -> Result<Option<i64>> {
        let query = sqlx::query_scalar("SELECT MAX(change) FROM changes WHERE change > $1 AND kind = 'purge'");
        Ok(query.bind(change).fetch_one(&self.readers).await?)
    }

    /// The skills that have lost a revision to a purge after `change`.
    pub async fn skills_purged_since(&self, change: i64) -> Result<Vec<SkillKey>> {
        let sql = "SELECT skill FROM changes WHERE change > $1 AND kind = 'purge' AND skill IS NOT NULL";
        Ok(sqlx::query_scalar(sql).bind(change).fetch_all(&self.readers).await?.into_iter().map(SkillKey).collect())
    }

    /// The skills that must be indexed anew after a change, in order of key.
    pub async fn texts_changed_since(&self, change: i64) -> Result<Vec<SkillKey>> {
        let keys: Vec<i64> =
            sqlx::query_scalar("SELECT DISTINCT skill FROM changes WHERE change > $1 AND kind = 'text' ORDER BY skill")
                .bind(change)
                .fetch_all(&self.readers)
                .await?;
        Ok(keys.into_iter().map(SkillKey).collect())
    }

    pub async fn count_texts_changed_since(&self, change: i64) -> Result<usize> {
        let count: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM changes WHERE change > $1 AND kind = 'text'")
            .bind(change)
            .fetch_one(&self.readers)
            .await?;
        Ok(count as usize)
    }
}

impl Write {
    pub async fn commit(self) -> Result<()> {
        self.transaction.commit().await?;
        self.link.commits.of_changes.notify_one();
        // A file that was deleted meanwhile takes the write, and nobody would ever read it.
        Ok(self.link.check_file()?)
    }

    pub async fn examples(&mut self) -> Result<String> {
        Ok(sqlx::query_scalar("SELECT examples FROM library").fetch_one(&mut *self.transaction).await?)
    }

    pub async fn set_examples(&mut self, examples: &str) -> Result<()> {
        sqlx::query("UPDATE library SET examples = $1").bind(examples).execute(&mut *self.transaction).await?;
        Ok(())
    }

    pub(super) async fn note(&mut self, changes: Vec<(&str, Option<SkillKey>)>) -> Result<()> {
        let row = |(kind, skill): (&str, Option<SkillKey>)| {
            [Value::integer(self.change), Value::text(kind), Value::Integer(skill.map(|key| key.0))]
        };
        let rows = changes.into_iter().map(row).collect();
        rows::insert(&mut self.transaction, "changes (change, kind, skill)", "", rows).await
    }
}

impl Touch {
    pub(super) fn kind(self) -> &'static str {
        match self {
            Self::Record => "record",
            Self::Text => "text",
        }
    }
}
