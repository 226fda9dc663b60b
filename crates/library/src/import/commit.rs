//! The one step in which an import becomes visible, whichever way it was started.

use std::collections::{BTreeMap, HashSet};

use skilltree_model::{
    Error, EventDetail, FileChanges, FileInfo, ImportProgress, ImportReport, Result, SkillId, SkillState, SourceKind,
};

use super::plan::Plan;
use super::reading::Staged;
use super::{ImportOptions, Imports};
use crate::core::Index;
use crate::core::store::sources::{SkillChoice, SourceRecord};
use crate::core::store::{ExampleState, Reader, Write, change};
use crate::revisions::diff_stored;
use crate::workflows::link_workflows;

impl Imports {
    pub(super) async fn commit_import(
        &self,
        write: Write,
        staged: Staged,
        options: &ImportOptions,
        project: Option<String>,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<ImportReport> {
        let catalog = self.catalog.current().await?;
        let lineages = write.lineages().await?;
        let mut addresses: Vec<String> = staged.sources.iter().map(|(source, _)| source.address.clone()).collect();
        addresses.extend(staged.recovered_from);
        let sources = changed_sources(&write, staged.sources, staged.recovered_sources).await?;
        let mut plan = Plan::new(&catalog, &lineages, staged.found, options, project);
        plan.add_pinned(&write).await?;
        plan.pass_gate(&write, &staged.screenings).await?;
        self.plan_merges(&write, &mut plan, (&catalog, &lineages)).await?;
        plan.note_missing(&addresses.iter().map(String::as_str).collect::<HashSet<_>>(), &staged.left_out);
        (plan.report.offered, plan.report.available) = (staged.offered, staged.available);
        plan.report.duplicates.extend(staged.excluded);
        plan.report.problems.extend(staged.problems);
        plan.report.problems.sort();
        plan.report.problems.dedup();
        plan.report.revisions = plan.new_revisions();
        refuse_unseen(&plan.report, options)?;
        plan.report.refused = options.strict && !plan.report.problems.is_empty();
        let changes_skills = plan.changes_skills();
        if changes_skills && !plan.report.refused && write.examples().await? == ExampleState::ShownUntilFirstImport {
            let is_untouched = super::examples::untouched_examples(&write).await?;
            plan.report.archived_examples = plan.set_state_of_examples(SkillState::Archived, is_untouched);
            write.set_examples(ExampleState::Settled).await?;
        }
        let mut report = std::mem::take(&mut plan.report);
        for (id, before, files) in std::mem::take(&mut plan.revised) {
            // Beside an edit, what matters is what the source itself has changed.
            let imported =
                catalog.by_id(&id).and_then(|skill| lineages.get(&skill.key)).map(|it| &it.imported.revision);
            let before = match imported {
                Some(imported) if write.is_stored(imported).await? => imported.clone(),
                _ => before,
            };
            let after = skilltree_bundle::revision_id(&files);
            if report.diffs.len() < options.most_diffs && write.is_stored(&after).await? {
                report.diffs.push(diff_stored(&write, &id, Some(before.clone()), after).await?);
            }
            report.changes.push(file_changes(id, write.manifest(&before).await?, files));
        }
        report.applied = !options.dry_run && !report.refused;
        let is_empty =
            plan.is_empty() && sources.is_empty() && staged.broken_saves.is_empty() && report.merged.is_empty();
        if !report.applied || is_empty {
            return Ok(report);
        }

        // Taken before the commit, so that other processes can tell that the index is on its way.
        let index_lock = match Index::is_worth_saving(plan.len(), catalog.len()) {
            true => Some(self.index.lock().await?),
            false => None,
        };
        let workflows = plan.revised_workflows();
        plan.apply(&write).await?;
        link_workflows(&write, workflows).await?;
        for (skill, fault) in staged.broken_saves {
            write.record(Some(skill), change("Ignored a broken save of", format!("({fault})"))).await?;
        }
        write.put_sources(&sources).await?;
        write.forget_removals().await?;
        if changes_skills {
            write.record(None, import_event(addresses, &report)).await?;
        }
        write.commit().await?;
        if let Some(lock) = index_lock {
            self.index.save(lock, progress).await?;
            self.store.save_catalog_if_due().await;
        }
        self.publish_merges(&mut report).await?;
        report.failed_triggers = self.triggers.tests_broken_by(report.changed().collect()).await;
        Ok(report)
    }
}

/// A source is read again when its preview is confirmed, and may have changed meanwhile.
fn refuse_unseen(report: &ImportReport, options: &ImportOptions) -> Result<()> {
    let Some(previewed) = &options.previewed else { return Ok(()) };
    match report.changed().find(|id| previewed.get(*id) != report.revisions.get(*id)) {
        Some(id) => Err(Error::invalid(format!("`{id}` is new or has changed since the preview"), "preview it again")),
        None => Ok(()),
    }
}

/// The records to write. An update undoes nothing that the owner did meanwhile.
async fn changed_sources(
    reader: &Reader,
    read: Vec<(SourceRecord, bool)>,
    recovered: Vec<SourceRecord>,
) -> Result<Vec<SourceRecord>> {
    let remembered = reader.sources().await?;
    let forgotten = recovered.into_iter().filter(|source| remembered.iter().all(|old| old.address != source.address));
    let mut changed: BTreeMap<_, _> = forgotten.map(|source| (source.address.clone(), source)).collect();
    for (source, is_update) in read.into_iter().filter(|(source, _)| source.kind != SourceKind::Upload) {
        let old = remembered.iter().find(|old| old.address == source.address);
        let new = if is_update { old.map(|old| moved_on(old, source)) } else { Some(source) };
        changed.extend(new.filter(|new| old != Some(new)).map(|new| (new.address.clone(), new)));
    }
    Ok(changed.into_values().collect())
}

fn moved_on(old: &SourceRecord, read: SourceRecord) -> SourceRecord {
    let choice = old.choice.clone().map(|mut choice| {
        let SkillChoice { chosen, declined } = read.choice.unwrap_or_default();
        choice.chosen.extend(chosen);
        SkillChoice { declined, ..choice }
    });
    SourceRecord { commit: read.commit, choice, ..old.clone() }
}

fn file_changes(id: SkillId, before: Vec<FileInfo>, after: Vec<FileInfo>) -> FileChanges {
    let mut before: BTreeMap<_, _> = before.into_iter().map(|file| (file.path.clone(), file)).collect();
    let (mut added, mut changed) = (Vec::new(), Vec::new());
    for file in after {
        match before.remove(&file.path) {
            None => added.push(file.path),
            Some(old) if old != file => changed.push(file.path),
            Some(_) => {}
        }
    }
    FileChanges { id, added, changed, removed: before.into_keys().collect() }
}

fn import_event(sources: Vec<String>, report: &ImportReport) -> EventDetail {
    EventDetail::Import {
        sources,
        added: report.added.len(),
        updated: report.updated.len(),
        unchanged: report.unchanged.len(),
        problems: report.problems.len(),
    }
}
