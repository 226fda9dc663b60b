//! Walks a folder for skills, commands, plugins and archives.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skilltree_model::limits;

use super::plugin::{self, OnDisk};
use super::plugin_cache::{Cached, PluginCache};
use super::{archive, collections};
use crate::discovery::Discovery;
use crate::folder::{Child, SkillFolder, children};
use crate::paths::{COMMANDS_FOLDER, PLUGIN_FOLDER, has_extension, is_archive, is_support_folder, name_of};
use crate::problem::{problem, too_deep};

/// A breadth-first walk over real paths, so that a folder is found once however many links lead to it.
pub(crate) struct Search<'a> {
    root: &'a Path,
    /// Then the root's files, archives and links are its own, and reading it reports on them.
    root_is_skill: bool,
    seen: HashSet<PathBuf>,
    next_level: Vec<PathBuf>,
    skills: Vec<SkillFolder>,
    archives: Vec<PathBuf>,
    /// The folders in which each Markdown file is a command.
    command_folders: HashSet<PathBuf>,
    plugins: Vec<PathBuf>,
    /// Claude Code's installed plugins with their names, which need no manifest.
    installed: Vec<(PathBuf, String)>,
    plugin_cache: PluginCache,
    found: &'a mut Discovery,
}

impl<'a> Search<'a> {
    pub(crate) fn run(root: &'a Path, has_commands: bool, found: &'a mut Discovery) -> io::Result<()> {
        let top = children(root)?;
        let mut search = Self {
            root,
            root_is_skill: top.iter().any(Child::is_instructions),
            seen: HashSet::from([root.to_owned()]),
            next_level: Vec::new(),
            skills: Vec::new(),
            archives: Vec::new(),
            command_folders: has_commands.then(|| root.to_owned()).into_iter().collect(),
            plugins: Vec::new(),
            installed: Vec::new(),
            plugin_cache: PluginCache::default(),
            found,
        };
        search.look_through(root, &top);
        for _ in 0..limits::FOLDER_DEPTH {
            search.descend();
        }
        search.finish(top);
        Ok(())
    }

    fn descend(&mut self) {
        let mut level = std::mem::take(&mut self.next_level);
        level.retain(|folder| self.is_in_use(folder));
        let listings: Vec<_> = level.par_iter().map(|folder| children(folder)).collect();
        for (path, listing) in level.into_iter().zip(listings) {
            match listing {
                Ok(children) if children.iter().any(Child::is_instructions) => {
                    if children.iter().any(|child| child.name == PLUGIN_FOLDER) {
                        self.plugins.push(path.clone());
                    }
                    let import_root = self.root.to_owned();
                    self.skills.push(SkillFolder { path, children, import_root, nested_skills: HashSet::new() });
                }
                Ok(children) => self.look_through(&path, &children),
                Err(cause) => self.found.report(&path, &format!("not searched: {cause}")),
            }
        }
    }

    /// False for what Claude Code keeps among its plugins but does not load. The root is wanted whatever it is.
    fn is_in_use(&mut self, folder: &Path) -> bool {
        match self.plugin_cache.classify(folder) {
            Some(Cached::Unused { reason }) => {
                self.found.excluded.push(problem(&folder.to_string_lossy(), reason));
                return false;
            }
            Some(Cached::InUse { plugin }) => self.installed.push((folder.to_owned(), plugin)),
            None => {}
        }
        true
    }

    fn look_through(&mut self, folder: &Path, children: &[Child]) {
        for child in children {
            if self.root_is_skill && folder == self.root && is_support_folder(&child.name) {
                continue;
            }
            if child.name == PLUGIN_FOLDER {
                self.plugins.push(folder.to_owned());
            }
            let opens_commands = child.name == COMMANDS_FOLDER && folder.ends_with(".claude");
            if !self.root_is_skill && (opens_commands || self.command_folders.contains(folder)) {
                self.look_for_commands(&folder.join(&child.name));
            }
            if child.kind.is_symlink() {
                self.follow(&folder.join(&child.name));
            } else if child.kind.is_dir() {
                self.queue_folder(folder.join(&child.name));
            } else if child.kind.is_file() && is_archive(&child.name) {
                self.queue_archive(folder.join(&child.name));
            }
        }
    }

    fn look_for_commands(&mut self, path: &Path) {
        // A broken link is reported where links are followed.
        let Ok(real) = dunce::canonicalize(path) else { return };
        if real.is_dir() {
            self.command_folders.insert(real);
        } else if has_extension(path, "md") && !has_extension(&real, "md") {
            self.found.report(path, "not followed: the link leads to a file that is not Markdown");
        } else if has_extension(path, "md") && self.seen.insert(real.clone()) {
            self.found.add_command_file(&name_of(path), &real);
        }
    }

    fn follow(&mut self, link: &Path) {
        let fault = match dunce::canonicalize(link) {
            Err(cause) => format!("not followed: the link is broken: {cause}"),
            Ok(target) if target != self.root && self.root.starts_with(&target) => {
                "not followed: the link loops back to a folder that holds it".to_owned()
            }
            Ok(target) if target.is_dir() => return self.queue_folder(target),
            Ok(target) if is_archive(link) && target.is_file() => return self.queue_archive(target),
            Ok(_) => return,
        };
        if !self.root_is_skill {
            self.found.report(link, &fault);
        }
    }

    fn queue_folder(&mut self, folder: PathBuf) {
        if self.seen.insert(folder.clone()) {
            self.next_level.push(folder);
        }
    }

    fn queue_archive(&mut self, archive: PathBuf) {
        if !self.root_is_skill && self.seen.insert(archive.clone()) {
            self.archives.push(archive);
        }
    }

    fn finish(self, top: Vec<Child>) {
        for folder in &self.next_level {
            self.found.refuse(folder, &too_deep(&name_of(folder)));
        }
        if self.root_is_skill {
            let nested_skills = self.skills.iter().map(|skill| skill.path.clone()).collect();
            let path = self.root.to_owned();
            self.found.add(SkillFolder { import_root: path.clone(), path, children: top, nested_skills });
        }
        for skill in self.skills {
            self.found.add(skill);
        }
        for folder in &self.plugins {
            plugin::read(&OnDisk(folder), "", self.found);
        }
        for (folder, name) in &self.installed {
            plugin::read_unless_known(&OnDisk(folder), name, self.found);
        }
        collections::find_on_disk(self.root, self.found);
        for path in &self.archives {
            if let Err(error) = archive::search(path, &path.to_string_lossy(), self.found) {
                self.found.refuse(path, &error);
            }
        }
        self.found.leave_out_fixtures(&self.root.to_string_lossy());
    }
}
