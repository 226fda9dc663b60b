//! Skills that changed both in their source and in Skilltree.

use skilltree_model::{Conflict, Error, Result, RevisionId, Side, SkillId, SkillSummary};

use super::{ImportOptions, Plan};
use crate::activity::change;
use crate::store::SkillRecord;
use crate::store::sources::{Lineage, Offer};
use crate::{Caller, Library};

impl Library {
    /// In order of id.
    pub async fn conflicts(&self, caller: &Caller) -> Result<Vec<Conflict>> {
        caller.require_owner("list conflicts")?;
        let catalog = self.catalog().await?;
        let lineages = self.store().pending_lineages().await?;
        Ok(catalog.all().filter_map(|skill| lineages.get(&skill.key)?.conflict(skill)).collect())
    }

    /// Makes one side current. The other stays in the skill's history.
    pub async fn settle_conflict(&self, caller: &Caller, id: &SkillId, keep: Side) -> Result<SkillSummary> {
        caller.require_owner("settle a conflict")?;
        let mut write = self.store().write().await?;
        let catalog = self.latest_catalog().await?;
        let skill = catalog.find(caller, id)?;
        let lineages = self.store().pending_lineages().await?;
        let lineage = lineages.get(&skill.key).filter(|lineage| lineage.conflict(skill).is_some());
        let Some(lineage @ Lineage { pending: Some(offer), .. }) = lineage else {
            return Err(Error::not_found(
                format!("conflict in `{id}`"),
                "`skilltree conflicts` lists those that are open",
            ));
        };
        if keep == Side::Source && !self.is_stored(&offer.revision).await? {
            return Err(Error::invalid(
                "the source's revision was purged",
                "keep the edit, or mend the source and update",
            ));
        }
        if keep == Side::Source {
            self.screen_revision(skill, &offer.revision).await?;
        }
        let mut plan = Plan::new(&catalog, &lineages, Vec::new(), &ImportOptions::default(), None);
        plan.settle(skill, lineage, offer, keep);
        plan.pass_gate(self, &Default::default()).await?;
        let workflows = plan.revised_workflows();
        plan.apply(&mut write, caller).await?;
        self.link_workflows(&mut write, workflows).await?;
        write.record(caller, Some(skill.key), change("Settled", format!("by keeping the {keep}"))).await?;
        write.commit().await?;
        Ok(self.latest_catalog().await?.find(caller, id)?.summary.clone())
    }
}

impl Lineage {
    /// The offer that the skill last agreed with. Restoring a pending one is a way to take it.
    pub(crate) fn base(&self, current: &RevisionId) -> &Offer {
        self.pending.as_ref().filter(|pending| pending.revision == *current).unwrap_or(&self.imported)
    }

    pub(super) fn conflict(&self, skill: &SkillRecord) -> Option<Conflict> {
        let pending = self.pending.as_ref().filter(|pending| pending.revision != skill.summary.revision)?;
        Some(Conflict {
            id: skill.summary.id.clone(),
            edited_revision: skill.summary.revision.clone(),
            source_revision: pending.revision.clone(),
        })
    }
}
