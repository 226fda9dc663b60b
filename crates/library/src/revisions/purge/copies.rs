//! Finds a purged revision's secret in the rest of the library.

use std::collections::{BTreeMap, HashMap, HashSet};

use skilltree_model::{BundlePath, ContentHash, KeptFile, Result, RevisionId};

use super::marks::{Marks, Suspects};
use crate::store::health::PurgeMark;
use crate::store::{SkillRecord, StoredRevision};
use crate::{Library, blocking};

impl Library {
    /// The marks that purging a revision of this skill leaves.
    pub(super) async fn marks_of(&self, skill: &SkillRecord, revision: &RevisionId) -> Result<Vec<PurgeMark>> {
        let current = self.store().manifest(&skill.summary.revision).await?;
        let kept: HashSet<_> = current.iter().map(|file| &file.sha256).collect();
        let mut suspects = Suspects::default();
        for file in self.store().manifest(revision).await? {
            let (text, is_gone) = (self.stored_text(&file).await?, !kept.contains(&file.sha256));
            suspects = blocking(move || {
                suspects.add(&file, text.as_deref(), is_gone);
                suspects
            })
            .await;
        }
        for file in &current {
            let Some(text) = self.stored_text(file).await? else { continue };
            suspects = blocking(move || {
                suspects.acquit(&text);
                suspects
            })
            .await;
        }
        Ok(suspects.into_marks(revision, &skill.name))
    }

    /// The stored files that have one of the marks. Each content is read once.
    pub(super) async fn files_with(&self, marks: &[PurgeMark]) -> Result<HashSet<ContentHash>> {
        let marks: Marks = marks.iter().collect();
        let files = self.store().all_revisions().await?.into_iter().flat_map(|revision| revision.files);
        let mut marked = HashSet::new();
        for (hash, file) in files.map(|file| (file.sha256.clone(), file)).collect::<HashMap<_, _>>() {
            // A damaged file elsewhere in the library must not keep a secret from being erased.
            let unread = |error| tracing::warn!("{} was not searched for the secret: {error}", file.path);
            let (marks, text) = (marks.clone(), self.stored_text(&file).await.map_err(unread).ok().flatten());
            marked.extend(blocking(move || marks.find(&file, text.as_deref()).is_some()).await.then_some(hash));
        }
        Ok(marked)
    }

    /// The wanted files of these revisions, by path, each with the revisions that have it.
    pub(super) async fn holders_of(
        &self,
        revisions: &[&StoredRevision],
        is_wanted: impl Fn(&ContentHash) -> bool,
    ) -> Result<Vec<KeptFile>> {
        let mut found: BTreeMap<BundlePath, Vec<String>> = BTreeMap::new();
        for revision in revisions {
            for file in revision.files.iter().filter(|file| is_wanted(&file.sha256)) {
                let ids = self.store().holders(&revision.id).await?.into_iter().map(|(id, _)| id);
                found.entry(file.path.clone()).or_default().extend(ids.map(|id| format!("{id}@{:.7}", revision.id)));
            }
        }
        found.values_mut().for_each(|holders| holders.sort());
        Ok(found.into_iter().map(|(path, holders)| KeptFile { path, holders }).collect())
    }
}
