//! Whether what a writer staged is still there. Files are stored before the write's turn, and others may erase some.

use std::collections::{BTreeSet, HashSet};

use skilltree_model::{Error, FileInfo, RevisionId};
use sqlx::Row;

use super::CHUNK_BYTES;
use crate::core::caller::Permit;
use crate::core::store::changes::Write;
use crate::core::store::rows::{self, ROWS_PER_STATEMENT, Value};
use crate::core::store::{Reader, Result, SkillKey, Store};

/// What a write is about to build on.
pub struct Reliance {
    /// The library's last change before the staging began.
    pub since: i64,
    /// Those that were staged, or were found stored already.
    pub revisions: BTreeSet<RevisionId>,
    /// The skills that they are for.
    pub skills: HashSet<SkillKey>,
}

impl Store {
    /// A write that may point at staged revisions, unless there was a purge meanwhile, or a removal that touched them.
    pub async fn write_after_staging(&self, permit: &Permit, reliance: &Reliance) -> Result<Write> {
        let write = self.write(permit).await?;
        let removed = write.skills_removed_since(reliance.since).await?;
        if write.last_purge_since(reliance.since).await?.is_some()
            || removed.iter().any(|skill| reliance.skills.contains(skill))
            || !(removed.is_empty() || write.are_whole(&reliance.revisions).await?)
        {
            let cause = "a purge or a removal ran while the files were being stored";
            return Err(Error::invalid(cause, "try again; nothing was changed").into());
        }
        Ok(write)
    }
}

impl Reader {
    async fn are_whole(&self, revisions: &BTreeSet<RevisionId>) -> Result<bool> {
        let mut files = BTreeSet::new();
        for ids in Vec::from_iter(revisions).chunks(ROWS_PER_STATEMENT) {
            let sql = format!("SELECT manifest FROM revisions WHERE id IN {}", rows::placeholders(0, ids.len()));
            let manifests = rows::bound(sql, ids.iter().map(Value::text)).fetch_all(&self.pool).await?;
            if manifests.len() < ids.len() {
                return Ok(false);
            }
            for manifest in manifests {
                let listed: Vec<FileInfo> = serde_json::from_str(manifest.try_get(0)?)?;
                files.extend(listed.into_iter().map(|file| (file.sha256, file.bytes.div_ceil(CHUNK_BYTES))));
            }
        }
        let (single, split): (Vec<_>, Vec<_>) = files.iter().filter(|it| it.1 > 0).partition(|it| it.1 == 1);
        for (files, stored) in
            [(single, "chunks WHERE hash"), (split, "file_parts JOIN chunks ON hash = chunk WHERE file")]
        {
            for files in files.chunks(ROWS_PER_STATEMENT) {
                let sql = format!("SELECT COUNT(*) FROM {stored} IN {}", rows::placeholders(0, files.len()));
                let count = rows::bound(sql, files.iter().map(|(hash, _)| Value::text(hash))).fetch_one(&self.pool);
                if (count.await?.try_get::<i64, _>(0)? as u64) < files.iter().map(|(_, chunks)| chunks).sum() {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
