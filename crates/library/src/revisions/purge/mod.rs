//! Purging a revision that leaked a secret. Unlike the other operations here, it reads the whole library.

mod copies;
mod marks;

use std::collections::{BTreeSet, HashSet};

use skilltree_model::{ContentHash, Error, Purged, Result, RevisionId, SkillId, shorten};

pub(crate) use self::marks::Marks;
use super::history::single;
use crate::activity::change;
use crate::store::{ProposalFilter, SkillRecord, StoredRevision, Write};
use crate::{Caller, Library};

impl Library {
    /// Erases an earlier or proposed revision from the database's files and the search index, and keeps it out.
    ///
    /// Purging it again repeats the cleaning of those files, in case that was interrupted.
    pub async fn purge(&self, caller: &Caller, id: &SkillId, digits: &str) -> Result<Purged> {
        caller.require_owner("purge a revision")?;
        let store = self.store();
        let skill = self.find(caller, id).await?;
        let published = store.history(skill.key).await?.into_iter().map(|entry| entry.revision);
        let proposals = store.proposals(ProposalFilter::Skill(skill.key)).await?;
        let revisions: Vec<_> = published.chain(proposals.into_iter().map(|proposal| proposal.revision)).collect();
        let revision = revisions[single(&skill, revisions.iter(), digits)?].clone();
        self.refuse_current(&revision).await?;

        // Every file is read, so other writers are not made to wait for it.
        let marks = match self.is_stored(&revision).await? {
            true => self.marks_of(&skill, &revision).await?,
            false => store.purge_marks().await?.into_iter().filter(|mark| mark.revision == revision).collect(),
        };
        let marked = self.files_with(&marks).await?;

        let mut write = store.write().await?;
        let (erased, kept, copies) = Default::default();
        let mut purged = Purged { id: id.clone(), revision, erased, kept, copies };
        let all = store.all_revisions().await?;
        let lasting: Vec<_> = all.iter().filter(|it| it.is_referenced && it.id != purged.revision.as_str()).collect();
        let mut named = HashSet::new();
        if self.is_stored(&purged.revision).await? {
            self.refuse_current(&purged.revision).await?;
            named = self.erase(&mut write, &self.find(caller, id).await?, &all, &marked, &mut purged).await?;
            write.put_purge_marks(&marks).await?;
            write.record(caller, Some(skill.key), change("Purged", format!("@ {}", purged.revision.short()))).await?;
        }
        purged.kept = self.holders_of(&lasting, |file| named.contains(file)).await?;
        purged.copies = self.holders_of(&lasting, |file| marked.contains(file) && !named.contains(file)).await?;
        write.commit().await?;
        self.erase_purged_folders().await?;
        self.0.index.rebuild(store).await?;
        self.forget_stale_vectors().await?;
        store.scrub().await?;
        self.purge_backups(&purged.revision).await?;
        Ok(purged)
    }

    /// Stops refusing what was purged with a revision, and returns that revision. Nothing erased comes back.
    pub async fn allow_purged(&self, caller: &Caller, digits: &str) -> Result<RevisionId> {
        caller.require_owner("allow what was purged")?;
        let mut write = self.store().write().await?;
        let purged = self.store().purge_marks().await?.into_iter().map(|mark| mark.revision);
        let matches: BTreeSet<_> = purged.filter(|revision| revision.starts_with(digits)).collect();
        let Ok([revision]) = <[_; 1]>::try_from(Vec::from_iter(matches)) else {
            let what = format!("single purged revision `{}` that is still refused", shorten(digits, 80));
            return Err(Error::not_found(what, "give the revision that the refusal names"));
        };
        write.remove_purge_marks(&revision).await?;
        write.record(caller, None, change("Allowed", format!("what was purged with {}", revision.short()))).await?;
        write.commit().await?;
        Ok(revision)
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

    pub(crate) async fn is_stored(&self, revision: &RevisionId) -> Result<bool> {
        Ok(!self.store().known_revisions(vec![revision]).await?.is_empty())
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

    /// Returns the revision's files that had to stay, though the skill's current revision lacks them.
    async fn erase(
        &self,
        write: &mut Write,
        skill: &SkillRecord,
        all: &[StoredRevision],
        marked: &HashSet<ContentHash>,
        purged: &mut Purged,
    ) -> Result<HashSet<ContentHash>> {
        let store = self.store();
        let files = store.manifest(&purged.revision).await?;
        let is_purged = |revision: &StoredRevision| revision.id == purged.revision.as_str();
        let held = files_of(all.iter().filter(|revision| revision.is_referenced && !is_purged(revision)));
        // A cancelled import or a lost race leaves a revision that nobody can reach. It must not keep the secret alive.
        let secret: HashSet<_> =
            files.iter().map(|file| &file.sha256).chain(marked).filter(|file| !held.contains(file)).collect();
        let is_tainted = |revision: &StoredRevision| revision.files.iter().any(|file| secret.contains(&file.sha256));
        let (doomed, spared): (Vec<_>, Vec<_>) =
            all.iter().partition(|revision| is_purged(revision) || is_tainted(revision));
        let kept = files_of(spared);

        for (id, _) in store.holders(purged.revision.as_str()).await? {
            write.erase_quotes(&purged.revision, &self.find(&Caller::owner(), &id.parse()?).await?.summary).await?;
        }
        for revision in &doomed {
            write.erase_revision(&revision.id).await?;
        }
        write.erase_files(&(&files_of(doomed) - &kept), &kept).await?;

        let current: HashSet<_> =
            store.manifest(&skill.summary.revision).await?.into_iter().map(|it| it.sha256).collect();
        let (stayed, erased): (Vec<_>, Vec<_>) = files.iter().partition(|file| kept.contains(&file.sha256));
        purged.erased = erased.into_iter().map(|file| file.path.clone()).collect();
        Ok(stayed.into_iter().map(|file| file.sha256.clone()).filter(|file| !current.contains(file)).collect())
    }
}

fn files_of<'a>(revisions: impl IntoIterator<Item = &'a StoredRevision>) -> HashSet<&'a ContentHash> {
    revisions.into_iter().flat_map(|revision| &revision.files).map(|file| &file.sha256).collect()
}
