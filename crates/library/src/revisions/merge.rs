//! The one three-way merge. Updates, editors, installed copies and proposals all use it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use diffy::{ConflictStyle, MergeOptions};
use skilltree_bundle::package::Package;
use skilltree_model::{
    BundlePath, ContentHash, Draft, DraftFile, FileConflict, FileInfo, Intent, LineConflict, Result, RevisionId,
    SkillSummary, limits,
};

use super::typed::{as_typed, restore_form};
use crate::core::store::Reader;
use crate::threads::blocking;

/// The time to merge can grow with the square of this.
const MOST_LINES: usize = 20_000;
/// Longer than any line of these signs that a real file has, so that the markers can be found again.
const MARKER_LENGTH: usize = 61;

/// A change to a skill's files, which may have started from any revision.
pub(crate) struct Edit {
    /// The revision that it started from, and its files as the editor had them.
    pub start: RevisionId,
    pub before: Vec<FileInfo>,
    pub after: Vec<FileInfo>,
    /// The content that the store lacks.
    pub unsaved: HashMap<ContentHash, Vec<u8>>,
}

pub(crate) enum Merge {
    /// What the edit does to the current revision.
    Clean(Draft),
    Conflicts(Vec<FileConflict>),
}

impl Edit {
    pub async fn between(reader: &Reader, before: &RevisionId, after: &RevisionId) -> Result<Self> {
        let start = before.clone();
        let (before, after) = (reader.manifest(before).await?, reader.manifest(after).await?);
        Ok(Self { start, before, after, unsaved: HashMap::new() })
    }

    pub fn leading_to(package: &Package, before: Vec<FileInfo>) -> Result<Self> {
        let known: BTreeSet<&str> = before.iter().map(|file| file.sha256.as_str()).collect();
        let new = package.bundle.files.iter().filter(|file| !known.contains(file.sha256.as_str()));
        let unsaved = new.map(|file| Ok((file.sha256.clone(), package.bytes(file)?))).collect::<Result<_>>()?;
        Ok(Self { start: skilltree_bundle::revision_id(&before), before, after: package.bundle.files.clone(), unsaved })
    }

    /// Carries the edit over to the skill's current revision.
    pub async fn merge_into(&self, reader: &Reader, skill: &SkillSummary) -> Result<Merge> {
        let (draft, conflicts) = self.changes_to(reader, &reader.manifest(&skill.revision).await?).await?;
        let intent = Intent { id: Some(skill.id.clone()), base: (&skill.revision).into(), message: String::new() };
        Ok(if conflicts.is_empty() { Merge::Clean(Draft { intent, ..draft }) } else { Merge::Conflicts(conflicts) })
    }

    /// What the edited files must become, to be an edit of `current`. Each overlap is marked in its file, and a file
    /// that cannot be merged by line stays as it was edited.
    pub async fn catch_up(&self, reader: &Reader, current: &[FileInfo]) -> Result<Draft> {
        let (_, conflicts) = self.changes_to(reader, current).await?;
        let (start, before, unsaved) = (self.start.clone(), self.before.clone(), self.unsaved.clone());
        let theirs = Self { start, before, after: current.to_vec(), unsaved };
        let (mut draft, _) = theirs.changes_to(reader, &self.after).await?;
        draft.files.extend(
            conflicts.into_iter().filter_map(|file| Some(DraftFile::with_bytes(file.path, file.marked?.as_bytes()))),
        );
        Ok(draft)
    }

    /// What the files of `current` must become, to hold the edit too. The rules for overlaps are those of `catch_up`.
    pub async fn laid_over(&self, reader: &Reader, current: &[FileInfo]) -> Result<Draft> {
        let (mut draft, conflicts) = self.changes_to(reader, current).await?;
        for FileConflict { path, marked, .. } in conflicts {
            match (marked, self.after.iter().find(|file| file.path == path)) {
                (Some(marked), _) => draft.files.push(DraftFile::with_bytes(path, marked.as_bytes())),
                (None, None) => draft.remove.push(path),
                (None, edited) => draft.files.push(DraftFile::with_bytes(path, &self.bytes(reader, edited).await?)),
            }
        }
        Ok(draft)
    }

