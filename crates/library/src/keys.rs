//! Agents' keys, and the rights that a key or a profile gives at this moment.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use skilltree_model::{Error, KeyInfo, KeyOptions, Name, NewKey, Profile, READER_PROFILE, Result, limits, shorten};

use crate::access::{hash, new_token, random_hex};
use crate::activity::{change, one_line};
use crate::caller::Grant;
use crate::profiles::no_such;
use crate::store::{SkillKey, SkillRecord, now};
use crate::{Caller, Library};

/// How stale a key's last use may be, so that reading does not write on every request.
const USE_PRECISION: SignedDuration = SignedDuration::from_mins(1);

/// Each workflow with each of its steps' skills, as of one change.
#[derive(Default)]
pub struct WorkflowSteps {
    change: i64,
    steps: Vec<(SkillKey, SkillRecord)>,
}

impl Library {
    /// The agent that a bearer token stands for. The store is asked each time, so a revoked key stops at once.
    pub async fn authenticate(&self, token: &str) -> Result<Option<Caller>> {
        // Hashes are compared, so the time that it takes says nothing about the secret.
        let hash = hash(token);
        if self.0.token_hash.as_ref() == Some(&hash) {
            return self.renew(&Caller::bearer("token".to_owned())).await.map(Some);
        }
        let Some(key) = self.store().find_key(&hash).await?.filter(|key| !key.has_expired(now())) else {
            return Ok(None);
        };
        // On a full disk, a key can still read.
        if key.last_used_at.is_none_or(|used| used + USE_PRECISION < now())
            && let Err(error) = self.store().in_passing(self.store().note_key_use(&key.id)).await
        {
            tracing::warn!(key = key.id, "cannot note the use of a key: {}", Error::from(error));
        }
        let caller = Caller { key: Some(hash), ..Caller::bearer(format!("key:{}", key.id)) };
        self.under_profile(&caller, &key.profile).await.map(Some)
    }

    /// An agent on stdio, held to a profile.
    pub async fn restrict(&self, agent: &Caller, profile: &Name) -> Result<Caller> {
        let audience = agent.audience_under(profile);
        self.under_profile(&Caller { audience, ..agent.clone() }, profile).await
    }

    /// The caller with the rights that it has now. Whoever keeps a caller asks this before each request.
    ///
    /// It reads the store and not the catalog, which may trail a large import. It fails if the library has been
    /// deleted, replaced or migrated.
    pub async fn renew(&self, caller: &Caller) -> Result<Caller> {
        if let Some(hash) = &caller.key
            && self.store().find_key(hash).await?.is_none_or(|key| key.has_expired(now()))
        {
            return Err(Error::KeyRefused);
        }
        match &caller.profile {
            Some(profile) => self.under_profile(caller, profile).await,
            None => self.check_health().await.map(|()| caller.clone()),
        }
    }

    pub(crate) async fn under_profile(&self, caller: &Caller, name: &Name) -> Result<Caller> {
        let change = self.store().last_change().await?;
        let (grant, permissions) = match self.rules_of(name).await? {
            profile if profile.is_built_in() => (None, profile.permissions),
            Profile { categories, scope, permissions, .. } => {
                let skills = self.store().granted_skills(name).await?;
                let grant = Grant { skills, categories, scope, partial_workflows: BTreeSet::new() };
                let partial_workflows = self.workflows_beyond(&grant, change).await?;
                (Some(Arc::new(Grant { partial_workflows, ..grant })), permissions)
            }
        };
        let sight = caller.sight.with_grant(grant);
        Ok(Caller { sight, permissions, profile: Some(name.clone()), ..caller.clone() })
    }

    /// A key that has no label and does not expire.
    pub async fn create_key(&self, caller: &Caller, profile: &str) -> Result<NewKey> {
        self.create_key_with(caller, &profile.parse()?, &KeyOptions::default()).await
    }

    pub async fn create_key_with(&self, caller: &Caller, profile: &Name, options: &KeyOptions) -> Result<NewKey> {
        caller.require_owner("create a key")?;
        let info = KeyInfo {
            id: random_hex::<4>()?,
            profile: profile.clone(),
            label: one_line(&options.label, "the label", limits::NAME_CHARS)?,
            created_at: now(),
            expires_at: options.expires.as_deref().map(expiry).transpose()?,
            last_used_at: None,
        };
        let key = new_token()?;
        let mut write = self.store().write().await?;
        self.rules_of(profile).await?;
        write.add_key(&info, &hash(&key)).await?;
        write.record(caller, None, change("Created", format!("key {} for {profile}", info.id))).await?;
        write.commit().await?;
        Ok(NewKey { id: info.id, key, profile: info.profile })
    }

    /// Newest first.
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

    /// The workflows that have a step whose skill is outside a grant.
    async fn workflows_beyond(&self, grant: &Grant, change: i64) -> Result<BTreeSet<SkillKey>> {
        let mut known = self.0.workflow_steps.lock().await;
        if known.change < change {
            *known = WorkflowSteps { change, steps: self.store().workflow_steps().await? };
        }
        Ok(known.steps.iter().filter(|(_, skill)| !grant.includes(skill)).map(|(workflow, _)| *workflow).collect())
    }

    async fn rules_of(&self, name: &Name) -> Result<Profile> {
        match name.as_str() {
            READER_PROFILE => Ok(Profile::reader()),
            _ => self.store().profile_rules(name).await?.ok_or_else(|| no_such("profile", name)),
        }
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
