//! What is in a folder that a skill is about to be written to.

use std::fs;
use std::io;
use std::path::Path;

use skilltree_model::{BundlePath, FileInfo, RevisionId, limits};

use crate::exclusion::is_clutter;
use crate::hash::{hash_file, revision_id};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Occupant {
    Nothing,
    /// Plain files, which may be a revision. Clutter, such as `.git`, is no part of that but is someone's all the same.
    Files {
        revision: RevisionId,
        has_clutter: bool,
    },
    /// Something that no revision holds.
    Other,
}

pub fn executables(files: &[FileInfo]) -> Vec<BundlePath> {
    files.iter().filter(|file| file.executable).map(|file| file.path.clone()).collect()
}

/// `executables` supplies the executable bits on a system that has none. A link is not followed.
pub fn inspect(folder: &Path, executables: &[BundlePath]) -> io::Result<Occupant> {
    match fs::symlink_metadata(folder) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Occupant::Nothing),
        Err(cause) => return Err(cause),
        Ok(metadata) if !metadata.is_dir() => return Ok(Occupant::Other),
        _ => {}
    }
    if fs::read_dir(folder)?.next().is_none() {
        return Ok(Occupant::Nothing);
    }
    let (mut files, mut bytes, mut has_clutter) = (Vec::new(), 0, false);
    let mut folders = vec![(folder.to_owned(), String::new())];
    while let Some((folder, prefix)) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (name, metadata) = (entry.file_name().to_string_lossy().into_owned(), entry.metadata()?);
            if is_clutter(&name) {
                has_clutter = true;
                continue;
            }
            let Ok(path) = format!("{prefix}{name}").try_into() else { return Ok(Occupant::Other) };
            if metadata.is_dir() {
                folders.push((entry.path(), format!("{path}/")));
                continue;
            }
            bytes += metadata.len();
            if !metadata.is_file() || files.len() == limits::SKILL_FILES || bytes > limits::SKILL_BYTES {
                return Ok(Occupant::Other);
            }
            let executable = executable_bit(&metadata).unwrap_or_else(|| executables.contains(&path));
            files.push(FileInfo { path, bytes: metadata.len(), sha256: hash_file(&entry.path())?, executable });
        }
    }
    Ok(Occupant::Files { revision: revision_id(&files), has_clutter })
}

#[cfg(unix)]
fn executable_bit(metadata: &fs::Metadata) -> Option<bool> {
    Some(std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0)
}

#[cfg(not(unix))]
fn executable_bit(_: &fs::Metadata) -> Option<bool> {
    None
}
