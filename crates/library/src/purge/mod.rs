//! Purging a revision that leaked a secret. Unlike the other operations here, it reads the whole library.

mod copies;
mod following;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use skilltree_model::{ContentHash, Error, Purged, Result, RevisionId, SkillId, shorten};

use self::copies::{current_files, skills_with_files};
use crate::backup::purge_backups;
use crate::core::store::{ProposalFilter, Reader, SkillRecord, Store, StoredRevision, Write, change, no_skill, single};
use crate::core::{Core, Index, Permit, Visibility, Watcher};
use crate::loading::Loading;
use crate::meaning::Embedding;

/// Erases a revision from the database and from all that is derived from it.
#[derive(Clone)]
pub struct Purging {
    owner: Permit,
    store: Arc<Store>,
    index: Arc<Index>,
    watcher: Watcher,
    library_id: String,
    data_dir: PathBuf,
    loading: Loading,
    embedding: Embedding,
}

impl Purging {
    pub(crate) fn new(core: &Core, owner: &Permit, loading: Loading, embedding: Embedding) -> Self {
        Self {
            owner: owner.clone(),
            store: core.store.clone(),
            index: core.index.clone(),
            watcher: core.watcher.clone(),
            library_id: core.id.clone(),
            data_dir: core.config.data_dir.clone(),
            loading,
            embedding,
        }
    }

    /// Erases an earlier or proposed revision from the database's files and the search index, and keeps it out.
    ///
    /// Purging it again repeats the cleaning of those files, in case that was interrupted.
    pub async fn purge(&self, id: &SkillId, digits: &str) -> Result<Purged> {
        let (skill, revision) = self.find(id, digits).await?;
        refuse_current(&self.store, &revision).await?;

        // Every file is read, so other writers are not made to wait for it.
        let marks = match self.store.is_stored(&revision).await? {
            true => self.marks_of(id, skill.as_ref(), &revision).await?,
            false => self.store.purge_marks().await?.into_iter().filter(|mark| mark.revision == revision).collect(),
        };
        let marked = self.files_with(&marks).await?;

        let write = self.store.write(&self.owner).await?;
        let (erased, kept, copies) = Default::default();
        let mut purged = Purged { id: id.clone(), revision, erased, kept, copies };
        let all = write.all_revisions().await?;
        let lasting: Vec<_> = all.iter().filter(|it| it.is_referenced && it.id != purged.revision.as_str()).collect();
        let mut named = HashSet::new();
        if write.is_stored(&purged.revision).await? {
            refuse_current(&write, &purged.revision).await?;
            named = erase(&write, write.skill(id).await?.as_ref(), &all, &marked, &mut purged).await?;
            write.put_purge_marks(&marks).await?;
            write
                .record(skill.map(|skill| skill.key), change("Purged", format!("@ {}", purged.revision.short())))
                .await?;
        }
        purged.kept = skills_with_files(&write, &lasting, |file| named.contains(file)).await?;
        purged.copies =
            skills_with_files(&write, &lasting, |file| marked.contains(file) && !named.contains(file)).await?;
        write.commit().await?;
        self.loading.erase_purged_folders(&self.owner).await?;
        self.index.rebuild().await?;
        self.embedding.forget_stale_vectors().await?;
        self.store.scrub().await?;
        purge_backups(&self.store, &self.data_dir, &purged.revision).await?;
        Ok(purged)
    }

    /// A skill that was only proposed has revisions, but no record.
    async fn find(&self, id: &SkillId, digits: &str) -> Result<(Option<SkillRecord>, RevisionId)> {
        let proposals = self.store.proposals(ProposalFilter::Skill(id)).await?;
        let mut revisions: Vec<_> = proposals.into_iter().map(|stored| stored.proposal.revision).collect();
        let Some(skill) = self.store.skill(id).await? else {
            let matches: BTreeSet<_> = revisions.into_iter().filter(|it| it.starts_with(digits)).collect();
            let [revision] = <[_; 1]>::try_from(Vec::from_iter(matches)).map_err(|_| no_skill(id))?;
            return Ok((None, revision));
        };
        revisions.extend(self.store.history(skill.key).await?.into_iter().map(|entry| entry.revision));
        let revision = revisions[single(&skill, revisions.iter(), digits)?].clone();
        Ok((Some(skill), revision))
    }

