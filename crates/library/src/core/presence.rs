//! Who has a data folder open. Each process keeps part of the library in memory, so a restore must be alone.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use skilltree_model::{Error, Result};

use crate::file_lock::private_file;

const POLL: Duration = Duration::from_millis(50);
/// Three seconds, in which a command that is under way can finish.
const POLLS_FOR_OTHERS_TO_LEAVE: usize = 60;

/// A lock, which lasts until it is dropped or its process dies.
pub struct Presence(File);

impl Presence {
    /// Waits while a restore is under way.
    pub async fn among_others(data_dir: &Path) -> Result<Self> {
        let presence = Self::open(data_dir)?;
        while !is_taken(presence.0.try_lock_shared(), data_dir)? {
            tokio::time::sleep(POLL).await;
        }
        Ok(presence)
    }

    /// None if others stay.
    pub async fn alone(data_dir: &Path) -> Result<Option<Self>> {
        let presence = Self::open(data_dir)?;
        for _ in 0..POLLS_FOR_OTHERS_TO_LEAVE {
            if is_taken(presence.0.try_lock(), data_dir)? {
                return Ok(Some(presence));
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(None)
    }

    pub fn leave(&self) {
        // If this fails, the lock still ends with the file.
        drop(self.0.unlock());
    }

    /// Never written, so its time is that of the folder's first use.
    pub fn file(data_dir: &Path) -> PathBuf {
        data_dir.join("presence.lock")
    }

    fn open(data_dir: &Path) -> Result<Self> {
        let path = Self::file(data_dir);
        // Network file systems grant a shared lock only on a file that is open for reading.
        let opened = private_file(&path).and_then(|_| File::options().read(true).write(true).open(&path));
        opened.map(Self).map_err(|cause| Error::file(&path, cause))
    }
}

fn is_taken(attempt: Result<(), TryLockError>, data_dir: &Path) -> Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(Error::file(&Presence::file(data_dir), cause)),
    }
}
