//! The files around a skill, alike on disk, in an archive and in a commit.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::archive::ArchiveContents;
use crate::exclusion::is_never_imported;
use crate::folder::{Child, VISITED_ENTRIES, children, lone_file};
use crate::member::Member;
use crate::paths::{join, name_of, parents, slashed};

const LINK: &str = "the link leads to something that the skill may not take";

/// All that lies below the root of a plugin or a collection. Paths start at that root.
#[derive(Debug)]
pub(crate) enum Neighbours {
    /// By the root's real path.
    Disk(PathBuf),
    Members {
        contents: Arc<ArchiveContents>,
        root: String,
    },
}

impl Neighbours {
    pub(super) fn root_name(&self) -> String {
        match self {
            Self::Disk(root) => name_of(root),
            Self::Members { contents, root } if root.is_empty() => contents.name.clone(),
            Self::Members { root, .. } => name_of(Path::new(root)),
        }
    }

    pub(super) fn on_disk(&self) -> Option<&Path> {
        match self {
            Self::Disk(root) => Some(root),
            Self::Members { .. } => None,
        }
    }

    pub(super) fn has(&self, path: &str) -> bool {
        match self {
            Self::Disk(root) => root.join(path).exists(),
            Self::Members { contents, root } => !contents.at(&join(root, path)).is_empty(),
        }
    }

    pub(super) fn is_skill(&self, folder: &str) -> bool {
        ["SKILL.md", "skill.md", "Skill.md", "SKILL.MD"].iter().any(|name| self.has(&join(folder, name)))
    }

    /// The file at this path or those below it, without any skill's. Nothing if they are too many to list.
    ///
    /// A link on disk is followed only to a path that `may_take` allows.
    pub(super) fn files(&self, path: &str, may_take: &dyn Fn(&str) -> bool) -> Option<Vec<Member>> {
        match self {
            Self::Disk(root) => files_on_disk(root, path, may_take),
            Self::Members { contents, root } => {
                let start = if root.is_empty() { 0 } else { root.len() + 1 };
                let members = contents.at(&join(root, path)).iter();
                let members = members.map(|member| Member { name: member.name[start..].to_owned(), ..member.clone() });
                let is_in_skill =
                    |name: &str| parents(name).any(|folder| folder.len() >= path.len() && self.is_skill(folder));
                Some(members.filter(|member| !is_in_skill(&member.name)).collect())
            }
        }
    }
}

fn files_on_disk(root: &Path, path: &str, may_take: &dyn Fn(&str) -> bool) -> Option<Vec<Member>> {
    let (mut files, mut waiting, mut visited) = (Vec::new(), vec![path.to_owned()], 0);
    while let Some(name) = waiting.pop() {
        let left_out = |reason| Member { name: name.clone(), bytes: 0, executable: false, content: Err(reason) };
        let Some(real) = real_path(root, &name, may_take) else {
            files.push(left_out(LINK));
            continue;
        };
        match real.is_dir().then(|| children(&real)) {
            None => files.push(lone_file(&name, &real).unwrap_or_else(|_| left_out("it is not a plain file"))),
            Some(Err(_)) => files.push(left_out("it cannot be read")),
            Some(Ok(children)) if children.iter().any(Child::is_instructions) => {}
            Some(Ok(children)) => {
                visited += children.len();
                waiting.extend(children.iter().rev().map(|child| join(&name, &child.name.to_string_lossy())));
            }
        }
        if visited > VISITED_ENTRIES {
            return None;
        }
    }
    Some(files)
}

/// Where a path really is, unless a link on the way is broken, loops, or leads to what may not be taken.
fn real_path(root: &Path, name: &str, may_take: &dyn Fn(&str) -> bool) -> Option<PathBuf> {
    let path = root.join(name);
    let real = dunce::canonicalize(&path).ok()?;
    let inside = slashed(real.strip_prefix(root).ok()?);
    let loops = || dunce::canonicalize(path.with_file_name("")).is_ok_and(|folder| folder.starts_with(&real));
    (inside == name || (!is_never_imported(&inside) && may_take(&inside) && !loops())).then_some(real)
}
