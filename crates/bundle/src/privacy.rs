//! Which files outside its own folder a skill may take.
//!
//! A stranger's skill often lies among the user's own files: in `~/.claude`, in a project or in a folder of downloads.
//! Nothing says who wrote a neighbour, so these rules go by where it lies.

use std::path::Path;

use crate::paths::{COMMANDS_FOLDER, PLUGIN_FOLDER, SKILLS_FOLDER, is_hidden, is_support_folder, name_of, slashed};

/// With the support folders, these are where collections keep what their skills share.
const SHARED_FOLDERS: &[&str] = &["common", "context", "reference", "resources", "shared"];
/// A folder that holds one of these is a project, or an agent's own folder.
const PRIVATE_MARKERS: &[&str] = &[
    ".env",
    "CMakeLists.txt",
    "Cargo.toml",
    "Gemfile",
    "MEMORY.md",
    "app",
    "build.gradle",
    "composer.json",
    "config.toml",
    "go.mod",
    "history.jsonl",
    "opencode.json",
    "package.json",
    "pom.xml",
    "pyproject.toml",
    "settings.json",
    "src",
];

/// The path from a skill's folder to a file outside it. Both are given from the root of the source.
pub(crate) struct RelativePath<'a> {
    root_name: &'a str,
    place: &'a str,
    /// The deepest folder that holds both.
    pub(crate) common_folder: &'a str,
    /// The rest of the path, from that folder.
    pub(crate) rest: &'a str,
}

impl<'a> RelativePath<'a> {
    pub(crate) fn new(root_name: &'a str, place: &'a str, path: &'a str) -> Self {
        let common = place.split('/').zip(path.split('/')).take_while(|(ours, theirs)| ours == theirs);
        let length = common.map(|(name, _)| name.len() + 1).sum::<usize>().min(path.len());
        Self { root_name, place, common_folder: path[..length].trim_end_matches('/'), rest: &path[length..] }
    }

    /// The file or folder by which the path leaves the folders around the skill.
    pub(crate) fn first_step(&self) -> &'a str {
        self.rest.split('/').next().unwrap_or_default()
    }

    /// Whether a skill that is in no plugin may have the path by naming it.
    ///
    /// `root` is given for a folder on disk. All of a commit or an archive was put there to be handed on.
    pub(crate) fn may_name(&self, root: Option<&Path>) -> bool {
        let is_shared = |root| self.enters_shared_folder() && !self.common_folder_is_private(root);
        !self.rest.split('/').any(is_hidden)
            && (self.stays_among_skills()
                || (!is_in_agents_folder(self.root_name, self.place) && root.is_none_or(is_shared)))
    }

    fn stays_among_skills(&self) -> bool {
        // A project may itself lie in a folder called `skills`.
        let leaves_agents_folder =
            is_in_agents_folder("", self.place.get(self.common_folder.len()..).unwrap_or_default());
        !leaves_agents_folder
            && (self.root_name == SKILLS_FOLDER || self.common_folder.split('/').any(|name| name == SKILLS_FOLDER))
    }

    fn enters_shared_folder(&self) -> bool {
        let name = self.first_step().trim_start_matches('_').to_ascii_lowercase();
        is_support_folder(&name) || SHARED_FOLDERS.contains(&&*name)
    }

    fn common_folder_is_private(&self, root: &Path) -> bool {
        let folder = root.join(self.common_folder);
        let is_home =
            std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok()).is_some_and(|it| it == folder);
        is_home || PRIVATE_MARKERS.iter().any(|marker| folder.join(marker).exists())
    }
}

/// Whether a skill lies in a folder such as `.claude/skills`, where the user puts skills from anywhere.
pub(crate) fn is_in_agents_folder(root_name: &str, place: &str) -> bool {
    let mut from_hidden = place.split('/').skip_while(|name| !is_hidden(name));
    is_hidden(root_name) || from_hidden.any(|name| name == SKILLS_FOLDER || name == COMMANDS_FOLDER)
}

/// Whether a link in the skill at `skill` may lead to `target`, which is elsewhere in the imported folder.
pub(crate) fn may_link(root: &Path, skill: &Path, target: &Path) -> bool {
    let (Ok(place), Ok(path)) = (skill.strip_prefix(root), target.strip_prefix(root)) else { return false };
    let (root_name, place, path) = (name_of(root), slashed(place), slashed(path));
    let relative = RelativePath::new(&root_name, &place, &path);
    // One agent's skills are often links to another's, as in `.agents/skills`.
    if let Some((_, among_skills)) = format!("/{}", relative.rest).split_once("/skills/") {
        return !among_skills.split('/').any(is_hidden);
    }
    let is_private = is_in_agents_folder(&root_name, &place)
        || (relative.common_folder_is_private(root) && !root.join(relative.common_folder).join(PLUGIN_FOLDER).exists());
    !relative.rest.split('/').any(is_hidden) && (relative.stays_among_skills() || !is_private)
}
