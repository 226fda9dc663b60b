//! The plugin or collection that each skill lies in.

use std::collections::{BTreeMap, HashSet};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use super::neighbours::Neighbours;
use crate::folder::children;
use crate::paths::{SKILLS_FOLDER, is_hidden, join, parents, slashed};
use crate::privacy::Way;

#[derive(Debug)]
pub(crate) struct Surroundings {
    pub(super) neighbours: Neighbours,
    pub(super) is_plugin: bool,
    /// The skill's folder, from the root. A command counts as `skills/NAME`.
    pub(super) place: String,
    /// The folder that really holds a command's file.
    pub(super) command_folder: Option<String>,
}

impl Surroundings {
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
        let way = Way::new(&root_name, &self.place, path);
        if self.is_plugin { !is_hidden(way.first_step()) } else { way.may_name(self.neighbours.on_disk()) }
    }
}

/// Hashes the sizes and times of all files on disk that these skills could share, so that no skill has to be read.
pub(crate) fn hash_shareable<'a>(skills: impl Iterator<Item = &'a Surroundings>, hasher: &mut impl Hasher) {
    let mut walked: HashSet<PathBuf> = HashSet::new();
    let mut forks: BTreeMap<(&Path, &str), &Surroundings> = BTreeMap::new();
    for around in skills.filter(|around| !around.place.is_empty()) {
        let Some(root) = around.neighbours.on_disk() else { continue };
        walked.insert(root.join(&around.place));
        for fork in std::iter::once("").chain(parents(&around.place)) {
            if forks.insert((root, fork), around).is_none() {
                walked.insert(root.join(fork));
            }
        }
    }
    for ((root, fork), around) in forks {
        let children = children(&root.join(fork)).unwrap_or_default();
        let paths = children.iter().map(|child| join(fork, &child.name.to_string_lossy()));
        for path in paths.filter(|path| !walked.contains(&root.join(path)) && around.may_take(path)) {
            for file in around.neighbours.files(&path, &|path| around.may_take(path)).unwrap_or_default() {
                (file.name, file.bytes, file.executable, file.content.map(|it| it.modified())).hash(hasher);
            }
        }
    }
}
