//! The rights that a key or a profile gives at this moment.

use std::collections::BTreeSet;
use std::sync::Arc;

use skilltree_model::{Error, Name, Permission, Profile, READER_PROFILE, Result};

use super::skills::{SkillKey, SkillRecord};
use super::{Reader, now};
use crate::core::caller::Caller;
use crate::core::visibility::{Grant, Visibility};

/// Each workflow with each of its steps' skills, as of one change.
#[derive(Default)]
pub struct WorkflowSteps {
    change: i64,
    steps: Vec<(SkillKey, SkillRecord)>,
}

impl Reader {
    /// The caller with the rights that it has now. It fails if the library has been deleted, replaced or migrated.
    pub async fn renew(&self, caller: &Caller) -> Result<Caller> {
        if let Some(hash) = caller.key()
            && self.find_key(hash).await?.is_none_or(|key| key.has_expired(now()))
        {
            return Err(Error::KeyRefused);
        }
        match &caller.profile {
            Some(profile) => self.under_profile(caller, profile).await,
            None => Ok(self.last_change().await.map(|_| caller.clone())?),
        }
    }

    pub async fn under_profile(&self, caller: &Caller, name: &Name) -> Result<Caller> {
        let (grant, permissions) = self.rights_of(name).await?;
        let visibility = caller.visibility.with_grant(grant);
        Ok(Caller { visibility, permissions, profile: Some(name.clone()), ..caller.clone() })
    }

    /// What an agent in the same folder would see if it had this profile.
    pub async fn visibility_under(&self, visibility: &Visibility, name: &Name) -> Result<Visibility> {
        Ok(visibility.with_grant(self.rights_of(name).await?.0))
    }

    /// What the caller that recorded an event would see now. A key or profile that is gone limits nothing.
    pub async fn visibility_of(&self, audience: &str) -> Result<Visibility> {
        let (mut profile, audience) = match audience.strip_prefix("profile:").and_then(|rest| rest.split_once(':')) {
            Some((name, audience)) => (Some(name.parse::<Name>()?), audience),
            None => (None, audience),
        };
        let visibility = match audience.split_once(':') {
            Some(("stdio", folder)) => Visibility::in_folder(folder),
            Some(("key", id)) => {
                profile = self.keys().await?.into_iter().find(|key| key.id == id).map(|key| key.profile);
                Visibility::GLOBAL
            }
            _ if audience == Caller::owner().audience => Visibility::All,
            _ => Visibility::GLOBAL,
        };
        let Some(profile) = profile else { return Ok(visibility) };
        match self.visibility_under(&visibility, &profile).await {
            Err(Error::NotFound { .. }) => Ok(visibility),
            under_profile => under_profile,
        }
    }

    async fn rights_of(&self, name: &Name) -> Result<(Option<Arc<Grant>>, Vec<Permission>)> {
        let change = self.last_change().await?;
        let profile = self.rules_of(name).await?;
        if profile.is_built_in() {
            return Ok((None, profile.permissions));
        }
        let grant = self.grant_of(&profile, self.granted_skills(name).await?, change).await?;
        Ok((Some(grant), profile.permissions))
    }

    /// `skills` are those that the profile names, itself or through its bundles.
    pub async fn grant_of(&self, profile: &Profile, skills: BTreeSet<SkillKey>, change: i64) -> Result<Arc<Grant>> {
        let (categories, scope) = (profile.categories.clone(), profile.scope);
        let grant = Grant { skills, categories, scope, partial_workflows: BTreeSet::new() };
        let partial_workflows = self.workflows_beyond(&grant, change).await?;
        Ok(Arc::new(Grant { partial_workflows, ..grant }))
    }

    /// The workflows that have a step whose skill is outside a grant.
    async fn workflows_beyond(&self, grant: &Grant, change: i64) -> Result<BTreeSet<SkillKey>> {
        let mut known = self.workflow_steps.lock().await;
        if known.change < change {
            *known = WorkflowSteps { change, steps: self.workflow_steps().await? };
        }
        Ok(known.steps.iter().filter(|(_, skill)| !grant.includes(skill)).map(|(workflow, _)| *workflow).collect())
    }

    pub async fn rules_of(&self, name: &Name) -> Result<Profile> {
        match name.as_str() {
            READER_PROFILE => Ok(Profile::reader()),
            _ => self.profile_rules(name).await?.ok_or_else(|| no_such("profile", name)),
        }
    }
}

pub fn no_such(kind: &str, name: &Name) -> Error {
    Error::not_found(format!("{kind} `{name}`"), format!("`skilltree {kind} list` shows those that exist"))
}
