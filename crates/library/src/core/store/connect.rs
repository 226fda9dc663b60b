//! Connections to either database.

use std::sync::Arc;
use std::time::Duration;

use secrecy::ExposeSecret;
use sqlx::Connection;
use sqlx::any::AnyPoolOptions;

use super::events::Backlog;
use super::link::Link;
use super::migrate::{FORMAT, stored_format};
use super::pool::Pool;
use super::sqlite_file::SqliteFile;
use super::{Dialect, Reader, Result, Store, postgres};
use crate::config::Config;
use crate::file_lock::FileLock;

pub const SQLITE_FILE: &str = "library.sqlite";
pub const SQLITE_LOG: &str = "library.sqlite-wal";
/// Without `secure_delete`, the file's free space keeps text that was cleared or has expired.
const QUICK_PRAGMAS: &str = "PRAGMA busy_timeout = 60000; PRAGMA secure_delete = ON;
    PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216";
const SYNCED_PRAGMAS: &str = "PRAGMA busy_timeout = 60000; PRAGMA secure_delete = ON;
    PRAGMA synchronous = FULL; PRAGMA fullfsync = ON";
/// A restore takes this lock for itself, which is how it learns of servers on other machines.
const BEGIN_SESSION: &str = "SET client_encoding = 'UTF8'; DO $$ BEGIN PERFORM pg_advisory_lock_shared(4784); END $$";
/// A writer may wait this long for its turn.
const WAIT_FOR_CONNECTION: Duration = Duration::from_secs(90);
/// A firewall may have dropped an idle connection without a word.
const WAIT_FOR_PING: Duration = Duration::from_secs(2);

impl Store {
    /// Connects, and brings the schema up to date. It calls `back_up` before it migrates a SQLite library.
    pub async fn open<Backup>(config: &Config, back_up: impl FnOnce(Self) -> Backup) -> Result<Self>
    where
        Backup: Future<Output = skilltree_model::Result<()>>,
    {
        sqlx::any::install_default_drivers();
        let store = match &config.database_url {
            Some(url) => Self::postgres(config, url.expose_secret()).await?,
            None => Self::sqlite(config)?,
        };
        let is_new = store.pool.link.file.as_ref().is_some_and(SqliteFile::is_empty);
        if is_new || !stored_format(&store.pool).await.is_ok_and(|format| format == FORMAT) {
            // SQLite does not wait its turn to switch a new file to WAL, and several processes do start at once.
            let _turn = FileLock::acquire(config.data_dir.join("open.lock")).await?;
            if let Err(error) = store.migrate(back_up).await {
                // A restore may be about to put another file in this one's place.
                store.close().await;
                return Err(error);
            }
        }
        Ok(store)
    }

    fn sqlite(config: &Config) -> Result<Self> {
        let file = SqliteFile::open(config.data_dir.join(SQLITE_FILE), config.mirrored.is_some())?;
        let link = Link::new(file.options()?, Some(file));
        let pool = |connections: u32, pragmas: &'static str| {
            let doubted = link.clone();
            let options = pool_options(connections).max_lifetime(None).after_connect(move |connection, _| {
                let link = doubted.clone();
                Box::pin(async move {
                    // The pool would only try again, until its deadline.
                    sqlx::raw_sql(pragmas).execute(connection).await.map(drop).inspect_err(|_| link.doubt())
                })
            });
            let asked = link.clone();
            let is_kept = move || std::future::ready(Ok(!asked.is_read_only()));
            Pool::new(&link, options.after_release(move |_, _| Box::pin(is_kept())))
        };
        // One connection each: writers queue here, which is faster than polling SQLite's lock.
        let readers = pool(4, QUICK_PRAGMAS).with_spare_connection();
        Ok(Self::new(config, Dialect::Sqlite, [readers, pool(1, QUICK_PRAGMAS), pool(1, SYNCED_PRAGMAS)]))
    }

    async fn postgres(config: &Config, url: &str) -> Result<Self> {
        let link = Link::new(postgres::reach(url).await?, None);
        let pool = |connections: u32| {
            let options = pool_options(connections).before_acquire(|connection, _| {
                Box::pin(async move {
                    let answer = tokio::time::timeout(WAIT_FOR_PING, connection.ping()).await;
                    answer.unwrap_or(Err(sqlx::Error::PoolTimedOut)).map(|()| true)
                })
            });
            let options = options.after_connect(|connection, _| {
                Box::pin(async move { sqlx::raw_sql(BEGIN_SESSION).execute(connection).await.map(drop) })
            });
            Pool::new(&link, options)
        };
        let shared = pool(8);
        Ok(Self::new(config, Dialect::Postgres, [shared.clone(), shared, pool(1)]))
    }

    fn new(config: &Config, dialect: Dialect, [pool, writer, synced_writer]: [Pool; 3]) -> Self {
        let (identity, workflow_steps) = Default::default();
        let reader = Reader { dialect, pool, identity, workflow_steps, change_before_write: None };
        Self { reader, writer, synced_writer, backlog: Arc::new(Backlog::new(&config.data_dir)) }
    }
}

fn pool_options(connections: u32) -> AnyPoolOptions {
    AnyPoolOptions::new().max_connections(connections).acquire_timeout(WAIT_FOR_CONNECTION).test_before_acquire(false)
}
