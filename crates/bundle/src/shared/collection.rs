//! The plugin or collection that a skill lies in, which the code calls its collection either way.

use std::collections::{BTreeMap, HashSet};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use super::neighbours::Neighbours;
use crate::folder::children;
use crate::paths::{SKILLS_FOLDER, is_hidden, join, parents, slashed};
use crate::privacy::RelativePath;

#[derive(Debug)]
pub(crate) struct Collection {
    pub(super) neighbours: Neighbours,
    pub(super) is_plugin: bool,
    /// The skill's folder, from the root. A command counts as `skills/NAME`.
    pub(super) place: String,
    /// The folder that really holds a command's file.
    pub(super) command_folder: Option<String>,
}

impl Collection {
    pub(crate) fn new(neighbours: Neighbours, is_plugin: bool, path: &Path, is_command: bool) -> Option<Self> {
        if !is_command {
            return Some(Self { neighbours, is_plugin, place: slashed(path), command_folder: None });
        }
        // The paths in a command that is in no plugin are about the project that it is run in.
        let place = join(SKILLS_FOLDER, &path.file_name()?.to_string_lossy());
        is_plugin.then(|| Self { neighbours, is_plugin, place, command_folder: path.parent().map(slashed) })
    }

    /// Whether the skill may have this path, which is outside its folder.
    pub(super) fn may_take(&self, path: &str) -> bool {
        let root_name = self.neighbours.root_name();
        let relative = RelativePath::new(&root_name, &self.place, path);
        if self.is_plugin { !is_hidden(relative.first_step()) } else { relative.may_name(self.neighbours.on_disk()) }
    }
}

/// Hashes the sizes and times of all files on disk that these skills could share, so that no skill has to be read.
pub(crate) fn hash_shareable<'a>(skills: impl Iterator<Item = &'a Collection>, hasher: &mut impl Hasher) {
    let mut walked: HashSet<PathBuf> = HashSet::new();
    let mut common_folders: BTreeMap<(&Path, &str), &Collection> = BTreeMap::new();
    for collection in skills.filter(|collection| !collection.place.is_empty()) {
        let Some(root) = collection.neighbours.on_disk() else { continue };
        walked.insert(root.join(&collection.place));
        for common_folder in std::iter::once("").chain(parents(&collection.place)) {
            if common_folders.insert((root, common_folder), collection).is_none() {
                walked.insert(root.join(common_folder));
            }
        }
    }
    for ((root, common_folder), collection) in common_folders {
        let children = children(&root.join(common_folder)).unwrap_or_default();
        let paths = children.iter().map(|child| join(common_folder, &child.name.to_string_lossy()));
        for path in paths.filter(|path| !walked.contains(&root.join(path)) && collection.may_take(path)) {
            for file in collection.neighbours.files(&path, &|path| collection.may_take(path)).unwrap_or_default() {
                (file.name, file.bytes, file.executable, file.content.map(|it| it.modified())).hash(hasher);
            }
        }
    }
}
