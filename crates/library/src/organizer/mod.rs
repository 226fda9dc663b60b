//! The owner's changes to the tree: moving skills, and naming categories and branches.

mod subjects;

use std::sync::Arc;

use skilltree_model::{Filing, Result, SkillId, SkillSummary};

use self::subjects::known_subjects;
use crate::core::store::{ChangeKind, Store, change};
use crate::core::{Core, LiveCatalog, Permit, TypedPlacement, Visibility};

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
        let write = self.store.write(&self.owner).await?;
        let mut skill = self.catalog.current().await?.find(&Visibility::All, id)?.clone();
        let TypedPlacement { placement, subjects } = known_subjects(&write).await?.placement(category, branch)?;
        write.record(Some(skill.key), change("Moved", format!("to {}", placement.branch_id()))).await?;
        skill.summary.place(placement, Filing::Owner);
        let summary = skill.summary.clone();
        write.add_subjects(subjects).await?;
        write.put_skills(&[(skill, ChangeKind::Record)]).await?;
        write.commit().await?;
        Ok(summary)
    }
}
