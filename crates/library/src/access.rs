//! Proof of who is calling: the owner's one-time links and sessions, and how secrets are made and kept.

use jiff::SignedDuration;
use skilltree_model::{ContentHash, Error, Result};

use crate::activity::change;
use crate::store::{PassKind, now};
use crate::{Caller, Library};

pub const SESSION_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);
const LINK_LIFETIME: SignedDuration = SignedDuration::from_mins(10);

impl Library {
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
        self.check_health().await?;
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
