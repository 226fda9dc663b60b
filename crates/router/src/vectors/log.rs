//! An append-only file of records that one process at a time writes while others read.
//!
//! Records are all of one size and end in a checksum, so damage costs only the records that it touches. That is also
//! why nothing is synced.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use super::Vector;
use crate::disk::{CHECKSUM_BYTES, Replacement, checked, checksum, read_exact_at};

/// Raise the number when the layout or the embedded passages change.
const FORMAT: &[u8] = b"skilltree vectors 3";
/// [`FORMAT`], the encoder, then a random number by which readers notice that the file was replaced.
type Header = [u8; FORMAT.len() + 1 + size_of::<u64>()];
const RECORDS_PER_READ: usize = 64;

pub struct Log {
    path: PathBuf,
    record_bytes: usize,
    opened: Option<(File, Header)>,
    /// How many records have been read, damaged ones included.
    length: usize,
    seen: Option<(u64, Option<SystemTime>)>,
}

/// What a reader learns by catching up.
pub enum News<'a> {
    /// Whatever was read before is void.
    Restart,
    Record {
        number: usize,
        content: &'a [u8],
    },
}

impl Log {
    pub fn new(path: PathBuf, content_bytes: usize) -> Self {
        Self { path, record_bytes: content_bytes + CHECKSUM_BYTES, opened: None, length: 0, seen: None }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// Makes the next catching up start from the beginning.
    pub fn rewind(&mut self) {
        (self.opened, self.seen) = (None, None);
    }

    /// Whether the file is as it was at the last catching up.
    pub fn is_current(&self) -> bool {
        let state = self.state();
        state == self.seen && (state.is_some() || self.length == 0)
    }

    /// Reads the sound records that are new, and says whether the file had changed.
    pub fn catch_up(&mut self, mut tell: impl FnMut(News<'_>)) -> bool {
        if self.is_current() {
            return false;
        }
        self.seen = self.state();
        let opened = self.open(false).ok();
        let count = opened.as_ref().and_then(|(file, _)| self.count(file).ok()).unwrap_or(0);
        if count < self.length || opened.as_ref().map(|it| it.1) != self.opened.as_ref().map(|it| it.1) {
            self.length = 0;
            tell(News::Restart);
        }
        self.opened = opened;

        let mut buffer = Vec::new();
        while self.length < count {
            buffer.resize(RECORDS_PER_READ.min(count - self.length) * self.record_bytes, 0);
            if self.read_into(&mut buffer, self.length).is_none() {
                break;
            }
            for record in buffer.chunks(self.record_bytes) {
                if let Some(content) = checked(record) {
                    tell(News::Record { number: self.length, content });
                }
                self.length += 1;
            }
        }
        true
    }

    /// A record's content, unless it has been damaged.
    pub fn read(&self, number: usize) -> Option<Vec<u8>> {
        let mut record = vec![0; self.record_bytes];
        self.read_into(&mut record, number)?;
        checked(&record).map(<[u8]>::to_vec)
    }

    /// Writes over a torn tail, and replaces a file that is missing or of another format.
    pub fn append(&mut self, contents: impl Iterator<Item = Vec<u8>>) -> io::Result<()> {
        // The file may end up with the length that it had, within one tick of the file system's clock.
        self.seen = None;
        let mut file = match self.open(true) {
            Ok((file, _)) => file,
            Err(cause) if is_unusable(&cause) => return self.replace(contents),
            Err(cause) => return Err(cause),
        };
        file.seek(SeekFrom::Start(self.offset(self.count(&file)?)))?;
        self.write(&file, contents)
    }

    pub fn replace(&self, contents: impl Iterator<Item = Vec<u8>>) -> io::Result<()> {
        let (replacement, mut file) = Replacement::begin(&self.path)?;
        file.write_all(&[FORMAT, &[Vector::ENCODER], &fastrand::u64(..).to_le_bytes()].concat())?;
        self.write(&file, contents)?;
        replacement.commit()
    }

    /// Pads short contents with zeros.
    fn write(&self, file: &File, contents: impl Iterator<Item = Vec<u8>>) -> io::Result<()> {
        let mut output = BufWriter::with_capacity(RECORDS_PER_READ * self.record_bytes, file);
        for mut record in contents {
            record.resize(self.record_bytes - CHECKSUM_BYTES, 0);
            record.extend(checksum(&record));
            output.write_all(&record)?;
        }
        output.flush()
    }

    fn state(&self) -> Option<(u64, Option<SystemTime>)> {
        fs::metadata(&self.path).ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
    }

    fn open(&self, is_for_writing: bool) -> io::Result<(File, Header)> {
        let file = File::options().read(true).write(is_for_writing).open(&self.path)?;
        let mut header = Header::default();
        read_exact_at(&file, &mut header, 0)?;
        let is_ours = header.starts_with(FORMAT) && header[FORMAT.len()] == Vector::ENCODER;
        if is_ours { Ok((file, header)) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    fn read_into(&self, buffer: &mut [u8], first: usize) -> Option<()> {
        read_exact_at(&self.opened.as_ref()?.0, buffer, self.offset(first)).ok()
    }

    /// How many whole records a file has.
    fn count(&self, file: &File) -> io::Result<usize> {
        Ok((file.metadata()?.len().saturating_sub(self.offset(0)) / self.record_bytes as u64) as usize)
    }

    fn offset(&self, number: usize) -> u64 {
        size_of::<Header>() as u64 + number as u64 * self.record_bytes as u64
    }
}

fn is_unusable(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidData)
}
