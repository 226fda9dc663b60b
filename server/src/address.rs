//! How `skilltree open` finds a running server: each keeps a locked file with its address in the data folder.
//!
//! The lock dies with the server, so a sign-in link is never sent to whatever took its port afterwards.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use skilltree_model::{Error, Result};

const FOLDER: &str = "servers";

/// Announces a server for as long as the returned file is open.
pub fn announce(data_dir: &Path, port: u16, origin: &str) -> Result<File> {
    let path = data_dir.join(FOLDER).join(port.to_string());
    let announce = || {
        fs::create_dir_all(data_dir.join(FOLDER))?;
        fs::write(&path, origin)?;
        let file = File::open(&path)?;
        file.lock_shared().map(|()| file)
    };
    announce().map_err(|cause| Error::file(&path, cause))
}

/// The origin of a server that is running on this library.
pub fn find(data_dir: &Path) -> Option<String> {
    let is_live =
        |path: &Path| File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)));
    let mut paths = fs::read_dir(data_dir.join(FOLDER)).ok()?.flatten().map(|entry| entry.path());
    fs::read_to_string(paths.find(|path| is_live(path))?).ok()
}
