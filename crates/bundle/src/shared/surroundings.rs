//! The plugin or collection that each skill lies in.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::neighbours::Neighbours;
use crate::archive::Contents;
use crate::discovery::Discovery;
use crate::folder::{children, slashed};
use crate::layout::{COMMANDS_FOLDER, PLUGIN_MANIFESTS, SKILLS_FOLDER, is_hidden, join, parents};
use crate::plugin::Tree;
use crate::privacy::{Way, is_in_agents_folder};
use crate::reading::Location;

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
    fn new(neighbours: Neighbours, is_plugin: bool, path: &Path, skill: &Location) -> Option<Self> {
        if !skill.is_command() {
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

/// Gives each skill that was found in this folder its surroundings.
pub(crate) fn surround_on_disk(source: &Path, found: &mut Discovery) {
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
        if let Some(surroundings) = Surroundings::new(Neighbours::Disk(root.to_owned()), is_plugin, place, skill) {
            skill.surround(surroundings);
        }
    }
}

/// The same for an archive or a commit, whose skills start at `first` and were found below `source`.
pub(crate) fn surround_members(contents: &Arc<Contents>, source: &str, first: usize, found: &mut Discovery) {
    let mut is_plugin = |folder: &Path| {
        let folder = slashed(folder);
        found.plugin_roots.contains(contents.origin(&folder).trim_end_matches('/'))
            || PLUGIN_MANIFESTS.iter().any(|manifest| !contents.at(&join(&folder, manifest)).is_empty())
    };
    // Those of an archive in a commit have theirs already.
    for skill in found.skills[first..].iter_mut().filter(|skill| skill.surroundings().is_none()) {
        let origin = skill.origin();
        let path = Path::new(contents.path_of(&origin).unwrap_or_default());
        let (root, is_plugin) = root_of(path, Path::new(source), &mut is_plugin);
        let neighbours = Neighbours::Members { contents: Arc::clone(contents), root: slashed(root) };
        if let Some(around) = Surroundings::new(neighbours, is_plugin, path.strip_prefix(root).unwrap_or(path), skill) {
            skill.surround(around);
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

/// Hashes the sizes and times of all files on disk that these skills could share, so that no skill has to be read.
pub(crate) fn hash_shareable(skills: &[Location], hasher: &mut impl Hasher) {
    let mut walked: HashSet<PathBuf> = HashSet::new();
    let mut forks: BTreeMap<(&Path, &str), &Surroundings> = BTreeMap::new();
    for around in skills.iter().filter_map(Location::surroundings).filter(|around| !around.place.is_empty()) {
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
