//! Reaching PostgreSQL, directly or through PgBouncer.

use std::time::Duration;

use skilltree_model::Error;
use sqlx::any::AnyConnectOptions;
use sqlx::error::DatabaseError;
use sqlx::postgres::PgConnectOptions;
use sqlx::{AnyConnection, ConnectOptions, Connection, Row};

use super::Result;
use super::link::within;

/// Some hosts start a database only when it is asked for.
const WAIT_AT_START: Duration = Duration::from_secs(10);
/// PostgreSQL's code for a server that is starting or stopping.
const CANNOT_CONNECT_NOW: &str = "57P03";
/// PgBouncer gives all of its errors one code, so they are told apart by their words.
const UNKNOWN_PARAMETER: &str = "unsupported startup parameter";
const STATEMENT_MODE: &str = "statement pooling mode";
const SERVER_IS_DOWN: [&str; 2] = ["cannot connect to server", "login has been failing"];

/// The options with which this address gives each connection a session of its own.
pub async fn reach(url: &str) -> Result<AnyConnectOptions> {
    if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
        let hint = "give a `postgres://` address, or unset it to use SQLite in the data folder";
        return Err(Error::invalid("SKILL_TREE_DATABASE_URL is not a PostgreSQL address", hint).into());
    }
    let mut options = url.parse::<AnyConnectOptions>()?.disable_statement_logging();
    let mut answer = within(WAIT_AT_START, keeps_sessions(&options)).await;
    if says(&answer, UNKNOWN_PARAMETER) {
        options = without_startup_parameters(options)?;
        answer = within(WAIT_AT_START, keeps_sessions(&options)).await;
    }
    let mode = match answer {
        Ok(true) => return Ok(options),
        Ok(false) => "transaction",
        Err(_) if says(&answer, STATEMENT_MODE) => "statement",
        Err(error) => return Err(error.into()),
    };
    // Prepared statements, and the lock by which a restore learns of other servers, belong to a session.
    let cause = format!("SKILL_TREE_DATABASE_URL leads to PgBouncer, or a pooler like it, in {mode} mode");
    let hint = "set `pool_mode = session` for this database, or give the address of PostgreSQL itself";
    Err(Error::invalid(cause, hint).into())
}

/// Whether a refusal means that no connection works, as opposed to no further one.
pub fn is_down(refusal: &dyn DatabaseError) -> bool {
    refusal.code().as_deref() == Some(CANNOT_CONNECT_NOW)
        || SERVER_IS_DOWN.iter().any(|words| refusal.message().contains(words))
}

/// In transaction mode, either a second client gets the first one's idle server process, or the first gets another.
async fn keeps_sessions(options: &AnyConnectOptions) -> sqlx::Result<bool> {
    let (mut first, mut second) = tokio::try_join!(options.connect(), options.connect())?;
    let own = server_process(&mut first).await?;
    let mut transaction = second.begin().await?;
    let keeps_sessions = server_process(&mut transaction).await? != own && server_process(&mut first).await? == own;
    transaction.rollback().await?;
    tokio::try_join!(first.close(), second.close())?;
    Ok(keeps_sessions)
}

/// Not a prepared statement, which would stay behind in a process that other clients share.
async fn server_process(connection: &mut AnyConnection) -> sqlx::Result<i64> {
    sqlx::raw_sql("SELECT CAST(pg_backend_pid() AS BIGINT)").fetch_one(connection).await?.try_get(0)
}

/// sqlx always sends `extra_float_digits`, which PgBouncer refuses, and its `Any` driver has no way to leave it out.
///
/// The parameters follow the database's name, so a zero byte after the name ends their list. We store no floats or
/// dates, and each connection sets its encoding once it is open.
fn without_startup_parameters(mut options: AnyConnectOptions) -> Result<AnyConnectOptions> {
    let parsed = PgConnectOptions::try_from(&options)?;
    if parsed.get_options().is_some() {
        let hint = "remove them from SKILL_TREE_DATABASE_URL and PGOPTIONS, and set them with ALTER ROLE instead";
        return Err(Error::invalid("PgBouncer does not take the connection's `options`", hint).into());
    }
    let database = parsed.get_database().unwrap_or(parsed.get_username());
    options.database_url.query_pairs_mut().append_pair("dbname", &format!("{database}\0"));
    Ok(options)
}

fn says<T>(answer: &sqlx::Result<T>, words: &str) -> bool {
    matches!(answer, Err(sqlx::Error::Database(refusal)) if refusal.message().contains(words))
}
