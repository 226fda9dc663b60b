//! Finds the plugin or collection that each skill lies in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::archive::ArchiveContents;
use crate::discovery::Discovery;
use crate::paths::{COMMANDS_FOLDER, PLUGIN_MANIFESTS, SKILLS_FOLDER, join, slashed};
use crate::privacy::is_in_agents_folder;
use crate::shared::{Collection, Neighbours};

/// Gives each skill that was found in this folder its collection.
pub(super) fn find_on_disk(source: &Path, found: &mut Discovery) {
    let mut known: HashMap<PathBuf, bool> = HashMap::new();
    let mut is_plugin = |folder: &Path| {
        *known.entry(folder.to_owned()).or_insert_with(|| {
            found.plugin_roots.contains(&*folder.to_string_lossy())
                || PLUGIN_MANIFESTS.iter().any(|manifest| folder.join(manifest).is_file())
        })
    };
    for skill in &mut found.skills {
        let path = PathBuf::from(skill.origin());
        let (root, is_plugin) = root_of(&path, source, &mut is_plugin);
        let place = path.strip_prefix(root).unwrap_or(&path);
        if let Some(collection) =
            Collection::new(Neighbours::Disk(root.to_owned()), is_plugin, place, skill.is_command())
        {
            skill.set_collection(collection);
        }
    }
}

/// The same for an archive or a commit, whose skills start at `first` and were found below `source`.
pub(super) fn find_in_archive(contents: &Arc<ArchiveContents>, source: &str, first: usize, found: &mut Discovery) {
    let mut is_plugin = |folder: &Path| {
        let folder = slashed(folder);
        found.plugin_roots.contains(contents.origin(&folder).trim_end_matches('/'))
            || PLUGIN_MANIFESTS.iter().any(|manifest| !contents.at(&join(&folder, manifest)).is_empty())
    };
    // Those of an archive in a commit have theirs already.
    for skill in found.skills[first..].iter_mut().filter(|skill| skill.collection().is_none()) {
        let origin = skill.origin();
        let path = Path::new(contents.path_of(&origin).unwrap_or_default());
        let (root, is_plugin) = root_of(path, Path::new(source), &mut is_plugin);
        let neighbours = Neighbours::Members { contents: Arc::clone(contents), root: slashed(root) };
        if let Some(collection) =
            Collection::new(neighbours, is_plugin, path.strip_prefix(root).unwrap_or(path), skill.is_command())
        {
            skill.set_collection(collection);
        }
    }
}

/// The plugin that a skill belongs to, else the source, else its own folder; and whether that is a plugin.
fn root_of<'a>(skill: &'a Path, source: &'a Path, is_plugin: &mut dyn FnMut(&Path) -> bool) -> (&'a Path, bool) {
    let plugin = skill.ancestors().skip(1).find(|folder| {
        let place = skill.strip_prefix(folder).unwrap_or(skill);
        // Above the source, a folder is a skill's plugin only if the skill lies where a plugin keeps its own.
        let is_near =
            folder.starts_with(source) || place.starts_with(SKILLS_FOLDER) || place.starts_with(COMMANDS_FOLDER);
        is_near && is_plugin(folder) && !is_in_agents_folder("", &slashed(place))
    });
    plugin.map_or((if skill.starts_with(source) { source } else { skill }, false), |plugin| (plugin, true))
}
