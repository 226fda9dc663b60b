//! Connections to either database.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use secrecy::ExposeSecret;
use skilltree_model::Error;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{ConnectOptions, Connection};

use super::link::Link;
use super::{Dialect, Pool, Result, Store};
use crate::Config;
use crate::file_lock::{FileLock, private_file};

pub const SQLITE_FILE: &str = "library.sqlite";
pub const SQLITE_LOG: &str = "library.sqlite-wal";
/// Without `secure_delete`, a page that is split keeps stray copies of text that the owner later clears.
const QUICK_PRAGMAS: &str = "PRAGMA busy_timeout = 60000; PRAGMA secure_delete = FAST;
    PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216";
const SYNCED_PRAGMAS: &str = "PRAGMA busy_timeout = 60000; PRAGMA secure_delete = FAST;
    PRAGMA synchronous = FULL; PRAGMA fullfsync = ON";
/// A restore takes this lock for itself, which is how it learns of servers on other machines.
const SHOW_PRESENCE: &str = "DO $$ BEGIN PERFORM pg_advisory_lock_shared(4784); END $$";
/// A writer may wait this long for its turn.
const WAIT_FOR_CONNECTION: Duration = Duration::from_secs(90);
/// Some hosts start a database only when it is asked for.
const WAIT_AT_START: Duration = Duration::from_secs(10);
/// A firewall may have dropped an idle connection without a word.
const WAIT_FOR_PING: Duration = Duration::from_secs(2);

impl Store {
    /// Connects, and brings the schema up to date.
    pub async fn open(config: &Config) -> Result<Self> {
        sqlx::any::install_default_drivers();
        // SQLite does not wait its turn to switch a new file to WAL, and several processes do start at once.
        let _turn = FileLock::acquire(config.data_dir.join("open.lock")).await?;
        let store = match &config.database_url {
            Some(url) => Self::postgres(url.expose_secret()).await?,
            None => Self::sqlite(&config.data_dir.join(SQLITE_FILE))?,
        };
        store.migrate().await?;
        Ok(store)
    }

    fn sqlite(file: &Path) -> Result<Self> {
        // Closing a descriptor drops this process's locks on the file, so an existing one is never opened here.
        if !file.exists() {
            private_file(file).map_err(|cause| Error::file(file, cause))?;
        }
        mend_companions(file);
        let url = format!("sqlite:{}", percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC));
        let link = link(Dialect::Sqlite, &url)?;
        let pool = |connections: u32, pragmas: &'static str| {
            let doubted = link.clone();
            let options = pool_options(connections).max_lifetime(None).after_connect(move |connection, _| {
                let link = doubted.clone();
                Box::pin(async move {
                    // The pool would only try again, until its deadline.
                    sqlx::raw_sql(pragmas).execute(connection).await.map(drop).inspect_err(|_| link.doubt())
                })
            });
            Pool::new(&link, options)
        };
        // One connection each: writers queue here, which is faster than polling SQLite's lock.
        Ok(Self {
            dialect: Dialect::Sqlite,
            id: OnceLock::new(),
            backlog: Arc::default(),
            readers: pool(4, QUICK_PRAGMAS).with_one_at_hand(),
            writer: pool(1, QUICK_PRAGMAS),
            synced_writer: pool(1, SYNCED_PRAGMAS),
        })
    }

    async fn postgres(url: &str) -> Result<Self> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            let hint = "give a `postgres://` address, or unset it to use SQLite in the data folder";
            return Err(Error::invalid("SKILL_TREE_DATABASE_URL is not a PostgreSQL address", hint).into());
        }
        let link = link(Dialect::Postgres, url)?;
        link.attempt(WAIT_AT_START).await?;
        let pool = |connections: u32| {
            let options = pool_options(connections).before_acquire(|connection, _| {
                Box::pin(async move {
                    let answer = tokio::time::timeout(WAIT_FOR_PING, connection.ping()).await;
                    answer.unwrap_or(Err(sqlx::Error::PoolTimedOut)).map(|()| true)
                })
            });
            let options = options.after_connect(|connection, _| {
                Box::pin(async move { sqlx::raw_sql(SHOW_PRESENCE).execute(connection).await.map(drop) })
            });
            Pool::new(&link, options)
        };
        // Writers read while they hold the library's row, so they must not be able to use up the readers' pool.
        let readers = pool(8);
        Ok(Self {
            dialect: Dialect::Postgres,
            id: OnceLock::new(),
            backlog: Arc::default(),
            writer: readers.clone(),
            readers,
            synced_writer: pool(1),
        })
    }
}

/// SQLite gives its log the file's mode. One that it made while the file was read-only would keep the library so.
fn mend_companions(file: &Path) {
    let mode_of = |file: &Path| file.metadata().map(|metadata| metadata.permissions()).ok();
    for companion in ["sqlite-wal", "sqlite-shm"].map(|extension| file.with_extension(extension)) {
        if mode_of(&companion).is_some_and(|mode| mode.readonly())
            && let Some(mode) = mode_of(file)
        {
            std::fs::set_permissions(companion, mode).ok();
        }
    }
}

fn link(dialect: Dialect, url: &str) -> Result<Arc<Link>> {
    Ok(Link::new(dialect, url.parse::<AnyConnectOptions>()?.disable_statement_logging()))
}

fn pool_options(connections: u32) -> AnyPoolOptions {
    AnyPoolOptions::new().max_connections(connections).acquire_timeout(WAIT_FOR_CONNECTION).test_before_acquire(false)
}
