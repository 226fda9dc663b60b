//! Finds the skills in a source without reading them.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use skilltree_model::{Error, Problem, Result, SkillId, limits};

use crate::archive;
use crate::folder::{Child, SkillFolder, children, name_of};
use crate::header::identify;
use crate::layout::{NO_SKILLS, is_archive, is_instructions, is_support_folder};
use crate::listing::{problem, refusal, too_deep};
use crate::reading::{Location, Place};

/// The skills in a source, in the same order on every run.
#[derive(Clone, Debug)]
pub struct Discovery {
    /// The canonical path of the source.
    pub root: String,
    pub skills: Vec<Location>,
    pub problems: Vec<Problem>,
}

/// Finds the skills in a folder, one `SKILL.md`, or a `.zip` or `.skill` file.
///
/// Fails only if the source itself cannot be used. A source without skills is reported as a problem.
pub fn discover(source: &Path) -> Result<Discovery> {
    let unusable = |cause| Error::file(source, cause);
    let root = dunce::canonicalize(source).map_err(unusable)?;
    let metadata = fs::metadata(&root).map_err(unusable)?;
    let mut found = Discovery { root: root.display().to_string(), skills: Vec::new(), problems: Vec::new() };
    if metadata.is_dir() {
        Search::run(&root, &mut found).map_err(unusable)?;
    } else if metadata.is_file() && source.file_name().is_some_and(is_instructions) {
        search_beside(source, &mut found).map_err(unusable)?;
    } else if metadata.is_file() && is_archive(source) {
        archive::search(&root, &mut found)?;
    } else {
        let cause = format!("{} is not a folder, a SKILL.md, or a .zip or .skill file", source.display());
        return Err(Error::invalid(cause, "name the folder that holds the skill's SKILL.md"));
    }
    if found.skills.is_empty() {
        found.report(&root, NO_SKILLS);
    }
    Ok(found)
}

impl Discovery {
    fn report(&mut self, path: &Path, message: &str) {
        self.problems.push(problem(&path.to_string_lossy(), message));
    }

    fn refuse(&mut self, path: &Path, error: &Error) {
        self.problems.push(refusal(&path.to_string_lossy(), error));
    }

    fn add(&mut self, skill: SkillFolder) {
        self.skills.push(Location(Place::Folder(Arc::new(skill))));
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
    found.add(SkillFolder { path: folder.clone(), children, import_root: folder, nested_skills: HashSet::new() });
    Ok(())
}

/// A breadth-first walk over real paths, so that a folder is found once however many links lead to it.
struct Search<'a> {
    root: &'a Path,
    /// Then the root's files, archives and links are its own, and reading it reports on them.
    root_is_skill: bool,
    seen: HashSet<PathBuf>,
    next_level: Vec<PathBuf>,
    skills: Vec<SkillFolder>,
    archives: Vec<PathBuf>,
    found: &'a mut Discovery,
}

impl<'a> Search<'a> {
    fn run(root: &'a Path, found: &'a mut Discovery) -> io::Result<()> {
        let top = children(root)?;
        let mut search = Self {
            root,
            root_is_skill: top.iter().any(Child::is_instructions),
            seen: HashSet::from([root.to_owned()]),
            next_level: Vec::new(),
            skills: Vec::new(),
            archives: Vec::new(),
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
        let level = std::mem::take(&mut self.next_level);
        let listings: Vec<_> = level.par_iter().map(|folder| children(folder)).collect();
        for (path, listing) in level.into_iter().zip(listings) {
            match listing {
                Ok(children) if children.iter().any(Child::is_instructions) => {
                    let import_root = self.root.to_owned();
                    self.skills.push(SkillFolder { path, children, import_root, nested_skills: HashSet::new() });
                }
                Ok(children) => self.look_through(&path, &children),
                Err(cause) => self.found.report(&path, &format!("not searched: {cause}")),
            }
        }
    }

    fn look_through(&mut self, folder: &Path, children: &[Child]) {
        for child in children {
            if self.root_is_skill && folder == self.root && is_support_folder(&child.name) {
                continue;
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
        for path in &self.archives {
            if let Err(error) = archive::search(path, self.found) {
                self.found.refuse(path, &error);
            }
        }
    }
}
