//! Whether the database can be reached.
//!
//! A statement that waits for a lock looks just like one whose database has gone, so no deadline suits both. When one
//! is slow, a new connection is tried instead. If that fails too, every statement fails at once until one succeeds.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use skilltree_model::Error;
use sqlx::any::AnyConnectOptions;
use sqlx::{ConnectOptions, Connection};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::changes::Commits;
use super::sqlite_file::SqliteFile;
use super::{postgres, through_driver};

/// How long a statement waits before the database is doubted, and the pause between attempts to reach it.
const PROBE_AFTER: Duration = Duration::from_millis(500);
/// Both must fail, since this process may have been the one that stalled.
const FIRST_ATTEMPTS: [Duration; 2] = [Duration::from_millis(1500), Duration::from_secs(3)];
const LATER_ATTEMPT: Duration = Duration::from_secs(5);

pub struct Link {
    /// None for PostgreSQL.
    pub file: Option<SqliteFile>,
    pub options: AnyConnectOptions,
    pub commits: Commits,
    /// The cause of the outage, while there is one. [`Error::Superseded`] never ends.
    outage: watch::Sender<Option<Error>>,
    outages: AtomicU64,
    is_probing: AtomicBool,
}

impl Link {
    pub fn new(options: AnyConnectOptions, file: Option<SqliteFile>) -> Arc<Self> {
        let outage = watch::Sender::new(None);
        let (commits, outages, is_probing) = Default::default();
        Arc::new(Self { file, options, commits, outage, outages, is_probing })
    }

    /// How many outages there have been.
    pub fn outages(&self) -> u64 {
        self.outages.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> sqlx::Result<()> {
        self.check_file()?;
        self.outage.borrow().clone().map_or(Ok(()), |cause| Err(through_driver(cause)))
    }

    /// SQLite goes on using a file that was deleted, and its new connections would open the one in its place.
    pub fn check_file(&self) -> sqlx::Result<()> {
        match self.file.as_ref().is_none_or(SqliteFile::is_in_place) {
            true => Ok(()),
            false => Err(through_driver(self.supersede("deleted, moved or replaced"))),
        }
    }

    /// Begins an outage that lasts as long as this process.
    pub fn supersede(&self, how: &str) -> Error {
        let error = Error::Superseded { how: how.to_owned() };
        self.set_outage(Some(error.clone()));
        error
    }

    pub fn is_read_only(&self) -> bool {
        self.file.as_ref().is_some_and(SqliteFile::is_read_only)
    }

    /// Fails while a library that was opened on a full disk still has no room.
    pub async fn make_writable(&self) -> sqlx::Result<()> {
        let Some(file) = self.file.as_ref().filter(|file| file.is_read_only()) else { return Ok(()) };
        self.check()?;
        file.make_writable().await
    }

    /// Resolves during an outage, and not before.
    pub async fn outage(&self) -> sqlx::Error {
        let mut changes = self.outage.subscribe();
        let cause = changes.wait_for(Option::is_some).await.ok().and_then(|cause| cause.clone());
        cause.map_or(sqlx::Error::PoolClosed, through_driver)
    }

    /// The same, for a statement that is waiting.
    pub async fn lost(self: Arc<Self>) -> sqlx::Error {
        if self.file.is_some() {
            return self.outage().await;
        }
        loop {
            match timeout(PROBE_AFTER, self.outage()).await {
                Ok(error) => return error,
                Err(_) => self.doubt(),
            }
        }
    }

    /// Does the work, unless the database is lost before or meanwhile.
    pub async fn guard<T>(self: &Arc<Self>, work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
        self.check()?;
        tokio::select! {
            biased;
            result = work => result.inspect_err(|error| self.consider(error)),
            error = self.clone().lost() => Err(error),
        }
    }

    pub fn consider(self: &Arc<Self>, error: &sqlx::Error) {
        if matches!(error, sqlx::Error::Io(_)) {
            self.doubt();
        }
    }

    /// Finds out, in the background, whether the database is there.
    pub fn doubt(self: &Arc<Self>) {
        if !self.is_probing.swap(true, Ordering::AcqRel) {
            tokio::spawn(probe_until_reached(Arc::downgrade(self)));
        }
    }

    /// Connects once. A pool would retry until its deadline, and then report only that.
    async fn attempt(&self, limit: Duration) -> sqlx::Result<()> {
        let attempt = async {
            let mut connection = self.options.connect().await?;
            // Opening reads nothing of SQLite's file, and PgBouncer lets a client in without asking PostgreSQL.
            let sql = if self.file.is_some() { "PRAGMA busy_timeout = 60000; PRAGMA table_list" } else { "SELECT 1" };
            sqlx::raw_sql(sql).execute(&mut connection).await?;
            connection.close().await
        };
        within(limit, attempt).await
    }

    /// Why the database is out of reach. One that only refuses another connection still serves those that it has.
    async fn obstacle(&self, limit: Duration) -> Option<Error> {
        match self.attempt(limit).await.err()? {
            sqlx::Error::Database(refusal) if self.file.is_none() && !postgres::is_down(&*refusal) => None,
            error => Some(super::driver_failure(&error)),
        }
    }

    fn set_outage(&self, cause: Option<Error>) {
        self.outage.send_modify(|outage| match outage {
            Some(Error::Superseded { .. }) => {}
            _ => {
                self.outages.fetch_add(u64::from(outage.is_none() && cause.is_some()), Ordering::Relaxed);
                *outage = cause;
            }
        });
    }
}

async fn probe_until_reached(link: Weak<Link>) {
    let mut limits = FIRST_ATTEMPTS.into_iter();
    while let Some(link) = link.upgrade().filter(|link| link.check_file().is_ok()) {
        let Some(cause) = link.obstacle(limits.next().unwrap_or(LATER_ATTEMPT)).await else {
            link.set_outage(None);
            return link.is_probing.store(false, Ordering::Release);
        };
        if limits.len() == 0 {
            link.set_outage(Some(cause));
            sleep(PROBE_AFTER).await;
        }
    }
}

pub async fn within<T>(limit: Duration, work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    timeout(limit, work).await.unwrap_or_else(|_| Err(std::io::Error::other("it does not answer").into()))
}
