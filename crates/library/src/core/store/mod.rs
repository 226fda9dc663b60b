//! All of the SQL, each query written once for SQLite and PostgreSQL.

mod access;
pub mod agents;
pub mod backup;
mod catalog;
mod changes;
mod connect;
pub mod events;
mod examples;
mod files;
mod format_3;
pub mod health;
mod history;
mod identity;
pub mod jobs;
mod lessons;
mod link;
mod lookup;
mod migrate;
mod network_disk;
mod packed;
mod pool;
mod postgres;
mod profiles;
mod proposals;
mod purge;
mod removal;
mod revisions;
mod rewrite;
mod rights;
mod routing;
mod rows;
mod skills;
pub mod sources;
mod sqlite_file;
pub mod subjects;
pub mod workflows;

use std::ops::Deref;
use std::sync::Arc;

use jiff::Timestamp;
use skilltree_model::StorageFault;
use sqlx::{Any, Transaction};

pub use self::access::{PassHolder, PassKind};
pub use self::catalog::CatalogEntry;
pub use self::changes::{ChangeKind, Write};
pub use self::connect::{SQLITE_FILE, SQLITE_LOG};
pub use self::events::{EventFilter, StoredEvent, change};
pub use self::examples::{EXAMPLES_SOURCE, ExampleState};
pub use self::files::{Reliance, Staging};
pub use self::history::HistoryNote;
use self::identity::Identity;
pub use self::identity::library_id;
pub use self::lessons::StoredLesson;
pub use self::lookup::{no_skill, single};
pub use self::network_disk::refuse_network_disk;
use self::pool::Pool;
pub use self::proposals::{ProposalFilter, StoredProposal};
pub use self::purge::StoredRevision;
pub use self::revisions::SkillText;
use self::rights::WorkflowSteps;
pub use self::rights::no_such;
pub use self::routing::{SavedProvider, StoredExample};
pub use self::skills::{SkillKey, SkillRecord};

/// Every query that only reads. Both [`Store`] and [`Write`] are one.
#[derive(Clone)]
pub struct Reader {
    dialect: Dialect,
    pool: Pool,
    identity: Arc<Identity>,
    workflow_steps: Arc<tokio::sync::Mutex<WorkflowSteps>>,
    /// Present within a write, whose own number must not count until it commits.
    change_before_write: Option<i64>,
}

/// The database of one library. Clones share their connections.
#[derive(Clone)]
pub struct Store {
    reader: Reader,
    /// For activity and staged files, which must survive a killed process but need not wait for the disk.
    writer: Pool,
    /// For changes, which are on disk before they are acknowledged.
    synced_writer: Pool,
    backlog: Arc<events::Backlog>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Sqlite,
    Postgres,
}

impl Deref for Store {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.reader
    }
}

impl Store {
    pub async fn close(&self) {
        // A connection that waits for another process's lock would not close before it had the lock.
        if !self.backlog.finish().await {
            let pools = [&self.pool, &self.writer, &self.synced_writer];
            return pools.into_iter().for_each(Pool::close_without_waiting);
        }
        for pool in [&self.pool, &self.writer, &self.synced_writer] {
            pool.close().await;
        }
        if let Some(file) = &self.pool.link.file {
            file.close().await;
        }
    }

    /// Resolves during an outage, and not before.
    pub async fn outage(&self) -> skilltree_model::Error {
        StoreError::from(self.pool.link.outage().await).into()
    }

    async fn begin(&self, pool: &Pool) -> Result<Transaction<'static, Any>> {
        let mut transaction = self.begin_unchecked(pool).await?;
        if self.is_identified() {
            self.checked_change(identity::READ, &mut *transaction).await?;
        }
        Ok(transaction)
    }

    async fn begin_unchecked(&self, pool: &Pool) -> Result<Transaction<'static, Any>> {
        pool.link.make_writable().await?;
        Ok(match self.dialect {
            // A deferred transaction fails at once, without waiting, if another process writes first.
            Dialect::Sqlite => pool.begin_with("BEGIN IMMEDIATE").await?,
            // A server that is cut off in the middle of a write must not keep the others waiting for ever.
            Dialect::Postgres => {
                pool.begin_with("BEGIN; SET LOCAL idle_in_transaction_session_timeout = '2min'").await?
            }
        })
    }
}

type Result<T> = std::result::Result<T, StoreError>;

/// Lets `?` turn a failure of the driver into the model's error, which knows no driver.
pub struct StoreError(skilltree_model::Error);

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        match &error {
            sqlx::Error::Configuration(inner) => inner.downcast_ref().cloned(),
            _ => None,
        }
        .map_or_else(|| Self(driver_failure(&error)), Self)
    }
}

/// Passes an error of ours through the driver, to come out of [`StoreError`] as it went in.
fn through_driver(error: skilltree_model::Error) -> sqlx::Error {
    sqlx::Error::Configuration(Box::new(error))
}

fn driver_failure(error: &sqlx::Error) -> skilltree_model::Error {
    let code = error.as_database_error().and_then(|refusal| refusal.code());
    skilltree_model::Error::Database { cause: cause_of(error), fault: code.and_then(|code| fault_of(&code)) }
}

/// PostgreSQL's codes have five characters. SQLite's are shorter numbers, whose low byte is the kind of failure.
fn fault_of(code: &str) -> Option<StorageFault> {
    if code.len() == 5 {
        return (code == "53100").then_some(StorageFault::DiskFull);
    }
    match code.parse::<u16>().ok()? & 0xff {
        5 | 6 => Some(StorageFault::Busy),
        8 | 10 | 14 => Some(StorageFault::Unwritable),
        11 | 26 => Some(StorageFault::Damaged),
        13 => Some(StorageFault::DiskFull),
        _ => None,
    }
}

/// Without the driver's preamble.
fn cause_of(error: &sqlx::Error) -> String {
    match error {
        sqlx::Error::Database(refusal) => refusal.message().to_owned(),
        sqlx::Error::Io(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => "it hung up".to_owned(),
        sqlx::Error::Io(cause) => cause.to_string(),
        other => other.to_string(),
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self(skilltree_model::Error::database(error))
    }
}

impl From<skilltree_model::Error> for StoreError {
    fn from(error: skilltree_model::Error) -> Self {
        Self(error)
    }
}

impl From<StoreError> for skilltree_model::Error {
    fn from(error: StoreError) -> Self {
        error.0
    }
}

/// Times are stored as milliseconds since 1970, since the two databases share no type for them.
fn timestamp(milliseconds: i64) -> Result<Timestamp> {
    Ok(Timestamp::from_millisecond(milliseconds).map_err(skilltree_model::Error::database)?)
}

/// The present, as precisely as it is stored.
pub fn now() -> Timestamp {
    let now = Timestamp::now();
    Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
}
