//! The skills that are ticked. They stay so, by id, through any filter, order or page.

use std::collections::BTreeSet;

use leptos::prelude::*;
use skilltree_model::{SkillId, SkillRow};

#[derive(Clone, Copy, Default)]
pub struct Selection {
    pub ids: RwSignal<BTreeSet<SkillId>>,
    last_clicked: StoredValue<Option<SkillId>>,
}

impl Selection {
    pub fn has(self, id: &SkillId) -> bool {
        self.ids.read().contains(id)
    }

    pub fn count(self) -> usize {
        self.ids.read().len()
    }

    pub fn count_among(self, rows: &[SkillRow]) -> usize {
        rows.iter().filter(|row| self.has(&row.id)).count()
    }

    pub fn set(self, rows: &[SkillRow], is_ticked: bool) {
        let mut ids = self.ids.write();
        for row in rows {
            let _ = if is_ticked { ids.insert(row.id.clone()) } else { ids.remove(&row.id) };
        }
    }

    /// With `is_range`, as when Shift is held, the rows since the last click follow this one.
    pub fn click(self, rows: &[SkillRow], id: &SkillId, is_ticked: bool, is_range: bool) {
        let position = |id: &SkillId| rows.iter().position(|row| row.id == *id);
        let last = self.last_clicked.write_value().replace(id.clone()).filter(|_| is_range);
        let Some(end) = position(id) else { return };
        let start = last.as_ref().and_then(position).unwrap_or(end);
        self.set(&rows[start.min(end)..=start.max(end)], is_ticked);
    }

    pub fn clear(self) {
        self.ids.write().clear();
    }
}
