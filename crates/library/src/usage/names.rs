//! Which skill of the library an agent means by a folder or a name.

use std::collections::HashMap;
use std::path::PathBuf;

use skilltree_agents::transcripts::UsedSkill;
use skilltree_agents::{Ledger, Machine, real_path};
use skilltree_model::{Result, SkillId, SkillState};

use crate::core::Catalog;
use crate::core::store::{SkillKey, SkillRecord, Store};
use crate::import::keys_by_origin;

pub(super) struct Names {
    folders: HashMap<PathBuf, SkillKey>,
    names: HashMap<SkillId, SkillKey>,
}

impl Names {
    pub async fn of(store: &Store, catalog: &Catalog, machine: &Machine) -> Result<Self> {
        let origins = keys_by_origin(store, catalog).await?.into_iter().map(|(origin, key)| (origin.into(), key));
        let copies = Ledger::read(machine).unwrap_or_default().copies.into_iter();
        let copies = copies.filter_map(|(folder, copy)| Some((folder, catalog.by_id(&copy.skill?)?.key)));

        // Of several skills with one name, the last in this order gets it.
        let mut skills: Vec<&SkillRecord> = catalog.all().map(|skill| &**skill).collect();
        skills.retain(|it| !(it.is_example() && it.summary.state == SkillState::Archived));
        skills.sort_by_key(|it| (!it.is_example(), it.summary.state != SkillState::Archived, it.summary.id == it.name));
        let names = skills.iter().flat_map(|it| [(it.summary.id.clone(), it.key), (it.name.clone(), it.key)]);
        Ok(Self { folders: origins.chain(copies).collect(), names: names.collect() })
    }

    pub fn find(&self, skill: &UsedSkill) -> Option<SkillKey> {
        let by_folder = skill.folder.as_deref().and_then(|folder| self.folders.get(&real_path(folder)));
        let by_name = || {
            let (plugin, name) = skill.name.rsplit_once(':').unwrap_or(("", &skill.name));
            let name = SkillId::from_name(name)?;
            let ids = [Some(name.qualified(plugin)), SkillId::from_name(&skill.name), Some(name)];
            ids.into_iter().flatten().find_map(|id| self.names.get(&id))
        };
        by_folder.or_else(by_name).copied()
    }
}
