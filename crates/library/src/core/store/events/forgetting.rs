//! Expiring events and clearing their text, a short transaction at a time.

use jiff::{SignedDuration, Timestamp};
use skilltree_model::{Error, Retention};
use sqlx::Row;

use super::detail::{decode, encode};
use crate::core::store::changes::Write;
use crate::core::store::rows::{self, Value};
use crate::core::store::{Reader, Result, Store, now};

const EXPIRED_PER_BATCH: i64 = 1_000;
const CLEARED_PER_STATEMENT: usize = 32;

impl Reader {
    pub async fn retention(&self) -> Result<Retention> {
        let query = sqlx::query_scalar::<_, String>("SELECT value FROM settings WHERE name = 'activity_days'");
        Ok(query.fetch_optional(&self.pool).await?.map(|days| days.parse()).transpose()?.unwrap_or_default())
    }
}

impl Store {
    /// Deletes some of the events before a time, and says how many.
    pub async fn expire_batch(&self, before: Timestamp) -> Result<usize> {
        let mut transaction = self.begin(&self.writer).await?;
        let delete = sqlx::query("DELETE FROM events WHERE id IN (SELECT id FROM events WHERE at < $1 LIMIT $2)");
        let deleted = delete.bind(before.as_millisecond()).bind(EXPIRED_PER_BATCH).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(deleted.rows_affected() as usize)
    }

    /// Clears the task text of a batch of events, and says how many had any.
    pub async fn clear_events(&self, ids: &[i64]) -> Result<usize> {
        let mut transaction = self.begin(&self.writer).await?;
        let sql = format!("SELECT id, detail FROM events WHERE id IN {}", rows::placeholders(0, ids.len()));
        let events = rows::bound(sql, ids.iter().copied().map(Value::integer)).fetch_all(&mut *transaction).await?;
        let sql = format!("DELETE FROM lessons WHERE route IN {}", rows::placeholders(0, ids.len()));
        rows::bound(sql, ids.iter().copied().map(Value::integer)).execute(&mut *transaction).await?;
        let mut cleared = Vec::new();
        for event in &events {
            let mut detail = decode(event.try_get("detail")?)?;
            if detail.clear_task_text() {
                cleared.push((event.try_get::<i64, _>("id")?, encode(&detail)?));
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
        Ok(cleared.len())
    }

    /// Rewrites the files that hold tasks.
    pub async fn rewrite_activity(&self) -> Result<()> {
        if self.rewrite_files("events, example_tasks, lessons, trigger_tests, runs, run_events").await? {
            return Ok(());
        }
        let cause =
            "the text is erased, but the database's files keep it for a transaction that another program has open";
        Err(Error::invalid(cause, "let that program finish, then clear the text of any event, which rewrites them")
            .into())
    }

    /// Whether the last rewrite after an expiry was at least `interval` ago. If so, the caller makes the next.
    pub async fn claim_rewrite(&self, interval: SignedDuration) -> Result<bool> {
        let claim = sqlx::query(
            "INSERT INTO settings (name, value) VALUES ('activity_rewritten_at', $1)
             ON CONFLICT (name) DO UPDATE SET value = $1 WHERE CAST(settings.value AS BIGINT) <= $2",
        );
        let claim = claim.bind(now().as_millisecond().to_string()).bind((now() - interval).as_millisecond());
        Ok(claim.execute(&self.writer).await?.rows_affected() == 1)
    }
}

impl Write {
    pub async fn set_retention(&self, retention: Retention) -> Result<()> {
        sqlx::query("DELETE FROM settings WHERE name = 'activity_days'").execute(&self.pool).await?;
        let row = retention.days.map(|days| [Value::text("activity_days"), Value::text(days)]);
        self.insert("settings (name, value)", "", row.into_iter().collect()).await
    }
}
