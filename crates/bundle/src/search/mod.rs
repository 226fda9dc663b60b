//! Finds the skills in a source without reading them.

mod archive;
mod collections;
mod fixtures;
mod folder;
mod git;
mod plugin;
mod plugin_cache;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use skilltree_model::{Error, Result, SkillId, limits};

pub(crate) use self::archive::{search_archive, search_members};
use self::folder::Search;
pub(crate) use self::git::discover_in_git;
use crate::discovery::Discovery;
use crate::folder::{Child, SkillFolder, children};
use crate::hash::hash_file;
use crate::header::parse_header;
use crate::member::read_up_to;
use crate::paths::{is_archive, is_instructions, name_of};

/// Finds the skills in a folder, one `SKILL.md`, or a `.zip` or `.skill` file.
///
/// Fails only if the source itself cannot be used. A source without skills is reported as a problem.
pub fn discover(source: &Path) -> Result<Discovery> {
    discover_on_disk(source, false)
}

pub(crate) fn discover_on_disk(source: &Path, has_commands: bool) -> Result<Discovery> {
    let unusable = |cause| Error::file(source, cause);
    let root = dunce::canonicalize(source).map_err(unusable)?;
    let metadata = fs::metadata(&root).map_err(unusable)?;
    let mut found = Discovery::of(root.display().to_string());
    if metadata.is_dir() {
        Search::run(&root, has_commands, &mut found).map_err(unusable)?;
    } else if metadata.is_file() && source.file_name().is_some_and(is_instructions) {
        search_beside(source, &mut found).map_err(unusable)?;
    } else if metadata.is_file() && is_archive(source) {
        archive::search(&root, &root.to_string_lossy(), &mut found)?;
    } else if metadata.is_file() && has_commands {
        found.add_command_file(&name_of(&root), &root);
    } else {
        let cause = format!("{} is not a folder, a SKILL.md, a manifest, or a .zip or .skill file", source.display());
        return Err(Error::invalid(cause, "name the folder that holds the skill's SKILL.md"));
    }
    Ok(found.finished())
}

/// The hash is part of the address, since two people's uploads may well both be called `skills.zip`.
pub(crate) fn discover_upload(name: &str, path: &Path) -> Result<Discovery> {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name).replace(char::is_control, "");
    let hash = hash_file(path).map_err(|cause| Error::file(Path::new(&name), cause))?;
    let address = format!("upload-{hash:.12}/{name}");
    let mut found = Discovery::of(address.clone());
    archive::search(path, &address, &mut found)?;
    Ok(found.finished())
}

/// A `SKILL.md` brings its neighbours only from a folder named after it: it may well lie among someone's downloads.
fn search_beside(instructions: &Path, found: &mut Discovery) -> io::Result<()> {
    let folder = dunce::canonicalize(std::path::absolute(instructions)?.with_file_name(""))?;
    let mut children = children(&folder)?;
    let text = read_up_to(File::open(instructions)?, limits::SKILL_MD_BYTES)?;
    let folder_id = SkillId::from_name(&name_of(&folder));
    // Without a folder to fall back on, an id that equals the folder's can only come from the skill's own name.
    let owns_folder = parse_header(&text, "").is_ok_and(|skill| Some(skill.id) == folder_id);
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
    collections::find_on_disk(&folder, found);
    Ok(())
}
