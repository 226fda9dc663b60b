//! Whether what is stored is still what was written.

use std::collections::{HashMap, HashSet};

use futures_util::TryStreamExt;
use skilltree_bundle::{Hasher, hash_bytes, revision_id};
use skilltree_model::{Error, FileInfo};

use super::Session;
use crate::core::store::revisions::LIVE;
use crate::core::store::{Dialect, Result};

pub struct Verified {
    pub revisions: usize,
    /// The revisions that cannot be read whole.
    pub damaged: Vec<String>,
}

impl Session {
    /// Has SQLite check its own file. PostgreSQL's files are its server's care.
    pub async fn check_structure(&mut self) -> Result<()> {
        if self.dialect == Dialect::Sqlite {
            let findings: Vec<String> =
                sqlx::query_scalar("PRAGMA integrity_check(1)").fetch_all(&mut self.connection).await?;
            if findings != ["ok"] {
                return Err(
                    Error::database(format!("it is damaged ({})", findings.join(" ").replace('\n', " "))).into()
                );
            }
        }
        Ok(())
    }

    /// Hashes every file and every revision that a history or a proposal holds. Call it within a snapshot.
    pub async fn verify_revisions(&mut self) -> Result<Verified> {
        let mut sound = self.sound_chunks().await?;
        sound.extend(self.sound_files_of_several_chunks().await?);
        let sql = format!(
            "SELECT revision, manifest FROM (SELECT DISTINCT revision FROM {LIVE}) AS used
             LEFT JOIN revisions ON id = revision"
        );
        let mut revisions =
            sqlx::query_as::<_, (String, Option<String>)>(sqlx::AssertSqlSafe(sql)).fetch(&mut self.connection);
        let mut verified = Verified { revisions: 0, damaged: Vec::new() };
        while let Some((id, manifest)) = revisions.try_next().await? {
            let files: Vec<FileInfo> = manifest.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
            let is_sound = |file: &FileInfo| file.bytes == 0 || sound.contains(file.sha256.as_str());
            verified.revisions += 1;
            if revision_id(&files).as_str() != id || !files.iter().all(is_sound) {
                verified.damaged.push(id);
            }
        }
        Ok(verified)
    }

    async fn sound_chunks(&mut self) -> Result<HashSet<String>> {
        let mut chunks =
            sqlx::query_as::<_, (String, Vec<u8>)>("SELECT hash, bytes FROM chunks").fetch(&mut self.connection);
        let mut sound = HashSet::new();
        while let Some((hash, bytes)) = chunks.try_next().await? {
            if hash_bytes(&bytes).as_str() == hash {
                sound.insert(hash);
            }
        }
        Ok(sound)
    }

    async fn sound_files_of_several_chunks(&mut self) -> Result<Vec<String>> {
        let mut parts = sqlx::query_as::<_, (String, Vec<u8>)>(
            "SELECT file, bytes FROM file_parts JOIN chunks ON hash = chunk ORDER BY file, part",
        )
        .fetch(&mut self.connection);
        let mut files: HashMap<String, Hasher> = HashMap::new();
        while let Some((file, bytes)) = parts.try_next().await? {
            files.entry(file).or_default().update(&bytes);
        }
        Ok(files.into_iter().filter_map(|(file, hasher)| (hasher.finish().as_str() == file).then_some(file)).collect())
    }
}
