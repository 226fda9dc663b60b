//! The commands for profiles, bundles and keys.

use clap::{Args, Subcommand};
use serde_json::json;
use skilltree_library::READER_PROFILE;
use skilltree_model::{
    Error, KeyInfo, KeyOptions, Name, Permission, Profile, Result, Saving, ScopeFilter, SkillBundle, SkillId, count_of,
    joining_commands,
};

use crate::Output;
use crate::backend::{Backend, Local};
use crate::render::{indented, table};

#[derive(Debug, Subcommand)]
pub enum ProfileCommand {
    /// Create a profile; it grants each skill that any of its options takes in
    Create(ProfileArguments),
    /// Add grants or permissions to a profile
    Add(ProfileArguments),
    /// Take grants or permissions from a profile
    Remove(ProfileArguments),
    /// List the profiles
    List,
    /// Say what a profile grants
    Show {
        /// The profile's name
        name: Name,
    },
    /// Delete a profile, and revoke its keys
    Delete {
        /// The profile's name
        name: Name,
    },
}

#[derive(Debug, Args)]
pub struct ProfileArguments {
    /// The profile's name
    name: Name,
    /// A skill; repeat it for more
    #[arg(long = "skill", value_name = "ID", value_delimiter = ',')]
    skills: Vec<SkillId>,
    /// A bundle's skills, now and later
    #[arg(long = "bundle", value_name = "BUNDLE", value_delimiter = ',')]
    bundles: Vec<Name>,
    /// The skills of a category or branch, now and later
    #[arg(long = "category", value_name = "CATEGORY[/BRANCH]", value_delimiter = ',')]
    categories: Vec<String>,
    /// Every skill of a scope: all, work or personal
    #[arg(long)]
    scope: Option<ScopeFilter>,
    /// Beyond reading: create, update, archive, propose, review, run, scripts
    #[arg(long = "allow", value_name = "PERMISSIONS", value_delimiter = ',')]
    permissions: Vec<Permission>,
}

#[derive(Debug, Subcommand)]
pub enum BundleCommand {
    /// Create a named group of skills
    Create(BundleArguments),
    /// Add skills to a bundle
    Add(BundleArguments),
    /// Take skills out of a bundle
    Remove(BundleArguments),
    /// List the bundles
    List,
    /// List a bundle's skills
    Show {
        /// The bundle's name
        name: Name,
    },
    /// Delete a bundle; its skills stay
    Delete {
        /// The bundle's name
        name: Name,
    },
}

#[derive(Debug, Args)]
pub struct BundleArguments {
    /// The bundle's name
    name: Name,
    /// The skills' ids
    #[arg(value_name = "ID")]
    skills: Vec<SkillId>,
    /// The same as naming the skill without the flag
    #[arg(long = "skill", value_name = "ID", value_delimiter = ',')]
    flagged: Vec<SkillId>,
}

#[derive(Debug, Subcommand)]
pub enum KeyCommand {
    /// Create a key, and print it this once
    Create {
        /// What the key may do; a reader may read every skill, route and report
        #[arg(default_value = READER_PROFILE)]
        profile: Name,
        /// Whose key it is; history, proposals and activity show this name
        #[arg(long)]
        label: Option<String>,
        /// A span such as 12h or 30d, or a date as YYYY-MM-DD [default: never]
        #[arg(long, value_name = "WHEN")]
        expires: Option<String>,
    },
    /// List the keys, with their last use
    List,
    /// Stop a key from working
    Revoke {
        /// The key's id, as `key list` shows it
        id: String,
    },
}

pub async fn profile(local: &Local, command: ProfileCommand, output: Output) -> Result<()> {
    let profile = match command {
        ProfileCommand::Create(given) => {
            let profile = Profile::named(given.name.clone());
            local.owner.access.save_profile(given.added_to(profile), Saving::New).await?
        }
        ProfileCommand::Add(given) => {
            let profile = local.owner.access.profile(&given.name).await?;
            local.owner.access.save_profile(given.added_to(profile), Saving::Existing).await?
        }
        ProfileCommand::Remove(given) => {
            let profile = local.owner.access.profile(&given.name).await?;
            local.owner.access.save_profile(given.taken_from(profile)?, Saving::Existing).await?
        }
        ProfileCommand::Show { name } => local.owner.access.profile(&name).await?,
        ProfileCommand::List => {
            let row = |profile: &Profile| [profile.name.to_string(), profile.rights(), profile.grants()];
            return output.show(&local.owner.access.profiles().await?, |profiles| table(profiles.iter().map(row)));
        }
        ProfileCommand::Delete { name } => {
            let keys = local.owner.access.delete_profile(&name).await?;
            let text = format!("Deleted profile {name}, and revoked {}.", count_of(keys, "key"));
            return output.show(&json!({ "name": name, "revokedKeys": keys }), |_| text);
        }
    };
    let granted = local.owner.access.count_granted(&profile.name).await?;
    output.show(&profile, |profile| {
        let grants = format!("{} ({} now)", profile.grants(), count_of(granted, "skill"));
        let facts = [("profile", profile.name.to_string()), ("grants", grants), ("may", profile.rights())];
        table(facts.into_iter().map(|(name, value)| [name.to_owned(), value]))
    })?;
    if granted == 0 {
        output.remark(&format!(
            "To grant skills: `skilltree profile add {} --skill ID`, or `--scope all`.",
            profile.name
        ));
    }
    Ok(())
}

