//! Agents' keys, and the owner's sign-in links.

use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use skilltree_model::{Error, KeyInfo, KeyOptions, Name, NewKey, Result, limits, shorten};

use super::Access;
use super::authentication::create_pass;
use crate::core::store::{PassHolder, PassKind, change, now};
use crate::secrets::{hash, new_token, random_hex};
use crate::text::one_line;

const LINK_LIFETIME: SignedDuration = SignedDuration::from_mins(10);

impl Access {
    pub async fn create_key(&self, profile: &Name, options: &KeyOptions) -> Result<NewKey> {
        let info = KeyInfo {
            id: random_hex::<4>()?,
            profile: profile.clone(),
            label: one_line(&options.label, "the label", limits::NAME_CHARS)?,
            created_at: now(),
            expires_at: options.expires.as_deref().map(expiry).transpose()?,
            last_used_at: None,
        };
        let key = new_token()?;
        let write = self.store.write(&self.owner).await?;
        write.rules_of(profile).await?;
        write.add_key(&info, &hash(&key)).await?;
        write.record(None, change("Created", format!("key {} for {profile}", info.id))).await?;
        write.commit().await?;
        Ok(NewKey { id: info.id, key, profile: info.profile })
    }

    /// Newest first.
    pub async fn keys(&self) -> Result<Vec<KeyInfo>> {
        Ok(self.store.keys().await?)
    }

    pub async fn revoke_key(&self, id: &str) -> Result<()> {
        let write = self.store.write(&self.owner).await?;
        if !write.remove_key(id).await? {
            return Err(Error::not_found("key with that id", "`skilltree key list` shows the ids"));
        }
        write.record(None, change("Revoked", format!("key {id}"))).await?;
        Ok(write.commit().await?)
    }

    /// A secret that signs one browser in, once, within ten minutes.
    pub async fn create_sign_in(&self) -> Result<String> {
        create_pass(&self.store, PassKind::Link, PassHolder::Owner, LINK_LIFETIME).await
    }

    /// Ends every session, and voids every link that is not used yet.
    pub async fn sign_out_everywhere(&self) -> Result<()> {
        let write = self.store.write(&self.owner).await?;
        write.remove_passes().await?;
        write.record(None, change("Signed out", "every browser")).await?;
        Ok(write.commit().await?)
    }
}

/// A moment to come, given as a span from now, a date in UTC or a timestamp.
fn expiry(text: &str) -> Result<Timestamp> {
    let after = |span: Span| now().checked_add(span.to_duration(SpanRelativeTo::days_are_24_hours())?);
    let moment = text.parse().and_then(after).or_else(|_| text.parse()).or_else(|_| format!("{text}T00:00Z").parse());
    moment.ok().filter(|moment| *moment > now()).ok_or_else(|| {
        let hint = "give a span such as 12h or 30d, or a future date as YYYY-MM-DD";
        Error::invalid(format!("a key cannot expire at `{}`", shorten(text, 80)), hint)
    })
}
