//! Reads an arriving revision, a file at a time, for purged secrets and serious findings.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use skilltree_bundle::Bundle;
use skilltree_model::health::Finding;
use skilltree_model::{Error, FileInfo, Result, RevisionId, SkillId};

use super::text::{OPENING_BYTES, is_text, text_of};
use crate::revisions::purge::Marks;
use crate::store::health::PurgeMark;
use crate::store::{SkillRecord, Staging, Write};
use crate::{Library, blocking};

/// Without marks, it refuses nothing.
#[derive(Clone, Default)]
pub(crate) struct Screen {
    marks: Marks,
}

impl Screen {
    /// For a skill that goes by these names.
    pub fn new(marks: &[PurgeMark], names: &[&SkillId]) -> Self {
        let applies = |mark: &&PurgeMark| mark.skill_name.as_ref().is_none_or(|name| names.contains(&name));
        Self { marks: marks.iter().filter(applies).collect() }
    }

    /// The serious findings in these files of a bundle.
    pub fn bundle(&self, bundle: &Bundle, files: &[FileInfo]) -> Result<Vec<Finding>> {
        self.revision(&bundle.revision)?;
        let mut findings = Vec::new();
        for file in files {
            let mut bytes = Vec::new();
            let read = bundle.open(file).and_then(|mut reader| {
                reader.by_ref().take(OPENING_BYTES).read_to_end(&mut bytes)?;
                if is_text(&file.path, &bytes) { reader.read_to_end(&mut bytes) } else { Ok(0) }
            });
            read.map_err(|cause| Error::file(&Path::new(&bundle.origin).join(file.path.as_str()), cause))?;
            findings.extend(self.file(file, text_of(&file.path, bytes).as_deref())?);
        }
        Ok(findings)
    }

    fn revision(&self, revision: &RevisionId) -> Result<()> {
        if !self.marks.has_revision(revision) {
            return Ok(());
        }
        Err(refusal(format!("these are the files of revision {}, which was purged", revision.short()), revision))
    }

    fn file(&self, file: &FileInfo, text: Option<&str>) -> Result<Vec<Finding>> {
        if let Some((line, purged)) = self.marks.find(file, text) {
            let place = line.map_or_else(|| file.path.to_string(), |line| format!("{}:{line}", file.path));
            return Err(refusal(format!("{place} holds what was purged with revision {}", purged.short()), purged));
        }
        let mut findings = text.map(|text| skilltree_review::review(&file.path, text)).unwrap_or_default();
        findings.retain(Finding::is_serious);
        Ok(findings)
    }
}

impl Library {
    /// The screen for a skill that goes by these names, and the files of `current`, which have been through it.
    async fn screen_for(&self, name: &SkillId, current: Option<&SkillRecord>) -> Result<(Screen, Vec<FileInfo>)> {
        let screen = Screen::new(&self.store().purge_marks().await?, &[name, current.map_or(name, |it| &it.name)]);
        match current {
            Some(current) => Ok((screen, self.store().manifest(&current.summary.revision).await?)),
            None => Ok((screen, Vec::new())),
        }
    }

    /// Screens what a stored revision would change in a skill.
    pub(crate) async fn screen_revision(&self, skill: &SkillRecord, revision: &RevisionId) -> Result<Vec<Finding>> {
        let (screen, current) = self.screen_for(&skill.name, Some(skill)).await?;
        screen.revision(revision)?;
        self.screen_stored(&screen, changed(self.store().manifest(revision).await?, &current)).await
    }

    /// Screens what a bundle changes in a skill, stores the new files, and opens the write that may point at them.
    ///
    /// Content that the skill has now is not read from the bundle, nor stored again.
    pub(crate) async fn stage(&self, bundle: &Bundle, skill: Option<&SkillRecord>) -> Result<(Write, Vec<Finding>)> {
        let store = self.store();
        let before = store.last_change().await?;
        let (screen, current) = self.screen_for(&bundle.id, skill).await?;
        let stored: HashSet<_> = current.iter().map(|file| &file.sha256).collect();
        let (moved, new): (Vec<_>, Vec<_>) =
            changed(bundle.files.clone(), &current).into_iter().partition(|file| stored.contains(&file.sha256));
        let in_moved = self.screen_stored(&screen, moved).await?;
        let (copy, files) = (bundle.clone(), new.clone());
        let in_new = blocking(move || screen.bundle(&copy, &files)).await?;

        let mut staging = Staging::new(store);
        staging.add(bundle, &new).await?.map_err(|cause| Error::file(Path::new(&bundle.origin), cause))?;
        staging.flush().await?;
        Ok((self.write_after_staging(before).await?, [in_new, in_moved].concat()))
    }

    /// The serious findings of a stored revision that `base` does not have.
    pub(crate) async fn findings_since(&self, base: &RevisionId, revision: &RevisionId) -> Result<Vec<Finding>> {
        let files = changed(self.store().manifest(revision).await?, &self.store().manifest(base).await?);
        self.without_those_of(base, self.screen_stored(&Screen::default(), files).await?).await
    }

    /// Leaves out the findings that a stored revision has too. Only the files that they are in are read.
    pub(super) async fn without_those_of(
        &self,
        other: &RevisionId,
        mut findings: Vec<Finding>,
    ) -> Result<Vec<Finding>> {
        let paths: HashSet<_> = findings.iter().map(|finding| &finding.file).collect();
        let mut files = self.store().manifest(other).await?;
        files.retain(|file| paths.contains(&file.path));
        let known = self.screen_stored(&Screen::default(), files).await?;
        let known: HashSet<_> = known.iter().map(|finding| finding.digest).collect();
        findings.retain(|finding| !known.contains(&finding.digest));
        Ok(findings)
    }

    async fn screen_stored(&self, screen: &Screen, files: Vec<FileInfo>) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for file in files {
            let (screen, text) = (screen.clone(), self.stored_text(&file).await?);
            findings.extend(blocking(move || screen.file(&file, text.as_deref())).await?);
        }
        Ok(findings)
    }

    /// Absent for a binary file, of which only the opening is read.
    pub(crate) async fn stored_text(&self, file: &FileInfo) -> Result<Option<String>> {
        let mut bytes = self.store().read_file(file, 0..OPENING_BYTES).await?;
        if file.bytes > OPENING_BYTES && is_text(&file.path, &bytes) {
            bytes = self.store().read_file(file, 0..file.bytes).await?;
        }
        Ok(text_of(&file.path, bytes))
    }
}

/// A file's path decides which rules read it, so one that was only renamed counts as changed.
fn changed(mut files: Vec<FileInfo>, base: &[FileInfo]) -> Vec<FileInfo> {
    let known: HashSet<_> = base.iter().map(|file| (&file.path, &file.sha256)).collect();
    files.retain(|file| !known.contains(&(&file.path, &file.sha256)));
    files
}

fn refusal(cause: String, purged: &RevisionId) -> Error {
    let command = format!("skilltree allow-purged {}", purged.short());
    Error::invalid(cause, format!("take the secret out of the files; if it is none, the owner runs `{command}`"))
}
