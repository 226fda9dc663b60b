//! Purging a revision that leaked a secret. Unlike the other operations here, it reads the whole library.

use std::collections::HashSet;

use skilltree_model::{ContentHash, Error, KeptFile, Purged, Result, RevisionId, SkillId};

use super::history::single;
use crate::activity::change;
use crate::store::{ProposalFilter, SkillRecord, StoredRevision, Write};
use crate::{Caller, Library};

impl Library {
    /// Erases an earlier or proposed revision from the database's files and the search index.
    ///
    /// Purging it again repeats the cleaning of those files, in case that was interrupted.
    pub async fn purge(&self, caller: &Caller, id: &SkillId, digits: &str) -> Result<Purged> {
        caller.require_owner("purge a revision")?;
        let store = self.store();
        let mut write = store.write().await?;
        let skill = self.find(caller, id).await?;
        let published = store.history(skill.key).await?.into_iter().map(|entry| entry.revision);
        let proposals = store.proposals(ProposalFilter::Skill(skill.key)).await?;
        let revisions: Vec<_> = published.chain(proposals.into_iter().map(|proposal| proposal.revision)).collect();
        let revision = revisions[single(&skill, revisions.iter(), digits)?].clone();

        let mut purged = Purged { id: id.clone(), revision, erased: Vec::new(), kept: Vec::new() };
        if !store.known_revisions(vec![&purged.revision]).await?.is_empty() {
            self.refuse_current(&purged.revision).await?;
            self.erase(&mut write, &skill, &mut purged).await?;
            write.record(caller, Some(skill.key), change("Purged", format!("@ {}", purged.revision.short()))).await?;
        }
        write.commit().await?;
        self.0.index.rebuild(store).await?;
        self.forget_stale_vectors().await?;
        store.scrub().await?;
        self.purge_backups(&purged.revision).await?;
        Ok(purged)
    }

    /// Opens the write that may point at files staged since `change`, unless a purge may have erased some.
    pub(crate) async fn write_after_staging(&self, change: i64) -> Result<Write> {
        let write = self.store().write().await?;
        if self.store().has_purged_since(change).await? {
            return Err(Error::invalid(
                "a purge ran while the files were being stored",
                "try again; nothing was changed",
            ));
        }
        Ok(write)
    }

    async fn refuse_current(&self, revision: &RevisionId) -> Result<()> {
        let holders = self.store().holders(revision.as_str()).await?;
        match holders.iter().find(|(_, current)| current == revision.as_str()) {
            Some((id, _)) => Err(Error::invalid(
                format!("{} is the current revision of `{id}`", revision.short()),
                "publish or restore a revision without the secret first, then purge this one",
            )),
            None => Ok(()),
        }
    }

    async fn erase(&self, write: &mut Write, skill: &SkillRecord, purged: &mut Purged) -> Result<()> {
        let store = self.store();
        let files = store.manifest(&purged.revision).await?;
        let all = store.all_revisions().await?;
        let is_purged = |revision: &StoredRevision| revision.id == purged.revision.as_str();
        let lasting: Vec<_> = all.iter().filter(|revision| revision.is_referenced && !is_purged(revision)).collect();
        let held = files_of(&lasting);
        // A write that lost a race leaves a revision that nobody can reach, and that must not keep the secret alive.
        let is_tainted = |revision: &StoredRevision| {
            files.iter().any(|file| !held.contains(&file.sha256) && revision.files.contains(&file.sha256))
        };
        let (doomed, spared): (Vec<_>, Vec<_>) =
            all.iter().partition(|revision| is_purged(revision) || is_tainted(revision));
        let kept = files_of(&spared);

        write.erase_quotes(&purged.revision, &skill.summary).await?;
        for revision in &doomed {
            write.erase_revision(&revision.id).await?;
        }
        write.erase_files(&(&files_of(&doomed) - &kept), &kept).await?;

        let current = store.manifest(&skill.summary.revision).await?;
        for file in &files {
            if !kept.contains(&file.sha256) {
                purged.erased.push(file.path.clone());
            } else if current.iter().all(|same| same.sha256 != file.sha256) {
                let mut holders = Vec::new();
                for revision in lasting.iter().filter(|revision| revision.files.contains(&file.sha256)) {
                    let ids = store.holders(&revision.id).await?;
                    holders.extend(ids.into_iter().map(|(id, _)| format!("{id}@{:.7}", revision.id)));
                }
                holders.sort();
                purged.kept.push(KeptFile { path: file.path.clone(), holders });
            }
        }
        Ok(())
    }
}

fn files_of<'a>(revisions: &[&'a StoredRevision]) -> HashSet<&'a ContentHash> {
    revisions.iter().flat_map(|revision| &revision.files).collect()
}
