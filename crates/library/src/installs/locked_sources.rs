//! The git sources and the server in a project's lock file, from which a fresh clone gets the revisions that its library lacks.

use std::collections::BTreeMap;

use skilltree_agents::{Lock, LockedSource, Place};
use skilltree_model::{ImportReport, Result, RevisionId, SkillId, SourceKind};

use super::Installs;
use crate::core::Visibility;
use crate::core::store::SkillRecord;
use crate::core::store::sources::Lineage;
use crate::import::{ImportOptions, ImportRequest};

impl Installs {
    /// The lock as it is to be written. An entry keeps its source for as long as it keeps its revision.
    pub(super) async fn with_sources(&self, place: &Place, lock: &Lock) -> Result<Lock> {
        let mut lock = lock.clone();
        if place.project.is_some() {
            let before = Lock::read(place)?.unwrap_or_default();
            // A library that has given out no key has no team, and its address is nobody's business.
            let has_team = self.teams.own_address.is_some() && !self.store.keys().await?.is_empty();
            let lineages = self.store.lineages_with_commit().await?;
            for (id, locked) in &mut lock.skills {
                if has_team && locked.server.is_none() && self.is_served_to_keys(id, &locked.revision).await? {
                    locked.server.clone_from(&self.teams.own_address);
                }
                let kept = before.skills.get(id).filter(|old| old.revision == locked.revision);
                locked.source = match kept.and_then(|old| old.source.clone()) {
                    Some(source) => Some(source),
                    None => {
                        let skill = self.holder(&Visibility::All, id, &locked.revision).await?;
                        skill.and_then(|skill| git_source(&skill, lineages.get(&skill.key)?, &locked.revision))
                    }
                };
            }
        }
        Ok(lock)
    }

    /// Imports the locked revisions that no skill here has had.
    pub(super) async fn restore_locked(&self, place: &Place) -> Result<Option<Box<ImportReport>>> {
        let mut lacking: BTreeMap<LockedSource, Vec<RevisionId>> = BTreeMap::new();
        for locked in Lock::read(place)?.unwrap_or_default().skills.into_values() {
            if self.team_named_by(&locked).is_none()
                && let Some(source) = locked.source
                && self.store.skills_with_revision(&locked.revision).await?.is_empty()
            {
                lacking.entry(source).or_default().push(locked.revision);
            }
        }
        let mut all: Option<Box<ImportReport>> = None;
        // One at a time, since two commits of one repository would compete as copies.
        for (source, revisions) in lacking {
            let request = ImportRequest::Locked { source, revisions };
            let report = self.imports.run_import(&request, &ImportOptions::default(), &|_| {}).await?;
            let all = all.get_or_insert_with(|| Box::new(ImportReport { applied: true, ..ImportReport::default() }));
            all.added.extend(report.added);
            all.unchanged.extend(report.unchanged);
            all.held.extend(report.held);
            all.findings.extend(report.findings);
            all.problems.extend(report.problems);
        }
        Ok(all)
    }

    /// A key gets no project's own skills.
    async fn is_served_to_keys(&self, id: &SkillId, revision: &RevisionId) -> Result<bool> {
        Ok(self.holder(&Visibility::GLOBAL, id, revision).await?.is_some_and(|skill| skill.summary.id == *id))
    }
}

/// Nothing unless the revision is just what a git repository gave.
fn git_source(skill: &SkillRecord, lineage: &Lineage, revision: &RevisionId) -> Option<LockedSource> {
    // The commit is that of the source's latest offer.
    let is_as_given = lineage.pending.as_ref().unwrap_or(&lineage.imported).revision == *revision;
    let git = lineage.provenance.upstream.as_ref().unwrap_or(&skill.source).clone();
    let is_git = skilltree_bundle::Source::recall(SourceKind::Git, &git, None).is_ok();
    lineage.provenance.commit.clone().filter(|_| is_as_given && is_git).map(|commit| LockedSource { git, commit })
}
