//! The files of an archive or a commit.

use std::collections::HashSet;
use std::sync::Arc;

use skilltree_model::{Error, Result, limits, shorten};

use crate::exclusion::{ENVIRONMENT_MARKER, is_clutter_path};
use crate::listing::Listing;
use crate::member::Member;
use crate::paths::is_instructions;
use crate::problem::too_deep;

#[derive(Debug)]
pub(crate) struct ArchivedSkill {
    pub(crate) origin: String,
    pub(crate) folder_name: String,
    /// Its folder with a closing `/`, or nothing for the top of the archive.
    pub(crate) prefix: String,
    pub(crate) members: Vec<Member>,
}

/// All that an archive or a commit holds.
#[derive(Debug)]
pub(crate) struct ArchiveContents {
    /// What the origin of each member starts with, as in `skills.zip!/`.
    base: String,
    /// The folder's name for a skill at the very top.
    pub(crate) name: String,
    /// Sorted by name.
    members: Vec<Member>,
}

impl ArchiveContents {
    pub(crate) fn new(base: String, name: String, mut members: Vec<Member>) -> Arc<Self> {
        members.sort_by(|a, b| a.name.cmp(&b.name));
        Arc::new(Self { base, name, members })
    }

    /// The file at this path, or all of those below it.
    pub(crate) fn at(&self, path: &str) -> &[Member] {
        if let Ok(file) = self.members.binary_search_by(|member| member.name.as_str().cmp(path)) {
            return &self.members[file..=file];
        }
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        let rest = &self.members[self.members.partition_point(|member| member.name < prefix)..];
        &rest[..rest.partition_point(|member| member.name.starts_with(&prefix))]
    }

    pub(crate) fn origin(&self, path: &str) -> String {
        format!("{}{path}", self.base).replace(char::is_control, "\u{fffd}")
    }

    /// The path of the member that has this origin.
    pub(crate) fn path_of<'a>(&self, origin: &'a str) -> Option<&'a str> {
        origin.strip_prefix(&self.base)
    }
}

impl ArchivedSkill {
    /// Its files as far as they were listed, and whether that was all of them.
    pub(crate) fn list(&self) -> (Listing, Result<()>) {
        let mut listing = Listing::new(self.origin.clone(), self.folder_name.clone());
        let listed =
            self.members.iter().try_for_each(|member| listing.add_member(&member.name[self.prefix.len()..], member));
        (listing, listed)
    }
}

/// One unsafe name refuses the whole archive, since no ordinary tool writes one.
pub(crate) fn without_clutter(mut members: Vec<Member>) -> Result<Vec<Member>> {
    if let Some(member) = members.iter().find(|member| escapes(&member.name)) {
        let cause = format!("the member `{}` has an unsafe path, outside the archive", shorten(&member.name, 200));
        return Err(Error::invalid(cause, "do not unpack this archive; ask its author for another"));
    }
    members.retain(|member| !is_clutter_path(&member.name));
    if let Some(member) = members.iter().find(|member| member.name.matches('/').count() > limits::FOLDER_DEPTH) {
        return Err(too_deep(&member.name));
    }
    let environments = &folders_with(&members, |name| name == ENVIRONMENT_MARKER)
        - &folders_with(&members, |name| is_instructions(name));
    members.retain(|member| !folders_of(&member.name).any(|folder| environments.contains(folder)));
    Ok(members)
}

fn escapes(name: &str) -> bool {
    let has_drive = matches!(name.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    has_drive || name.starts_with('/') || name.split('/').any(|part| part == "..")
}

pub(crate) fn folders_with(members: &[Member], is_wanted: impl Fn(&str) -> bool) -> HashSet<String> {
    let split = members.iter().map(|member| member.name.split_at(member.name.rfind('/').map_or(0, |slash| slash + 1)));
    split.filter(|(_, name)| is_wanted(name)).map(|(folder, _)| folder.to_owned()).collect()
}

/// The folders that hold a member, from the top of the archive down, each with its closing `/`.
pub(crate) fn folders_of(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once("").chain(name.match_indices('/').map(|(slash, _)| &name[..=slash]))
}
