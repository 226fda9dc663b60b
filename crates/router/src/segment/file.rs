//! The saved index: one segment's records, then its directory and stamp, then a footer.
//!
//! The footer is the records' length, a checksum of all from the directory to there, a checksum of everything before
//! that second one, and [`FORMAT`].

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::merge::merge;
use super::records::{RecordWriter, Records};
use super::{Dictionary, Directory, Segment};
use crate::disk::{CHECKSUM_BYTES, Replacement, checked, checksum, file_checksum, read_exact_at};
use crate::{Checking, Stamp};

/// Raise the number when the layout, the terms or their impacts change.
const FORMAT: &[u8] = b"skilltree words 6";
const FOOTER_BYTES: usize = 8 + 2 * CHECKSUM_BYTES + FORMAT.len();
const BUFFER_BYTES: usize = 128 * 1024;

pub fn open(path: &Path, checking: Checking) -> Option<(Segment, Stamp)> {
    let file = File::open(path).ok()?;
    let footer_start = file.metadata().ok()?.len().checked_sub(FOOTER_BYTES as u64)?;
    let mut footer = [0; FOOTER_BYTES];
    read_exact_at(&file, &mut footer, footer_start).ok()?;
    let mut footer = Decoder(&footer);
    let (records_length, _, of_all) =
        (u64::from_le_bytes(footer.array()?), footer.array::<CHECKSUM_BYTES>()?, footer.array()?);
    let directory_end = footer_start + (8 + CHECKSUM_BYTES) as u64;
    if footer.0 != FORMAT || (checking == Checking::AtOnce && file_checksum(&file, directory_end).ok()? != of_all) {
        return None;
    }
    let mut encoded = vec![0; usize::try_from(directory_end.checked_sub(records_length)?).ok()?];
    read_exact_at(&file, &mut encoded, records_length).ok()?;
    let (directory, stamp) = decode(checked(&encoded)?, records_length)?;
    Some((Segment::new(directory, Records::File(file)), stamp))
}

/// Replaces the file at `path` with the merger of `segments`, and returns that as a segment.
pub fn save(segments: &[&Segment], path: &Path, stamp: &Stamp) -> io::Result<Segment> {
    let (replacement, file) = Replacement::begin(path)?;
    let segment = write(segments, file, stamp)?;
    replacement.commit()?;
    Ok(segment)
}

/// Does not sync: a file torn by a power cut fails its checksum and is rebuilt.
fn write(segments: &[&Segment], file: File, stamp: &Stamp) -> io::Result<Segment> {
    let RecordWriter { mut output, directory } = merge(segments, BufWriter::with_capacity(BUFFER_BYTES, &file))?;
    let mut encoded = Vec::new();
    encode(&directory, stamp, &mut encoded)?;
    encoded.extend(directory.record_ends.last().unwrap_or(&0).to_le_bytes());
    output.write_all(&encoded)?;
    output.write_all(&checksum(&encoded))?;
    output.flush()?;
    // Reading to the end also leaves the cursor there on Windows, where reads move it.
    output.write_all(&file_checksum(&file, file.metadata()?.len())?)?;
    output.write_all(FORMAT)?;
    output.flush()?;
    drop(output);
    Ok(Segment::new(directory, Records::File(file)))
}

fn encode(directory: &Directory, stamp: &Stamp, output: &mut impl Write) -> io::Result<()> {
    encode_list(&directory.keys, u64::to_le_bytes, output)?;
    encode_list(&directory.record_ends, u64::to_le_bytes, output)?;
    encode_list(&directory.terms.ends, u32::to_le_bytes, output)?;
    encode_list(directory.terms.text.as_bytes(), u8::to_le_bytes, output)?;
    encode_list(stamp.library.as_bytes(), u8::to_le_bytes, output)?;
    output.write_all(&stamp.change.to_le_bytes())
}

fn encode_list<T: Copy, const N: usize>(
    items: &[T],
    to_bytes: impl Fn(T) -> [u8; N],
    output: &mut impl Write,
) -> io::Result<()> {
    output.write_all(&(items.len() as u64).to_le_bytes())?;
    items.iter().try_for_each(|item| output.write_all(&to_bytes(*item)))
}

fn decode(encoded: &[u8], records_length: u64) -> Option<(Directory, Stamp)> {
    let mut decoder = Decoder(encoded);
    let keys = decoder.list(u64::from_le_bytes)?;
    let record_ends = decoder.list(u64::from_le_bytes)?;
    let terms = Dictionary { ends: decoder.list(u32::from_le_bytes)?, text: decoder.text()? };
    let stamp = Stamp { library: decoder.text()?, change: u64::from_le_bytes(decoder.array()?) };
    let is_consistent =
        record_ends.len() == keys.len() + terms.ends.len() && record_ends.iter().all(|&end| end <= records_length);
    is_consistent.then_some((Directory { keys, terms, record_ends }, stamp))
}

/// The bytes that are still to be decoded.
struct Decoder<'a>(&'a [u8]);

impl Decoder<'_> {
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn list<T, const N: usize>(&mut self, from_bytes: impl Fn([u8; N]) -> T) -> Option<Vec<T>> {
        let count = usize::try_from(u64::from_le_bytes(self.array()?)).ok()?;
        let bytes = self.0.split_off(..count.checked_mul(N)?)?;
        Some(bytes.as_chunks().0.iter().map(|item| from_bytes(*item)).collect())
    }

    fn text(&mut self) -> Option<String> {
        String::from_utf8(self.list(u8::from_le_bytes)?).ok()
    }
}
