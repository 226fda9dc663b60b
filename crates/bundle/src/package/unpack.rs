//! Writes a revision to a folder, whole or not at all. Whoever supplies the manifest and the bytes is not trusted.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use skilltree_model::{BundlePath, Error, FileInfo, Result, RevisionId};

use super::assemble::refuse_clutter;
use super::batch::Batch;
use super::contents::{Occupant, inspect};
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
    let mut batch = Batch::of(1);
    let staged = batch.stage(revision, files, target, replaceable, read).await?;
    batch.commit(staged)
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

pub(super) fn left_alone(target: &Path) -> String {
    format!("{} holds other or edited files, and was left as it is", target.display())
}

pub(super) fn check_manifest(revision: &RevisionId, files: &[FileInfo]) -> Result<()> {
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

fn damaged(fault: &str) -> Error {
    Error::invalid(format!("the package is damaged: {fault}"), "fetch it again; nothing was written")
}
