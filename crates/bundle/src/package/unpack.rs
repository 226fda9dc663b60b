//! Writes a revision to a folder, whole or not at all. Whoever supplies the manifest and the bytes is not trusted.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilltree_model::{BundlePath, Error, FileInfo, Result, RevisionId};

use super::assemble::refuse_clutter;
use super::contents::{Inventory, Occupant, executables, inspect};
use super::staging::Staging;
use crate::listing::Listing;
use crate::member::Content;
use crate::{Hasher, revision_id};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unpacked {
    Written,
    /// The folder held this very revision.
    AlreadyThere,
}

/// Makes `target` the folder of a revision. `read` gives the next bytes of a file from an offset.
///
/// A folder that is not empty is replaced only if it is exactly one of the `replaceable` revisions.
pub async fn unpack(
    revision: &RevisionId,
    files: &[FileInfo],
    target: &Path,
    replaceable: &[RevisionId],
    read: impl AsyncFn(&FileInfo, u64) -> Result<Vec<u8>>,
) -> Result<Unpacked> {
    check_manifest(revision, files)?;
    let unusable = |cause| Error::file(target, cause);
    let real = real_path(target).map_err(unusable)?;
    let obstacle = || match inspect(&real, &executables(files)).map_err(unusable)? {
        Occupant::Nothing => Ok(None),
        Occupant::Files { revision: there, .. } if there == *revision => Ok(Some(there)),
        Occupant::Files { revision: there, has_clutter: false } if replaceable.contains(&there) => Ok(Some(there)),
        _ => Err(Error::invalid(
            left_alone(target),
            "choose a new or empty folder; `--update` replaces an unedited copy of another revision",
        )),
    };
    if obstacle()?.as_ref() == Some(revision) {
        return Ok(Unpacked::AlreadyThere);
    }

    // Beside the target, since a rename is atomic only within one file system.
    let parent = real.parent().unwrap_or(&real);
    fs::create_dir_all(parent).map_err(unusable)?;
    let staging = Staging::new(parent).map_err(unusable)?;
    let (new, old) = (staging.incoming(), staging.outgoing());
    for file in files {
        write_file(&new.join(file.path.as_str()), file, &read).await?.sync_all().map_err(unusable)?;
    }
    // A folder that was private stays so.
    if let Ok(existing) = fs::metadata(&real) {
        fs::set_permissions(&new, existing.permissions()).map_err(unusable)?;
    }
    // A download takes long enough for someone to have edited the folder.
    match obstacle()? {
        Some(there) if there == *revision => return Ok(Unpacked::AlreadyThere),
        Some(_) => fs::rename(&real, &old).map_err(unusable)?,
        // Windows cannot rename onto an empty folder. This fails if it is no longer empty, and then so does the rename.
        None => drop(fs::remove_dir(&real)),
    }
    match fs::rename(&new, &real) {
        Ok(()) => {
            carry_packages_over(&old, &real);
            Ok(Unpacked::Written)
        }
        Err(_) if obstacle()?.as_ref() == Some(revision) => Ok(Unpacked::AlreadyThere),
        Err(cause) => {
            drop(fs::rename(&old, &real));
            Err(unusable(cause))
        }
    }
}

/// Writes a revision to a new folder that nobody else uses yet. Only [`flush`] makes it survive a power cut.
pub async fn unpack_unflushed(
    revision: &RevisionId,
    files: &[FileInfo],
    target: &Path,
    read: impl AsyncFn(&FileInfo, u64) -> Result<Vec<u8>>,
) -> Result<()> {
    check_manifest(revision, files)?;
    for file in files {
        let written = write_file(&target.join(file.path.as_str()), file, &read).await;
        let written = written.inspect_err(|_| drop(fs::remove_dir_all(target)))?;
        if !cfg!(target_os = "linux") {
            written.sync_all().map_err(|cause| Error::file(target, cause))?;
        }
    }
    Ok(())
}

/// Linux flushes a whole file system far sooner than it does many files. Elsewhere each file was flushed already.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only Linux has the call"))]
pub fn flush(folder: &Path) -> Result<()> {
    #[cfg(target_os = "linux")]
    File::open(folder).and_then(|it| Ok(rustix::fs::syncfs(it)?)).map_err(|cause| Error::file(folder, cause))?;
    Ok(())
}

