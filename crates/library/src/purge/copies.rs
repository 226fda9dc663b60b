//! Finds a purged revision's secret in the rest of the library.

use std::collections::{BTreeMap, HashMap, HashSet};

use skilltree_model::{BundlePath, ContentHash, FileInfo, KeptFile, Result, RevisionId, SkillId};

use super::Purging;
use crate::core::store::health::PurgeMark;
use crate::core::store::{Reader, SkillRecord, StoredRevision};
use crate::gate::{Marks, Passages, PossibleSecrets};

impl Purging {
    /// The marks that purging a revision of this skill leaves.
    pub(super) async fn marks_of(
        &self,
        id: &SkillId,
        skill: Option<&SkillRecord>,
        revision: &RevisionId,
    ) -> Result<Vec<PurgeMark>> {
        let current = current_files(&self.store, skill).await?;
        let kept: HashSet<_> = current.iter().map(|file| &file.sha256).collect();
        let paths: HashSet<_> = current.iter().map(|file| &file.path).collect();
        let mut suspects = PossibleSecrets::default();
        for file in self.store.manifest(revision).await? {
            let (is_gone, mut is_text) = (!kept.contains(&file.sha256), false);
            let read = |text: &str| {
                suspects.add_text(&file, text, is_gone);
                is_text = true;
            };
            self.read_text(&file, read).await?;
            if is_gone {
                suspects.add_file(&file, !is_text || !paths.contains(&file.path));
            }
        }
        for file in &current {
            self.read_text(file, |text| suspects.rule_out(text)).await?;
        }
        Ok(suspects.into_marks(revision, skill.map_or(id, |skill| &skill.name)))
    }

    /// The stored files that have one of the marks. Each content is read once.
    pub(super) async fn files_with(&self, marks: &[PurgeMark]) -> Result<HashSet<ContentHash>> {
        let marks: Marks = marks.iter().collect();
        let files = self.store.all_revisions().await?.into_iter().flat_map(|revision| revision.files);
        let mut marked = HashSet::new();
        for (hash, file) in files.map(|file| (file.sha256.clone(), file)).collect::<HashMap<_, _>>() {
            let mut is_marked = marks.of_file(&file).is_some();
            // A damaged file elsewhere in the library must not keep a secret from being erased.
            if let Err(error) = self.read_text(&file, |text| is_marked |= marks.in_text(text).is_some()).await {
                tracing::warn!("{} was not searched for the secret: {error}", file.path);
            }
            marked.extend(is_marked.then_some(hash));
        }
        Ok(marked)
    }

    /// Gives `read` each passage of a stored file, unless that is binary.
    async fn read_text(&self, file: &FileInfo, mut read: impl FnMut(&str)) -> Result<()> {
        let mut passages = Passages::of(file);
        while let Some(range) = passages.wanted() {
            passages.take(self.store.read_file(file, range).await?).into_iter().for_each(|it| read(&it.text));
        }
        Ok(())
    }
}

pub(super) async fn current_files(reader: &Reader, skill: Option<&SkillRecord>) -> Result<Vec<FileInfo>> {
    let Some(skill) = skill else { return Ok(Vec::new()) };
    Ok(reader.manifest(&skill.summary.revision).await?)
}

/// The wanted files of these revisions, by path, each with the revisions that have it.
pub(super) async fn skills_with_files(
    reader: &Reader,
    revisions: &[&StoredRevision],
    is_wanted: impl Fn(&ContentHash) -> bool,
) -> Result<Vec<KeptFile>> {
    let mut found: BTreeMap<BundlePath, Vec<String>> = BTreeMap::new();
    for revision in revisions {
        for file in revision.files.iter().filter(|file| is_wanted(&file.sha256)) {
            let ids = reader.skills_using(&revision.id).await?.into_iter().map(|(id, _)| id);
            found.entry(file.path.clone()).or_default().extend(ids.map(|id| format!("{id}@{:.7}", revision.id)));
        }
    }
    found.values_mut().for_each(|holders| holders.sort());
    Ok(found.into_iter().map(|(path, holders)| KeptFile { path, holders }).collect())
}
