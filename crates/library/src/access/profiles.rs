//! Profiles and bundles: the owner's lists of who gets which skills.

use std::collections::BTreeSet;

use serde::Serialize;
use skilltree_model::{
    Error, Name, Profile, READER_PROFILE, Result, Saving, SkillBundle, SkillId, count_of, shorten, taxonomy,
};

use super::Access;
use crate::core::Visibility;
use crate::core::store::{Reader, SkillKey, change, no_such};

impl Access {
    /// The built-in reader, then the owner's own.
    pub async fn profiles(&self) -> Result<Vec<Profile>> {
        Ok([Profile::reader()].into_iter().chain(self.store.profiles().await?).collect())
    }

    pub async fn profile(&self, name: &Name) -> Result<Profile> {
        let profile = self.profiles().await?.into_iter().find(|profile| profile.name == *name);
        profile.ok_or_else(|| no_such("profile", name))
    }

    /// How many skills a key of this profile gets at present.
    pub async fn count_granted(&self, name: &Name) -> Result<usize> {
        let agent = self.store.visibility_under(&Visibility::GLOBAL, name).await?;
        Ok(self.catalog.browsing(&agent).await?.len())
    }

    /// The skills that a key would get if the profile were saved like this, in order of id.
    pub async fn granted_by(&self, profile: &Profile) -> Result<Vec<SkillId>> {
        let (catalog, mut named) = (self.catalog.current().await?, profile.skills.clone());
        for bundle in &profile.bundles {
            named.extend(bundle_named(&self.store, bundle).await?.skills);
        }
        let keys = named.iter().map(|id| Ok(catalog.find(&Visibility::All, id)?.key)).collect::<Result<_>>()?;
        let agent = Visibility::GLOBAL.with_grant(Some(self.store.grant_of(profile, keys, catalog.change).await?));
        Ok(catalog.all().filter(|skill| agent.allows(skill)).map(|skill| skill.summary.id.clone()).collect())
    }

    /// Takes effect on the next request of each of its agents, in every process.
    pub async fn save_profile(&self, mut profile: Profile, saving: Saving) -> Result<Profile> {
        refuse_built_in(&profile.name)?;
        let write = self.store.write(&self.owner).await?;
        let current = write.profiles().await?.into_iter().find(|known| known.name == profile.name);
        let verb = check_saving("profile", &profile.name, saving, current)?;
        let mut categories = Vec::new();
        for typed in &profile.categories {
            categories.push(known_subject(&write, typed).await?);
        }
        profile.categories = tidy(categories);
        (profile.skills, profile.bundles) = (tidy(profile.skills), tidy(profile.bundles));
        profile.permissions = tidy(profile.permissions);
        for bundle in &profile.bundles {
            bundle_named(&write, bundle).await?;
        }
        write.put_profile(&profile, &keys_of(&write, &profile.skills).await?).await?;
        write.record(None, change(verb, format!("profile {}", profile.name))).await?;
        write.commit().await?;
        Ok(profile)
    }

    /// Deletes a profile and revokes its keys. Returns how many those were.
    pub async fn delete_profile(&self, name: &Name) -> Result<usize> {
        refuse_built_in(name)?;
        let write = self.store.write(&self.owner).await?;
        write.profile_rules(name).await?.ok_or_else(|| no_such("profile", name))?;
        let keys = write.remove_profile(name).await? as usize;
        write.record(None, change("Deleted", format!("profile {name} and {}", count_of(keys, "key")))).await?;
        write.commit().await?;
        Ok(keys)
    }

    pub async fn bundles(&self) -> Result<Vec<SkillBundle>> {
        Ok(self.store.bundles().await?)
    }

    pub async fn bundle(&self, name: &Name) -> Result<SkillBundle> {
        bundle_named(&self.store, name).await
    }

    pub async fn save_bundle(&self, bundle: SkillBundle, saving: Saving) -> Result<SkillBundle> {
        let bundle = SkillBundle { skills: tidy(bundle.skills), name: bundle.name };
        let write = self.store.write(&self.owner).await?;
        let current = write.bundles().await?.into_iter().find(|known| known.name == bundle.name);
        let verb = check_saving("bundle", &bundle.name, saving, current)?;
        write.put_bundle(&bundle.name, &keys_of(&write, &bundle.skills).await?).await?;
        write.record(None, change(verb, format!("bundle {}", bundle.name))).await?;
        write.commit().await?;
        Ok(bundle)
    }

