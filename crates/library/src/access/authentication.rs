//! Finding out who is calling, from a token, a key, a sign-in link or a session.

use std::sync::Arc;

use jiff::SignedDuration;
use skilltree_model::{ContentHash, Error, Name, Result};

use crate::core::store::{PassHolder, PassKind, Store, now};
use crate::core::{Caller, Channel, Core, Credential};
use crate::secrets::{hash, random_hex};

pub const SESSION_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

/// How stale a key's last use may be, so that reading does not write on every request.
const USE_PRECISION: SignedDuration = SignedDuration::from_mins(1);

/// Finds out who is calling.
#[derive(Clone)]
pub struct Authentication {
    store: Arc<Store>,
    token_hash: Option<ContentHash>,
}

impl Authentication {
    pub(crate) fn new(core: &Core) -> Self {
        Self { store: core.store.clone(), token_hash: core.config.token_hash() }
    }

    /// Trades the secret of a link for that of a session.
    pub async fn sign_in(&self, secret: &str) -> Result<String> {
        if !self.store.take_pass(PassKind::Link, &hash(secret)).await? {
            return Err(Error::SignedOut);
        }
        create_pass(&self.store, PassKind::Session, PassHolder::Owner, SESSION_LIFETIME).await
    }

    /// Trades a teammate's key for the secret of a session, which has the key's rights for as long as the key works.
    pub async fn sign_in_with_key(&self, key: &str) -> Result<String> {
        let hash = hash(key);
        self.holder_of(hash.clone()).await?.ok_or(Error::KeyRefused)?;
        create_pass(&self.store, PassKind::Session, PassHolder::Key(hash), SESSION_LIFETIME).await
    }

    /// The visitor, if this is the secret of a session.
    pub async fn resume_session(&self, secret: &str) -> Result<Option<Caller>> {
        self.store.last_change().await?;
        Ok(match self.store.session_holder(&hash(secret)).await? {
            Some(PassHolder::Owner) => Some(Caller::owner_in_browser()),
            Some(PassHolder::Key(key)) => self.holder_of(key).await?.map(|it| Caller { channel: Channel::Web, ..it }),
            None => None,
        })
    }

    pub async fn sign_out(&self, secret: &str) -> Result<()> {
        self.store.take_pass(PassKind::Session, &hash(secret)).await?;
        Ok(())
    }

    /// The agent that a bearer token stands for. The store is asked each time, so a revoked key stops at once.
    pub async fn authenticate(&self, token: &str) -> Result<Option<Caller>> {
        // Hashes are compared, so the time that it takes says nothing about the secret.
        let hash = hash(token);
        if self.token_hash.as_ref() == Some(&hash) {
            let caller = Caller { credential: Some(Credential::Token(hash)), ..Caller::bearer("token".to_owned()) };
            return self.renew(&caller).await.map(Some);
        }
        self.holder_of(hash).await
    }

    async fn holder_of(&self, hash: ContentHash) -> Result<Option<Caller>> {
        let Some(key) = self.store.find_key(&hash).await?.filter(|key| !key.has_expired(now())) else {
            return Ok(None);
        };
        // On a full disk, a key can still read.
        if key.last_used_at.is_none_or(|used| used + USE_PRECISION < now())
            && let Err(error) = self.store.write_if_free(self.store.note_key_use(&key.id)).await
        {
            tracing::warn!(key = key.id, "cannot note the use of a key: {}", Error::from(error));
        }
        let audience = format!("key:{}", key.id);
        let credential = Some(Credential::Key { id: key.id, hash, label: key.label });
        let caller = Caller { credential, ..Caller::bearer(audience) };
        self.store.under_profile(&caller, &key.profile).await.map(Some)
    }

    /// The caller with the rights that it has now. Whoever keeps a caller asks this before each request.
    pub async fn renew(&self, caller: &Caller) -> Result<Caller> {
        self.store.renew(caller).await
    }

    /// An agent on stdio, held to a profile.
    pub async fn restrict(&self, agent: &Caller, profile: &Name) -> Result<Caller> {
        let audience = agent.audience_under(profile);
        self.store.under_profile(&Caller { audience, ..agent.clone() }, profile).await
    }
}

pub(super) async fn create_pass(
    store: &Store,
    kind: PassKind,
    holder: PassHolder,
    lifetime: SignedDuration,
) -> Result<String> {
    let secret = random_hex::<24>()?;
    store.add_pass(kind, &hash(&secret), holder, now() + lifetime).await?;
    Ok(secret)
}
