//! Profiles and bundles. They point at skills by key, so a grant never passes to a skill that takes another's id.

use std::collections::{BTreeMap, BTreeSet};

use skilltree_model::{Name, Profile, SkillBundle, SkillId};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::changes::Write;
use super::rows::Value;
use super::skills::SkillKey;
use super::{Reader, Result};

impl Reader {
    /// A profile without its skills and bundles, for which [`Self::granted_skills`] stands.
    pub async fn profile_rules(&self, name: &Name) -> Result<Option<Profile>> {
        let query = sqlx::query("SELECT name, scope, categories, permissions FROM profiles WHERE name = $1");
        query.bind(name.as_str()).fetch_optional(&self.pool).await?.as_ref().map(rules).transpose()
    }

    /// The skills that a profile names, itself or through its bundles.
    pub async fn granted_skills(&self, profile: &Name) -> Result<BTreeSet<SkillKey>> {
        let query = sqlx::query_scalar(
            "SELECT skill FROM profile_skills WHERE profile = $1
             UNION SELECT skill FROM profile_bundles JOIN bundle_skills USING (bundle) WHERE profile = $1",
        );
        Ok(query.bind(profile.as_str()).fetch_all(&self.pool).await?.into_iter().map(SkillKey).collect())
    }

    /// The skills that any profile, bundle or workflow names.
    pub async fn referenced_skills(&self) -> Result<BTreeSet<SkillKey>> {
        let query = sqlx::query_scalar(
            "SELECT skill FROM profile_skills UNION SELECT skill FROM bundle_skills
             UNION SELECT key FROM workflow_skills JOIN skills ON id = skill_id",
        );
        Ok(query.fetch_all(&self.pool).await?.into_iter().map(SkillKey).collect())
    }

    /// In order of name.
    pub async fn profiles(&self) -> Result<Vec<Profile>> {
        let query = sqlx::query("SELECT name, scope, categories, permissions FROM profiles");
        let mut profiles = query.fetch_all(&self.pool).await?.iter().map(rules).collect::<Result<Vec<_>>>()?;
        let mut skills = self.members("SELECT profile, id FROM profile_skills JOIN skills ON key = skill").await?;
        let mut bundles = self.members("SELECT profile, bundle FROM profile_bundles").await?;
        for profile in &mut profiles {
            profile.skills = skills.remove(&profile.name).unwrap_or_default();
            profile.bundles = bundles.remove(&profile.name).unwrap_or_default();
        }
        profiles.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(profiles)
    }

    /// In order of name.
    pub async fn bundles(&self) -> Result<Vec<SkillBundle>> {
        let mut bundles: BTreeMap<Name, Vec<SkillId>> =
            self.members("SELECT bundle, id FROM bundle_skills JOIN skills ON key = skill").await?;
        for name in sqlx::query_scalar::<_, String>("SELECT name FROM bundles").fetch_all(&self.pool).await? {
            bundles.entry(name.try_into()?).or_default();
        }
        Ok(bundles.into_iter().map(|(name, skills)| SkillBundle { name, skills }).collect())
    }

    /// Groups and sorts the rows of a query for pairs of a name and a member.
    async fn members<T>(&self, sql: &'static str) -> Result<BTreeMap<Name, Vec<T>>>
    where
        T: TryFrom<String, Error = skilltree_model::Error>,
    {
        let mut pairs: Vec<(String, String)> = sqlx::query_as(sql).fetch_all(&self.pool).await?;
        pairs.sort();
        let mut groups: BTreeMap<Name, Vec<T>> = BTreeMap::new();
        for (name, member) in pairs {
            groups.entry(name.try_into()?).or_default().push(member.try_into()?);
        }
        Ok(groups)
    }
}

impl Write {
    /// Adds or replaces a profile. `skills` are the keys of the ids that it lists.
    pub async fn put_profile(&self, profile: &Profile, skills: &[SkillKey]) -> Result<()> {
        let name = &profile.name;
        let row = [
            Value::text(name),
            Value::Text(profile.scope.map(|scope| scope.to_string())),
            Value::text(serde_json::to_string(&profile.categories)?),
            Value::text(serde_json::to_string(&profile.permissions)?),
        ];
        let replace = "ON CONFLICT (name) DO UPDATE
            SET scope = excluded.scope, categories = excluded.categories, permissions = excluded.permissions";
        self.insert("profiles (name, scope, categories, permissions)", replace, vec![row]).await?;
        self.run_for("DELETE FROM profile_skills WHERE profile = $1", name).await?;
        self.run_for("DELETE FROM profile_bundles WHERE profile = $1", name).await?;
        let bundles = profile.bundles.iter().map(|bundle| [Value::text(name), Value::text(bundle)]).collect();
        self.insert("profile_bundles (profile, bundle)", "", bundles).await?;
        self.grant_skills(name, skills).await
    }

    pub async fn grant_skills(&self, profile: &Name, skills: &[SkillKey]) -> Result<()> {
        self.insert("profile_skills (profile, skill)", "", pairs(profile, skills)).await
    }

    /// Also removes its keys, and says how many those were.
    pub async fn remove_profile(&self, name: &Name) -> Result<u64> {
        // A later profile of the same name must not inherit them.
        self.run_for("UPDATE proposals SET profile = '' WHERE profile = $1", name).await?;
        self.run_for("DELETE FROM profiles WHERE name = $1", name).await?;
        let hashes = sqlx::query_scalar("SELECT hash FROM keys WHERE profile = $1").bind(name.as_str());
        let hashes = hashes.fetch_all(&self.pool).await?;
        Ok(self.revoke_keys(hashes).await?.len() as u64)
    }

    pub async fn put_bundle(&self, name: &Name, skills: &[SkillKey]) -> Result<()> {
        let row = vec![[Value::text(name)]];
        self.insert("bundles (name)", "ON CONFLICT DO NOTHING", row).await?;
        self.run_for("DELETE FROM bundle_skills WHERE bundle = $1", name).await?;
        self.insert("bundle_skills (bundle, skill)", "", pairs(name, skills)).await
    }

    pub async fn remove_bundle(&self, name: &Name) -> Result<()> {
        self.run_for("DELETE FROM bundles WHERE name = $1", name).await.map(drop)
    }

    async fn run_for(&self, sql: &'static str, name: &Name) -> Result<u64> {
        Ok(sqlx::query(sql).bind(name.as_str()).execute(&self.pool).await?.rows_affected())
    }
}

fn pairs(name: &Name, skills: &[SkillKey]) -> Vec<[Value; 2]> {
    skills.iter().map(|skill| [Value::text(name), Value::integer(skill.0)]).collect()
}

fn rules(row: &AnyRow) -> Result<Profile> {
    Ok(Profile {
        scope: row.try_get::<Option<&str>, _>("scope")?.map(str::parse).transpose()?,
        categories: serde_json::from_str(row.try_get("categories")?)?,
        permissions: serde_json::from_str(row.try_get("permissions")?)?,
        ..Profile::named(row.try_get::<&str, _>("name")?.parse()?)
    })
}
