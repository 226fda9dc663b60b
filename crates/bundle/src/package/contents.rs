//! What is in a folder that a skill is about to be written to.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use skilltree_model::{BundlePath, FileInfo, RevisionId, limits};

use crate::exclusion::is_clutter;
use crate::folder::executable_bit;
use crate::hash::{hash_bytes, hash_file, revision_id};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Occupant {
    Nothing,
    /// Plain files, which may be a revision. Caches and installed packages do not count. Clutter, such as `.git`, is no
    /// part of a revision either, but is someone's all the same.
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
    Ok(Inventory::of_skill(folder, executables)?.map_or(Occupant::Other, |inventory| Occupant::Files {
        revision: revision_id(&inventory.files),
        has_clutter: inventory.has_clutter,
    }))
}

/// Whether a folder holds these files, each as it is or with the other kind of line end.
pub fn differs_only_in_line_ends(folder: &Path, files: &[FileInfo]) -> io::Result<bool> {
    let Some(inventory) = Inventory::of_skill(folder, &executables(files))? else { return Ok(false) };
    let listed: HashMap<&BundlePath, &FileInfo> = files.iter().map(|file| (&file.path, file)).collect();
    for found in &inventory.files {
        let Some(file) = listed.get(&found.path).filter(|it| it.executable == found.executable) else {
            return Ok(false);
        };
        if file.sha256 != found.sha256 {
            let bytes = fs::read(folder.join(found.path.as_str()))?;
            let lines = || bytes.split_inclusive(|byte| *byte == b'\n');
            let with_ends = |end: &[u8]| {
                let bare = |line: &'_ [u8]| line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).map(<[u8]>::len);
                let converted =
                    lines().flat_map(|line| bare(line).map_or([line, &[]], |length| [&line[..length], end]));
                hash_bytes(&converted.collect::<Vec<_>>().concat())
            };
            if bytes.contains(&0) || ![with_ends(b"\n"), with_ends(b"\r\n")].contains(&file.sha256) {
                return Ok(false);
            }
        }
    }
    Ok(inventory.files.len() == files.len())
}

/// All that is in a folder.
#[derive(Default)]
pub(super) struct Inventory {
    pub(super) files: Vec<FileInfo>,
    /// What running or viewing the files leaves behind. It is made again whenever it is needed.
    pub(super) caches: Vec<PathBuf>,
    /// Packages that were installed for the skill's scripts.
    pub(super) packages: Vec<PathBuf>,
    /// Whether there is anything else that no revision holds, such as `.git`.
    pub(super) has_clutter: bool,
}

impl Inventory {
    pub(super) fn of_skill(folder: &Path, executables: &[BundlePath]) -> io::Result<Option<Self>> {
        Self::within(folder, executables, limits::SKILL_FILES, limits::SKILL_BYTES)
    }

    /// Nothing if the folder is larger than this, or holds a link or another thing that is no plain file.
    pub(super) fn within(
        folder: &Path,
        executables: &[BundlePath],
        most_files: usize,
        most_bytes: u64,
    ) -> io::Result<Option<Self>> {
        let (mut found, mut bytes) = (Self::default(), 0);
        let mut folders = vec![(folder.to_owned(), String::new())];
        while let Some((folder, prefix)) = folders.pop() {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                let (name, metadata) = (entry.file_name().to_string_lossy().into_owned(), entry.metadata()?);
                if is_clutter(&name) {
                    match name.as_str() {
                        ".git" | ".hg" | ".jj" | ".svn" => found.has_clutter = true,
                        ".venv" | "node_modules" | "site-packages" => found.packages.push(entry.path()),
                        _ => found.caches.push(entry.path()),
                    }
                    continue;
                }
                let Ok(path) = format!("{prefix}{name}").try_into() else { return Ok(None) };
                if metadata.is_dir() {
                    folders.push((entry.path(), format!("{path}/")));
                    continue;
                }
                bytes += metadata.len();
                if !metadata.is_file() || found.files.len() == most_files || bytes > most_bytes {
                    return Ok(None);
                }
                let executable = executable_bit(&metadata).unwrap_or_else(|| executables.contains(&path));
                found.files.push(FileInfo {
                    path,
                    bytes: metadata.len(),
                    sha256: hash_file(&entry.path())?,
                    executable,
                });
            }
        }
        Ok(Some(found))
    }
}
