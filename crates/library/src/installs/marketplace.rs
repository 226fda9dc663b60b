//! The library as a plugin marketplace, for colleagues who do not have Skilltree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;
use skilltree_agents::{Locked, Marketplace};
use skilltree_model::{Agent, FileInfo, Name, Problem, Result, SkillId, SkillState};

use super::Installs;
use crate::core::Visibility;
use crate::core::store::SkillRecord;
use crate::threads::on_own_thread;

const AGENTS: [Agent; 2] = [Agent::ClaudeCode, Agent::Codex];

#[derive(Clone, Debug, Default, Serialize)]
pub struct ExportedMarketplace {
    pub folder: String,
    /// What follows the `@` when a plugin is installed.
    pub name: String,
    pub plugins: BTreeMap<Name, BTreeSet<SkillId>>,
    /// Left out, since they wait for review.
    pub held: Vec<SkillId>,
    pub problems: Vec<Problem>,
}

impl Installs {
    /// Writes a plugin for each bundle, and for each category that has skills outside the bundles.
    pub async fn export_marketplace(&self, folder: &Path, profile: Option<&Name>) -> Result<ExportedMarketplace> {
        let (installs, folder, profile) = (self.clone(), folder.to_owned(), profile.cloned());
        on_own_thread(async move || installs.write_marketplace(&folder, profile.as_ref()).await).await
    }

    async fn write_marketplace(&self, folder: &Path, profile: Option<&Name>) -> Result<ExportedMarketplace> {
        let (mut visibility, mut bundles) = (Visibility::GLOBAL, self.store.bundles().await?);
        if let Some(profile) = profile {
            visibility = self.store.visibility_under(&visibility, profile).await?;
            let granted = self.store.profiles().await?.into_iter().filter(|it| it.name == *profile);
            let granted: Vec<Name> = granted.flat_map(|it| it.bundles).collect();
            bundles.retain(|bundle| granted.contains(&bundle.name));
        }
        let catalog = self.catalog.current().await?;
        let mut exported = ExportedMarketplace {
            folder: folder.display().to_string(),
            name: profile.map_or("skilltree".to_owned(), |profile| format!("skilltree-{profile}")),
            held: catalog
                .all()
                .filter(|it| it.summary.state == SkillState::Held)
                .map(|it| it.summary.id.clone())
                .collect(),
            ..ExportedMarketplace::default()
        };
        let mut plugins: BTreeMap<Name, Vec<SkillRecord>> = BTreeMap::new();
        let mut descriptions = BTreeMap::new();
        for skill in catalog.all().filter(|skill| visibility.allows(skill) && !skill.summary.is_workflow) {
            let (id, category) = (&skill.summary.id, &skill.summary.category);
            let own = bundles.iter().filter(|bundle| bundle.skills.contains(id));
            let mut homes: Vec<_> =
                own.map(|it| (it.name.clone(), format!("The skills of the bundle {}.", it.name))).collect();
            if homes.is_empty() {
                homes.push((category.parse()?, format!("The skills in {}.", catalog.subject_name(category))));
            }
            for (plugin, description) in homes {
                descriptions.entry(plugin.clone()).or_insert(description);
                plugins.entry(plugin).or_default().push(SkillRecord::clone(skill));
            }
        }

        let mut marketplace = Marketplace::open(folder, plugins.values().map(Vec::len).sum())?;
        for (plugin, mut skills) in plugins {
            let (mut ids, mut names) = (BTreeSet::new(), BTreeSet::new());
            while let Some(skill) = skills.pop() {
                let (id, revision) = (&skill.summary.id, &skill.summary.revision);
                if ids.contains(id) {
                    continue;
                }
                let supply = self.supply(&visibility, id, &Locked::new(revision.clone(), AGENTS.into())).await?;
                if !names.insert(supply.installable.name.clone()) {
                    let message =
                        format!("another skill in the plugin {plugin} is named {} too", supply.installable.name);
                    exported.problems.push(Problem { path: id.to_string(), message });
                    continue;
                }
                let (files, changed) = supply.adapted_for(&AGENTS)?;
                let read = async |file: &FileInfo, offset| match changed.get(&file.path) {
                    Some(text) => Ok(text.as_bytes()[offset as usize..].to_vec()),
                    None => Ok(self.store.read_piece_given(&supply.installable.instructions, file, offset).await?),
                };
                marketplace.put(&plugin, &supply.installable.name, &files, read).await?;
                ids.insert(id.clone());
                // A plugin is installed alone, so it brings the skills that its own refer to.
                skills.extend(self.loading.needed_by(&visibility, &skill, revision).await?);
            }
            exported.plugins.insert(plugin, ids);
        }
        exported.problems.extend(marketplace.finish(&exported.name, &descriptions)?);
        Ok(exported)
    }
}
