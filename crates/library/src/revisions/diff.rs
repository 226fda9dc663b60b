//! What differs between two revisions, or between one and a draft.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use similar::TextDiff;
use skilltree_bundle::package::Package;
use skilltree_model::{
    BundlePath, Diff, Draft, Error, FileChange, FileDiff, FileInfo, Result, RevisionId, SkillId, count_of, limits,
};

use super::Revisions;
use super::typed::as_typed;
use crate::core::Caller;
use crate::core::store::Reader;
use crate::threads::blocking;

/// After this, a diff is still correct but no longer the shortest.
const TIME_LIMIT: Duration = Duration::from_secs(1);
/// The text that one diff compares. Files past it are only named.
const COMPARED_BYTES: u64 = 32 << 20;

impl Revisions {
    /// `to` is the current revision if absent, and `from` the one before `to`.
    pub async fn diff(&self, caller: &Caller, id: &SkillId, from: Option<&str>, to: Option<&str>) -> Result<Diff> {
        let skill = self.store.find(&caller.visibility, id).await?;
        let (to, _) = self.store.resolve_revision(&caller.visibility, &skill, to).await?;
        let from = match from {
            Some(_) => Some(self.store.resolve_revision(&caller.visibility, &skill, from).await?.0),
            None => {
                let history = self.store.history(skill.key).await?.into_iter();
                let mut earlier = history.skip_while(|entry| entry.revision != to).skip(1);
                let before = earlier.find(|entry| !entry.purged).map(|entry| entry.revision);
                if let Some(before) = before.as_ref().filter(|_| !caller.is_owner()) {
                    self.store.refuse_withheld(skill.key, id, before).await?;
                }
                before
            }
        };
        diff_stored(&self.store, id, from, to).await
    }

    /// What saving a draft over the skill's current revision would change, whichever revision it started from.
    pub async fn diff_draft(&self, caller: &Caller, id: &SkillId, mut draft: Draft) -> Result<Diff> {
        let current = self.store.find(&caller.visibility, id).await?.summary.revision;
        let old = self.store.manifest(&current).await?;
        (draft.intent.id, draft.intent.base) = (Some(id.clone()), (&current).into());
        draft.remove.retain(|path| old.iter().any(|file| file.path == *path));
        let (_, package) = self.assemble(caller, draft).await?;
        let files = compare(&self.store, &old, &package.bundle.files, Some(&package)).await?;
        Ok(Diff { id: id.clone(), from: Some(current), to: package.bundle.revision, files })
    }

    /// What one entry of a skill's history changed. Its revision may be in other entries too, as after a restore.
    pub async fn diff_entry(&self, caller: &Caller, id: &SkillId, number: i64) -> Result<Diff> {
        let history = self.history(caller, id).await?.entries;
        let mut kept = history.into_iter().filter(|entry| entry.number <= number && !entry.purged);
        let Some(entry) = kept.next().filter(|entry| entry.number == number) else {
            return Err(Error::not_found(format!("entry #{number} of `{id}`"), "choose one from its history"));
        };
        diff_stored(&self.store, id, kept.next().map(|before| before.revision), entry.revision).await
    }
}

pub(crate) async fn diff_stored(
    reader: &Reader,
    id: &SkillId,
    from: Option<RevisionId>,
    to: RevisionId,
) -> Result<Diff> {
    let old = match &from {
        Some(from) => reader.manifest(from).await?,
        None => Vec::new(),
    };
    let files = compare(reader, &old, &reader.manifest(&to).await?, None).await?;
    Ok(Diff { id: id.clone(), from, to, files })
}

/// The `new` files are read from `unsaved`, unless they are in the store or an `old` one has their content.
async fn compare(
    reader: &Reader,
    old: &[FileInfo],
    new: &[FileInfo],
    unsaved: Option<&Package>,
) -> Result<Vec<FileDiff>> {
    let mut pairs: BTreeMap<&BundlePath, [Option<&FileInfo>; 2]> = BTreeMap::new();
    for (side, files) in [old, new].into_iter().enumerate() {
        for file in files {
            pairs.entry(&file.path).or_default()[side] = Some(file);
        }
    }
    let stored: HashSet<_> = old.iter().map(|file| &file.sha256).collect();
    let mut room = COMPARED_BYTES;
    let mut diffs = Vec::new();
    for (path, [old, new]) in pairs {
        let change = match (old, new) {
            _ if old == new => continue,
            (None, _) => FileChange::Added,
            (_, None) => FileChange::Removed,
            _ => FileChange::Modified,
        };
        let mut diff = FileDiff { path: path.clone(), change, patch: String::new(), notes: Vec::new() };
        if let Some(new) = new.filter(|new| new.executable != old.is_some_and(|old| old.executable)) {
            diff.notes.push(if new.executable { "now executable" } else { "no longer executable" }.to_owned());
        }
        if old.map(|file| &file.sha256) != new.map(|file| &file.sha256) {
            let [before, after] = [old, new].map(|file| file.map_or(0, |file| file.bytes));
            let sizes = format!("{}, was {}", count_of(after as usize, "byte"), count_of(before as usize, "byte"));
            if before.max(after) > limits::SKILL_MD_BYTES || before + after > room {
                diff.notes.push(format!("too large to compare: {sizes}"));
            } else {
                room -= before + after;
                let unsaved = unsaved.filter(|_| new.is_some_and(|new| !stored.contains(&new.sha256)));
                let contents = (content(reader, old, None).await?, content(reader, new, unsaved).await?);
                diff = blocking(move || with_patch(diff, &contents.0, &contents.1, &sizes)).await;
            }
        }
        diffs.push(diff);
    }
    Ok(diffs)
}

async fn content(reader: &Reader, file: Option<&FileInfo>, unsaved: Option<&Package>) -> Result<Vec<u8>> {
    match (file, unsaved) {
        (None, _) => Ok(Vec::new()),
        (Some(file), Some(package)) => package.bytes(file),
        (Some(file), None) => Ok(reader.read_file(file, 0..u64::MAX).await?),
    }
}

fn with_patch(mut diff: FileDiff, old: &[u8], new: &[u8], sizes: &str) -> FileDiff {
    // Agents read a SKILL.md whatever is in it, so a stray NUL must not hide it from a reviewer.
    let is_instructions = diff.path.is_instructions();
    let text = |bytes| skilltree_bundle::decode(bytes).ok().filter(|text| is_instructions || !text.contains('\0'));
    match (text(old), text(new)) {
        (Some(old), Some(new)) => {
            if diff.change == FileChange::Modified && as_typed(&old) == as_typed(&new) {
                diff.notes.push("only the line endings or the encoding differ".to_owned());
            }
            diff.patch = line_diff(&old, &new).unified_diff().to_string();
        }
        _ => diff.notes.push(format!("not text: {sizes}")),
    }
    diff
}

pub(super) fn line_diff<'text>(old: &'text str, new: &'text str) -> TextDiff<'text, 'text, 'text, str> {
    TextDiff::configure().timeout(TIME_LIMIT).diff_lines(old, new)
}
