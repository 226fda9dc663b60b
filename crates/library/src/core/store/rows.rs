//! Statements over many rows. sqlx's own builder writes `?`, which PostgreSQL does not take.

use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, AssertSqlSafe};

use super::Result;

/// SQLite looks each named parameter up by a linear search, so longer statements get slower per row.
pub const ROWS_PER_STATEMENT: usize = 32;

pub enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Vec<u8>),
}

impl Value {
    pub fn integer(value: impl Into<i64>) -> Self {
        Self::Integer(Some(value.into()))
    }

    pub fn text(value: impl ToString) -> Self {
        Self::Text(Some(value.to_string()))
    }
}

/// Runs `INSERT INTO {target} VALUES … {on_conflict}` for all of the rows.
pub async fn insert<const COLUMNS: usize>(
    connection: &mut AnyConnection,
    target: &'static str,
    on_conflict: &'static str,
    rows: Vec<[Value; COLUMNS]>,
) -> Result<()> {
    let mut rows = rows.into_iter();
    while rows.len() > 0 {
        let count = rows.len().min(ROWS_PER_STATEMENT);
        let sql = format!("INSERT INTO {target} VALUES {} {on_conflict}", tuples(count, COLUMNS));
        bound(sql, rows.by_ref().take(count).flatten()).execute(&mut *connection).await?;
    }
    Ok(())
}

/// `($1, $2), ($3, $4), …`
pub fn tuples(rows: usize, columns: usize) -> String {
    (0..rows).map(|row| placeholders(row * columns, columns)).collect::<Vec<_>>().join(", ")
}

/// `($1, $2, …)`, numbered on from `used`.
pub fn placeholders(used: usize, count: usize) -> String {
    let names: Vec<String> = (used + 1..=used + count).map(|number| format!("${number}")).collect();
    format!("({})", names.join(", "))
}

/// A statement that was put together from fixed text and placeholders alone.
pub fn bound(sql: String, values: impl IntoIterator<Item = Value>) -> Query<'static, Any, AnyArguments> {
    values.into_iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, value| match value {
        Value::Integer(value) => query.bind(value),
        Value::Text(value) => query.bind(value),
        Value::Bytes(value) => query.bind(value),
    })
}
