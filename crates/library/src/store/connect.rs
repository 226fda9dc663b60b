//! Connections to either database.

use std::path::Path;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use secrecy::ExposeSecret;
use skilltree_model::Error;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{AnyPool, ConnectOptions};

use super::{Dialect, Result, Store};
use crate::Config;
use crate::file_lock::{FileLock, private_file};

const SQLITE_FILE: &str = "library.sqlite";
const QUICK_PRAGMAS: &str =
    "PRAGMA busy_timeout = 60000; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216";
const SYNCED_PRAGMAS: &str = "PRAGMA busy_timeout = 60000; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON";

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
        let url = format!("sqlite:{}", percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC));
        let options = url.parse::<AnyConnectOptions>()?.disable_statement_logging();
        let pool = |connections: u32, pragmas: &'static str| -> AnyPool {
            AnyPoolOptions::new()
                .max_connections(connections)
                .acquire_timeout(Duration::from_secs(90))
                .test_before_acquire(false)
                .max_lifetime(None)
                .after_connect(move |connection, _| {
                    Box::pin(async move { sqlx::raw_sql(pragmas).execute(connection).await.map(drop) })
                })
                .connect_lazy_with(options.clone())
        };
        // One connection each: writers queue here, which is faster than polling SQLite's lock.
        Ok(Self {
            dialect: Dialect::Sqlite,
            readers: pool(4, QUICK_PRAGMAS),
            writer: pool(1, QUICK_PRAGMAS),
            synced_writer: pool(1, SYNCED_PRAGMAS),
        })
    }

    async fn postgres(url: &str) -> Result<Self> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            let hint = "give a `postgres://` address, or unset it to use SQLite in the data folder";
            return Err(Error::invalid("SKILL_TREE_DATABASE_URL is not a PostgreSQL address", hint).into());
        }
        let options = url.parse::<AnyConnectOptions>()?.disable_statement_logging();
        // A pool would retry until its deadline and then report only that.
        sqlx::Connection::close(options.connect().await?).await?;
        let pool =
            |connections: u32| AnyPoolOptions::new().max_connections(connections).connect_lazy_with(options.clone());
        // Writers read while they hold the library's row, so they must not be able to use up the readers' pool.
        let readers = pool(8);
        Ok(Self { dialect: Dialect::Postgres, writer: readers.clone(), readers, synced_writer: pool(1) })
    }
}
