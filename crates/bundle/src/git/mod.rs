//! Fetches the files of a git repository.

mod address;
mod fetch;
mod link;
mod process;
mod scratch;
mod tree;
mod wanted;

use std::sync::Arc;

use skilltree_model::Result;

pub use self::address::GitAddress;
pub(crate) use self::address::{is_address, without_credentials};
pub(crate) use self::process::Git;
pub(crate) use self::scratch::Scratch;
pub(crate) use self::wanted::Wanted;
use crate::archive::{ArchiveContents, without_clutter};
use crate::paths::{PLUGIN_MANIFESTS, SKILLS_FOLDER, is_within, join, parents};

pub(crate) struct Commit {
    pub(crate) hash: String,
    pub(crate) contents: Arc<ArchiveContents>,
    /// The folder of the contents that is wanted. It is empty or ends in `/`.
    pub(crate) folder: String,
}

pub(crate) fn fetch_files(git: &Git<'_>, wanted: &Wanted) -> Result<Commit> {
    let fetched = git.fetch(wanted)?;
    let list = |folder| tree::members(git, &fetched.commit, folder).and_then(without_clutter);
    // The skills in a plugin's folder may need the rest of the plugin.
    let plugin = plugin_around(git, &fetched.commit, &fetched.folder)?;
    let (top, members) = match plugin.and_then(|plugin| Some((plugin, list(plugin).ok()?))) {
        Some(listed) => listed,
        None => (fetched.folder.as_str(), list(&fetched.folder)?),
    };
    let place = git.address.repository();
    let reference = fetched.reference.as_ref().map(|name| format!("#{name}")).unwrap_or_default();
    let closed = |folder: &str| if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let name = if top.is_empty() { &place } else { top }.rsplit(['/', ':']).next().unwrap_or_default().to_owned();
    let contents = ArchiveContents::new(format!("{place}{reference}!/{}", closed(top)), name, members);
    let below = fetched.folder[top.len()..].trim_start_matches('/');
    if !below.is_empty() && contents.at(below).is_empty() {
        return Err(tree::no_folder(&fetched.folder));
    }
    Ok(Commit { hash: fetched.commit.clone(), contents, folder: closed(below) })
}

/// The nearest plugin that has this folder among its skills.
fn plugin_around<'a>(git: &Git<'_>, commit: &str, folder: &'a str) -> Result<Option<&'a str>> {
    for plugin in parents(folder).rev().chain([""]).filter(|it| is_within(folder, &join(it, SKILLS_FOLDER))) {
        for manifest in PLUGIN_MANIFESTS {
            if git.attempt(&["cat-file", "-e", &format!("{commit}:{}", join(plugin, manifest))])?.is_ok() {
                return Ok(Some(plugin));
            }
        }
    }
    Ok(None)
}
