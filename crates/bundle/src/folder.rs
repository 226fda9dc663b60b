//! Lists the files of a skill on disk, following only the links that are safe to follow.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, FileType, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use skilltree_model::{Error, Result, count_of, limits};

use crate::exclusion::{ENVIRONMENT_MARKER, is_clutter_path, is_never_imported};
use crate::listing::Listing;
use crate::member::{Content, Member};
use crate::paths::{is_instructions, name_of, slashed};
use crate::privacy;
use crate::problem::too_deep;

/// Links between folders can multiply the paths through a small tree, and empty folders count as no file.
pub(crate) const VISITED_ENTRIES: usize = 2 * limits::SKILL_FILES;

#[derive(Debug)]
pub(crate) struct SkillFolder {
    /// Its real path.
    pub(crate) path: PathBuf,
    /// As discovery saw them, which saves opening the folder again.
    pub(crate) children: Vec<Child>,
    /// The real path of the imported folder.
    pub(crate) import_root: PathBuf,
    /// The folders below it that are skills of their own.
    pub(crate) nested_skills: HashSet<PathBuf>,
}

#[derive(Debug)]
pub(crate) struct Child {
    pub(crate) name: OsString,
    pub(crate) kind: FileType,
}

impl Child {
    pub(crate) fn is_instructions(&self) -> bool {
        is_instructions(&self.name) && !self.kind.is_dir()
    }
}

/// What a folder holds, by name and without clutter.
pub(crate) fn children(folder: &Path) -> io::Result<Vec<Child>> {
    let mut children = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        if !name.to_str().is_some_and(is_clutter_path) {
            children.push(Child { name, kind: entry.file_type()? });
        }
    }
    if children.iter().any(|child| child.name == ENVIRONMENT_MARKER) && !children.iter().any(Child::is_instructions) {
        children.clear();
    }
    children.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(children)
}

/// One file on disk, under the given name.
pub(crate) fn lone_file(name: &str, path: &Path) -> io::Result<Member> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let content = Ok(Content::Disk(path.to_owned()));
    Ok(Member {
        name: name.to_owned(),
        bytes: metadata.len(),
        executable: executable_bit(&metadata) == Some(true),
        content,
    })
}

impl SkillFolder {
    /// Its files as far as they were listed, and whether that was all of them.
    pub(crate) fn list(&self) -> (Listing, Result<()>) {
        self.list_only(&|_| true)
    }

    /// A folder that is imported by itself, given by its real path.
    pub(crate) fn alone(path: PathBuf) -> io::Result<Self> {
        Ok(Self { children: children(&path)?, import_root: path.clone(), path, nested_skills: HashSet::new() })
    }

    /// Files and folders that are not wanted are not even looked at.
    pub(crate) fn list_only(&self, is_wanted: &dyn Fn(&str) -> bool) -> (Listing, Result<()>) {
        let listing = Listing::new(self.path.display().to_string(), name_of(&self.path));
        let mut walk = Walk {
            skill: self,
            is_wanted,
            listing,
            mirrored: self.mirrored_folder(),
            ancestors: Vec::new(),
            visited: 0,
        };
        let listed = walk.folder(&self.path, &self.children, "");
        (walk.listing, listed)
    }

    /// The skill folder that this one mirrors file by file, as dotfile managers arrange.
    fn mirrored_folder(&self) -> Option<PathBuf> {
        let link = self.children.iter().find(|child| child.is_instructions() && child.kind.is_symlink())?;
        let target = dunce::canonicalize(self.path.join(&link.name)).ok()?;
        target.parent().filter(|_| target.file_name().is_some_and(is_instructions)).map(Path::to_owned)
    }
}

struct Walk<'a> {
    skill: &'a SkillFolder,
    is_wanted: &'a dyn Fn(&str) -> bool,
    listing: Listing,
    mirrored: Option<PathBuf>,
    /// The real paths of the folders being walked.
    ancestors: Vec<PathBuf>,
    visited: usize,
}

impl Walk<'_> {
    fn folder(&mut self, folder: &Path, children: &[Child], prefix: &str) -> Result<()> {
        self.visited += children.len();
        if self.visited > VISITED_ENTRIES {
            return Err(Error::too_large("the skill", count_of(limits::SKILL_FILES, "file")));
        }
        self.ancestors.push(folder.to_owned());
        for child in children {
            let path = format!("{prefix}{}", child.name.to_string_lossy());
            if !(self.is_wanted)(&path) {
                continue;
            }
            match self.real_path(folder, child) {
                Ok(real) if self.skill.nested_skills.contains(&real) => {}
                Ok(real) => self.entry(real, &path)?,
                Err(reason) => self.listing.leave_out(&path, &reason),
            }
        }
        self.ancestors.pop();
        Ok(())
    }

    fn entry(&mut self, real: PathBuf, path: &str) -> Result<()> {
        let unreadable = |cause| Error::file(Path::new(path), cause);
        let metadata = fs::metadata(&real).map_err(unreadable)?;
        if metadata.is_file() {
            self.listing.add(path, metadata.len(), executable_bit(&metadata) == Some(true), Content::Disk(real))
        } else if !metadata.is_dir() {
            self.listing.leave_out(path, "it is a pipe, a socket or a device, not a file");
            Ok(())
        } else if self.ancestors.len() > limits::FOLDER_DEPTH {
            Err(too_deep(path))
        } else {
            self.folder(&real, &children(&real).map_err(unreadable)?, &format!("{path}/"))
        }
    }

    /// Where a child really is, or why it is left out.
    fn real_path(&self, folder: &Path, child: &Child) -> Result<PathBuf, String> {
        let path = folder.join(child.name.to_str().ok_or("its name is not UTF-8")?);
        if !child.kind.is_symlink() {
            return Ok(path);
        }
        let target = dunce::canonicalize(path).map_err(|cause| format!("the link is broken: {cause}"))?;
        if self.skill.nested_skills.contains(&target) {
            return Ok(target);
        }
        if self.ancestors.iter().any(|ancestor| ancestor.starts_with(&target)) {
            return Err("the link loops back to a folder that holds it".to_owned());
        }
        let own =
            [&self.skill.path].into_iter().chain(&self.mirrored).find_map(|folder| target.strip_prefix(folder).ok());
        let inside = own.or_else(|| target.strip_prefix(&self.skill.import_root).ok());
        let inside = slashed(inside.ok_or("the link leads outside the imported folder")?);
        if is_never_imported(&inside) {
            return Err(format!("the link leads to `{inside}`, which is never imported"));
        }
        if own.is_none() && !privacy::may_link(&self.skill.import_root, &self.skill.path, &target) {
            return Err(format!("the link leads to `{inside}`, which may be private; copy it into the skill"));
        }
        Ok(target)
    }
}

/// Nothing on a system that has none.
#[cfg(unix)]
pub(crate) fn executable_bit(metadata: &Metadata) -> Option<bool> {
    Some(std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0)
}

#[cfg(not(unix))]
pub(crate) fn executable_bit(_: &Metadata) -> Option<bool> {
    None
}
