//! Skills that changed both in their source and in Skilltree.

use skilltree_model::{Conflict, Error, Result, Side, SkillId, SkillSummary};

use super::plan::Plan;
use super::{ImportOptions, Imports};
use crate::core::Visibility;
use crate::core::store::change;
use crate::core::store::sources::Lineage;
use crate::gate::screen_revision;
use crate::workflows::link_workflows;

impl Imports {
    /// In order of id.
    pub async fn conflicts(&self) -> Result<Vec<Conflict>> {
        let catalog = self.catalog.current().await?;
        let lineages = self.store.pending_lineages().await?;
        Ok(catalog.all().filter_map(|skill| lineages.get(&skill.key)?.conflict(skill)).collect())
    }

    /// Makes one side current. The other stays in the skill's history.
    ///
    /// It is refused if the conflict is no longer the one that was `shown`.
    pub async fn settle_conflict(&self, id: &SkillId, keep: Side, shown: Option<&Conflict>) -> Result<SkillSummary> {
        let write = self.store.write(&self.owner).await?;
        let catalog = self.catalog.current().await?;
        let skill = catalog.find(&Visibility::All, id)?;
        let lineages = write.pending_lineages().await?;
        let lineage = lineages.get(&skill.key).filter(|lineage| lineage.conflict(skill).is_some());
        let Some(lineage @ Lineage { pending: Some(offer), .. }) = lineage else {
            return Err(Error::not_found(
                format!("conflict in `{id}`"),
                "`skilltree conflicts` lists those that are open",
            ));
        };
        if shown.is_some_and(|shown| lineage.conflict(skill).as_ref() != Some(shown)) {
            return Err(Error::invalid(
                format!("`{id}` or its source has changed again"),
                "read it, then choose again",
            ));
        }
        if keep == Side::Source && !write.is_stored(&offer.revision).await? {
            return Err(Error::invalid(
                "the source's revision was purged",
                "keep the edit, or fix the source and update",
            ));
        }
        if keep == Side::Source {
            screen_revision(&write, skill, &offer.revision).await?;
        }
        let mut plan = Plan::new(&catalog, &lineages, Vec::new(), &ImportOptions::default(), None);
        plan.settle(skill, lineage, offer, keep);
        plan.pass_gate(&write, &Default::default()).await?;
        let workflows = plan.revised_workflows();
        plan.apply(&write).await?;
        link_workflows(&write, workflows).await?;
        write.record(Some(skill.key), change("Settled", format!("by keeping the {keep}"))).await?;
        write.commit().await?;
        Ok(self.catalog.current().await?.find(&Visibility::All, id)?.summary.clone())
    }
}
