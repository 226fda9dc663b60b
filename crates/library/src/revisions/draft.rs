//! Applies a draft to the files of its base revision. Files that it leaves as they are stay in the store, unread.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use skilltree_bundle::package::{Package, PackageFile, read_header};
use skilltree_bundle::revision_id;
use skilltree_model::{
    Base, BundlePath, Draft, DraftFile, Error, FileContent, FileInfo, Intent, Result, SkillId, count_of, limits,
};

use super::Revisions;
use super::revise::skill_to_update;
use super::typed::restore_form;
use crate::core::Caller;
use crate::gate::OPENING_BYTES;
use crate::threads::blocking;

impl Revisions {
    /// The whole skill as the draft would leave it, checked as an import is.
    ///
    /// The package lists every file, but content that the base revision has must be read from the store.
    pub(crate) async fn assemble(&self, caller: &Caller, draft: Draft) -> Result<(Intent, Package)> {
        refuse_repeats(&draft.files)?;
        let mut intent = draft.intent.clone();
        let name = match &intent.id {
            Some(id) => id.clone(),
            None => declared_name(&draft.files)?,
        };
        let mut base = Vec::new();
        if intent.base != Base::New {
            let skill = skill_to_update(&self.store, &caller.visibility, &intent, &name).await?.summary;
            base = self.store.manifest(&skill.revision).await?;
            intent.id = Some(skill.id);
        }
        Ok((intent, self.assemble_on(base, name, draft).await?))
    }

    pub(super) async fn assemble_on(&self, base: Vec<FileInfo>, name: SkillId, draft: Draft) -> Result<Package> {
        let Draft { files, remove, is_whole, .. } = draft;
        let base: BTreeMap<_, _> = base.into_iter().map(|file| (file.path.clone(), file)).collect();
        if let Some(path) = remove.iter().find(|path| !base.contains_key(*path)) {
            return Err(missing(path));
        }

        let renamed = files.iter().filter_map(|file| file.from.as_ref());
        let replaced: BTreeSet<&BundlePath> =
            files.iter().map(|file| &file.path).chain(renamed).chain(&remove).collect();
        let untouched = base.keys().filter(|path| !is_whole && !replaced.contains(path));
        let untouched: Vec<_> = untouched
            .map(|path| DraftFile { path: path.clone(), from: None, content: None, executable: None })
            .collect();
        let (mut whole, mut stored) = (Vec::new(), HashMap::new());
        for file in files.into_iter().chain(untouched) {
            let old = base.get(file.from.as_ref().unwrap_or(&file.path));
            if let Some(old) = old.filter(|_| file.content.is_none() && !file.path.is_instructions()) {
                stored.insert(file.path.clone(), old);
            }
            whole.push(self.drafted_file(file, old).await?);
        }
        let package = blocking(move || Package::from_files(name.as_str(), whole)).await?;
        with_stored_files(package, &stored)
    }

    /// A file that stays in the store gets only the bytes that its checks need.
    async fn drafted_file(&self, file: DraftFile, old: Option<&FileInfo>) -> Result<PackageFile> {
        let DraftFile { path, from, content, executable } = file;
        let bytes = match (content, old) {
            (None, None) => return Err(missing(from.as_ref().unwrap_or(&path))),
            (None, Some(old)) => {
                let needed = match &from {
                    _ if path.is_instructions() => limits::SKILL_MD_BYTES + 1,
                    // It says whether a model may start the skill.
                    _ if path.as_str() == skilltree_bundle::CODEX_SETTINGS => limits::FRONTMATTER_BYTES,
                    // Its new name may show it to be a private key.
                    Some(_) => OPENING_BYTES,
                    None => 0,
                };
                self.store.read_file(old, 0..needed).await?
            }
            (Some(FileContent::Typed(text)), Some(old)) => {
                let original = self.store.read_file(old, 0..u64::MAX).await?;
                blocking(move || restore_form(&original, &text)).await
            }
            (Some(content), _) => content.into_bytes(&path)?,
        };
        Ok(PackageFile { path, bytes, executable: executable.unwrap_or(old.is_some_and(|old| old.executable)) })
    }
}

/// Gives the files that stay in the store their real sizes and hashes.
fn with_stored_files(mut package: Package, stored: &HashMap<BundlePath, &FileInfo>) -> Result<Package> {
    let bundle = &mut package.bundle;
    for file in &mut bundle.files {
        if let Some(old) = stored.get(&file.path) {
            (file.bytes, file.sha256) = (old.bytes, old.sha256.clone());
        }
    }
    if bundle.files.iter().map(|file| file.bytes).sum::<u64>() > limits::SKILL_BYTES {
        return Err(Error::too_large("the skill", format!("{} MiB", limits::SKILL_BYTES >> 20)));
    }
    bundle.revision = revision_id(&bundle.files);
    Ok(package)
}

/// Checked before any file is read, since a short draft can name a large file many times.
fn refuse_repeats(files: &[DraftFile]) -> Result<()> {
    if files.len() > limits::SKILL_FILES {
        return Err(Error::too_large("the skill", count_of(limits::SKILL_FILES, "file")));
    }
    let mut seen = HashMap::new();
    for path in files.iter().map(|file| &file.path) {
        let cause = match seen.insert(path.as_str().to_lowercase(), path) {
            None => continue,
            Some(other) if other == path => format!("`{path}` is given twice"),
            Some(other) => format!("`{other}` and `{path}` collide on a disk that ignores letter case"),
        };
        return Err(Error::invalid(cause, "give each file once, under a name of its own"));
    }
    Ok(())
}

fn declared_name(files: &[DraftFile]) -> Result<SkillId> {
    let unnamed =
        || Error::invalid("nothing says which skill this is", "give SKILL.md a `name`, or give the skill's id");
    let file = files.iter().find(|file| file.path.is_instructions()).ok_or_else(unnamed)?;
    let (name, header) = read_header(&file.content.clone().ok_or_else(unnamed)?.into_bytes(&file.path)?, "")?;
    if header.title.is_empty() { Err(unnamed()) } else { Ok(name) }
}

fn missing(path: &BundlePath) -> Error {
    Error::not_found(format!("file `{path}` to keep, rename or remove"), "use a path from the skill's list of files")
}
