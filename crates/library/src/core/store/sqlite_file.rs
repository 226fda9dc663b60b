//! SQLite's file: whether it is still in its place, and reading it on a full disk.
//!
//! Even a reader needs 32 KiB for the `-shm` file. With `readonly_shm`, SQLite keeps that in memory instead, and still
//! takes the locks that make this safe beside other processes' writes.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use skilltree_model::{Error, Result};
use sqlx::any::AnyConnectOptions;
use sqlx::{AnyConnection, ConnectOptions, Connection};
use tokio::sync::Mutex;

use super::through_driver;
use crate::file_lock::private_file;

/// Enough for the `-shm` file and a small write.
const LEAST_ROOM: usize = 64 << 10;
const ATTEMPTS_TO_WRITE: usize = 20;
const PAUSE: Duration = Duration::from_millis(20);

/// The log is written before a commit shows, and the sync between the two may be slow.
const LONGEST_COMMIT: Duration = Duration::from_secs(5);

pub struct SqliteFile {
    path: PathBuf,
    /// None if it may be deleted under us.
    inode: Option<Inode>,
    is_read_only: AtomicBool,
    /// A process's connections share one `-shm` handle, in the mode of the first. This one keeps it writable.
    first_writer: Mutex<Option<AnyConnection>>,
    /// The time that the log has, and when this process first saw it.
    log_time: std::sync::Mutex<(Option<SystemTime>, Instant)>,
}

type Inode = (u64, u64);

impl SqliteFile {
    /// Creates the file if there is none. A disposable one is served for as long as it is open.
    pub fn open(path: PathBuf, is_disposable: bool) -> Result<Self> {
        let unusable = |cause| Error::file(&path, cause);
        create_if_missing(&path).map_err(unusable)?;
        mend_companions(&path);
        let inode = Some(inode(&path).map_err(unusable)?).filter(|_| !is_disposable);
        let log_time = (None, Instant::now()).into();
        let file = Self { path, inode, is_read_only: AtomicBool::new(false), first_writer: Mutex::default(), log_time };
        Ok(Self { is_read_only: AtomicBool::new(!file.is_empty() && file.check_room().is_err()), ..file })
    }

    pub fn options(&self) -> sqlx::Result<AnyConnectOptions> {
        match self.is_read_only() {
            true => options(format!("file:{}?readonly_shm=1", encoded(self.path.as_os_str().as_encoded_bytes()))),
            false => options(self.path.as_os_str().as_encoded_bytes()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.path.metadata().map_or(true, |file| file.len() == 0)
    }

    /// Asked before each statement, at the cost of one `stat`.
    pub fn is_in_place(&self) -> bool {
        let is_in_place = self.inode.is_none_or(|opened| match inode(&self.path) {
            Ok(present) => present == opened,
            Err(cause) => !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        });
        if is_in_place && self.is_read_only() {
            // `readonly_shm` needs the file, if only empty, and the last process to close the library deletes it.
            create_if_missing(&self.path.with_extension("sqlite-shm")).ok();
        }
        is_in_place
    }

    /// Whether the log was written lately, or the file is gone. It costs two `stat`s, and wakes no other thread.
    pub fn may_have_changed(&self) -> bool {
        let time = self.path.with_extension("sqlite-wal").metadata().and_then(|log| log.modified()).ok();
        let mut seen = self.log_time.lock().unwrap_or_else(PoisonError::into_inner);
        if seen.0 != time {
            *seen = (time, Instant::now());
        }
        time.is_none() || seen.1.elapsed() < LONGEST_COMMIT || !self.is_in_place()
    }

    /// While it is, no connection may stay open between statements: see `first_writer`.
    pub fn is_read_only(&self) -> bool {
        self.is_read_only.load(Ordering::Acquire)
    }

    /// Writes a nameless file, since a count of free blocks does not show a quota.
    pub fn check_room(&self) -> Result<()> {
        let written = tempfile::tempfile_in(self.path.with_file_name(""))
            .and_then(|mut file| file.write_all(&vec![1; LEAST_ROOM]));
        match written.map_err(|cause| cause.kind()) {
            Err(ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge) => {
                Err(Error::storage(skilltree_model::StorageFault::DiskFull, "the disk is full"))
            }
            _ => Ok(()),
        }
    }

    pub async fn make_writable(&self) -> sqlx::Result<()> {
        let mut first_writer = self.first_writer.lock().await;
        let mut attempts = 1..ATTEMPTS_TO_WRITE;
        while self.is_read_only() {
            self.check_room().map_err(through_driver)?;
            let mut connection = options(self.path.as_os_str().as_encoded_bytes())?.connect().await?;
            match sqlx::raw_sql("BEGIN IMMEDIATE; COMMIT").execute(&mut connection).await {
                Ok(_) => {
                    *first_writer = Some(connection);
                    self.is_read_only.store(false, Ordering::Release);
                }
                // A statement of ours may have had the read-only handle open.
                Err(error) => {
                    connection.close().await?;
                    attempts.next().ok_or(error)?;
                    tokio::time::sleep(PAUSE).await;
                }
            }
        }
        Ok(())
    }

    pub async fn close(&self) {
        if let Some(connection) = self.first_writer.lock().await.take() {
            connection.close().await.ok();
        }
    }
}

fn options(name: impl AsRef<[u8]>) -> sqlx::Result<AnyConnectOptions> {
    Ok(format!("sqlite:{}", encoded(name.as_ref())).parse::<AnyConnectOptions>()?.disable_statement_logging())
}

fn encoded(bytes: &[u8]) -> String {
    percent_encode(bytes, NON_ALPHANUMERIC).to_string()
}

/// Closing a descriptor drops this process's locks on the file, so an existing one is never opened here.
fn create_if_missing(file: &Path) -> std::io::Result<()> {
    if file.exists() { Ok(()) } else { private_file(file).map(drop) }
}

#[cfg(unix)]
fn inode(file: &Path) -> std::io::Result<Inode> {
    use std::os::unix::fs::MetadataExt;
    file.metadata().map(|file| (file.dev(), file.ino()))
}

/// Windows lets nobody delete or replace a file that SQLite has open.
#[cfg(not(unix))]
fn inode(_: &Path) -> std::io::Result<Inode> {
    Ok((0, 0))
}

/// SQLite gives its log the file's mode. One that it made while the file was read-only would keep the library so.
fn mend_companions(file: &Path) {
    let mode_of = |file: &Path| file.metadata().map(|metadata| metadata.permissions()).ok();
    for companion in ["sqlite-wal", "sqlite-shm"].map(|extension| file.with_extension(extension)) {
        if mode_of(&companion).is_some_and(|mode| mode.readonly())
            && let Some(mode) = mode_of(file)
        {
            std::fs::set_permissions(companion, mode).ok();
        }
    }
}
