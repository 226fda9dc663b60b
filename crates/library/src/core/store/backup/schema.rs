//! The tables of each format, as the migrations themselves define them.

use serde::{Deserialize, Serialize};
use skilltree_model::Error;
use sqlx::any::AnyConnectOptions;
use sqlx::{ConnectOptions, Connection};
use tokio::sync::OnceCell;

use crate::core::store::migrate::{FORMAT, apply_steps};
use crate::core::store::{Dialect, Result};

/// Sign-ins and work in progress, which must not come back with a restore, and what is only a copy of other tables.
const TRANSIENT: &[&str] = &["import_jobs", "passes", "saved_catalog"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Integer,
    Real,
    Text,
    Bytes,
}

/// A value. A null has a type too, which PostgreSQL insists on.
pub enum Cell {
    Integer(Option<i64>),
    Real(Option<f64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

/// In order of creation, so each follows those that it refers to.
///
/// They are read from an empty database in memory. So none can be forgotten, both databases give the same answer, and
/// other programs' tables in a shared PostgreSQL are never touched.
pub async fn tables(format: i64) -> Result<Vec<Table>> {
    static CURRENT: OnceCell<Vec<Table>> = OnceCell::const_new();
    match format {
        FORMAT => CURRENT.get_or_try_init(|| migrated_tables(format)).await.cloned(),
        _ => migrated_tables(format).await,
    }
}

async fn migrated_tables(format: i64) -> Result<Vec<Table>> {
    let mut connection = "sqlite::memory:".parse::<AnyConnectOptions>()?.disable_statement_logging().connect().await?;
    apply_steps(&mut connection, Dialect::Sqlite, 0, format).await?;
    let columns: Vec<(String, String, String)> = sqlx::query_as(
        "SELECT tables.name, columns.name, columns.type
         FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
         WHERE tables.type = 'table' AND tables.name NOT IN ('format', 'sqlite_sequence')
         ORDER BY tables.rowid, columns.cid",
    )
    .fetch_all(&mut connection)
    .await?;
    connection.close().await?;

    let mut tables: Vec<Table> = Vec::new();
    for (table, name, declared) in columns {
        let column = Column { name, kind: Kind::declared_as(&declared)? };
        match tables.last_mut().filter(|last| last.name == table) {
            Some(last) => last.columns.push(column),
            None => tables.push(Table { name: table, columns: vec![column] }),
        }
    }
    Ok(tables)
}

impl Table {
    pub fn is_transient(&self) -> bool {
        TRANSIENT.contains(&self.name.as_str())
    }

    pub(super) fn column_list(&self) -> String {
        self.columns.iter().map(|column| format!("\"{}\"", column.name)).collect::<Vec<_>>().join(", ")
    }
}

impl Kind {
    fn declared_as(name: &str) -> Result<Self> {
        Ok(match name {
            "BIGINT" | "INTEGER" => Self::Integer,
            "DOUBLE PRECISION" => Self::Real,
            "TEXT" => Self::Text,
            "BLOB" => Self::Bytes,
            _ => return Err(Error::database(format!("the two databases do not share the type {name}")).into()),
        })
    }
}

impl Cell {
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Text(Some(text)) => text.len(),
            Self::Bytes(Some(bytes)) => bytes.len(),
            _ => size_of::<i64>(),
        }
    }
}
