//! The file that holds what was read from transcripts. That it exists is the owner's consent.
//!
//! It is no part of the database. So consent holds for one machine, no backup has a copy, and no restore brings it back.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use skilltree_agents::transcripts::UseLog;
use skilltree_model::{Error, Result};

use crate::file_lock::{FileLock, private_file};

#[derive(Clone)]
pub(super) struct LogFile(PathBuf);

impl LogFile {
    pub fn in_folder(data_dir: &Path) -> Self {
        Self(data_dir.join("transcripts.json"))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn exists(&self) -> bool {
        self.0.is_file()
    }

    /// Whoever changes the file holds this, so that a reading under way cannot bring back a consent that was revoked.
    pub async fn lock(&self) -> Result<FileLock> {
        FileLock::acquire(self.0.with_extension("lock")).await
    }

    /// None without consent. A damaged file counts as empty, and is filled again from the transcripts that are left.
    pub fn load(&self) -> Result<Option<UseLog>> {
        let file = match File::open(&self.0) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened.map_err(|cause| Error::file(&self.0, cause))?,
        };
        match serde_json::from_reader(BufReader::new(file)) {
            Err(cause) if cause.is_io() => Err(Error::file(&self.0, cause)),
            parsed => Ok(Some(parsed.unwrap_or_default())),
        }
    }

    pub fn save(&self, log: &UseLog, _: &FileLock) -> Result<()> {
        let write = || -> io::Result<()> {
            let mut staged = BufWriter::new(private_file(&self.staged())?);
            staged.get_ref().set_len(0)?;
            serde_json::to_writer(&mut staged, log)?;
            staged.flush()?;
            staged.get_ref().sync_all()?;
            fs::rename(self.staged(), &self.0)
        };
        write().map_err(|cause| Error::file(&self.0, cause))
    }

    pub fn remove(&self, _: &FileLock) -> Result<()> {
        [self.staged(), self.0.clone()].iter().try_for_each(|path| match fs::remove_file(path) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::file(path, cause)),
            _ => Ok(()),
        })
    }

    fn staged(&self) -> PathBuf {
        self.0.with_extension("json.new")
    }
}
