//! Finds the skills in an archive or a commit, as they would be found once it was unpacked.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use skilltree_model::{Result, file_name};

use super::{collections, plugin};
use crate::archive::{ArchiveContents, ArchivedSkill, folders_of, folders_with, without_clutter};
use crate::discovery::Discovery;
use crate::member::{Content, Member, members};
use crate::paths::{PLUGIN_FOLDER, is_archive, is_instructions, is_support_folder};
use crate::problem::{problem, refusal};
use crate::reading::{Location, LocationKind};

/// Adds the skills of an archive, which is called `shown`, to a discovery. An error means that nothing was added.
pub(super) fn search(path: &Path, shown: &str, found: &mut Discovery) -> Result<()> {
    search_archive(without_clutter(members(path, shown)?)?, shown, found);
    Ok(())
}

pub(crate) fn search_archive(members: Vec<Member>, shown: &str, found: &mut Discovery) {
    let root = wrapper_folder(&members).to_owned();
    let name = Path::new(shown).file_stem().unwrap_or_default().to_string_lossy().trim_end_matches(".tar").to_owned();
    let known = found.skills.len();
    search_contents(&ArchiveContents::new(format!("{shown}!/"), name, members), &root, found);
    if found.skills.len() == known && found.root != shown {
        found.problems.push(problem(shown, "not imported: the archive holds no SKILL.md"));
    }
}

/// Adds the skills among files that came one by one. `name` is the folder's name for a skill at their top.
pub(crate) fn search_members(members: Vec<Member>, shown: &str, name: &str, found: &mut Discovery) {
    search_contents(&ArchiveContents::new(format!("{shown}!/"), name.to_owned(), members), "", found);
}

/// Adds the skills below `root`, which is empty or ends in `/`.
pub(super) fn search_contents(contents: &Arc<ArchiveContents>, root: &str, found: &mut Discovery) {
    let (members, known) = (contents.at(root.trim_end_matches('/')), found.skills.len());
    let skill_folders = folders_with(members, |name| is_instructions(name));
    let mut skills: BTreeMap<&str, Vec<Member>> = BTreeMap::new();
    for member in members {
        match owner(&member.name, root, &skill_folders) {
            Some(prefix) => skills.entry(prefix).or_default().push(member.clone()),
            None => add_loose_member(contents, member, found),
        }
    }
    for (prefix, members) in skills {
        let folder = prefix.trim_end_matches('/');
        let folder_name = Some(file_name(folder)).filter(|name| !name.is_empty()).unwrap_or(&contents.name).to_owned();
        let skill = ArchivedSkill { origin: contents.origin(folder), folder_name, prefix: prefix.to_owned(), members };
        found.skills.push(Location(LocationKind::Archive(Arc::new(skill))));
    }
    let mut plugins: Vec<String> = folders_with(members, |_| true).into_iter().collect();
    plugins.sort_by_key(|folder| (folder.len(), folder.clone()));
    let plugin_folders = plugins.iter().filter_map(|folder| folder.strip_suffix('/')?.strip_suffix(PLUGIN_FOLDER));
    for folder in plugin_folders.filter(|folder| folder.is_empty() || folder.ends_with('/')) {
        if owner(folder, "", &skill_folders).is_none_or(|skill| skill == folder || skill == root) {
            plugin::read(&**contents, folder.trim_end_matches('/'), found);
        }
    }
    collections::find_in_archive(contents, root.trim_end_matches('/'), known, found);
    found.leave_out_fixtures(&contents.origin(root));
}

/// A member that belongs to no skill.
fn add_loose_member(contents: &ArchiveContents, member: &Member, found: &mut Discovery) {
    let origin = contents.origin(&member.name);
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

fn is_in_claude_commands(member: &str) -> bool {
    format!("/{member}").contains("/.claude/commands/")
}
