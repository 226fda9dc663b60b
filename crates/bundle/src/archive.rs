//! Finds the skills in an archive or a commit, as they would be found once it was unpacked.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use skilltree_model::{Error, Result, limits, shorten};

use crate::command::is_in_claude_commands;
use crate::discovery::Discovery;
use crate::exclusion::{ENVIRONMENT_MARKER, is_clutter_path};
use crate::layout::{PLUGIN_FOLDER, is_archive, is_instructions, is_support_folder};
use crate::listing::{Content, Listing, problem, refusal, too_deep};
use crate::member::{Member, members};
use crate::plugin::{self, Tree};
use crate::reading::{Location, Place};
use crate::shared;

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
pub(crate) struct Contents {
    /// What the origin of each member starts with, as in `skills.zip!/`.
    base: String,
    /// The folder's name for a skill at the very top.
    pub(crate) name: String,
    /// Sorted by name.
    members: Vec<Member>,
}

/// Adds the skills of an archive, which is called `shown`, to a discovery. An error means that nothing was added.
pub(crate) fn search(path: &Path, shown: &str, found: &mut Discovery) -> Result<()> {
    let members = without_clutter(members(path, shown)?)?;
    let root = wrapper_folder(&members).to_owned();
    let name = Path::new(shown).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let known = found.skills.len();
    Contents::new(format!("{shown}!/"), name, members).search(&root, found);
    if found.skills.len() == known && found.root != shown {
        found.problems.push(problem(shown, "not imported: the archive holds no SKILL.md"));
    }
    Ok(())
}

impl Contents {
    pub(crate) fn new(base: String, name: String, mut members: Vec<Member>) -> Arc<Self> {
        members.sort_by(|a, b| a.name.cmp(&b.name));
        Arc::new(Self { base, name, members })
    }

    /// Adds the skills below `root`, which is empty or ends in `/`.
    pub(crate) fn search(self: &Arc<Self>, root: &str, found: &mut Discovery) {
        let (members, known) = (self.at(root.trim_end_matches('/')), found.skills.len());
        let skill_folders = folders_with(members, |name| is_instructions(name));
        let mut skills: BTreeMap<&str, Vec<Member>> = BTreeMap::new();
        for member in members {
            match owner(&member.name, root, &skill_folders) {
                Some(prefix) => skills.entry(prefix).or_default().push(member.clone()),
                None => self.look_at_stray(member, found),
            }
        }
        for (prefix, members) in skills {
            let folder = prefix.trim_end_matches('/');
            let folder_name =
                folder.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or(&self.name).to_owned();
            let skill = ArchivedSkill { origin: self.origin(folder), folder_name, prefix: prefix.to_owned(), members };
            found.skills.push(Location(Place::Archive(Arc::new(skill))));
        }
        let mut plugins: Vec<String> = folders_with(members, |_| true).into_iter().collect();
        plugins.sort_by_key(|folder| (folder.len(), folder.clone()));
        let holders = plugins.iter().filter_map(|folder| folder.strip_suffix('/')?.strip_suffix(PLUGIN_FOLDER));
        for folder in holders.filter(|folder| folder.is_empty() || folder.ends_with('/')) {
            if owner(folder, "", &skill_folders).is_none_or(|skill| skill == folder || skill == root) {
                plugin::read(&**self, folder.trim_end_matches('/'), found);
            }
        }
        shared::surround_members(self, root.trim_end_matches('/'), known, found);
        found.leave_out_fixtures(&self.origin(root));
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

    /// The path of the member that has this origin.
    pub(crate) fn path_of<'a>(&self, origin: &'a str) -> Option<&'a str> {
        origin.strip_prefix(&self.base)
    }

    /// A member that belongs to no skill.
    fn look_at_stray(&self, member: &Member, found: &mut Discovery) {
        let origin = self.origin(&member.name);
        match &member.content {
            Err(reason) => found.problems.push(problem(&origin, &format!("left out: {reason}"))),
            Ok(Content::Disk(file)) if is_archive(&member.name) => {
                if let Err(error) = search(file, &origin, found) {
                    found.problems.push(refusal(&origin, &error));
                }
            }
            Ok(_) if is_archive(&member.name) => {
                found.problems.push(problem(&origin, "not opened: it is inside another archive; unpack that first"));
            }
            Ok(_) if is_in_claude_commands(&member.name) => found.add_command(origin, member),
            Ok(_) => {}
        }
    }
}

impl Tree for Contents {
    fn files(&self, path: &str) -> Vec<Member> {
        self.at(path).to_vec()
    }

    fn origin(&self, path: &str) -> String {
        format!("{}{path}", self.base).replace(char::is_control, "\u{fffd}")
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
