//! The paths in a skill's text that lead out of its folder.

use std::ops::Range;

use skilltree_model::{BundlePath, FileInfo};

use crate::paths::{follow_path, is_within, parents};
use crate::shared::SharedFiles;
use crate::shared::mentions::{Start, may_mention, written_paths};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outward {
    /// Where it stands in the text, with its variable if it has one.
    pub span: Range<usize>,
    /// How many folders above the skill's own it starts. None if it starts at the root of the skill's plugin.
    pub ups: Option<usize>,
    /// From that start.
    pub path: String,
}

/// `text` is what `file` holds, or a reference that was found in it.
pub fn outward_paths(file: &BundlePath, text: &str) -> Vec<Outward> {
    let written = if may_mention(text) { written_paths(text) } else { Vec::new() };
    let outward = written.into_iter().filter_map(|(span, mention)| {
        let start = if mention.start == Start::File { parents(file.as_str()).next_back() } else { None };
        match (mention.start, follow_path(start.unwrap_or_default(), &mention.path)) {
            (Start::Root, (0, path)) => Some(Outward { span, ups: None, path }),
            (Start::Root, _) | (_, (0, _)) => None,
            (_, (ups, path)) => Some(Outward { span, ups: Some(ups), path }),
        }
    });
    outward.collect()
}

/// Whether the skill is a plugin by itself, so that the plugin's root is its own folder.
pub fn uses_own_folder_as_root(instructions: &str, files: &[FileInfo]) -> bool {
    let is_own = |it: &Outward| it.ups.is_none() && files.iter().any(|file| is_within(file.path.as_str(), &it.path));
    outward_paths(&BundlePath::instructions(), instructions).iter().any(is_own) && SharedFiles::of(files).is_none()
}
