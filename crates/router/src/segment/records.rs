//! Reads and writes a segment's records, each of which ends in its checksum.
//!
//! The file is read by position instead of being mapped. Its pages then stay out of the process's memory, and a
//! file that is cut short while open gives an error instead of a crash.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;

use super::{Directory, Segment};
use crate::disk::{CHECKSUM_BYTES, checked, checksum, read_exact_at};

pub enum Records {
    Memory(Vec<u8>),
    File(File),
}

impl Records {
    pub fn read(&self, span: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        let (start, end) = (span.start as usize, span.end as usize);
        let length = end.checked_sub(start + CHECKSUM_BYTES).ok_or_else(damaged)?;
        match self {
            Self::Memory(bytes) => Ok(Cow::Borrowed(&bytes[start..start + length])),
            Self::File(file) => {
                let mut record = vec![0; length + CHECKSUM_BYTES];
                read_exact_at(file, &mut record, span.start)?;
                checked(&record).ok_or_else(damaged)?;
                record.truncate(length);
                Ok(Cow::Owned(record))
            }
        }
    }
}

/// Writes every skill in key order, then every term in term order, and notes where each went.
pub(super) struct RecordWriter<W> {
    pub output: W,
    pub directory: Directory,
}

impl<W: Write> RecordWriter<W> {
    pub fn new(output: W) -> Self {
        Self { output, directory: Directory::default() }
    }

    pub fn add_skill(&mut self, key: u64, leading_stems: &[u8]) -> io::Result<()> {
        self.directory.keys.push(key);
        self.add_record(leading_stems)
    }

    pub fn add_term(&mut self, term: &str, postings: &[[u8; 4]]) -> io::Result<()> {
        self.directory.terms.push(term);
        self.add_record(postings.as_flattened())
    }

    fn add_record(&mut self, record: &[u8]) -> io::Result<()> {
        let start = self.directory.record_ends.last().copied().unwrap_or(0);
        self.directory.record_ends.push(start + (record.len() + CHECKSUM_BYTES) as u64);
        self.output.write_all(record)?;
        self.output.write_all(&checksum(record))
    }
}

impl RecordWriter<Vec<u8>> {
    pub fn into_segment(mut self) -> Segment {
        self.output.shrink_to_fit();
        Segment::new(self.directory, Records::Memory(self.output))
    }
}

pub fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the word index is damaged")
}
