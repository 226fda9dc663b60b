//! Writes, and the table of changes that tells each process what to refresh.

use std::ops::Deref;
use std::time::Duration;

use tokio::sync::Notify;

use super::rows::{self, Value};
use super::skills::SkillKey;
use super::sqlite_file::SqliteFile;
use super::{Reader, Result, Store, identity};
use crate::core::caller::{Caller, Permit};

/// What a write changed, which tells each process what to load again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    /// A skill's record, but nothing that the router reads.
    Record,
    /// A skill's revision or its state, so that it must be indexed anew.
    Text,
    Purge,
    /// The skill is gone. This row is all that is left of it, and keeps its key from being given to another.
    Removal,
    ExampleTask,
    Provider,
    Key,
}

/// Wakes the watcher as soon as this process has committed something.
#[derive(Default)]
pub struct Commits {
    pub of_changes: Notify,
    pub of_activity: Notify,
}

/// One change to the library. Writes take turns, so changes are numbered in the order in which they commit.
///
/// It has every query of a [`Reader`], and those see what it has written so far.
pub struct Write {
    reader: Reader,
    /// With the rights that it has during this write. Events and history name it.
    pub caller: Caller,
    change: i64,
}

impl Reader {
    /// The latest purge after `change`, if there was one.
    pub async fn last_purge_since(&self, change: i64) -> Result<Option<i64>> {
        let query = sqlx::query_scalar("SELECT MAX(change) FROM changes WHERE change > $1 AND kind = 'purge'");
        Ok(query.bind(change).fetch_one(&self.pool).await?)
    }

    /// Whether a purge or a removal after `change` may have erased files.
    pub async fn has_erased_since(&self, change: i64) -> Result<bool> {
        Ok(self.last_purge_since(change).await?.is_some() || !self.skills_removed_since(change).await?.is_empty())
    }

    /// The skills that have lost a revision to a purge after `change`.
    pub async fn skills_purged_since(&self, change: i64) -> Result<Vec<SkillKey>> {
        let sql = "SELECT skill FROM changes WHERE change > $1 AND kind = 'purge' AND skill IS NOT NULL";
        Ok(sqlx::query_scalar(sql).bind(change).fetch_all(&self.pool).await?.into_iter().map(SkillKey).collect())
    }

    /// The skills that must be indexed anew after a change, in order of key.
    pub async fn texts_changed_since(&self, change: i64) -> Result<Vec<SkillKey>> {
        let keys: Vec<i64> =
            sqlx::query_scalar("SELECT DISTINCT skill FROM changes WHERE change > $1 AND kind = 'text' ORDER BY skill")
                .bind(change)
                .fetch_all(&self.pool)
                .await?;
        Ok(keys.into_iter().map(SkillKey).collect())
    }

    pub async fn count_texts_changed_since(&self, change: i64) -> Result<usize> {
        let count: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM changes WHERE change > $1 AND kind = 'text'")
            .bind(change)
            .fetch_one(&self.pool)
            .await?;
        Ok(count as usize)
    }
}

impl Store {
    /// Waits for this write's turn, and then checks the permit again, so that it holds until the commit.
    pub async fn write(&self, permit: &Permit) -> Result<Write> {
        let mut transaction = self.begin_unchecked(&self.synced_writer).await?;
        let last = self.checked_change(identity::BUMP, &mut *transaction).await?;
        let reader =
            Reader { pool: self.pool.within(transaction), change_before_write: Some(last), ..self.reader.clone() };
        let caller = reader.renew(permit).await?;
        permit.check(&caller)?;
        Ok(Write { reader, caller, change: last + 1 })
    }

    pub fn commits(&self) -> &Commits {
        &self.pool.link.commits
    }

    /// False if SQLite's files show, without a query, that no process has written lately.
    pub fn may_have_changed(&self) -> bool {
        self.pool.link.file.as_ref().is_none_or(SqliteFile::may_have_changed)
    }

    /// How long an idle process waits between looks. The timer wakes it twice, and a query three times more.
    pub fn idle_pause(&self) -> Duration {
        Duration::from_secs(if self.pool.link.file.is_some() { 1 } else { 2 })
    }
}

impl Deref for Write {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.reader
    }
}

impl Write {
    pub async fn commit(self) -> Result<()> {
        let link = self.pool.link.clone();
        self.reader.pool.commit().await?;
        self.reader.identity.note_change(self.change);
        link.commits.of_changes.notify_one();
        // A file that was deleted meanwhile takes the write, and nobody would ever read it.
        Ok(link.check_file()?)
    }

    pub(super) async fn insert<const COLUMNS: usize>(
        &self,
        target: &'static str,
        on_conflict: &'static str,
        rows: Vec<[Value; COLUMNS]>,
    ) -> Result<()> {
        rows::insert(&mut **self.pool.transaction().await?, target, on_conflict, rows).await
    }

    pub(super) async fn note(&self, changes: Vec<(ChangeKind, Option<SkillKey>)>) -> Result<()> {
        // These erase text, which the saved catalog may quote.
        if changes.iter().any(|(kind, _)| matches!(kind, ChangeKind::Purge | ChangeKind::Removal)) {
            self.drop_saved_catalog().await?;
        }
        let row = |(kind, skill): (ChangeKind, Option<SkillKey>)| {
            [Value::integer(self.change), Value::text(kind.as_str()), Value::Integer(skill.map(|key| key.0))]
        };
        let rows = changes.into_iter().map(row).collect();
        self.insert("changes (change, kind, skill)", "", rows).await
    }
}

impl ChangeKind {
    fn as_str(self) -> &'static str {
        match self {
            Self::Record => "record",
            Self::Text => "text",
            Self::Purge => "purge",
            Self::Removal => "removal",
            Self::ExampleTask => "example",
            Self::Provider => "provider",
            Self::Key => "key",
        }
    }
}
