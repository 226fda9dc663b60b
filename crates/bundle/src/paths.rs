//! Paths, and what their names say about where skills are, alike on disk and in archives.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub(crate) const PLUGIN_FOLDER: &str = ".claude-plugin";
/// A folder that holds one of these is a plugin.
pub(crate) const PLUGIN_MANIFESTS: &[&str] =
    &[".claude-plugin/plugin.json", ".codex-plugin/plugin.json", ".cursor-plugin/plugin.json"];
pub(crate) const SKILLS_FOLDER: &str = "skills";
pub(crate) const COMMANDS_FOLDER: &str = "commands";

pub(crate) fn is_instructions(name: impl AsRef<OsStr>) -> bool {
    name.as_ref().eq_ignore_ascii_case("SKILL.md")
}

pub(crate) fn is_archive(name: impl AsRef<Path>) -> bool {
    has_extension(&name, "zip") || has_extension(&name, "skill")
}

pub(crate) fn has_extension(name: impl AsRef<Path>, extension: &str) -> bool {
    name.as_ref().extension().is_some_and(|end| end.eq_ignore_ascii_case(extension))
}

/// Whether a path is that folder or lies below it. Everything lies below the empty path.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(crate) fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.is_empty() { format!("{folder}{path}") } else { format!("{folder}/{path}") }
}

/// The folders that hold a path, from the top down, without the empty one.
pub(crate) fn parents(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with('.')
}

/// A relative path as someone typed it in a manifest, in its plain form. Not yet known to be safe.
pub(crate) fn normalize(path: &str) -> &str {
    match path.trim_start_matches("./") {
        "." => "",
        "/" => "/",
        path => path.trim_end_matches('/'),
    }
}

/// Whether a folder of the skill at the root of an import holds its own material, where a `SKILL.md` is a sample.
pub(crate) fn is_support_folder(name: impl AsRef<OsStr>) -> bool {
    ["assets", "references", "scripts", "templates"].iter().any(|folder| name.as_ref().eq_ignore_ascii_case(folder))
}

pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A relative path with `/` between its parts, on any system.
pub(crate) fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// Follows a relative path from a folder. Gives how far it rises above that folder's own start, and the rest.
pub(crate) fn follow_path(folder: &str, path: &str) -> (usize, String) {
    let (mut ups, mut names) = (0, Vec::new());
    for name in folder.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." => ups += usize::from(names.pop().is_none()),
            _ => names.push(name),
        }
    }
    (ups, names.join("/"))
}

/// Reads a leading `~` as a shell would, for paths that no shell has seen.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}
