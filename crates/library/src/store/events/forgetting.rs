//! Expiring events and clearing their text, a short transaction at a time.

use jiff::Timestamp;
use skilltree_model::{EventDetail, Retention};
use sqlx::{Any, Transaction};

use crate::store::rows::{self, Value};
use crate::store::{Dialect, Result, Store, Write};

const EXPIRED_PER_BATCH: i64 = 1_000;
const CLEARED_PER_BATCH: i64 = 256;
const CLEARED_PER_STATEMENT: usize = 32;

impl Store {
    pub async fn retention(&self) -> Result<Retention> {
        let query = sqlx::query_scalar::<_, String>("SELECT value FROM settings WHERE name = 'activity_days'");
        Ok(query.fetch_optional(&self.readers).await?.map(|days| days.parse()).transpose()?.unwrap_or_default())
    }

    /// Deletes some of the events before a time, and says how many.
    pub async fn expire_batch(&self, before: Timestamp) -> Result<usize> {
        let mut transaction = self.begin_erasing().await?;
        let delete = sqlx::query("DELETE FROM events WHERE id IN (SELECT id FROM events WHERE at < $1 LIMIT $2)");
        let deleted = delete.bind(before.as_millisecond()).bind(EXPIRED_PER_BATCH).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(deleted.rows_affected() as usize)
    }

    /// Clears the task text of the first events from `first` to `last`. Returns how many had any and the last id
    /// that it looked at, or nothing if there are no such events.
    pub async fn clear_batch(&self, first: i64, last: i64) -> Result<Option<(usize, i64)>> {
        let mut transaction = self.begin_erasing().await?;
        let query = sqlx::query_as("SELECT id, detail FROM events WHERE id BETWEEN $1 AND $2 ORDER BY id LIMIT $3");
        let events: Vec<(i64, String)> =
            query.bind(first).bind(last).bind(CLEARED_PER_BATCH).fetch_all(&mut *transaction).await?;
        let mut cleared = Vec::new();
        for (id, detail) in &events {
            let mut detail: EventDetail = serde_json::from_str(detail)?;
            if detail.clear_task_text() {
                cleared.push((*id, serde_json::to_string(&detail)?));
            }
        }
        for chunk in cleared.chunks(CLEARED_PER_STATEMENT) {
            let sql = format!(
                "UPDATE events SET detail = cleared.column2 FROM (VALUES {}) AS cleared WHERE id = cleared.column1",
                rows::tuples(chunk.len(), 2)
            );
            let values = chunk.iter().flat_map(|(id, detail)| [Value::integer(*id), Value::text(detail)]);
            rows::bound(sql, values).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        Ok(events.last().map(|(id, _)| (cleared.len(), *id)))
    }

    /// Empties SQLite's log, which holds rows as they were before they were erased.
    pub async fn empty_log(&self) -> Result<()> {
        if self.dialect == Dialect::Sqlite {
            sqlx::raw_sql("PRAGMA wal_checkpoint(TRUNCATE)").execute(&self.synced_writer).await?;
        }
        Ok(())
    }

    async fn begin_erasing(&self) -> Result<Transaction<'static, Any>> {
        let mut transaction = self.begin(&self.writer).await?;
        if self.dialect == Dialect::Sqlite {
            // What is deleted would otherwise stay in the file's free space.
            sqlx::raw_sql("PRAGMA secure_delete = ON").execute(&mut *transaction).await?;
        }
        Ok(transaction)
    }
}

impl Write {
    pub async fn set_retention(&mut self, retention: Retention) -> Result<()> {
        sqlx::query("DELETE FROM settings WHERE name = 'activity_days'").execute(&mut *self.transaction).await?;
        let row = retention.days.map(|days| [Value::text("activity_days"), Value::text(days)]);
        rows::insert(&mut self.transaction, "settings (name, value)", "", row.into_iter().collect()).await
    }
}
