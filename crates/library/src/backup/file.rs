//! The layout of a backup:
//!
//! 1. The line `skilltree backup VERSION`, and a line of JSON, the [`Header`].
//! 2. One gzip stream. Each table is `T` and its columns as JSON, then `R` and the values of each row. A value is 0
//!    for null, or 1 and its bytes. Numbers have eight, little-endian; all else follows its length in four.
//! 3. The SHA-256 of everything before it, in hexadecimal.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skilltree_bundle::Hasher;
use skilltree_model::{Error, Result};

use crate::core::store::backup::{Cell, Kind, Table};
use crate::core::store::{Store, now};

const MAGIC: &str = "skilltree backup ";
/// Of this layout. The tables within it have the library's format.
const VERSION: i64 = 1;
const TABLE: u8 = b'T';
const ROW: u8 = b'R';
const CHECKSUM_BYTES: u64 = 64;
const LINE_BYTES: u64 = 4096;
const BUFFER_BYTES: usize = 256 << 10;
/// Far above any value that the library stores, so that a forged length cannot use up the memory.
const VALUE_BYTES: u32 = 256 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub format: i64,
    pub created_at: Timestamp,
    made_by: String,
}

impl Header {
    pub fn now(format: i64) -> Self {
        Self { format, created_at: now(), made_by: env!("CARGO_PKG_VERSION").to_owned() }
    }
}

pub struct BackupWriter<'file>(BufWriter<GzEncoder<Summing<&'file File>>>);

impl<'file> BackupWriter<'file> {
    pub fn new(file: &'file File, header: &Header) -> io::Result<Self> {
        let mut output = Summing(file, Hasher::default());
        output.write_all(format!("{MAGIC}{VERSION}\n{}\n", serde_json::to_string(header)?).as_bytes())?;
        Ok(Self(BufWriter::with_capacity(BUFFER_BYTES, GzEncoder::new(output, Compression::new(2)))))
    }

    pub fn start_table(&mut self, table: &Table) -> io::Result<()> {
        self.0.write_all(&[TABLE])?;
        self.sized(&serde_json::to_vec(table)?)
    }

    pub fn add_row(&mut self, row: &[Cell]) -> io::Result<()> {
        self.0.write_all(&[ROW])?;
        for cell in row {
            match cell {
                Cell::Integer(Some(number)) => self.present()?.0.write_all(&number.to_le_bytes())?,
                Cell::Real(Some(number)) => self.present()?.0.write_all(&number.to_le_bytes())?,
                Cell::Text(Some(text)) => self.present()?.sized(text.as_bytes())?,
                Cell::Bytes(Some(bytes)) => self.present()?.sized(bytes)?,
                _ => self.0.write_all(&[0])?,
            }
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        let Summing(mut file, hasher) = self.0.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?;
        file.write_all(hasher.finish().as_str().as_bytes())
    }

    fn present(&mut self) -> io::Result<&mut Self> {
        self.0.write_all(&[1]).map(|()| self)
    }

    fn sized(&mut self, bytes: &[u8]) -> io::Result<()> {
        let length = u32::try_from(bytes.len()).ok().filter(|length| *length <= VALUE_BYTES);
        self.0.write_all(&length.ok_or(ErrorKind::FileTooLarge)?.to_le_bytes())?;
        self.0.write_all(bytes)
    }
}

/// Hashes what passes through it.
struct Summing<W>(W, Hasher);

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|written| self.1.update(&bytes[..*written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub enum Item<'reader> {
    Table(&'reader Table),
    Row(&'reader Table, Vec<Cell>),
}

pub struct BackupReader {
    pub header: Header,
    pub bytes: u64,
    path: PathBuf,
    body: Body,
    table: Option<Table>,
}

impl BackupReader {
    /// Succeeds only if this build can read the file, and it has its checksum.
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable = |cause| Error::file(path, cause);
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(no_backup(path));
        }
        let mut input = BufReader::with_capacity(BUFFER_BYTES, File::open(path).map_err(unreadable)?);
        let header = read_header(&mut input, path)?;
        if !has_checksum(&mut input, metadata.len()).map_err(unreadable)? {
            return Err(damaged(path, "it does not match its checksum"));
        }
        let body = Body(BufReader::with_capacity(BUFFER_BYTES, GzDecoder::new(input)));
        Ok(Self { header, bytes: metadata.len(), path: path.to_owned(), body, table: None })
    }

    pub fn next_item(&mut self) -> Result<Option<Item<'_>>> {
        self.body.item(&mut self.table).map_err(|cause| damaged(&self.path, cause))
    }
}

fn read_header(input: &mut impl BufRead, path: &Path) -> Result<Header> {
    let mut line = || {
        let mut line = Vec::new();
        input.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line).map_err(|cause| Error::file(path, cause))?;
        Result::<_>::Ok(String::from_utf8_lossy(&line).into_owned())
    };
    let newer = |what: &str, found: i64, supported: i64| {
        let cause = format!(
            "{} is from a newer Skilltree: it has {what} {found}, and this one reads up to {what} {supported}",
            path.display()
        );
        Error::invalid(cause, "upgrade Skilltree; nothing was changed")
    };
    let version = line()?.strip_prefix(MAGIC).and_then(|number| number.trim().parse().ok());
    match version.ok_or_else(|| no_backup(path))? {
        version if version > VERSION => return Err(newer("version", version, VERSION)),
        _ => {}
    }
    match serde_json::from_str::<Header>(&line()?) {
        Ok(header) if header.format > Store::FORMAT => Err(newer("format", header.format, Store::FORMAT)),
        Ok(header) if header.format > 0 => Ok(header),
        _ => Err(damaged(path, "its header cannot be read")),
    }
}