impl ProfileArguments {
    fn added_to(self, mut profile: Profile) -> Profile {
        profile.skills.extend(self.skills);
        profile.bundles.extend(self.bundles);
        profile.categories.extend(self.categories);
        profile.permissions.extend(self.permissions);
        Profile { scope: self.scope.or(profile.scope), ..profile }
    }

    fn taken_from(self, profile: Profile) -> Result<Profile> {
        let name = profile.name;
        Ok(Profile {
            skills: without(profile.skills, &self.skills, &name)?,
            bundles: without(profile.bundles, &self.bundles, &name)?,
            categories: without(profile.categories, &self.categories, &name)?,
            permissions: without(profile.permissions, &self.permissions, &name)?,
            scope: without(Vec::from_iter(profile.scope), self.scope.as_slice(), &name)?.pop(),
            name,
        })
    }
}

pub async fn bundle(local: &Local, command: BundleCommand, output: Output) -> Result<()> {
    let row = |bundle: &SkillBundle| {
        let ids: Vec<_> = bundle.skills.iter().map(SkillId::as_str).collect();
        [bundle.name.to_string(), count_of(ids.len(), "skill"), ids.join(", ")]
    };
    let bundle = match command {
        BundleCommand::Create(BundleArguments { name, skills, flagged }) => {
            local
                .owner
                .access
                .save_bundle(SkillBundle { name, skills: [skills, flagged].concat() }, Saving::New)
                .await?
        }
        BundleCommand::Add(BundleArguments { name, skills, flagged }) => {
            let skills = [local.owner.access.bundle(&name).await?.skills, skills, flagged].concat();
            local.owner.access.save_bundle(SkillBundle { name, skills }, Saving::Existing).await?
        }
        BundleCommand::Remove(BundleArguments { name, skills, flagged }) => {
            let skills = without(local.owner.access.bundle(&name).await?.skills, &[skills, flagged].concat(), &name)?;
            local.owner.access.save_bundle(SkillBundle { name, skills }, Saving::Existing).await?
        }
        BundleCommand::Show { name } => local.owner.access.bundle(&name).await?,
        BundleCommand::List => {
            return output.show(&local.owner.access.bundles().await?, |all| table(all.iter().map(row)));
        }
        BundleCommand::Delete { name } => {
            local.owner.access.delete_bundle(&name).await?;
            return output.show(&json!({ "name": name }), |_| format!("Deleted bundle {name}."));
        }
    };
    output.show(&bundle, |bundle| row(bundle).join("  ").trim_end().to_owned())
}

pub async fn key(local: &Local, command: KeyCommand, output: Output) -> Result<()> {
    match command {
        KeyCommand::Create { profile, label, expires } => {
            let options = KeyOptions { label: label.unwrap_or_default(), expires };
            let key = local.owner.access.create_key(&profile, &options).await?;
            output.remark(&format!("Created key {}. It is not shown again.", key.id));
            output.show(&key, |key| key.key.clone())?;
            output.remark(&how_to_join(local.config().teams.own_address.as_deref()));
            Ok(())
        }
        KeyCommand::List => output.show(&local.owner.access.keys().await?, |keys| table(keys.iter().map(key_row))),
        KeyCommand::Revoke { id } => {
            local.owner.access.revoke_key(&id).await?;
            output.show(&json!({ "id": id }), |_| format!("Revoked key {id}. Files that it fetched are not recalled."))
        }
    }
}

fn how_to_join(address: Option<&str>) -> String {
    let commands = indented(&joining_commands(address.unwrap_or("URL")).join("\n"));
    let unknown = "\nURL is this server's address. Set SKILL_TREE_PUBLIC_ORIGIN, and it is filled in here.";
    format!(
        "A teammate joins with these two commands. The first asks for the key.\n{commands}{}",
        address.map_or(unknown, |_| "")
    )
}

fn key_row(key: &KeyInfo) -> [String; 5] {
    let used = key.last_used_at.map_or("never used".to_owned(), |at| format!("last used {at:.0}"));
    let end = key.expires_at.map_or("does not expire".to_owned(), |at| format!("valid until {at:.0}"));
    [key.id.clone(), key.profile.to_string(), used, end, key.label.clone()]
}

/// Passing over something that is not listed would let the owner believe that a right was taken away.
fn without<T: PartialEq + std::fmt::Display>(mut items: Vec<T>, unwanted: &[T], list: &Name) -> Result<Vec<T>> {
    if let Some(absent) = unwanted.iter().find(|item| !items.contains(item)) {
        return Err(Error::invalid(
            format!("`{list}` does not list `{absent}`"),
            "`show` says what it lists; nothing was changed",
        ));
    }
    items.retain(|item| !unwanted.contains(item));
    Ok(items)
}
