//! Finds the skills in a source without reading them.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use skilltree_model::{Error, Problem, Provenance, Result, Scope, SkillId, limits};

use crate::archive;
use crate::folder::{Child, SkillFolder, children, name_of};
use crate::git::Scratch;
use crate::header::identify;
use crate::layout::{NO_SKILLS, is_archive, is_instructions};
use crate::listing::{problem, refusal};
use crate::plugin::Attribution;
use crate::reading::{Location, Place};
use crate::search::Search;
use crate::shared;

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
    /// Holds a commit's files, so the skills can be read only while the discovery lives.
    pub(crate) scratch: Option<Arc<Scratch>>,
}

/// What a source says about one of its skills, outside that skill's files.
#[derive(Clone, Debug, Default, Hash)]
pub struct Curation {
    pub category: Option<String>,
    pub branch: Option<String>,
    pub scope: Option<Scope>,
    pub routing_notes: String,
    pub provenance: Provenance,
    pub standing: Option<Box<crate::Standing>>,
}

/// Finds the skills in a folder, one `SKILL.md`, or a `.zip` or `.skill` file.
///
/// Fails only if the source itself cannot be used. A source without skills is reported as a problem.
pub fn discover(source: &Path) -> Result<Discovery> {
    discover_on_disk(source, false)
}

pub(crate) fn discover_on_disk(source: &Path, holds_commands: bool) -> Result<Discovery> {
    let unusable = |cause| Error::file(source, cause);
    let root = dunce::canonicalize(source).map_err(unusable)?;
    let metadata = fs::metadata(&root).map_err(unusable)?;
    let mut found = Discovery::of(root.display().to_string());
    if metadata.is_dir() {
        Search::run(&root, holds_commands, &mut found).map_err(unusable)?;
    } else if metadata.is_file() && source.file_name().is_some_and(is_instructions) {
        search_beside(source, &mut found).map_err(unusable)?;
    } else if metadata.is_file() && is_archive(source) {
        archive::search(&root, &root.to_string_lossy(), &mut found)?;
    } else if metadata.is_file() && holds_commands {
        found.add_command_file(&name_of(&root), &root);
    } else {
        let cause = format!("{} is not a folder, a SKILL.md, a manifest, or a .zip or .skill file", source.display());
        return Err(Error::invalid(cause, "name the folder that holds the skill's SKILL.md"));
    }
    Ok(found.finished())
}

impl Discovery {
    /// What the source says about the skill with this origin.
    pub fn curation(&self, origin: &str) -> Curation {
        let mut curation = self.curations.get(origin).cloned().unwrap_or_default();
        let provenance = &mut curation.provenance;
        provenance.commit.clone_from(&self.commit);
        if let Some(plugin) = self.plugin_around(origin).cloned() {
            (provenance.plugin, provenance.plugin_version) = (plugin.name, plugin.version);
            (provenance.author, provenance.license) = (plugin.author, plugin.license);
        }
        curation
    }

    /// A number that changes when any skill's files do. It takes their sizes and times, and reads none of them.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for location in &self.skills {
            let (listing, _) = location.list();
            (&listing.origin, &listing.naming.title, self.curation(&listing.origin)).hash(&mut hasher);
            for entry in &listing.entries {
                (&entry.path, entry.bytes, entry.executable, entry.content.modified()).hash(&mut hasher);
            }
        }
        shared::hash_shareable(&self.skills, &mut hasher);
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
            let apart_from = |first: &Problem| format!("no skill found apart from what is left out, such as {first}");
            self.problems.push(problem(&self.root, &self.excluded.first().map_or(NO_SKILLS.to_owned(), apart_from)));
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
        self.skills.push(Location(Place::Folder(Arc::new(skill))));
    }

    fn plugin_around(&self, origin: &str) -> Option<&Attribution> {
        let folders = origin.rmatch_indices(['/', '\\']).map(|(end, _)| &origin[..end]);
        std::iter::once(origin).chain(folders).find_map(|folder| self.plugins.get(folder))
    }
}

/// A `SKILL.md` brings its neighbours only from a folder named after it: it may well lie among someone's downloads.
fn search_beside(instructions: &Path, found: &mut Discovery) -> io::Result<()> {
    let folder = dunce::canonicalize(std::path::absolute(instructions)?.with_file_name(""))?;
    let mut children = children(&folder)?;
    let mut text = Vec::new();
    File::open(instructions)?.take(limits::SKILL_MD_BYTES).read_to_end(&mut text)?;
    let folder_id = SkillId::from_name(&name_of(&folder));
    // Without a folder to fall back on, an id that equals the folder's can only come from the skill's own name.
    let owns_folder = identify(&text, "").is_ok_and(|skill| Some(skill.id) == folder_id);
    if !owns_folder && children.len() > 1 {
        children.retain(Child::is_instructions);
        let message =
            "only SKILL.md was read, as its folder is not named after the skill; import the folder for the rest";
        found.report(&folder, message);
    }
    found.add(SkillFolder {
        path: folder.clone(),
        children,
        import_root: folder.clone(),
        nested_skills: HashSet::new(),
    });
    shared::surround_on_disk(&folder, found);
    Ok(())
}
