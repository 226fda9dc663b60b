//! The part of the catalog that one kind of caller is offered.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use skilltree_model::{Placement, SkillState};
use skilltree_router::Language;

use super::store::{CatalogEntry, SkillRecord};

/// The skills that one kind of caller is offered in one scope.
pub struct View {
    /// In order of id.
    entries: Vec<Arc<CatalogEntry>>,
    /// Each skill's place in `entries`, by key.
    places: Vec<Option<u32>>,
    skills: OnceLock<Vec<Arc<SkillRecord>>>,
    branches: OnceLock<BTreeMap<Placement, Vec<Arc<SkillRecord>>>>,
    language: OnceLock<Option<Language>>,
    /// The places of the active skills, by their name and by that of the folder which they came from.
    names: OnceLock<HashMap<String, Vec<usize>>>,
}

impl View {
    /// `keys` is how many keys the catalog has given out.
    pub(super) fn new(entries: Vec<Arc<CatalogEntry>>, keys: usize) -> Self {
        let mut places = vec![None; keys];
        for (place, entry) in (0..).zip(&entries) {
            places[entry.key.0 as usize] = Some(place);
        }
        let (skills, branches, language, names) = Default::default();
        Self { entries, places, skills, branches, language, names }
    }

    /// In order of id. The first call decodes every record, which a route avoids.
    pub fn skills(&self) -> &[Arc<SkillRecord>] {
        self.skills.get_or_init(|| self.entries.iter().map(|entry| entry.record().clone()).collect())
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn contains(&self, key: u64) -> bool {
        self.places.get(key as usize).is_some_and(Option::is_some)
    }

    pub fn get(&self, key: u64) -> Option<&Arc<SkillRecord>> {
        Some(self.entries[(*self.places.get(key as usize)?)? as usize].record())
    }

    /// The active skills that have this name, or that came from a folder of this name.
    pub fn active_named(&self, name: &str) -> impl Iterator<Item = &SkillRecord> {
        let names = self.names.get_or_init(|| {
            let mut names: HashMap<_, Vec<_>> = HashMap::new();
            for (place, skill) in self.skills().iter().enumerate().filter(|it| it.1.summary.state == SkillState::Active)
            {
                let folder = skill.origin.rsplit(['/', '\\']).next().filter(|folder| *folder != skill.name.as_str());
                for name in folder.into_iter().chain([skill.name.as_str()]) {
                    names.entry(name.to_owned()).or_default().push(place);
                }
            }
            names
        });
        names.get(name).into_iter().flatten().map(|&place| &*self.skills()[place])
    }

    /// That of most descriptions, going by a sample.
    pub fn language(&self) -> Option<Language> {
        const SAMPLE: usize = 32;
        let sample = self.entries.iter().step_by(self.len().div_ceil(SAMPLE).max(1)).map(|entry| entry.record());
        *self.language.get_or_init(|| Language::of_most(sample.map(|skill| skill.summary.description.as_str())))
    }

    pub fn branches(&self) -> &BTreeMap<Placement, Vec<Arc<SkillRecord>>> {
        self.branches.get_or_init(|| {
            let mut branches: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for skill in self.skills() {
                branches.entry(skill.summary.placement()).or_default().push(skill.clone());
            }
            branches
        })
    }
}
