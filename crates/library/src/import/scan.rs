//! What other agents already have on this machine.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use skilltree_agents::{Machine, ScannedFolder};
use skilltree_model::{Error, Result, Scan, ScannedSkill};

use super::Imports;
use super::reading::{ImportReason, SourceToRead};
use crate::core::Catalog;
use crate::core::store::{Reader, SkillKey};
use crate::threads::blocking;

impl Imports {
    /// Lists the skills and commands in agents' global folders and in a project's. Nothing is changed.
    pub async fn scan(&self, machine: &Machine, project: Option<&Path>) -> Result<Scan> {
        Ok(self.scan_folders(machine, project).await?.0)
    }

    /// Each folder that has a chosen skill. It is remembered without the others, so an update brings only new ones.
    pub(super) async fn wanted_from_scan(
        &self,
        machine: &Machine,
        project: Option<&Path>,
        keys: &[String],
    ) -> Result<Vec<SourceToRead>> {
        let (scan, folders) = self.scan_folders(machine, project).await?;
        let keys: HashSet<&String> = keys.iter().collect();
        let mut wanted = Vec::new();
        for ScannedFolder { folder, root, mut skipped } in folders {
            let skills: Vec<&ScannedSkill> = scan.skills.iter().filter(|skill| skill.folder == root).collect();
            if skills.iter().any(|skill| keys.contains(&skill.key)) {
                let declined = skills.iter().filter(|skill| !keys.contains(&skill.key) && skill.imported_as.is_none());
                skipped.extend(declined.map(|skill| skill.path.clone()));
                let mut source = SourceToRead::new(root, Ok(folder.source()));
                source.reason = ImportReason::Scanned { project: skills[0].project.clone(), skipped };
                wanted.push(source);
            }
        }
        if wanted.is_empty() {
            return Err(Error::invalid("none of the skills on this machine was chosen", "tick at least one"));
        }
        Ok(wanted)
    }

    async fn scan_folders(&self, machine: &Machine, project: Option<&Path>) -> Result<(Scan, Vec<ScannedFolder>)> {
        let (machine, project) = (machine.clone(), project.map(|folder| self.host.project_folder(folder)).transpose()?);
        let (mut scan, folders) =
            blocking(move || skilltree_agents::scan(&machine, project.as_deref().map(Path::new))).await;
        let (catalog, removed) = (self.catalog.current().await?, self.store.removed_origins().await?);
        scan.skills.retain(|skill| !removed.contains(&skill.path));
        let keys = keys_by_origin(&self.store, &catalog).await?;
        for skill in &mut scan.skills {
            skill.imported_as =
                keys.get(&skill.path).and_then(|key| catalog.by_key(*key)).map(|it| it.summary.id.clone());
        }
        Ok((scan, folders))
    }
}

/// The skill that came from each place, or that stands for the copy there.
pub(crate) async fn keys_by_origin(reader: &Reader, catalog: &Catalog) -> Result<HashMap<String, SkillKey>> {
    let mut keys = HashMap::new();
    for (key, lineage) in reader.lineages().await? {
        keys.extend(lineage.provenance.duplicates.into_iter().map(|copy| (copy.path, key)));
    }
    keys.extend(catalog.all().map(|skill| (skill.origin.clone(), skill.key)));
    Ok(keys)
}
