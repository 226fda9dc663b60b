//! What the owner has taken back in a library, and a restore must therefore not bring back.

use std::collections::HashSet;

use skilltree_bundle::package::PackageFile;
use skilltree_model::{FileInfo, Retention, RevisionId};
use sqlx::FromRow;
use sqlx::any::AnyRow;

use super::Session;
use crate::core::store::Result;
use crate::core::store::changes::Write;
use crate::core::store::identity::library_id;
use crate::core::store::rows::Value;
use crate::core::store::skills::{SkillKey, SkillRecord};

#[derive(Default)]
pub struct Withdrawals {
    /// The library's id, with the hashes of the keys that it still has.
    pub library: Option<(String, HashSet<String>)>,
    pub revoked_keys: Vec<String>,
    pub purged: Vec<RevisionId>,
    pub purge_marks: Vec<(String, String, String)>,
    pub withheld: Vec<(SkillKey, RevisionId)>,
    /// The id and time of each event that has no task text.
    pub cleared: HashSet<(i64, i64)>,
    pub retention: Retention,
    /// False if damage hid some of them.
    pub is_complete: bool,
}

impl Session {
    /// Each kind is read by itself, so that a damaged table hides only its own.
    pub async fn withdrawals(&mut self) -> Withdrawals {
        let mut reader = TolerantReader { session: self, is_complete: true };
        let (id, keys) =
            (reader.texts("SELECT id FROM library").await.pop(), reader.texts("SELECT hash FROM keys").await);
        let library =
            id.filter(|_| reader.is_complete).map(|id| (library_id(&id).to_owned(), HashSet::from_iter(keys)));
        let purged = "SELECT revision FROM history WHERE purged = 1 UNION SELECT revision FROM purge_marks
                      EXCEPT SELECT revision FROM history WHERE purged = 0 EXCEPT SELECT revision FROM proposals";
        let cleared = r#"SELECT id, at FROM events
                         WHERE detail LIKE '%"query":""%' OR detail LIKE '%"summary":""%' OR detail LIKE '%"arguments":""%'"#;
        let withheld: Vec<(i64, String)> = reader.rows("SELECT skill, revision FROM withheld_revisions").await;
        let days = reader.texts("SELECT value FROM settings WHERE name = 'activity_days'").await.pop();
        Withdrawals {
            library,
            revoked_keys: reader.texts("SELECT hash FROM revoked_keys").await,
            purged: reader.texts(purged).await.iter().filter_map(|id| id.parse().ok()).collect(),
            purge_marks: reader.rows("SELECT revision, digest, skill_name FROM purge_marks").await,
            withheld: withheld.into_iter().filter_map(|(key, id)| Some((SkillKey(key), id.parse().ok()?))).collect(),
            cleared: HashSet::from_iter(reader.rows(cleared).await),
            retention: days.and_then(|days| days.parse().ok()).unwrap_or_default(),
            is_complete: reader.is_complete,
        }
    }

    /// The revision that has taken the place of a skill's current one in this library, with its files.
    pub async fn successor(&mut self, skill: &SkillRecord) -> Result<(String, Vec<PackageFile>)> {
        let query = sqlx::query_as(
            "SELECT revisions.id, manifest FROM skills JOIN revisions ON revisions.id = skills.revision
             WHERE (key = $1 OR skills.id = $2) AND key IN (SELECT skill FROM history WHERE revision = $3)",
        );
        let query = query.bind(skill.key.0).bind(skill.summary.id.as_str()).bind(skill.summary.revision.as_str());
        let (revision, manifest): (String, String) = query.fetch_one(&mut self.connection).await?;
        let mut files = Vec::new();
        for FileInfo { path, sha256, executable, .. } in serde_json::from_str::<Vec<_>>(&manifest)? {
            let chunks = sqlx::query_as::<_, (Vec<u8>, i64)>(
                "SELECT bytes, part FROM file_parts JOIN chunks ON hash = chunk WHERE file = $1
                 UNION ALL SELECT bytes, 0 FROM chunks WHERE hash = $1 ORDER BY 2",
            );
            let chunks = chunks.bind(sha256.as_str()).fetch_all(&mut self.connection).await?;
            files.push(PackageFile {
                path,
                bytes: chunks.into_iter().flat_map(|(bytes, _)| bytes).collect(),
                executable,
            });
        }
        Ok((revision, files))
    }
}

impl Withdrawals {
    pub fn is_empty(&self) -> bool {
        let lengths = [self.revoked_keys.len(), self.purged.len(), self.withheld.len(), self.cleared.len()];
        lengths == [0; 4] && self.retention.days.is_none()
    }
}

impl Write {
    /// Makes this library refuse of each purged revision exactly what the other one does.
    pub async fn copy_purge_marks(&self, from: &Withdrawals) -> Result<()> {
        for revision in &from.purged {
            let delete = sqlx::query("DELETE FROM purge_marks WHERE revision = $1").bind(revision.as_str());
            delete.execute(&self.pool).await?;
        }
        let marks = from.purge_marks.iter().map(|(revision, digest, name)| [revision, digest, name].map(Value::text));
        let target = "purge_marks (revision, digest, skill_name)";
        self.insert(target, "ON CONFLICT DO NOTHING", marks.collect()).await
    }
}

struct TolerantReader<'session> {
    session: &'session mut Session,
    is_complete: bool,
}

impl TolerantReader<'_> {
    async fn rows<T: for<'row> FromRow<'row, AnyRow> + Send + Unpin>(&mut self, sql: &'static str) -> Vec<T> {
        let rows = sqlx::query_as(sql).fetch_all(&mut self.session.connection).await;
        self.is_complete &= rows.is_ok();
        rows.unwrap_or_default()
    }

    async fn texts(&mut self, sql: &'static str) -> Vec<String> {
        self.rows(sql).await.into_iter().map(|(text,)| text).collect()
    }
}
