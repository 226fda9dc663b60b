//! The skills that were found in a source, before they are read.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use skilltree_model::{Error, Problem, Provenance};

use crate::command::Command;
use crate::curation::Curation;
use crate::folder::{SkillFolder, lone_file};
use crate::git::Scratch;
use crate::member::Member;
use crate::paths::has_extension;
use crate::problem::{problem, refusal};
use crate::reading::{Location, LocationKind};
use crate::remote_plugin::RemotePlugin;
use crate::shared::hash_shareable;

pub(crate) const NO_SKILL: &str = "no skill found";

/// The skills in a source, in the same order on every run.
#[derive(Clone, Debug, Default)]
pub struct Discovery {
    /// The canonical path or address of the source.
    pub root: String,
    pub skills: Vec<Location>,
    pub problems: Vec<Problem>,
    /// What is left out on purpose: test fixtures, plugins that are not in use, and what a manifest excludes.
    pub excluded: Vec<Problem>,
    /// The commit, if the source is a git repository.
    pub commit: Option<String>,
    /// By origin.
    pub(crate) curations: HashMap<String, Curation>,
    /// By the origin of the plugin's folder.
    pub(crate) plugins: HashMap<String, Attribution>,
    /// The origins of the folders that are plugins, whether or not they have a manifest of their own.
    pub(crate) plugin_roots: HashSet<String>,
    pub(crate) remote_plugins: Vec<RemotePlugin>,
    /// Holds the files that were fetched, so the skills can be read only while the discovery lives.
    pub(crate) scratch: Vec<Arc<Scratch>>,
}

/// What a plugin's manifest says about all of its skills.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attribution {
    pub(crate) name: Option<String>,
    pub(crate) version: Option<String>,
    pub(crate) author: Option<String>,
    pub(crate) license: Option<String>,
}

impl Discovery {
    /// What the source says about the skill with this origin.
    pub fn curation(&self, origin: &str) -> Curation {
        let mut curation = self.curations.get(origin).cloned().unwrap_or_default();
        let provenance = &mut curation.provenance;
        if provenance.upstream.is_none() {
            provenance.commit.clone_from(&self.commit);
        }
        if let Some(plugin) = self.plugin_around(origin).cloned().filter(|_| provenance.upstream.is_none()) {
            (provenance.plugin, provenance.plugin_version) = (plugin.name, plugin.version);
            (provenance.author, provenance.license) = (plugin.author, plugin.license);
        }
        curation
    }

    /// Adds a skill of another source under this origin, and returns what is known of where it came from.
    pub fn add_from(&mut self, other: &Self, skill: Location, origin: &str) -> &mut Provenance {
        let mut curation = other.curation(&skill.origin());
        curation.provenance.upstream.get_or_insert_with(|| other.root.clone());
        self.scratch.extend(other.scratch.iter().cloned());
        self.skills.push(Location(LocationKind::StandIn(Arc::new((skill, origin.to_owned())))));
        &mut self.curations.entry(origin.to_owned()).insert_entry(curation).into_mut().provenance
    }

    /// A number that changes when any skill's files do. It takes their sizes and times, and reads none of them.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for location in &self.skills {
            let (listing, _) = location.list();
            (&listing.origin, &listing.overrides.title, self.curation(&listing.origin)).hash(&mut hasher);
            for entry in &listing.entries {
                (&entry.path, entry.bytes, entry.executable, entry.content.modified()).hash(&mut hasher);
            }
        }
        hash_shareable(self.skills.iter().filter_map(Location::collection), &mut hasher);
        hasher.finish()
    }

    pub(crate) fn of(root: String) -> Self {
        Self { root, ..Self::default() }
    }

    pub(crate) fn finished(mut self) -> Self {
        // A marketplace and its plugin may both name a command.
        let mut origins = HashSet::new();
        self.skills.retain(|skill| origins.insert(skill.origin()));
        if self.skills.is_empty() {
            let apart_from = |first: &Problem| format!("{NO_SKILL} apart from what is left out, such as {first}");
            let nothing = format!("{NO_SKILL}: looked for folders with a SKILL.md, and for .zip and .skill files");
            self.problems.push(problem(&self.root, &self.excluded.first().map_or(nothing, apart_from)));
        }
        self
    }

    pub(crate) fn report(&mut self, path: &Path, message: &str) {
        self.problems.push(problem(&path.to_string_lossy(), message));
    }

    pub(crate) fn refuse(&mut self, path: &Path, error: &Error) {
        self.problems.push(refusal(&path.to_string_lossy(), error));
    }

    pub(crate) fn add(&mut self, skill: SkillFolder) {
        self.skills.push(Location(LocationKind::Folder(Arc::new(skill))));
    }

    /// Adds a file from a folder of commands, if it is one.
    pub(crate) fn add_command(&mut self, origin: String, file: &Member) {
        let name = Path::new(&file.name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if !has_extension(&file.name, "md") || name.eq_ignore_ascii_case("skill") {
            return;
        }
        if name.eq_ignore_ascii_case("readme") {
            return self.problems.push(problem(&origin, "left out: it describes the commands, and is not one"));
        }
        self.skills.push(Location(LocationKind::Command(Arc::new(Command { origin, name, file: file.clone() }))));
    }

    pub(crate) fn add_command_file(&mut self, name: &str, real: &Path) {
        match lone_file(name, real) {
            Ok(file) => self.add_command(real.display().to_string(), &file),
            Err(cause) => self.refuse(real, &Error::file(real, cause)),
        }
    }

    fn plugin_around(&self, origin: &str) -> Option<&Attribution> {
        let folders = origin.rmatch_indices(['/', '\\']).map(|(end, _)| &origin[..end]);
        std::iter::once(origin).chain(folders).find_map(|folder| self.plugins.get(folder))
    }
}
