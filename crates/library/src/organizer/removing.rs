//! Removing skills from the library for good.

use std::collections::BTreeSet;
use std::path::Path;

use skilltree_model::{Profile, Removal, Result, SkillBundle, SkillId, SkillState};

use super::Organizer;
use crate::core::Visibility;
use crate::core::store::{Reader, SkillRecord, change};

impl Organizer {
    /// Deletes skills with their history, all of them or none. Copies in agents' folders are for `Installs::remove`.
    pub async fn remove_skills(&self, ids: &[SkillId], dry_run: bool) -> Result<Vec<Removal>> {
        let write = self.store.write(&self.owner).await?;
        let (profiles, bundles) = (write.profiles().await?, write.bundles().await?);
        let (mut removals, mut keys, mut origins) = (Vec::new(), Vec::new(), Vec::new());
        let ids = BTreeSet::from_iter(ids.iter().cloned());
        for id in &ids {
            let skill = write.find(&Visibility::All, id).await?;
            let mut removal = effects(&write, &skill, &profiles, &bundles).await?;
            removal.workflows.retain(|workflow| !ids.contains(workflow));
            removals.push(removal);
            keys.push(skill.key);
            // A copy that this skill had outranked would otherwise take its place at the next update.
            if let Some(lineage) = write.lineage(skill.key).await? {
                origins.extend(lineage.provenance.duplicates.into_iter().map(|copy| copy.path).chain(lineage.replaced));
                origins.push(skill.origin);
            }
        }
        if !dry_run {
            write.remove_skills(&keys, origins).await?;
            let names: Vec<&str> = ids.iter().map(SkillId::as_str).collect();
            write.record(None, change("Removed", skilltree_model::shorten(&names.join(", "), 400))).await?;
            write.commit().await?;
        }
        Ok(removals)
    }
}

async fn effects(
    reader: &Reader,
    skill: &SkillRecord,
    profiles: &[Profile],
    bundles: &[SkillBundle],
) -> Result<Removal> {
    let id = &skill.summary.id;
    let bundles: Vec<_> = bundles.iter().filter(|it| it.skills.contains(id)).map(|it| it.name.clone()).collect();
    let grants = |it: &&Profile| it.skills.contains(id) || it.bundles.iter().any(|bundle| bundles.contains(bundle));
    let profiles = profiles.iter().filter(grants).map(|profile| profile.name.clone()).collect();
    let workflows = reader.workflows_naming(id).await?;
    let workflows = workflows.into_iter().filter(|it| it.summary.state != SkillState::Archived);
    let workflows = workflows.map(|it| it.summary.id).collect();
    let revisions: BTreeSet<_> = reader.history(skill.key).await?.into_iter().map(|entry| entry.revision).collect();
    let is_folder = Path::new(&skill.origin).is_absolute() && !skill.origin.contains("!/");
    Ok(Removal {
        id: id.clone(),
        revisions: revisions.len(),
        workflows,
        profiles,
        bundles,
        copies: Vec::new(),
        original: is_folder.then(|| skill.origin.clone()),
    })
}