    async fn changes_to(&self, reader: &Reader, current: &[FileInfo]) -> Result<(Draft, Vec<FileConflict>)> {
        let (mut draft, mut conflicts) = (Draft::default(), Vec::new());
        for (path, [before, current, after]) in by_path([&self.before, current, &self.after]) {
            let content = |file: Option<&FileInfo>| file.map(|file| (file.sha256.clone(), file.executable));
            if content(after) == content(before) || content(after) == content(current) {
                continue;
            }
            let path = current.map_or(path, |file| file.path.clone());
            let is_untouched = content(current) == content(before);
            let bytes = match (current, after) {
                (_, None) if is_untouched => {
                    draft.remove.push(path);
                    continue;
                }
                (_, Some(after)) if is_untouched => Ok(self.bytes(reader, Some(after)).await?),
                (Some(current), Some(after)) => self.merge_file(reader, before, current, after).await?,
                _ => Err(None),
            };
            let executable = after.map(|file| file.executable).filter(|it| Some(*it) != before.map(|it| it.executable));
            match bytes {
                Ok(bytes) => draft.files.push(DraftFile { executable, ..DraftFile::with_bytes(path, &bytes) }),
                Err(marked) => conflicts.push(conflict(path, marked)),
            }
        }
        Ok((draft, conflicts))
    }

    /// The merged bytes, or else the text with its overlaps marked, if it is text.
    async fn merge_file(
        &self,
        reader: &Reader,
        before: Option<&FileInfo>,
        current: &FileInfo,
        after: &FileInfo,
    ) -> Result<Result<Vec<u8>, Option<String>>> {
        // One side may have changed only whether the file is executable.
        let has_same_bytes = |file: &FileInfo| before.is_some_and(|before| before.sha256 == file.sha256);
        if has_same_bytes(after) || has_same_bytes(current) || current.sha256 == after.sha256 {
            return self.bytes(reader, Some(if has_same_bytes(after) { current } else { after })).await.map(Ok);
        }
        let files = [before, Some(current), Some(after)];
        if files.iter().flatten().any(|file| file.bytes > limits::SKILL_MD_BYTES) {
            return Ok(Err(None));
        }
        let sides = [
            self.bytes(reader, files[0]).await?,
            self.bytes(reader, files[1]).await?,
            self.bytes(reader, files[2]).await?,
        ];
        Ok(blocking(move || merge_text(&sides)).await)
    }

    async fn bytes(&self, reader: &Reader, file: Option<&FileInfo>) -> Result<Vec<u8>> {
        let Some(file) = file else { return Ok(Vec::new()) };
        match self.unsaved.get(&file.sha256) {
            Some(bytes) => Ok(bytes.clone()),
            None => Ok(reader.read_file(file, 0..u64::MAX).await?),
        }
    }
}

/// `skill.md` and `SKILL.md` are one file.
fn by_path(sides: [&[FileInfo]; 3]) -> BTreeMap<BundlePath, [Option<&FileInfo>; 3]> {
    let mut files: BTreeMap<_, [_; 3]> = BTreeMap::new();
    for (side, listed) in sides.into_iter().enumerate() {
        for file in listed {
            let path = if file.path.is_instructions() { BundlePath::instructions() } else { file.path.clone() };
            files.entry(path).or_default()[side] = Some(file);
        }
    }
    files
}

/// Line ends and encodings are no changes, and the result has those of the current file.
fn merge_text(sides: &[Vec<u8>; 3]) -> Result<Vec<u8>, Option<String>> {
    let text = |bytes: &Vec<u8>| {
        let text = skilltree_bundle::decode(bytes).ok().map(|text| as_typed(&text));
        text.filter(|text| !text.contains('\0') && text.lines().count() <= MOST_LINES)
    };
    let [Some(before), Some(current), Some(after)] = sides.each_ref().map(text) else { return Err(None) };
    let mut options = MergeOptions::new();
    options.set_conflict_style(ConflictStyle::Merge).set_conflict_marker_length(MARKER_LENGTH);
    // Without its line end, a last line would run into the marker after it, and overlap with any line added below.
    let [ended_before, ended_current, ended_after] = [&before, &current, &after]
        .map(|text| if text.ends_with('\n') || text.is_empty() { text.clone() } else { format!("{text}\n") });
    let mut merged = options.merge(&ended_before, &ended_current, &ended_after).map_err(Some)?;
    let decides_ending = if before.ends_with('\n') == current.ends_with('\n') { &after } else { &current };
    if !decides_ending.ends_with('\n') && merged.ends_with('\n') {
        merged.pop();
    }
    Ok(restore_form(&sides[1], &merged))
}