/// What was installed for a skill's scripts is still needed after an update. It can be installed again if this fails.
fn carry_packages_over(old: &Path, new: &Path) {
    for package in Inventory::of_skill(old, &[]).into_iter().flatten().flat_map(|inventory| inventory.packages) {
        if let Ok(inside) = package.strip_prefix(old) {
            fs::rename(&package, new.join(inside)).ok();
        }
    }
}

/// Removes a folder in one step, if it holds exactly this revision and nothing else.
pub fn remove(target: &Path, revision: &RevisionId, executables: &[BundlePath]) -> Result<()> {
    let unusable = |cause| Error::file(target, cause);
    let unedited = Occupant::Files { revision: revision.clone(), has_clutter: false };
    if inspect(target, executables).map_err(unusable)? != unedited {
        return Err(Error::invalid(left_alone(target), "remove it yourself if you no longer need it"));
    }
    let staging = Staging::new(target.parent().unwrap_or(target)).map_err(unusable)?;
    fs::rename(target, staging.outgoing()).and_then(|()| staging.close()).map_err(unusable)
}

fn left_alone(target: &Path) -> String {
    format!("{} holds other or edited files, and was left as it is", target.display())
}

fn check_manifest(revision: &RevisionId, files: &[FileInfo]) -> Result<()> {
    if revision_id(files) != *revision {
        return Err(damaged(&format!("the list of files does not add up to revision {}", revision.short())));
    }
    if !files.iter().any(|file| file.path.is_instructions()) {
        return Err(damaged("it has no SKILL.md"));
    }
    let mut listing = Listing::new(String::new(), String::new());
    for file in files {
        refuse_clutter(&file.path)?;
        refuse_special(&file.path)?;
        listing.add(file.path.as_str(), file.bytes, file.executable, Content::Memory(Arc::default()))?;
    }
    if listing.entries.len() < files.len() {
        return Err(damaged("it lists a file of secrets, which no skill holds"));
    }
    listing.check_collisions()
}

pub(super) fn refuse_special(path: &BundlePath) -> Result<()> {
    if cfg!(windows) && path.as_str().split('/').any(is_special_on_windows) {
        let cause = format!("Windows cannot hold a file called `{path}`");
        return Err(Error::invalid(cause, "rename it in the skill, then fetch again"));
    }
    Ok(())
}

/// Such a name means a stream, a device or another file there.
fn is_special_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_lowercase();
    let is_port = matches!(stem.as_bytes(), [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']);
    is_port || matches!(&*stem, "con" | "prn" | "aux" | "nul") || name.contains(':') || name.ends_with(['.', ' '])
}

pub(super) async fn write_file(
    target: &Path,
    file: &FileInfo,
    read: &impl AsyncFn(&FileInfo, u64) -> Result<Vec<u8>>,
) -> Result<File> {
    let unwritable = |cause| Error::file(Path::new(file.path.as_str()), cause);
    let mut output = create(target, file.executable).map_err(unwritable)?;
    let (mut hasher, mut written) = (Hasher::default(), 0);
    while written < file.bytes {
        let bytes = read(file, written).await?;
        written += bytes.len() as u64;
        if bytes.is_empty() || written > file.bytes {
            return Err(damaged(&format!("`{}` does not have its listed size", file.path)));
        }
        hasher.update(&bytes);
        output.write_all(&bytes).map_err(unwritable)?;
    }
    if hasher.finish() != file.sha256 {
        return Err(damaged(&format!("`{}` does not have its listed hash", file.path)));
    }
    Ok(output)
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has an executable bit"))]
fn create(path: &Path, executable: bool) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if executable { 0o777 } else { 0o666 });
    options.write(true).create_new(true).open(path)
}

/// A link to a folder stays a link, and the folder behind it is written.
fn real_path(target: &Path) -> io::Result<PathBuf> {
    if target.exists() { dunce::canonicalize(target) } else { std::path::absolute(target) }
}

fn damaged(fault: &str) -> Error {
    Error::invalid(format!("the package is damaged: {fault}"), "fetch it again; nothing was written")
}