    /// Stops refusing what was purged with a revision, and returns that revision. Nothing erased comes back.
    pub async fn allow_purged(&self, digits: &str) -> Result<RevisionId> {
        let write = self.store.write(&self.owner).await?;
        let purged = write.purge_marks().await?.into_iter().map(|mark| mark.revision);
        let matches: BTreeSet<_> = purged.filter(|revision| revision.starts_with(digits)).collect();
        let Ok([revision]) = <[_; 1]>::try_from(Vec::from_iter(matches)) else {
            let what = format!("single purged revision `{}` that is still refused", shorten(digits, 80));
            return Err(Error::not_found(what, "give the revision that the refusal names"));
        };
        write.remove_purge_marks(&revision).await?;
        write.record(None, change("Allowed", format!("what was purged with {}", revision.short()))).await?;
        write.commit().await?;
        Ok(revision)
    }
}

async fn refuse_current(reader: &Reader, revision: &RevisionId) -> Result<()> {
    let users = reader.skills_using(revision.as_str()).await?;
    match users.iter().find(|(_, current)| current == revision.as_str()) {
        Some((id, _)) => Err(Error::invalid(
            format!("{} is the current revision of `{id}`", revision.short()),
            "publish or restore a revision without the secret first, then purge this one",
        )),
        None => Ok(()),
    }
}

/// Returns the revision's files that had to stay, though the skill's current revision lacks them.
async fn erase(
    write: &Write,
    skill: Option<&SkillRecord>,
    all: &[StoredRevision],
    marked: &HashSet<ContentHash>,
    purged: &mut Purged,
) -> Result<HashSet<ContentHash>> {
    let files = write.manifest(&purged.revision).await?;
    let is_purged = |revision: &StoredRevision| revision.id == purged.revision.as_str();
    let held = files_of(all.iter().filter(|revision| revision.is_referenced && !is_purged(revision)));
    // A cancelled import or a lost race leaves a revision that nobody can reach. It must not keep the secret alive.
    let secret: HashSet<_> =
        files.iter().map(|file| &file.sha256).chain(marked).filter(|file| !held.contains(file)).collect();
    let is_tainted = |revision: &StoredRevision| revision.files.iter().any(|file| secret.contains(&file.sha256));
    let (doomed, spared): (Vec<_>, Vec<_>) =
        all.iter().partition(|revision| is_purged(revision) || is_tainted(revision));
    let kept = files_of(spared);

    for (id, _) in write.skills_using(purged.revision.as_str()).await? {
        write.erase_quotes(&purged.revision, &write.find(&Visibility::All, &id.parse()?).await?.summary).await?;
    }
    for revision in &doomed {
        write.erase_revision(&revision.id).await?;
    }
    write.erase_files(&(&files_of(doomed) - &kept), &kept).await?;

    let current: HashSet<_> = current_files(write, skill).await?.into_iter().map(|it| it.sha256).collect();
    let (stayed, erased): (Vec<_>, Vec<_>) = files.iter().partition(|file| kept.contains(&file.sha256));
    purged.erased = erased.into_iter().map(|file| file.path.clone()).collect();
    Ok(stayed.into_iter().map(|file| file.sha256.clone()).filter(|file| !current.contains(file)).collect())
}

fn files_of<'a>(revisions: impl IntoIterator<Item = &'a StoredRevision>) -> HashSet<&'a ContentHash> {
    revisions.into_iter().flat_map(|revision| &revision.files).map(|file| &file.sha256).collect()
}