fn conflict(path: BundlePath, merged: Option<String>) -> FileConflict {
    let Some(merged) = merged else { return FileConflict::whole(path) };
    let [start, middle, end] = ["<", "=", ">"].map(|sign| sign.repeat(MARKER_LENGTH));
    let (mut overlaps, mut marked) = (Vec::<LineConflict>::new(), String::new());
    // Within an overlap, whether its incoming side has begun.
    let (mut side, mut number) = (None, 1);
    for line in merged.split_inclusive('\n') {
        let shown = match (side, overlaps.last_mut()) {
            (None, _) if line.starts_with(&start) => {
                overlaps.push(LineConflict { line: number, current: String::new(), incoming: String::new() });
                side = Some(false);
                "<<<<<<< in the library\n"
            }
            (Some(false), _) if line.trim_end() == middle => {
                side = Some(true);
                "=======\n"
            }
            (Some(true), _) if line.starts_with(&end) => {
                side = None;
                ">>>>>>> your edit\n"
            }
            (Some(true), Some(overlap)) => {
                overlap.incoming.push_str(line);
                line
            }
            (_, overlap) => {
                overlap.filter(|_| side.is_some()).into_iter().for_each(|overlap| overlap.current.push_str(line));
                number += 1;
                line
            }
        };
        marked.push_str(shown);
    }
    FileConflict { path, overlaps, marked: Some(marked) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(sides: [&str; 3]) -> Result<String, Vec<LineConflict>> {
        match merge_text(&sides.map(|text| text.as_bytes().to_vec())) {
            Ok(bytes) => Ok(String::from_utf8(bytes).unwrap()),
            Err(marked) => Err(conflict(BundlePath::instructions(), marked).overlaps),
        }
    }

    #[test]
    fn line_ends_are_no_changes() {
        for (sides, expected) in [
            (["a\nb\nc\n", "A\r\nb\r\nc\r\n", "a\nb\nC\n"], "A\r\nb\r\nC\r\n"),
            (["a\nb\nc\n", "A\nb\nc\n", "\u{feff}a\r\nb\r\nC\r\n"], "A\nb\nC\n"),
            (["a\nb\nc", "A\nb\nc", "a\nb\nc\nd"], "A\nb\nc\nd"),
            (["a\nb\nc", "a\nb\nc\n", "A\nb\nc"], "A\nb\nc\n"),
        ] {
            assert_eq!(merged(sides).as_deref(), Ok(expected), "{sides:?}");
        }
    }

    #[test]
    fn only_the_lines_that_both_changed_are_a_conflict() {
        let overlap = LineConflict { line: 4, current: "Mine\n=======\n".into(), incoming: "Theirs\n".into() };
        assert_eq!(merged(["a\nb\nc\nd", "A\nb\nc\nMine\n=======", "a\nb\nc\nTheirs"]), Err(vec![overlap]));
    }

    #[test]
    fn two_changed_lines_merge_wherever_a_line_lies_between_them() {
        let text = |changed: &[usize]| -> String {
            (0..8).map(|line| format!("{line}{}\n", if changed.contains(&line) { " changed" } else { "" })).collect()
        };
        for (ours, theirs) in (0..8_usize).flat_map(|ours| (0..8).map(move |theirs| (ours, theirs))) {
            let expected = (ours.abs_diff(theirs) != 1).then(|| text(&[ours, theirs]));
            assert_eq!(merged([&text(&[]), &text(&[ours]), &text(&[theirs])]).ok(), expected, "{ours} and {theirs}");
        }
    }
}
