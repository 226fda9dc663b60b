//! Whether the database can be reached.
//!
//! A statement that waits for a lock looks just like one whose database has gone, so no deadline suits both. When one
//! is slow, a new connection is tried instead. If that fails too, every statement fails at once until one succeeds.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use sqlx::any::AnyConnectOptions;
use sqlx::{ConnectOptions, Connection};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::Dialect;

/// How long a statement waits before the database is doubted, and the pause between attempts to reach it.
const PATIENCE: Duration = Duration::from_millis(500);
/// Both must fail, since this process may have been the one that stalled.
const FIRST_ATTEMPTS: [Duration; 2] = [Duration::from_millis(1500), Duration::from_secs(3)];
const LATER_ATTEMPT: Duration = Duration::from_secs(5);
/// PostgreSQL's code for a server that is starting or stopping.
const CANNOT_CONNECT_NOW: &str = "57P03";

pub struct Link {
    dialect: Dialect,
    pub options: AnyConnectOptions,
    /// The cause of the outage, while there is one.
    outage: watch::Sender<Option<String>>,
    outages: AtomicU64,
    is_probing: AtomicBool,
}

impl Link {
    pub fn new(dialect: Dialect, options: AnyConnectOptions) -> Arc<Self> {
        let outage = watch::Sender::new(None);
        Arc::new(Self { dialect, options, outage, outages: AtomicU64::new(0), is_probing: AtomicBool::new(false) })
    }

    /// How many outages there have been.
    pub fn outages(&self) -> u64 {
        self.outages.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> sqlx::Result<()> {
        self.outage.borrow().clone().map_or(Ok(()), |cause| Err(unreachable(cause)))
    }

    /// Resolves during an outage, and not before.
    pub async fn outage(&self) -> sqlx::Error {
        let mut changes = self.outage.subscribe();
        unreachable(changes.wait_for(Option::is_some).await.ok().and_then(|cause| cause.clone()).unwrap_or_default())
    }

    /// The same, for a statement that is waiting.
    pub async fn lost(self: Arc<Self>) -> sqlx::Error {
        if self.dialect == Dialect::Sqlite {
            return self.outage().await;
        }
        loop {
            match timeout(PATIENCE, self.outage()).await {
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
    pub async fn attempt(&self, limit: Duration) -> sqlx::Result<()> {
        let attempt = async {
            let mut connection = self.options.connect().await?;
            if self.dialect == Dialect::Sqlite {
                // Opening reads nothing of the file.
                sqlx::raw_sql("PRAGMA busy_timeout = 60000; PRAGMA table_list").execute(&mut connection).await?;
            }
            connection.close().await
        };
        timeout(limit, attempt).await.unwrap_or_else(|_| Err(unreachable("it does not answer".to_owned())))
    }

    /// Why the database is out of reach. One that only refuses another connection still serves those that it has.
    async fn obstacle(&self, limit: Duration) -> Option<String> {
        match self.attempt(limit).await.err()? {
            sqlx::Error::Database(refusal)
                if self.dialect == Dialect::Postgres && refusal.code().as_deref() != Some(CANNOT_CONNECT_NOW) =>
            {
                None
            }
            error => Some(super::cause_of(&error)),
        }
    }
}

async fn probe_until_reached(link: Weak<Link>) {
    let mut limits = FIRST_ATTEMPTS.into_iter();
    while let Some(link) = link.upgrade() {
        let Some(cause) = link.obstacle(limits.next().unwrap_or(LATER_ATTEMPT)).await else {
            link.outage.send_replace(None);
            return link.is_probing.store(false, Ordering::Release);
        };
        if limits.len() == 0 {
            if link.outage.send_replace(Some(cause)).is_none() {
                link.outages.fetch_add(1, Ordering::Relaxed);
            }
            sleep(PATIENCE).await;
        }
    }
}

fn unreachable(cause: String) -> sqlx::Error {
    sqlx::Error::Io(std::io::Error::other(cause))
}
