//! Reading every skill's record, which each process does before its first route.
//!
//! Joining the tables takes most of a short command's time in a large library. Such a library therefore keeps a saved
//! copy of the result, to which a process adds the few later changes. A route looks at few of its records, so each is
//! decoded only when it is first needed.

use std::sync::{Arc, LazyLock};

use futures_util::{TryFutureExt, TryStreamExt};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use skilltree_model::{Error, SkillState};
use skilltree_router::{ContentDigest, checked, checksum};
use sqlx::{Any, Row, Transaction};

use super::changes::Write;
use super::packed::PerSkill;
use super::rows::{self, Value};
use super::skills::{COLUMNS, Packed, SKILLS, SkillKey, SkillRecord};
use super::{Reader, Result, Store};

/// Raise it when [`Saved`] or [`Packed`] changes. A copy in another layout is ignored, and replaced.
const LAYOUT: i64 = 2;
const SKILLS_PER_ROW: usize = 64;
/// A smaller library is read quickly enough without a copy.
const LEAST_SKILLS: i64 = 500;
/// So many later changes cost each process less than a new copy would.
const TOLERATED_CHANGES: i64 = 16;

pub struct CatalogEntry {
    pub key: SkillKey,
    /// Only an active skill has one.
    pub digest: Option<ContentDigest>,
    /// Whether it is active, no workflow, in no project, and open to a model. Only a grant or a scope hides such a one.
    pub is_ordinary: bool,
    record: LazyLock<Arc<SkillRecord>, Box<dyn FnOnce() -> Arc<SkillRecord> + Send>>,
}

/// A row of the copy is its number, a list of these, and a checksum.
#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    key: i64,
    digest: Option<&'a [u8]>,
    is_ordinary: bool,
    packed: &'a [u8],
}

impl CatalogEntry {
    pub fn new(skill: SkillRecord, digest: Option<ContentDigest>) -> Self {
        let (key, summary) = (skill.key, &skill.summary);
        let is_active = summary.state == SkillState::Active;
        let is_ordinary = is_active && !summary.is_workflow && summary.project.is_none() && skill.model_may_invoke;
        let (digest, skill) = (digest.filter(|_| is_active), Arc::new(skill));
        Self { key, digest, is_ordinary, record: LazyLock::new(Box::new(|| skill)) }
    }

    pub fn record(&self) -> &Arc<SkillRecord> {
        &self.record
    }

    fn from_saved(Saved { key, digest, is_ordinary, packed }: Saved<'_>) -> Self {
        let packed = Box::<[u8]>::from(packed);
        let decode = move || {
            let skill = postcard::from_bytes::<Packed>(&packed).ok().and_then(|packed| packed.unpack().ok());
            Arc::new(skill.expect("it was unpacked before it was saved, and its checksum is right"))
        };
        let digest = digest.and_then(|digest| digest.try_into().ok());
        Self { key: SkillKey(key), digest, is_ordinary, record: LazyLock::new(Box::new(decode)) }
    }
}

/// Stands for all that is embedded of a skill: its title, and its `SKILL.md` by hash.
pub(super) fn digest(title: &str, instructions: &str) -> ContentDigest {
    Sha256::new().chain_update(instructions).chain_update(title).finalize().into()
}

impl Reader {
    /// The skills that changed after `change`, and perhaps others; all of them after change 0.
    pub async fn entries_changed_since(&self, change: i64) -> Result<Vec<CatalogEntry>> {
        let mut entries = Vec::new();
        let take = |skill: Packed, digest| skill.unpack().map(|it| entries.push(CatalogEntry::new(it, Some(digest))));
        self.visit_changed(change, take).await?;
        Ok(entries)
    }

    /// The saved copy, in order of id, and the last change that it covers, unless there is none that can be read.
    pub async fn saved_catalog(&self) -> Result<Option<(i64, Vec<Arc<CatalogEntry>>)>> {
        let sql = "SELECT change, skills FROM saved_catalog WHERE layout = $1";
        let (mut rows, mut change, mut parts) = (sqlx::query(sql).bind(LAYOUT).fetch(&self.pool), None, Vec::new());
        while let Some(row) = rows.try_next().await? {
            change = Some(row.try_get(0)?);
            let Some(skills) = decode_row(row.try_get(1)?) else { return Ok(None) };
            parts.push(skills);
        }
        // A database may return rows in any order, and sorting them there would copy them all.
        parts.sort_unstable_by_key(|(number, _)| *number);
        Ok(change.map(|change| (change, parts.into_iter().flat_map(|(_, skills)| skills).collect())))
    }

    async fn visit_changed(
        &self,
        change: i64,
        mut visit: impl FnMut(Packed, ContentDigest) -> Result<()>,
    ) -> Result<()> {
        let columns = &format!("{}, instructions", self.json_array(COLUMNS));
        let take = |(skill, instructions): (Packed, String)| {
            let digest = digest(&skill.title, &instructions);
            visit(skill, digest)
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
        self.visit_changed(0, |skill, digest| {
            let packed = postcard::to_stdvec(&skill).map_err(Error::database)?;
            skills.push((CatalogEntry::new(skill.unpack()?, Some(digest)), packed));
            Ok(())
        })
        .await?;
        skills.sort_unstable_by(|(a, _), (b, _)| a.record().summary.id.cmp(&b.record().summary.id));
        let mut turn = None;
        self.write_if_free(self.turn_to_save(change).map_ok(|it| turn = it)).await?;
        let Some(mut transaction) = turn else { return Ok(()) };
        sqlx::query("DELETE FROM saved_catalog").execute(&mut *transaction).await?;
        for (number, skills) in skills.chunks(SKILLS_PER_ROW).enumerate() {
            let row = [Value::integer(LAYOUT), Value::integer(change), Value::Bytes(encode_row(number, skills)?)];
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
    pub(super) async fn drop_saved_catalog(&self) -> Result<()> {
        Ok(sqlx::query("DELETE FROM saved_catalog").execute(&self.pool).await.map(drop)?)
    }
}

fn encode_row(number: usize, skills: &[(CatalogEntry, Vec<u8>)]) -> Result<Vec<u8>> {
    let skills = skills.iter().map(|(CatalogEntry { key, digest, is_ordinary, .. }, packed)| Saved {
        key: key.0,
        digest: digest.as_ref().map(ContentDigest::as_slice),
        is_ordinary: *is_ordinary,
        packed,
    });
    let mut row = postcard::to_stdvec(&(number, skills.collect::<Vec<_>>())).map_err(Error::database)?;
    row.extend(checksum(&row));
    Ok(row)
}

fn decode_row(row: &[u8]) -> Option<(usize, Vec<Arc<CatalogEntry>>)> {
    let (number, skills): (usize, Vec<Saved<'_>>) = postcard::from_bytes(checked(row)?).ok()?;
    Some((number, skills.into_iter().map(|saved| Arc::new(CatalogEntry::from_saved(saved))).collect()))
}
