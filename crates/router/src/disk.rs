//! File operations that the word index, the vectors and the model's cache share.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// A file's next version. It takes the file's place in one step, or is removed when dropped.
///
/// Only one may exist for a file at a time. That allows a fixed name, which leaves no litter after a crash.
pub struct Replacement {
    temporary: PathBuf,
    destination: PathBuf,
}

impl Replacement {
    pub fn begin(destination: &Path) -> io::Result<(Self, File)> {
        let temporary = destination.with_added_extension("tmp");
        let file = File::options().read(true).write(true).create(true).truncate(true).open(&temporary)?;
        Ok((Self { temporary, destination: destination.to_owned() }, file))
    }

    pub fn commit(self) -> io::Result<()> {
        match fs::rename(&self.temporary, &self.destination) {
            Err(cause) if cfg!(windows) && cause.kind() == io::ErrorKind::PermissionDenied => {
                self.commit_in_two_steps()
            }
            renamed => renamed,
        }
    }

    /// Some of Windows's file systems let a file that is open be renamed and deleted, but not replaced.
    fn commit_in_two_steps(&self) -> io::Result<()> {
        // A deleted file keeps its name until its last reader closes it.
        let aside = self.destination.with_added_extension(format!("{:x}.old", fastrand::u64(..)));
        fs::rename(&self.destination, &aside)?;
        match fs::rename(&self.temporary, &self.destination) {
            Ok(()) => fs::remove_file(aside),
            Err(cause) => fs::rename(aside, &self.destination).and(Err(cause)),
        }
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
    }
}

pub const CHECKSUM_BYTES: usize = 4;

pub fn checksum(record: &[u8]) -> [u8; CHECKSUM_BYTES] {
    crc32fast::hash(record).to_le_bytes()
}

/// The checksum of a file's first bytes.
pub fn file_checksum(file: &File, length: u64) -> io::Result<[u8; CHECKSUM_BYTES]> {
    const BUFFER_BYTES: usize = 128 * 1024;
    let mut hasher = crc32fast::Hasher::new();
    let mut buffer = vec![0; BUFFER_BYTES];
    for start in (0..length).step_by(BUFFER_BYTES) {
        let chunk = &mut buffer[..(length - start).min(BUFFER_BYTES as u64) as usize];
        read_exact_at(file, chunk, start)?;
        hasher.update(chunk);
    }
    Ok(hasher.finalize().to_le_bytes())
}

/// A record without the checksum that it ends in, if the two agree.
pub fn checked(record: &[u8]) -> Option<&[u8]> {
    record.split_last_chunk().filter(|(content, sum)| checksum(content) == **sum).map(|(content, _)| content)
}

#[cfg(unix)]
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let mut filled = 0;
    while filled < buffer.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut buffer[filled..], offset + filled as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
    }
    Ok(())
}