    /// Creates the bundle if it is new. Returns the profiles that grant it, whose agents now get these skills.
    pub async fn add_to_bundle(&self, name: &Name, skills: &[SkillId]) -> Result<Vec<Name>> {
        let write = self.store.write(&self.owner).await?;
        let old = write.bundles().await?.into_iter().find(|known| known.name == *name);
        let verb = if old.is_some() { "Changed" } else { "Created" };
        let (catalog, mut keys) = (self.catalog.current().await?, BTreeSet::new());
        for id in old.iter().flat_map(|old| &old.skills).chain(skills) {
            keys.insert(catalog.find(&Visibility::All, id)?.key);
        }
        write.put_bundle(name, &Vec::from_iter(keys)).await?;
        write.record(None, change(verb, format!("bundle {name}"))).await?;
        let profiles = write.profiles().await?.into_iter().filter(|profile| profile.bundles.contains(name));
        let names = profiles.map(|profile| profile.name).collect();
        write.commit().await?;
        Ok(names)
    }

    /// Deletes a bundle that no profile grants. Its skills stay.
    pub async fn delete_bundle(&self, name: &Name) -> Result<()> {
        let write = self.store.write(&self.owner).await?;
        bundle_named(&write, name).await?;
        if let Some(user) = write.profiles().await?.iter().find(|profile| profile.bundles.contains(name)) {
            let cause = format!("the profile `{}` grants the bundle `{name}`", user.name);
            return Err(Error::invalid(cause, "take it out of that profile first"));
        }
        write.remove_bundle(name).await?;
        write.record(None, change("Deleted", format!("bundle {name}"))).await?;
        Ok(write.commit().await?)
    }
}

async fn keys_of(reader: &Reader, ids: &[SkillId]) -> Result<Vec<SkillKey>> {
    let mut keys = Vec::new();
    for id in ids {
        keys.push(reader.find(&Visibility::All, id).await?.key);
    }
    Ok(keys)
}

/// The id of a category or branch. A mistyped one would grant nothing, and nobody would notice.
async fn known_subject(reader: &Reader, typed: &str) -> Result<String> {
    let id = typed.split('/').filter_map(taxonomy::subject_id).collect::<Vec<_>>().join("/");
    let is_built_in = id == taxonomy::UNFILED || taxonomy::built_in_name(&id).is_some();
    if is_built_in || reader.subjects().await?.iter().any(|(known, _)| *known == id) {
        return Ok(id);
    }
    let what = format!("category or branch `{}`", shorten(typed, 140));
    Err(Error::not_found(what, "use one from the tree, such as `build` or `build/testing`"))
}

/// The verb for the activity.
fn check_saving(kind: &str, name: &Name, saving: Saving, current: Option<impl Serialize>) -> Result<&'static str> {
    match (saving, current) {
        (Saving::New, None) => Ok("Created"),
        (Saving::Existing, Some(_)) => Ok("Changed"),
        (Saving::Over(seen), Some(current)) => seen.check(&current).map(|()| "Changed"),
        (_, None) => Err(no_such(kind, name)),
        (Saving::New, Some(_)) => Err(Error::invalid(
            format!("there is a {kind} `{name}` already"),
            "change that one, or choose another name",
        )),
    }
}

fn refuse_built_in(name: &Name) -> Result<()> {
    match name.as_str() {
        READER_PROFILE => Err(Error::invalid("the profile `reader` is built in", "create one under another name")),
        _ => Ok(()),
    }
}

fn tidy<T: Ord>(items: Vec<T>) -> Vec<T> {
    BTreeSet::from_iter(items).into_iter().collect()
}

async fn bundle_named(reader: &Reader, name: &Name) -> Result<SkillBundle> {
    let bundle = reader.bundles().await?.into_iter().find(|bundle| bundle.name == *name);
    bundle.ok_or_else(|| no_such("bundle", name))
}
