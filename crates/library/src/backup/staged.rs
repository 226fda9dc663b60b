//! A new file that appears whole, on disk and private to its owner, or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use skilltree_model::{Error, Result};
use tempfile::NamedTempFile;

use crate::file_lock::create_private_folder;

const PREFIX: &str = ".skilltree-backup-";
const SUFFIX: &str = ".partial";

pub struct StagedFile {
    temporary: NamedTempFile,
    destination: PathBuf,
}

impl StagedFile {
    pub fn new(destination: &Path) -> Result<Self> {
        if destination.symlink_metadata().is_ok() {
            return Err(taken(destination));
        }
        let begin = || {
            let destination = std::path::absolute(destination)?;
            let folder = destination.with_file_name("");
            create_private_folder(&folder)?;
            sweep(&folder);
            let temporary = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).tempfile_in(folder)?;
            // Where locks do not work, nothing is swept either.
            drop(temporary.as_file().lock());
            io::Result::Ok(Self { temporary, destination })
        };
        begin().map_err(|cause| Error::file(destination, cause))
    }

    pub fn file(&self) -> &File {
        self.temporary.as_file()
    }

    /// Returns its size.
    pub fn publish(self) -> Result<u64> {
        let Self { temporary, destination } = self;
        let publish = || {
            temporary.as_file().sync_all()?;
            let file = temporary.persist_noclobber(&destination)?;
            sync_folder(&destination.with_file_name(""))?;
            io::Result::Ok(file.metadata()?.len())
        };
        publish().map_err(|cause| match cause.kind() {
            ErrorKind::AlreadyExists => taken(&destination),
            _ => Error::file(&destination, cause),
        })
    }
}

/// Makes a new name in a folder survive a power cut. Windows has no such call.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// Removes what killed processes left. A live one holds its file's lock from before it writes a byte.
pub fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
        let is_begun = || entry.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        if is_ours && is_begun() && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            drop(fs::remove_file(entry.path()));
        }
    }
}

fn taken(path: &Path) -> Error {
    Error::invalid(format!("{} exists already", path.display()), "name a new file; a backup never replaces one")
}
