//! Shared files as a revision stores them.

use skilltree_model::{BundlePath, FileInfo, limits};

use super::mentions::{Mention, Start, mentions};
use crate::paths::{SKILLS_FOLDER, follow_path, is_within, join, parents};

const SHARED_FOLDER: &str = ".shared";

/// For a shared file, how many folders up from the skill's the root is, and its path from that root.
pub fn shared_path(path: &BundlePath) -> Option<(usize, &str)> {
    let (number, rest) = path.as_str().strip_prefix(SHARED_FOLDER)?.strip_prefix('/')?.split_once('/')?;
    let depth = number.parse().ok().filter(|_| !number.starts_with(['0', '+']))?;
    (depth <= limits::FOLDER_DEPTH).then_some((depth, rest))
}

pub(super) fn stored_path(depth: usize, path: &str) -> String {
    format!("{SHARED_FOLDER}/{depth}/{path}")
}

/// The shared files of one revision.
#[derive(Clone, Debug)]
pub struct SharedFiles {
    depth: usize,
    /// From the root.
    paths: Vec<String>,
}

impl SharedFiles {
    /// A skill has one depth. Should a stranger's folder claim several, the least counts.
    pub fn of(files: &[FileInfo]) -> Option<Self> {
        let shared = || files.iter().filter_map(|file| shared_path(&file.path));
        let depth = shared().map(|(depth, _)| depth).min()?;
        Some(Self { depth, paths: shared().filter(|(at, _)| *at == depth).map(|(_, path)| path.to_owned()).collect() })
    }

    /// How many folders up from the skill's own the root is.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The shared file or folder that a reference in the file `from` means.
    pub fn resolve(&self, from: &BundlePath, reference: &str) -> Option<BundlePath> {
        let mention = Mention::parse(reference);
        let own_folder = parents(from.as_str()).next_back().unwrap_or_default();
        let starts = match (mention.start, shared_path(from)) {
            (Start::Root, _) => vec![(self.depth, "")],
            (Start::Skill, _) => vec![(0, "")],
            (Start::File, Some((_, path))) => vec![(self.depth, parents(path).next_back().unwrap_or_default())],
            // A command's links start one folder higher than a skill's.
            (Start::File, None) => vec![(0, own_folder), (0, ""), (1, "")],
        };
        let found = starts.into_iter().find_map(|(above, folder)| {
            let (ups, rest) = follow_path(folder, &mention.path);
            self.find(above + ups, &rest).map(|parent| join(parent, &rest))
        });
        stored_path(self.depth, &found?).parse().ok()
    }

    /// The folders between the root and the skill's own, so that the references in its instructions lead to its files.
    pub fn skill_parent(&self, instructions: &str) -> String {
        let named = mentions(instructions, true).into_iter().filter(|mention| mention.start != Start::Root);
        let parents = named.filter_map(|mention| {
            let (ups, rest) = follow_path("", &mention.path);
            self.find(ups, &rest)
        });
        let known = parents.max_by_key(|parent| parent.len()).unwrap_or_default();
        let names = known.split('/').filter(|name| !name.is_empty()).chain(std::iter::repeat(SKILLS_FOLDER));
        names.take(self.depth - 1).collect::<Vec<_>>().join("/")
    }

    /// The path of the folder that is `ups` above the skill's, if a shared file or folder lies at `rest` from there.
    fn find(&self, ups: usize, rest: &str) -> Option<&str> {
        let skipped = self.depth.checked_sub(ups).filter(|_| ups > 0 && !rest.is_empty())?;
        self.paths.iter().find_map(|path| {
            let parent = std::iter::once("").chain(parents(path)).nth(skipped)?;
            is_within(path[parent.len()..].trim_start_matches('/'), rest).then_some(parent)
        })
    }
}
