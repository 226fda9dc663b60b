//! The owner's changes to the tree: moving skills, and naming categories and branches.

mod bulk;
mod removing;
mod subjects;

use std::sync::Arc;

use skilltree_model::{BulkChange, Result, SkillId, SkillSummary};

use crate::core::store::Store;
use crate::core::{Core, LiveCatalog, Permit, Visibility};

/// Moves skills, and edits categories and branches.
#[derive(Clone)]
pub struct Organizer {
    owner: Permit,
    store: Arc<Store>,
    catalog: LiveCatalog,
}

impl Organizer {
    pub(crate) fn new(core: &Core, owner: &Permit) -> Self {
        Self { owner: owner.clone(), store: core.store.clone(), catalog: core.catalog.clone() }
    }

    /// Files a skill, adding the category and branch if they are new. No import moves it again.
    pub async fn move_skill(&self, id: &SkillId, category: &str, branch: Option<&str>) -> Result<SkillSummary> {
        Ok(self.move_skills(std::slice::from_ref(id), category, branch).await?.swap_remove(0))
    }

    pub async fn move_skills(
        &self,
        ids: &[SkillId],
        category: &str,
        branch: Option<&str>,
    ) -> Result<Vec<SkillSummary>> {
        let change = BulkChange::Move { category: category.to_owned(), branch: branch.map(str::to_owned) };
        self.change_skills(ids, &change).await?;
        let catalog = self.catalog.current().await?;
        ids.iter().map(|id| Ok(catalog.find(&Visibility::All, id)?.summary.clone())).collect()
    }
}
