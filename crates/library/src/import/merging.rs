//! Merging a source's change with an edit that was made in Skilltree.

use std::collections::HashMap;

use skilltree_model::{Error, FileConflict, ImportReport, Problem, Result, RevisionId, SkillId};

use super::Imports;
use super::plan::Plan;
use crate::core::store::sources::Lineage;
use crate::core::store::{Reader, SkillKey, SkillRecord};
use crate::core::{Catalog, Visibility};
use crate::gate::{Screened, Sender, stage};
use crate::revisions::{Edit, Merge};

impl Imports {
    /// The lines in which a skill's edit and its source overlap.
    pub async fn conflict_lines(&self, id: &SkillId) -> Result<Vec<FileConflict>> {
        let skill = self.store.find(&Visibility::All, id).await?;
        let Some(lineage) = self.store.lineage(skill.key).await? else { return Ok(Vec::new()) };
        let Some(pending) = &lineage.pending else { return Ok(Vec::new()) };
        Ok(match merge_source(&self.store, &skill, &lineage, &pending.revision).await? {
            Some(Merge::Conflicts(files)) => files,
            Some(Merge::Clean(_)) | None => Vec::new(),
        })
    }

    /// Moves the conflicts that are none, because the two changes do not overlap, among the report's updates.
    pub(super) async fn plan_merges(
        &self,
        reader: &Reader,
        plan: &mut Plan<'_>,
        (catalog, lineages): (&Catalog, &HashMap<SkillKey, Lineage>),
    ) -> Result<()> {
        for id in std::mem::take(&mut plan.report.conflicts) {
            let skill = catalog.find(&Visibility::All, &id)?;
            // What waits for the owner's review must not reach agents inside a merge.
            let incoming = plan.pending_revision(skill.key).filter(|revision| !plan.withholds(skill.key, revision));
            let merge = match lineages.get(&skill.key).zip(incoming) {
                Some((lineage, revision)) if !reader.is_withheld(skill.key, &revision).await? => {
                    merge_source(reader, skill, lineage, &revision).await?
                }
                _ => None,
            };
            match merge {
                Some(Merge::Clean(_)) => {
                    plan.report.merged.push(id.clone());
                    plan.report.updated.push(id);
                }
                _ => note_conflict(&mut plan.report, skill),
            }
        }
        Ok(())
    }

    /// Follows the import's own commit. A merge that fails now leaves a conflict, as if it had not been tried.
    pub(super) async fn publish_merges(&self, report: &mut ImportReport) -> Result<()> {
        for id in report.merged.clone() {
            let skill = self.store.find(&Visibility::All, &id).await?;
            match self.publish_merge(&skill).await {
                Ok(true) => continue,
                Ok(false) | Err(Error::Invalid { .. } | Error::Stale { .. } | Error::TooLarge { .. }) => {}
                Err(error) => return Err(error),
            }
            report.merged.retain(|other| *other != id);
            report.updated.retain(|other| *other != id);
            note_conflict(report, &skill);
        }
        Ok(())
    }

    async fn publish_merge(&self, skill: &SkillRecord) -> Result<bool> {
        let Some(lineage) = self.store.lineage(skill.key).await? else { return Ok(false) };
        let Some(pending) = lineage.pending.clone() else { return Ok(false) };
        let Some(Merge::Clean(mut draft)) = merge_source(&self.store, skill, &lineage, &pending.revision).await? else {
            return Ok(false);
        };
        draft.intent.message = format!("Merged the edit with {} from its source", pending.revision.short());
        let (intent, package) = self.revisions.assemble(&self.owner, draft).await?;
        let (write, findings) = stage(&self.store, &self.owner, &package.bundle, Some(skill)).await?;
        if write.lineage(skill.key).await?.as_ref() != Some(&lineage) {
            return Ok(false);
        }
        write.put_lineages(vec![(skill.key, Lineage { imported: pending, pending: None, ..lineage })]).await?;
        let screened = Screened { sender: Sender::Stranger, findings };
        self.revisions.publish_staged(write, intent, package.bundle.revision, screened).await?;
        Ok(true)
    }
}

/// None if the two sides have no stored revision in common, or if the skill is a workflow, whose files are generated.
async fn merge_source(
    reader: &Reader,
    skill: &SkillRecord,
    lineage: &Lineage,
    incoming: &RevisionId,
) -> Result<Option<Merge>> {
    let start = &lineage.imported.revision;
    if skill.summary.is_workflow || !reader.is_stored(start).await? || !reader.is_stored(incoming).await? {
        return Ok(None);
    }
    Edit::between(reader, start, incoming).await?.merge_into(reader, &skill.summary).await.map(Some)
}

fn note_conflict(report: &mut ImportReport, skill: &SkillRecord) {
    let id = &skill.summary.id;
    let message = format!(
        "conflict: `{id}` changed in its source and was edited in Skilltree; both are kept, and the edit stays current"
    );
    report.problems.push(Problem { path: skill.origin.clone(), message });
    report.conflicts.push(id.clone());
}