/// Leaves the input where it was.
fn has_checksum(input: &mut BufReader<File>, length: u64) -> io::Result<bool> {
    let place = input.stream_position()?;
    input.rewind()?;
    let (mut content, mut recorded) = (Summing(io::sink(), Hasher::default()), Vec::new());
    io::copy(&mut input.by_ref().take(length.saturating_sub(CHECKSUM_BYTES)), &mut content)?;
    input.by_ref().take(CHECKSUM_BYTES).read_to_end(&mut recorded)?;
    input.seek(io::SeekFrom::Start(place))?;
    Ok(content.1.finish().as_str().as_bytes() == recorded)
}

struct Body(BufReader<GzDecoder<BufReader<File>>>);

impl Body {
    fn item<'a>(&mut self, table: &'a mut Option<Table>) -> io::Result<Option<Item<'a>>> {
        if self.0.fill_buf()?.is_empty() {
            return Ok(None);
        }
        Ok(Some(match (self.array()?, table) {
            ([TABLE], slot) => Item::Table(slot.insert(serde_json::from_slice(&self.sized()?)?)),
            ([ROW], Some(table)) => {
                let row = table.columns.iter().map(|column| self.cell(column.kind)).collect::<io::Result<_>>()?;
                Item::Row(table, row)
            }
            _ => return Err(ErrorKind::InvalidData.into()),
        }))
    }

    fn cell(&mut self, kind: Kind) -> io::Result<Cell> {
        let is_present = self.array()? != [0];
        Ok(match kind {
            Kind::Integer => Cell::Integer(is_present.then(|| self.array()).transpose()?.map(i64::from_le_bytes)),
            Kind::Real => Cell::Real(is_present.then(|| self.array()).transpose()?.map(f64::from_le_bytes)),
            Kind::Text => Cell::Text(is_present.then(|| self.text()).transpose()?),
            Kind::Bytes => Cell::Bytes(is_present.then(|| self.sized()).transpose()?),
        })
    }

    fn text(&mut self) -> io::Result<String> {
        String::from_utf8(self.sized()?).map_err(io::Error::other)
    }

    fn sized(&mut self) -> io::Result<Vec<u8>> {
        let length = u32::from_le_bytes(self.array()?);
        if length > VALUE_BYTES {
            return Err(ErrorKind::InvalidData.into());
        }
        let mut bytes = vec![0; length as usize];
        self.0.read_exact(&mut bytes).map(|()| bytes)
    }

    fn array<const BYTES: usize>(&mut self) -> io::Result<[u8; BYTES]> {
        let mut bytes = [0; BYTES];
        self.0.read_exact(&mut bytes).map(|()| bytes)
    }
}

fn no_backup(path: &Path) -> Error {
    let hint = "name a file that `skilltree backup create` wrote; `skilltree import` takes skills and exports";
    Error::invalid(format!("{} is not a Skilltree backup", path.display()), hint)
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    let hint = "copy it again, or take another from `skilltree backup list`; nothing was changed";
    Error::invalid(format!("the backup {} is damaged or incomplete: {cause}", path.display()), hint)
}
