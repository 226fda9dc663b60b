//! Proof of who is calling: agents' keys, and the owner's one-time links and sessions.

use jiff::SignedDuration;
use skilltree_model::{ContentHash, Error, KeyInfo, NewKey, Result, shorten};

use crate::activity::change;
use crate::store::{PassKind, now};
use crate::{Caller, Library};

/// The profile that may read, route and report, and nothing else.
pub const READER_PROFILE: &str = "reader";
pub const SESSION_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);
const LINK_LIFETIME: SignedDuration = SignedDuration::from_mins(10);

impl Library {
    /// The agent that a bearer token stands for. The store is asked each time, so a revoked key stops at once.
    pub async fn authenticate(&self, token: &str) -> Result<Option<Caller>> {
        // Hashes are compared, so the time that it takes says nothing about the secret.
        let hash = hash(token);
        if self.0.token_hash.as_ref() == Some(&hash) {
            return Ok(Some(Caller::bearer("token".to_owned())));
        }
        Ok(self.store().find_key(&hash).await?.map(|id| Caller::bearer(format!("key:{id}"))))
    }

    pub async fn create_key(&self, caller: &Caller, profile: &str) -> Result<NewKey> {
        caller.require_owner("create a key")?;
        if profile != READER_PROFILE {
            let hint = format!("use `{READER_PROFILE}`, which may read, route and report");
            return Err(Error::not_found(format!("profile `{}`", shorten(profile, 80)), hint));
        }
        let key = NewKey { id: random_hex::<4>()?, key: new_token()? };
        let mut write = self.store().write().await?;
        write.add_key(&key.id, &hash(&key.key), profile).await?;
        write.record(caller, None, change("Created", format!("key {}", key.id))).await?;
        write.commit().await?;
        Ok(key)
    }

    pub async fn keys(&self, caller: &Caller) -> Result<Vec<KeyInfo>> {
        caller.require_owner("list the keys")?;
        Ok(self.store().keys().await?)
    }

    pub async fn revoke_key(&self, caller: &Caller, id: &str) -> Result<()> {
        caller.require_owner("revoke a key")?;
        let mut write = self.store().write().await?;
        if !write.remove_key(id).await? {
            return Err(Error::not_found("key with that id", "`skilltree key list` shows the ids"));
        }
        write.record(caller, None, change("Revoked", format!("key {id}"))).await?;
        Ok(write.commit().await?)
    }

    /// A secret that signs one browser in, once, within ten minutes.
    pub async fn create_sign_in(&self, caller: &Caller) -> Result<String> {
        caller.require_owner("create a sign-in link")?;
        self.create_pass(PassKind::Link, LINK_LIFETIME).await
    }

    /// Trades the secret of a link for that of a session.
    pub async fn sign_in(&self, secret: &str) -> Result<String> {
        if !self.store().take_pass(PassKind::Link, &hash(secret)).await? {
            return Err(Error::SignedOut);
        }
        self.create_pass(PassKind::Session, SESSION_LIFETIME).await
    }

    /// The owner, if this is the secret of a session.
    pub async fn resume_session(&self, secret: &str) -> Result<Option<Caller>> {
        Ok(self.store().has_pass(PassKind::Session, &hash(secret)).await?.then(Caller::owner_in_browser))
    }

    pub async fn sign_out(&self, secret: &str) -> Result<()> {
        self.store().take_pass(PassKind::Session, &hash(secret)).await?;
        Ok(())
    }

    /// Ends every session, and voids every link that is not used yet.
    pub async fn sign_out_everywhere(&self, caller: &Caller) -> Result<()> {
        caller.require_owner("sign the browsers out")?;
        let mut write = self.store().write().await?;
        write.remove_passes().await?;
        write.record(caller, None, change("Signed out", "every browser")).await?;
        Ok(write.commit().await?)
    }

    async fn create_pass(&self, kind: PassKind, lifetime: SignedDuration) -> Result<String> {
        let secret = random_hex::<24>()?;
        self.store().add_pass(kind, &hash(&secret), now() + lifetime).await?;
        Ok(secret)
    }
}

/// A fresh bearer token. The prefix lets people and scanners recognise one.
pub fn new_token() -> Result<String> {
    Ok(format!("skt_{}", random_hex::<24>()?))
}

/// Our secrets are long and random, so a fast hash is enough.
pub(crate) fn hash(secret: &str) -> ContentHash {
    skilltree_bundle::hash_bytes(secret.as_bytes())
}

pub(crate) fn random_hex<const BYTES: usize>() -> Result<String> {
    random_bytes::<BYTES>().map(hex::encode)
}

pub(crate) fn random_bytes<const BYTES: usize>() -> Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::File { path: "the system's randomness".into(), cause: cause.to_string() })?;
    Ok(bytes)
}
