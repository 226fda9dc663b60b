//! Reading every skill's record, which each process does before its first route.
//!
//! Joining the tables takes most of a short command's time in a large library. Such a library therefore keeps a saved
//! copy of the result, to which a process adds the few later changes.

use futures_util::{TryFutureExt, TryStreamExt};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use skilltree_model::Error;
use skilltree_router::ContentDigest;
use sqlx::{Any, Row, Transaction};

use super::changes::Write;
use super::packed::PerSkill;
use super::rows::{self, Value};
use super::skills::{COLUMNS, Packed, SKILLS, SkillRecord};
use super::{Reader, Result, Store};

/// Raise it when [`Saved`] changes. A copy in another layout is ignored, and replaced.
const LAYOUT: i64 = 1;
const SKILLS_PER_ROW: usize = 64;
/// A smaller library is read quickly enough without a copy.
const LEAST_SKILLS: i64 = 500;
/// So many later changes cost each process less than a new copy would.
const TOLERATED_CHANGES: i64 = 16;

pub struct CatalogEntry {
    pub skill: SkillRecord,
    pub digest: ContentDigest,
}

#[derive(Serialize, Deserialize)]
struct Saved(Packed, ContentDigest);

/// Stands for all that is embedded of a skill: its title, and its `SKILL.md` by hash.
pub(super) fn digest(title: &str, instructions: &str) -> ContentDigest {
    Sha256::new().chain_update(instructions).chain_update(title).finalize().into()
}

impl Reader {
    /// The skills that changed after `change`, and perhaps others; all of them after change 0.
    pub async fn entries_changed_since(&self, change: i64) -> Result<Vec<CatalogEntry>> {
        let mut entries = Vec::new();
        self.visit_changed(change, |saved| saved.unpack().map(|entry| entries.push(entry))).await?;
        Ok(entries)
    }

    /// The saved copy and the last change that it covers, unless there is none that can be read.
    pub async fn saved_catalog(&self) -> Result<Option<(i64, Vec<CatalogEntry>)>> {
        let sql = "SELECT change, skills FROM saved_catalog WHERE layout = $1";
        let (mut rows, mut change, mut entries) = (sqlx::query(sql).bind(LAYOUT).fetch(&self.pool), None, Vec::new());
        while let Some(row) = rows.try_next().await? {
            change = Some(row.try_get(0)?);
            let Ok(skills) = postcard::from_bytes::<Vec<Saved>>(row.try_get(1)?) else { return Ok(None) };
            for saved in skills {
                entries.push(saved.unpack()?);
            }
        }
        Ok(change.map(|change| (change, entries)))
    }

    async fn visit_changed(&self, change: i64, mut visit: impl FnMut(Saved) -> Result<()>) -> Result<()> {
        let columns = &format!("{}, instructions", self.json_array(COLUMNS));
        let take = |(skill, instructions): (Packed, String)| {
            let digest = digest(&skill.title, &instructions);
            visit(Saved(skill, digest))
        };
        self.rows_changed_since(PerSkill { columns, tables: SKILLS }, change, take).await
    }

    async fn is_catalog_worth_saving(&self) -> Result<bool> {
        let sql = "SELECT 1 FROM library WHERE (SELECT MAX(key) FROM skills) >= $2 AND $3 < (
                       SELECT COUNT(skill) FROM changes
                       WHERE change > COALESCE((SELECT change FROM saved_catalog WHERE layout = $1 LIMIT 1), 0))";
        let query = sqlx::query(sql).bind(LAYOUT).bind(LEAST_SKILLS).bind(TOLERATED_CHANGES);
        Ok(query.fetch_optional(&self.pool).await?.is_some())
    }
}

impl Store {
    /// Saves a new copy if many skills have changed since the last. A failure costs only the next start's time.
    pub async fn save_catalog_if_due(&self) {
        if let Err(error) = self.save_catalog().await {
            tracing::debug!("cannot save the catalog: {}", Error::from(error));
        }
    }

    async fn save_catalog(&self) -> Result<()> {
        if !self.is_catalog_worth_saving().await? {
            return Ok(());
        }
        let (change, mut skills) = (self.last_change().await?, Vec::new());
        self.visit_changed(0, |saved| {
            skills.push(saved);
            Ok(())
        })
        .await?;
        // Each process sorts them so, which is quick if they are in order already.
        skills.sort_unstable_by(|a, b| a.0.id.cmp(&b.0.id));
        let mut turn = None;
        self.write_if_free(self.turn_to_save(change).map_ok(|it| turn = it)).await?;
        let Some(mut transaction) = turn else { return Ok(()) };
        sqlx::query("DELETE FROM saved_catalog").execute(&mut *transaction).await?;
        for skills in skills.chunks(SKILLS_PER_ROW) {
            let bytes = postcard::to_stdvec(skills).map_err(Error::database)?;
            let row = [Value::integer(LAYOUT), Value::integer(change), Value::Bytes(bytes)];
            rows::insert(&mut transaction, "saved_catalog (layout, change, skills)", "", vec![row]).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// None if another process has saved this change, or if a later one may have erased what was read.
    async fn turn_to_save(&self, change: i64) -> Result<Option<Transaction<'static, Any>>> {
        let mut transaction = self.begin(&self.writer).await?;
        // An update waits for any write that is under way, and holds off the next.
        let claim = sqlx::query(
            "UPDATE library SET last_change = last_change
             WHERE last_change = $1 AND NOT EXISTS (SELECT 1 FROM saved_catalog WHERE change = $1 AND layout = $2)",
        );
        let claimed = claim.bind(change).bind(LAYOUT).execute(&mut *transaction).await?;
        Ok((claimed.rows_affected() == 1).then_some(transaction))
    }
}

impl Write {
    /// For a write that erases text, which the copy may quote.
    pub(super) async fn drop_saved_catalog(&self) -> Result<()> {
        Ok(sqlx::query("DELETE FROM saved_catalog").execute(&self.pool).await.map(drop)?)
    }
}

impl Saved {
    fn unpack(self) -> Result<CatalogEntry> {
        Ok(CatalogEntry { skill: self.0.unpack()?, digest: self.1 })
    }
}
