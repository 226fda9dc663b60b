//! Rows that the database packs as JSON.
//!
//! The driver copies each value twice and wakes another thread for each row, which costs more than reading them.

use futures_util::TryStreamExt;
use serde::de::DeserializeOwned;
use sqlx::Row;

use super::rows::{self, Value};
use super::{Dialect, Reader, Result};

const KEYS_PER_PACK: i64 = 64;

/// Tables that have one row for each skill, under the column `key`, and what to read of them.
pub struct PerSkill<'a> {
    pub columns: &'a str,
    pub tables: &'static str,
}

impl Reader {
    /// An expression that gives `columns` as the text of one JSON array.
    pub(super) fn packed(&self, columns: &str) -> String {
        format!("CAST({} AS TEXT)", self.json_array(columns))
    }

    pub(super) fn json_array(&self, columns: &str) -> String {
        format!("{}({columns})", self.json_functions().0)
    }

    /// An aggregate that gives all rows as the text of one JSON array of arrays. In PostgreSQL, that of no rows is null.
    pub(super) fn all_packed(&self, columns: &str) -> String {
        format!("CAST({}({}) AS TEXT)", self.json_functions().1, self.json_array(columns))
    }

    /// The rows of the skills that changed after `change`, and of some neighbours; all rows after change 0.
    pub(super) async fn rows_changed_since<Packed: DeserializeOwned>(
        &self,
        PerSkill { columns, tables }: PerSkill<'_>,
        change: i64,
        mut take: impl FnMut(Packed) -> Result<()>,
    ) -> Result<()> {
        let pack = self.all_packed(columns);
        let (keys, values) = match change {
            0 => ("SELECT key FROM skills", None),
            _ => ("SELECT skill AS key FROM changes WHERE change > $1", Some(Value::integer(change))),
        };
        let sql = format!(
            "SELECT (SELECT {pack} FROM {tables}
                     WHERE key >= lowest AND key < lowest + {KEYS_PER_PACK})
             FROM (SELECT DISTINCT key - key % {KEYS_PER_PACK} AS lowest FROM ({keys}) AS touched) AS packs"
        );
        let mut packs = rows::bound(sql, values).fetch(&self.pool);
        while let Some(pack) = packs.try_next().await? {
            // PostgreSQL's aggregate of no rows is null.
            let pack = pack.try_get::<Option<&str>, _>(0)?.unwrap_or("[]");
            serde_json::from_str::<Vec<Packed>>(pack)?.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }

    fn json_functions(&self) -> (&'static str, &'static str) {
        match self.dialect {
            Dialect::Sqlite => ("json_array", "json_group_array"),
            Dialect::Postgres => ("json_build_array", "json_agg"),
        }
    }
}
