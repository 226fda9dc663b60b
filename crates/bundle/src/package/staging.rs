//! The hidden folder in which a skill's folder is put together, and what a killed process leaves of one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

const PREFIX: &str = ".skilltree-";
const INCOMING: &str = "new";
const OUTGOING: &str = "old";
/// Locked while its process lives. It is written to only once it is locked.
const MARK: &str = "in-use";

/// Deleted when dropped.
pub(super) struct Staging {
    mark: Option<File>,
    folder: TempDir,
}

impl Staging {
    pub(super) fn new(parent: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        let mut mark = File::create_new(folder.path().join(MARK))?;
        // Some network disks have no locks. There the mark stays empty, and nobody clears the folder.
        if mark.lock().is_ok() {
            mark.write_all(b"\n")?;
        }
        Ok(Self { mark: Some(mark), folder })
    }

    pub(super) fn incoming(&self) -> PathBuf {
        self.folder.path().join(INCOMING)
    }

    pub(super) fn outgoing(&self) -> PathBuf {
        self.folder.path().join(OUTGOING)
    }

    /// Deletes it, and tells of a failure.
    pub(super) fn close(self) -> io::Result<()> {
        empty(self.folder.path())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // The mark goes last, so that whatever a kill leaves is recognised.
        empty(self.folder.path()).ok();
        self.mark = None;
    }
}

/// Deletes the half-written skills that killed processes left in a folder, where an agent might find them.
pub fn clear_leftovers(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let stagings = entries.filter(|entry| {
        entry.file_name().to_string_lossy().starts_with(PREFIX) && entry.file_type().is_ok_and(|kind| kind.is_dir())
    });
    for folder in stagings.map(|entry| entry.path()) {
        let mark = folder.join(MARK);
        let is_abandoned = fs::symlink_metadata(&mark).is_ok_and(|mark| mark.is_file() && mark.len() > 0)
            && File::open(&mark).is_ok_and(|mark| mark.try_lock().is_ok());
        if is_abandoned {
            empty(&folder).and_then(|()| fs::remove_file(mark)).and_then(|()| fs::remove_dir(folder)).ok();
        }
    }
}

fn empty(staging: &Path) -> io::Result<()> {
    let mut present = [INCOMING, OUTGOING].map(|name| staging.join(name)).into_iter().filter(|folder| folder.exists());
    present.try_for_each(fs::remove_dir_all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_dead_process_staged_is_cleared() {
        let parent = tempfile::tempdir().unwrap();
        let live = Staging::new(parent.path()).unwrap();
        let [dead, foreign] = [".skilltree-dead", ".skilltree-notes"].map(|name| parent.path().join(name));
        for folder in [live.incoming(), dead.join(INCOMING), foreign.join(INCOMING)] {
            fs::create_dir_all(folder).unwrap();
        }
        fs::write(dead.join(MARK), "\n").unwrap();

        clear_leftovers(parent.path());
        assert!(live.incoming().exists() && foreign.join(INCOMING).exists() && !dead.exists());
    }
}
