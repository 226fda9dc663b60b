//! A source's files before they are read, and a stream over each. Nothing of a zip archive is unpacked to disk.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use skilltree_model::{Error, Result, count_of, limits};
use zip::read::ZipArchiveMetadata;
use zip::{CompressionMethod, ZipArchive, ZipReadOptions};

use crate::problem::mebibytes;

/// The index is loaded before its entries can be counted. This leaves over 300 bytes for each that is allowed.
const INDEX_BYTES: u64 = 64 * 1024 * 1024;

pub(crate) const LINK: &str = "a link in an archive is never followed";

/// A file in an archive or in a commit.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// With `/` between its parts. Not yet known to be safe.
    pub(crate) name: String,
    pub(crate) bytes: u64,
    pub(crate) executable: bool,
    /// Its bytes, or why it is left out.
    pub(crate) content: Result<Content, &'static str>,
}

/// Where a file's bytes are.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    Memory(Arc<[u8]>),
    Disk(PathBuf),
    Archive(Packed),
}

impl Content {
    pub(crate) fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Memory(bytes) => Box::new(Cursor::new(Arc::clone(bytes))),
            Self::Disk(path) => Box::new(File::open(path)?),
            Self::Archive(member) => Box::new(member.open()?),
        })
    }

    pub(crate) fn read_up_to(&self, limit: u64) -> io::Result<Vec<u8>> {
        read_up_to(self.open()?, limit)
    }

    /// When the file that holds the bytes was last written.
    pub(crate) fn modified(&self) -> Option<SystemTime> {
        let file = match self {
            Self::Memory(_) => return None,
            Self::Disk(path) => path,
            Self::Archive(member) => &member.archive.path,
        };
        file.metadata().and_then(|metadata| metadata.modified()).ok()
    }
}

/// All of a reader's bytes, or the first `limit`.
pub fn read_up_to(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    // An empty buffer would grow from 32 bytes, with a system call for each doubling.
    let mut bytes = Vec::with_capacity(limit.min(32 << 10) as usize);
    reader.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Where in an archive a member's bytes are.
#[derive(Clone, Debug)]
pub(crate) struct Packed {
    archive: Arc<Archive>,
    position: usize,
}

#[derive(Debug)]
struct Archive {
    path: PathBuf,
    index: Arc<ZipArchiveMetadata>,
}

/// The files in an archive that is whole and within the limits.
pub(crate) fn members(path: &Path, shown: &str) -> Result<Vec<Member>> {
    let damaged = |_| Error::invalid(format!("{shown} is not a whole zip archive"), "download or pack it again");
    let file = File::open(path).map_err(|cause| Error::file(path, cause))?;
    let index =
        ZipArchive::new(LimitedFile { file: BufReader::new(file), left: INDEX_BYTES }).map_err(damaged)?.metadata();
    if index.len() > limits::ARCHIVE_ENTRIES {
        return Err(Error::too_large("the archive", count_of(limits::ARCHIVE_ENTRIES, "entry")));
    }
    if index.has_duplicate_names() {
        return Err(Error::invalid("the archive holds two members of the same name", "pack it again"));
    }
    let archive = Arc::new(Archive { path: path.to_owned(), index });
    let mut members = Vec::new();
    for position in 0..archive.index.len() {
        let entry = archive.index.entry(position).map_err(damaged)?;
        if !entry.is_dir() {
            members.push(Member {
                name: entry.name().map_err(damaged)?.replace('\\', "/").trim_start_matches("./").to_owned(),
                bytes: entry.size(),
                executable: entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0),
                content: match entry.is_symlink() {
                    true => Err(LINK),
                    false => Ok(Content::Archive(Packed { archive: Arc::clone(&archive), position })),
                },
            });
        }
    }
    // These sizes are only claims, but reading holds each member to its own.
    if members.iter().fold(0, |total, member| member.bytes.saturating_add(total)) > limits::ARCHIVE_BYTES {
        return Err(Error::too_large("the unpacked archive", mebibytes(limits::ARCHIVE_BYTES)));
    }
    Ok(members)
}

impl Packed {
    /// A reader that owns its file, which the zip crate's own readers cannot do.
    fn open(&self) -> io::Result<impl Read + Send + use<>> {
        let mut file = File::open(&self.archive.path)?;
        let entry = self.archive.index.entry(self.position)?;
        let (method, packed_bytes, checksum) = (entry.compression(), entry.compressed_size(), entry.crc32());
        // This also refuses encryption, and every method but the two below.
        let start = entry.with_reader(&mut file, ZipReadOptions::new())?.data_start();
        file.seek(SeekFrom::Start(start.ok_or(io::ErrorKind::InvalidData)?))?;
        let packed = file.take(packed_bytes);
        let unpacked: Box<dyn Read + Send> = match method {
            CompressionMethod::Stored => Box::new(packed),
            _ => Box::new(DeflateDecoder::new(packed)),
        };
        Ok(Checked { reader: CrcReader::new(unpacked), checksum })
    }
}

/// Fails at the end of a member whose bytes are not the ones that were packed.
struct Checked<R> {
    reader: CrcReader<R>,
    checksum: u32,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        if count == 0 && !buffer.is_empty() && self.reader.crc().sum() != self.checksum {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "the archive is damaged: wrong checksum"));
        }
        Ok(count)
    }
}

/// A file of which only so much may be read, wherever in it.
struct LimitedFile {
    file: BufReader<File>,
    left: u64,
}

impl Read for LimitedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let exhausted = || io::Error::other(format!("no index within the limit of {}", mebibytes(INDEX_BYTES)));
        self.left = self.left.checked_sub(count as u64).ok_or_else(exhausted)?;
        Ok(count)
    }
}

impl Seek for LimitedFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }

    // The default seeks, which would throw the buffer away at every entry.
    fn stream_position(&mut self) -> io::Result<u64> {
        self.file.stream_position()
    }
}
