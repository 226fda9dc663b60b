//! A mirror's skills and ids depend on what its folder holds now, and never on what it held before.

use std::collections::BTreeMap;

use skilltree_model::SkillState;

use super::Plan;
use crate::core::Catalog;
use crate::core::store::{SkillKey, SkillRecord};

impl<'catalog> Plan<'catalog> {
    pub fn skills(&self) -> impl Iterator<Item = &SkillRecord> {
        self.records.values()
    }

    /// Turns an import into an empty library into the changes that leave `catalog` with those skills and no others.
    pub fn in_place_of(self, catalog: &'catalog Catalog) -> Self {
        let mut records = BTreeMap::new();
        for old in catalog.all().filter(|old| !self.new_ids.contains(&old.summary.id)) {
            let mut gone = (**old).clone();
            gone.summary.state = SkillState::Archived;
            records.insert(gone.key, gone);
        }
        let mut next_key = catalog.next_key();
        for new in self.records.into_values() {
            let record = match catalog.by_id(&new.summary.id) {
                // It keeps the place in the tree that was found for it.
                Some(old) if old.summary.revision == new.summary.revision => {
                    let mut same = SkillRecord { origin: new.origin, ..old.clone() };
                    (same.summary.state, same.summary.title) = (SkillState::Active, new.summary.title);
                    same
                }
                Some(old) => SkillRecord { key: old.key, revision_number: old.revision_number + 1, ..new },
                None => {
                    let key = next_key;
                    next_key = SkillKey(key.0 + 1);
                    SkillRecord { key, ..new }
                }
            };
            records.insert(record.key, record);
        }
        records.retain(|key, record| catalog.by_key(*key) != Some(record));
        // Lineages tell an edit from a change in the source, and nobody edits a mirror.
        Self { catalog, records, next_key, new_lineages: Vec::new(), ..self }
    }
}
