//! Agents' keys and browsers' passes, by hash.

use jiff::Timestamp;
use skilltree_model::{ContentHash, KeyInfo};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::changes::{ChangeKind, Write};
use super::rows::Value;
use super::{Reader, Result, Store, now, timestamp};

#[derive(Clone, Copy)]
pub enum PassKind {
    Link,
    Session,
}

pub enum PassHolder {
    Owner,
    /// A teammate, by the hash of their key.
    Key(ContentHash),
}

impl PassKind {
    fn as_str(self) -> &'static str {
        match self {
            Self::Link => "link",
            Self::Session => "session",
        }
    }
}

macro_rules! select_keys {
    ($rest:literal) => {
        concat!("SELECT id, profile, label, created_at, expires_at, last_used_at FROM keys ", $rest)
    };
}

impl Reader {
    pub async fn find_key(&self, hash: &ContentHash) -> Result<Option<KeyInfo>> {
        let query = sqlx::query(select_keys!("WHERE hash = $1")).bind(hash.as_str());
        query.fetch_optional(&self.pool).await?.as_ref().map(key).transpose()
    }

    pub async fn keys(&self) -> Result<Vec<KeyInfo>> {
        let query = sqlx::query(select_keys!("ORDER BY created_at DESC"));
        query.fetch_all(&self.pool).await?.iter().map(key).collect()
    }

    pub async fn session_holder(&self, hash: &ContentHash) -> Result<Option<PassHolder>> {
        let query = sqlx::query_scalar::<_, Option<String>>(
            "SELECT key_hash FROM passes WHERE hash = $1 AND kind = $2 AND expires_at > $3",
        );
        let query = query.bind(hash.as_str()).bind(PassKind::Session.as_str()).bind(now().as_millisecond());
        Ok(match query.fetch_optional(&self.pool).await? {
            Some(Some(key)) => Some(PassHolder::Key(key.try_into()?)),
            Some(None) => Some(PassHolder::Owner),
            None => None,
        })
    }
}

impl Store {
    pub async fn note_key_use(&self, id: &str) -> Result<()> {
        let query = sqlx::query("UPDATE keys SET last_used_at = $2 WHERE id = $1");
        query.bind(id).bind(now().as_millisecond()).execute(&self.writer).await?;
        Ok(())
    }

    pub async fn add_pass(
        &self,
        kind: PassKind,
        hash: &ContentHash,
        holder: PassHolder,
        expires_at: Timestamp,
    ) -> Result<()> {
        let key = if let PassHolder::Key(key) = holder { Some(key.to_string()) } else { None };
        sqlx::query("DELETE FROM passes WHERE expires_at <= $1")
            .bind(now().as_millisecond())
            .execute(&self.writer)
            .await?;
        sqlx::query("INSERT INTO passes (hash, kind, expires_at, key_hash) VALUES ($1, $2, $3, $4)")
            .bind(hash.as_str())
            .bind(kind.as_str())
            .bind(expires_at.as_millisecond())
            .bind(key)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// Uses a pass up. Of several who try at once, one succeeds.
    pub async fn take_pass(&self, kind: PassKind, hash: &ContentHash) -> Result<bool> {
        let query = sqlx::query("DELETE FROM passes WHERE hash = $1 AND kind = $2 AND expires_at > $3");
        let query = query.bind(hash.as_str()).bind(kind.as_str()).bind(now().as_millisecond());
        Ok(query.execute(&self.synced_writer).await?.rows_affected() == 1)
    }
}

impl Write {
    pub async fn remove_passes(&self) -> Result<()> {
        sqlx::query("DELETE FROM passes").execute(&self.pool).await?;
        Ok(())
    }

    pub async fn add_key(&self, key: &KeyInfo, hash: &ContentHash) -> Result<()> {
        sqlx::query(
            "INSERT INTO keys (id, hash, profile, label, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6)",
        )
        .bind(&key.id)
        .bind(hash.as_str())
        .bind(key.profile.as_str())
        .bind(&key.label)
        .bind(key.created_at.as_millisecond())
        .bind(key.expires_at.map(Timestamp::as_millisecond))
        .execute(&self.pool)
        .await?;
        self.note(vec![(ChangeKind::Key, None)]).await
    }

    /// Says whether there was such a key.
    pub async fn remove_key(&self, id: &str) -> Result<bool> {
        let hash = sqlx::query_scalar("SELECT hash FROM keys WHERE id = $1").bind(id);
        let hashes = hash.fetch_all(&self.pool).await?;
        Ok(!self.revoke_keys(hashes).await?.is_empty())
    }

    /// Deletes the keys with these hashes, and remembers the hashes for a restore. Returns the ids of those that existed.
    pub async fn revoke_keys(&self, hashes: Vec<String>) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for hash in &hashes {
            let delete = sqlx::query_scalar::<_, String>("DELETE FROM keys WHERE hash = $1 RETURNING id").bind(hash);
            ids.extend(delete.fetch_optional(&self.pool).await?);
        }
        let revoked = hashes.into_iter().map(|hash| [Value::text(hash)]).collect();
        self.insert("revoked_keys (hash)", "ON CONFLICT DO NOTHING", revoked).await?;
        self.note(vec![(ChangeKind::Key, None)]).await?;
        Ok(ids)
    }
}

fn key(row: &AnyRow) -> Result<KeyInfo> {
    let time = |column: &str| row.try_get::<Option<i64>, _>(column)?.map(timestamp).transpose();
    Ok(KeyInfo {
        id: row.try_get("id")?,
        profile: row.try_get::<&str, _>("profile")?.parse()?,
        label: row.try_get("label")?,
        created_at: timestamp(row.try_get("created_at")?)?,
        expires_at: time("expires_at")?,
        last_used_at: time("last_used_at")?,
    })
}
