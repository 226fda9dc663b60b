//! Erasing a revision: the one place where stored files are deleted.

use std::collections::HashSet;

use futures_util::TryStreamExt;
use skilltree_model::{ContentHash, Error, EventDetail, FileInfo, RevisionId, SkillSummary, shorten};
use sqlx::AssertSqlSafe;

use super::changes::{ChangeKind, Write};
use super::events::detail::decode;
use super::revisions::LIVE;
use super::skills::SkillKey;
use super::{Reader, Result, Store};

pub struct StoredRevision {
    pub id: String,
    pub files: Vec<FileInfo>,
    /// False if it was staged, but no history or proposal came to point at it.
    pub is_referenced: bool,
}

impl Reader {
    /// Every revision in the library, with its files.
    pub async fn all_revisions(&self) -> Result<Vec<StoredRevision>> {
        let query = sqlx::query_as::<_, (String, String, i64)>(AssertSqlSafe(format!(
            "SELECT id, manifest, CAST(CASE WHEN id IN (SELECT revision FROM {LIVE}) THEN 1 ELSE 0 END AS BIGINT)
             FROM revisions"
        )));
        let (mut rows, mut revisions) = (query.fetch(&self.pool), Vec::new());
        while let Some((id, manifest, references)) = rows.try_next().await? {
            let files = serde_json::from_str(&manifest)?;
            revisions.push(StoredRevision { id, files, is_referenced: references > 0 });
        }
        Ok(revisions)
    }

    /// The ids of the skills whose history or proposals hold a revision, each with its current revision.
    pub async fn skills_using(&self, revision: &str) -> Result<Vec<(String, String)>> {
        let sql =
            format!("SELECT id, revision FROM skills WHERE key IN (SELECT skill FROM {LIVE} WHERE live.revision = $1)");
        Ok(sqlx::query_as(AssertSqlSafe(sql)).bind(revision).fetch_all(&self.pool).await?)
    }
}

impl Store {
    /// Rewrites the database's files, where deleted rows would otherwise linger.
    pub async fn scrub(&self) -> Result<()> {
        if self.rewrite_files("chunks, revisions, skills, events, inspections, proposals, saved_catalog").await? {
            return Ok(());
        }
        let cause =
            "the revision is gone, but the database's files keep it for a transaction that another program has open";
        Err(Error::invalid(cause, "let that program finish, and purge the same revision again").into())
    }
}

impl Write {
    /// Deletes a revision. Its entries stay in every history, marked; proposals of it go.
    pub async fn erase_revision(&self, id: &str) -> Result<()> {
        let mark = sqlx::query_scalar("UPDATE history SET purged = 1 WHERE revision = $1 RETURNING skill").bind(id);
        let skills: Vec<i64> = mark.fetch_all(&self.pool).await?;
        for sql in ["DELETE FROM proposals WHERE revision = $1", "DELETE FROM revisions WHERE id = $1"] {
            sqlx::query(sql).bind(id).execute(&self.pool).await?;
        }
        let skills = skills.into_iter().map(|key| Some(SkillKey(key))).chain([None]);
        self.note(skills.map(|skill| (ChangeKind::Purge, skill)).collect()).await
    }

    /// Deletes files, except for chunks that are one of the `kept` files or part of one.
    pub async fn erase_files(&self, files: &HashSet<&ContentHash>, kept: &HashSet<&ContentHash>) -> Result<()> {
        let mut chunks: Vec<ContentHash> = files.iter().copied().cloned().collect();
        for file in files {
            let parts = sqlx::query_scalar::<_, String>("DELETE FROM file_parts WHERE file = $1 RETURNING chunk");
            for part in parts.bind(file.as_str()).fetch_all(&self.pool).await? {
                chunks.push(part.try_into()?);
            }
        }
        for chunk in chunks.iter().filter(|chunk| !kept.contains(chunk)) {
            sqlx::query(
                "DELETE FROM chunks WHERE hash = $1 AND NOT EXISTS (SELECT 1 FROM file_parts WHERE chunk = $1)",
            )
            .bind(chunk.as_str())
            .execute(&self.pool)
            .await?;
        }
        Ok(())
    }

    /// Routes from before format 3 quote their candidates' descriptions. This skill's quotes of `revision` become its current one.
    pub async fn erase_quotes(&self, revision: &RevisionId, current: &SkillSummary) -> Result<()> {
        let query = sqlx::query_scalar::<_, String>("SELECT description FROM revisions WHERE id = $1");
        let erased = query.bind(revision.as_str()).fetch_one(&self.pool).await?;
        if erased == current.description {
            return Ok(());
        }
        let routes: Vec<(i64, String)> =
            sqlx::query_as("SELECT id, detail FROM events WHERE type = 'route' AND detail LIKE $1")
                .bind(format!("%\"{}\"%", current.id))
                .fetch_all(&self.pool)
                .await?;
        for (event, detail) in routes {
            let mut detail = decode(&detail)?;
            let EventDetail::Route { route, .. } = &mut detail else { continue };
            let is_erased =
                |quote: &str| quote == erased || quote.strip_suffix('…').is_some_and(|start| erased.starts_with(start));
            let quote = route.candidates.iter_mut().find(|it| it.id == current.id && is_erased(&it.description));
            let Some(quote) = quote else { continue };
            quote.description = shorten(&current.description, quote.description.chars().count().max(80));
            let update = sqlx::query("UPDATE events SET detail = $2 WHERE id = $1").bind(event);
            update.bind(serde_json::to_string(&detail)?).execute(&self.pool).await?;
        }
        Ok(())
    }
}
