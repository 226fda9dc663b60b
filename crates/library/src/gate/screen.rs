//! Reads an arriving revision, a file at a time, for purged secrets and serious findings.

use std::collections::HashSet;
use std::path::Path;

use skilltree_bundle::{Bundle, read_up_to};
use skilltree_model::health::Finding;
use skilltree_model::{Error, FileInfo, Result, RevisionId, SkillId};

use super::marks::Marks;
use super::text::{Passage, Passages};
use crate::core::Permit;
use crate::core::store::health::PurgeMark;
use crate::core::store::{Reader, Reliance, SkillRecord, Staging, Store, Write};
use crate::threads::blocking;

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
            let unreadable = |cause| Error::file(&Path::new(&bundle.origin).join(file.path.as_str()), cause);
            let (mut reader, mut passages) = (bundle.open(file).map_err(unreadable)?, Passages::of(file));
            while let Some(range) = passages.wanted() {
                let piece = read_up_to(&mut reader, range.end - range.start).map_err(unreadable)?;
                findings.extend(self.passage(file, passages.take(piece))?);
            }
            self.whole_file(file)?;
        }
        Ok(findings)
    }

    fn revision(&self, revision: &RevisionId) -> Result<()> {
        if !self.marks.has_revision(revision) {
            return Ok(());
        }
        Err(refusal(format!("these are the files of revision {}, which was purged", revision.short()), revision))
    }

    fn whole_file(&self, file: &FileInfo) -> Result<()> {
        self.marks.of_file(file).map_or(Ok(()), |purged| Err(holds_purged(file.path.as_str(), purged)))
    }

    fn passage(&self, file: &FileInfo, passage: Option<Passage>) -> Result<Vec<Finding>> {
        let Some(Passage { lines_before, text }) = passage else { return Ok(Vec::new()) };
        if let Some((line, purged)) = self.marks.in_text(&text) {
            return Err(holds_purged(&format!("{}:{}", file.path, lines_before + line), purged));
        }
        let serious = skilltree_review::review(&file.path, &text).into_iter().filter(Finding::is_serious);
        Ok(serious.map(|finding| Finding { line: lines_before + finding.line, ..finding }).collect())
    }
}

/// The screen for a skill that goes by these names, and the files of `current`, which have been through it.
async fn screen_for(reader: &Reader, name: &SkillId, current: Option<&SkillRecord>) -> Result<(Screen, Vec<FileInfo>)> {
    let screen = Screen::new(&reader.purge_marks().await?, &[name, current.map_or(name, |it| &it.name)]);
    match current {
        Some(current) => Ok((screen, reader.manifest(&current.summary.revision).await?)),
        None => Ok((screen, Vec::new())),
    }
}

/// Screens what a stored revision would change in a skill.
pub(crate) async fn screen_revision(
    reader: &Reader,
    skill: &SkillRecord,
    revision: &RevisionId,
) -> Result<Vec<Finding>> {
    let (screen, current) = screen_for(reader, &skill.name, Some(skill)).await?;
    screen.revision(revision)?;
    screen_stored(reader, &screen, changed(reader.manifest(revision).await?, &current)).await
}

/// Screens the whole of a stored revision that is to become a skill.
pub(crate) async fn screen_new_skill(reader: &Reader, name: &SkillId, revision: &RevisionId) -> Result<Vec<Finding>> {
    let (screen, _) = screen_for(reader, name, None).await?;
    screen.revision(revision)?;
    screen_stored(reader, &screen, reader.manifest(revision).await?).await
}

/// Screens what a bundle changes in a skill, stores the new files, and opens the write that may point at them.
///
/// Content that the skill has now is not read from the bundle, nor stored again.
pub(crate) async fn stage(
    store: &Store,
    permit: &Permit,
    bundle: &Bundle,
    skill: Option<&SkillRecord>,
) -> Result<(Write, Vec<Finding>)> {
    let (revisions, skills) = ([bundle.revision.clone()].into(), skill.iter().map(|skill| skill.key).collect());
    let reliance = Reliance { since: store.last_change().await?, revisions, skills };
    let (screen, current) = screen_for(store, &bundle.id, skill).await?;
    let stored: HashSet<_> = current.iter().map(|file| &file.sha256).collect();
    let (moved, new): (Vec<_>, Vec<_>) =
        changed(bundle.files.clone(), &current).into_iter().partition(|file| stored.contains(&file.sha256));
    let in_moved = screen_stored(store, &screen, moved).await?;
    let (copy, files) = (bundle.clone(), new.clone());
    let in_new = blocking(move || screen.bundle(&copy, &files)).await?;

    let mut staging = Staging::new(store);
    staging.add_files(bundle, &new).await?.map_err(|cause| Error::file(Path::new(&bundle.origin), cause))?;
    staging.flush().await?;
    Ok((store.write_after_staging(permit, &reliance).await?, [in_new, in_moved].concat()))
}

/// The serious findings of a stored revision that `base` does not have.
pub(crate) async fn findings_since(
    reader: &Reader,
    base: Option<&RevisionId>,
    revision: &RevisionId,
) -> Result<Vec<Finding>> {
    let Some(base) = base else {
        return screen_stored(reader, &Screen::default(), reader.manifest(revision).await?).await;
    };
    let files = changed(reader.manifest(revision).await?, &reader.manifest(base).await?);
    without_those_of(reader, base, screen_stored(reader, &Screen::default(), files).await?).await
}

/// Leaves out the findings that a stored revision has too. Only the files that they are in are read.
pub(super) async fn without_those_of(
    reader: &Reader,
    other: &RevisionId,
    mut findings: Vec<Finding>,
) -> Result<Vec<Finding>> {
    let paths: HashSet<_> = findings.iter().map(|finding| &finding.file).collect();
    let mut files = reader.manifest(other).await?;
    files.retain(|file| paths.contains(&file.path));
    let known = screen_stored(reader, &Screen::default(), files).await?;
    let known: HashSet<_> = known.iter().map(|finding| finding.digest).collect();
    findings.retain(|finding| !known.contains(&finding.digest));
    Ok(findings)
}

async fn screen_stored(reader: &Reader, screen: &Screen, files: Vec<FileInfo>) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for file in files {
        let mut passages = Passages::of(&file);
        while let Some(range) = passages.wanted() {
            let passage = passages.take(reader.read_file(&file, range).await?);
            let (screen, file) = (screen.clone(), file.clone());
            findings.extend(blocking(move || screen.passage(&file, passage)).await?);
        }
        screen.whole_file(&file)?;
    }
    Ok(findings)
}

/// A file's path decides which rules read it, so one that was only renamed counts as changed.
fn changed(mut files: Vec<FileInfo>, base: &[FileInfo]) -> Vec<FileInfo> {
    let known: HashSet<_> = base.iter().map(|file| (&file.path, &file.sha256)).collect();
    files.retain(|file| !known.contains(&(&file.path, &file.sha256)));
    files
}

fn holds_purged(place: &str, purged: &RevisionId) -> Error {
    refusal(format!("{place} holds what was purged with revision {}", purged.short()), purged)
}

fn refusal(cause: String, purged: &RevisionId) -> Error {
    let command = format!("skilltree allow-purged {}", purged.short());
    Error::invalid(cause, format!("take the secret out of the files; if it is none, the owner runs `{command}`"))
}
