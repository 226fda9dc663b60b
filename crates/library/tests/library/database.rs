//! A PostgreSQL database for one test. The MCP tests include this file too.

use sqlx::{AnyConnection, AssertSqlSafe, Connection};

/// The address of a new database on the server in `SKILL_TREE_TEST_POSTGRES`. Without one, tests use SQLite.
pub async fn create() -> Option<String> {
    let server = std::env::var("SKILL_TREE_TEST_POSTGRES").ok()?;
    let name = format!("test_{}", skilltree_library::new_token().unwrap());
    execute(&server, &format!("CREATE DATABASE {name}")).await;
    let separator = if server.contains('?') { '&' } else { '?' };
    Some(format!("{server}{separator}dbname={name}"))
}

pub async fn execute(url: &str, sql: &str) {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(url).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
    connection.close().await.unwrap();
}
