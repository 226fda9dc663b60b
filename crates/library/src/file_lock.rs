//! Locks that the processes sharing a data folder take turns with. The system frees one when its holder dies.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use skilltree_model::{Error, Result};

use crate::threads::blocking;

/// Held until dropped.
pub struct FileLock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl FileLock {
    pub async fn acquire(path: PathBuf) -> Result<Self> {
        blocking(move || {
            let locked = private_file(&path).and_then(|file| file.lock().map(|()| Self(file)));
            locked.map_err(|cause| Error::file(&path, cause))
        })
        .await
    }

    /// None if another holds it.
    pub fn try_acquire(path: &Path) -> Result<Option<Self>> {
        let file = private_file(path).map_err(|cause| Error::file(path, cause))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::file(path, cause)),
        }
    }

    pub fn is_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

/// Opens a file, creating it for its owner alone, in case the data folder already existed with looser rights.
pub fn private_file(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).truncate(false).write(true).open(path)
}

pub fn create_private_folder(path: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
