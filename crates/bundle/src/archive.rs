//! Finds the skills in a `.zip` or `.skill` file, as they would be found once it was unpacked.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use skilltree_model::{Error, Result, limits, shorten};

use crate::discovery::Discovery;
use crate::exclusion::{ENVIRONMENT_MARKER, is_clutter};
use crate::layout::{is_archive, is_instructions, is_support_folder};
use crate::listing::{Content, Listing, problem, too_deep};
use crate::member::{Member, members};
use crate::reading::{Location, Place};

const LINK: &str = "a link in an archive is never followed";

#[derive(Debug)]
pub(crate) struct ArchivedSkill {
    origin: String,
    folder_name: String,
    /// Its folder with a closing `/`, or nothing for the top of the archive.
    prefix: String,
    members: Vec<Member>,
}

/// Adds an archive's skills to a discovery. An error means that nothing was added.
pub(crate) fn search(path: &Path, found: &mut Discovery) -> Result<()> {
    let members = without_clutter(members(path)?)?;
    let skill_folders = folders_with(&members, |name| is_instructions(name));
    let root = wrapper_folder(&members).to_owned();
    let mut skills: BTreeMap<String, Vec<Member>> = BTreeMap::new();
    for member in members {
        let place = || format!("{}!/{}", path.display(), member.name);
        match owner(&member.name, &root, &skill_folders) {
            Some(prefix) => skills.entry(prefix.to_owned()).or_default().push(member),
            None if member.is_link => found.problems.push(problem(&place(), &format!("left out: {LINK}"))),
            None if is_archive(&member.name) => {
                found.problems.push(problem(&place(), "not opened: it is inside another archive; unpack that first"));
            }
            None => {}
        }
    }
    if skills.is_empty() && found.root != path.to_string_lossy() {
        found.problems.push(problem(&path.to_string_lossy(), "not imported: the archive holds no SKILL.md"));
    }
    for (prefix, members) in skills {
        let folder = prefix.trim_end_matches('/');
        let folder_name = Path::new(folder).file_name().or(path.file_stem()).unwrap_or_default();
        let folder_name = folder_name.to_string_lossy().into_owned();
        let origin = format!("{}!/{}", path.display(), folder.replace(char::is_control, "\u{fffd}"));
        found.skills.push(Location(Place::Archive(Arc::new(ArchivedSkill { origin, folder_name, prefix, members }))));
    }
    Ok(())
}

impl ArchivedSkill {
    /// Its files as far as they were listed, and whether that was all of them.
    pub(crate) fn list(&self) -> (Listing, Result<()>) {
        let mut listing = Listing::new(self.origin.clone(), self.folder_name.clone());
        let listed = self.members.iter().try_for_each(|member| {
            let path = &member.name[self.prefix.len()..];
            if member.is_link {
                listing.leave_out(path, LINK);
                return Ok(());
            }
            listing.add(path, member.bytes, member.executable, Content::Archive(member.clone()))
        });
        (listing, listed)
    }
}

/// One unsafe name refuses the whole archive, since no ordinary tool writes one.
fn without_clutter(mut members: Vec<Member>) -> Result<Vec<Member>> {
    if let Some(member) = members.iter().find(|member| escapes(&member.name)) {
        let cause = format!("the member `{}` has an unsafe path, outside the archive", shorten(&member.name, 200));
        return Err(Error::invalid(cause, "do not unpack this archive; ask its author for another"));
    }
    members.retain(|member| !member.name.split('/').any(is_clutter));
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

/// The folder of the skill that a member belongs to: the outermost below the root, else the root's own.
fn owner<'a>(name: &'a str, root: &'a str, skill_folders: &HashSet<String>) -> Option<&'a str> {
    let root_skill = skill_folders.contains(root).then_some(root);
    let is_support = name[root.len()..].split('/').next().is_some_and(is_support_folder);
    let below = folders_of(name).find(|folder| folder.len() > root.len() && skill_folders.contains(*folder));
    if is_support { root_skill.or(below) } else { below.or(root_skill) }
}

/// The one folder at the top that holds everything, else nothing.
fn wrapper_folder(members: &[Member]) -> &str {
    let first = members.first().and_then(|member| folders_of(&member.name).nth(1));
    first.filter(|folder| members.iter().all(|member| member.name.starts_with(folder))).unwrap_or_default()
}

fn folders_with(members: &[Member], is_wanted: impl Fn(&str) -> bool) -> HashSet<String> {
    let split = members.iter().map(|member| member.name.split_at(member.name.rfind('/').map_or(0, |slash| slash + 1)));
    split.filter(|(_, name)| is_wanted(name)).map(|(folder, _)| folder.to_owned()).collect()
}

/// The folders that hold a member, from the top of the archive down, each with its closing `/`.
fn folders_of(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once("").chain(name.match_indices('/').map(|(slash, _)| &name[..=slash]))
}
