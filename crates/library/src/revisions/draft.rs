//! Applies a draft to the files of its base revision.

use std::collections::{BTreeMap, BTreeSet};

use skilltree_bundle::package::{Package, PackageFile, read_header};
use skilltree_model::{Base, BundlePath, Draft, DraftFile, Error, FileContent, FileInfo, Intent, Result, SkillId};

use super::typed::restore_form;
use crate::{Caller, Library, blocking};

impl Library {
    /// The whole skill as the draft would leave it, checked as an import is.
    pub(crate) async fn assemble(&self, caller: &Caller, draft: Draft) -> Result<(Intent, Package)> {
        let Draft { mut intent, files, remove, is_whole } = draft;
        let name = match &intent.id {
            Some(id) => id.clone(),
            None => declared_name(&files)?,
        };
        let mut base = BTreeMap::new();
        if intent.base != Base::New {
            let skill = self.skill_to_update(caller, &intent, &name).await?.summary;
            let manifest = self.store().manifest(&skill.revision).await?;
            base.extend(manifest.into_iter().map(|file| (file.path.clone(), file)));
            intent.id = Some(skill.id);
        }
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
        let mut whole = Vec::new();
        for file in files.into_iter().chain(untouched) {
            let old = base.get(file.from.as_ref().unwrap_or(&file.path));
            whole.push(self.drafted_file(file, old).await?);
        }
        Ok((intent, blocking(move || Package::from_files(name.as_str(), whole)).await?))
    }

    async fn drafted_file(&self, file: DraftFile, old: Option<&FileInfo>) -> Result<PackageFile> {
        let DraftFile { path, from, content, executable } = file;
        let bytes = match (content, old) {
            (None, None) => return Err(missing(from.as_ref().unwrap_or(&path))),
            (None, Some(old)) => self.store().read_file(old, 0..u64::MAX).await?,
            (Some(FileContent::Typed(text)), Some(old)) => {
                let original = self.store().read_file(old, 0..u64::MAX).await?;
                blocking(move || restore_form(&original, &text)).await
            }
            (Some(content), _) => content.into_bytes(&path)?,
        };
        Ok(PackageFile { path, bytes, executable: executable.unwrap_or(old.is_some_and(|old| old.executable)) })
    }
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
