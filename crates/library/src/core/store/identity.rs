//! Whether the database still holds the library that this process opened.
//!
//! A process keeps part of the library in memory, so it must stop once that library is replaced or migrated.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicI64, Ordering};

use sqlx::AnyExecutor;

use super::examples::ExampleState;
use super::migrate::FORMAT;
use super::{Reader, Result};

pub(super) const READ: &str = "SELECT id, last_change, (SELECT MAX(version) FROM format) FROM library";
/// Gives the row as it was, and holds it until the transaction ends.
pub(super) const BUMP: &str =
    "UPDATE library SET last_change = last_change + 1 RETURNING id, last_change - 1, (SELECT MAX(version) FROM format)";

#[derive(Default)]
pub struct Identity {
    /// As it was first read.
    id: OnceLock<String>,
    latest_change: AtomicI64,
}

impl Identity {
    pub(super) fn note_change(&self, change: i64) {
        self.latest_change.fetch_max(change, Ordering::AcqRel);
    }
}

/// A library's id. A migration adds a dot and its format to the stored one, and a restore replaces all of it.
pub fn library_id(stored: &str) -> &str {
    stored.split_once('.').map_or(stored, |(id, _)| id)
}

impl Reader {
    /// The library's id, and what has become of its examples. From now on, any other library is refused.
    pub async fn identity(&self) -> Result<(String, ExampleState)> {
        let (id, examples): (String, String) =
            sqlx::query_as("SELECT id, examples FROM library").fetch_one(&self.pool).await?;
        Ok((library_id(self.identity.id.get_or_init(|| id)).to_owned(), ExampleState::parse(&examples)))
    }

    /// It fails for good once the library is not the one that was opened.
    pub async fn last_change(&self) -> Result<i64> {
        if let Some(change) = self.change_before_write {
            return Ok(change);
        }
        // Every request comes by here, so a library that was opened on a full disk takes writes once there is room.
        self.pool.link.make_writable().await.ok();
        self.checked_change(READ, &self.pool).await
    }

    /// The last change that this process has read or made. Each request of an agent begins by reading it.
    pub fn last_seen_change(&self) -> i64 {
        self.identity.latest_change.load(Ordering::Acquire)
    }

    pub(super) fn is_identified(&self) -> bool {
        self.identity.id.get().is_some()
    }

    /// Runs [`READ`] or [`BUMP`], and returns the last change that was committed.
    pub(super) async fn checked_change(&self, sql: &'static str, executor: impl AnyExecutor<'_>) -> Result<i64> {
        // Read first, since another request may see a later change while this query runs.
        let seen = self.last_seen_change();
        let (id, change, format): (String, i64, i64) = sqlx::query_as(sql).fetch_one(executor).await?;
        let how = if format > FORMAT {
            "upgraded by a newer Skilltree"
        } else if self.identity.id.get().is_some_and(|known| *known != id) {
            "restored from a backup or replaced"
        } else if change < seen || format < FORMAT {
            "set back to an earlier state"
        } else {
            self.identity.note_change(change);
            return Ok(change);
        };
        Err(self.pool.link.supersede(how).into())
    }
}
