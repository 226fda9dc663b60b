//! A segment is an index of some skills that never changes, except that a skill in it can be deleted.
//!
//! It is a directory, held in memory, and a run of records, held in memory or read from the saved file as needed.
//! The records are each skill's leading stems, in key order, then each term's postings, in term order.

mod build;
mod dictionary;
mod file;
mod merge;
mod records;

use std::borrow::Cow;
use std::io;
use std::ops::Range;

pub use build::build;
pub use dictionary::Dictionary;
pub use file::{open, save};
pub use merge::merge_in_memory;
use records::Records;

pub struct Segment {
    directory: Directory,
    records: Records,
    is_live: Vec<bool>,
}

#[derive(Default)]
struct Directory {
    /// Ascending. A skill's position here is its ordinal.
    keys: Vec<u64>,
    terms: Dictionary,
    record_ends: Vec<u64>,
}

impl Segment {
    fn new(directory: Directory, records: Records) -> Self {
        Self { is_live: vec![true; directory.keys.len()], directory, records }
    }

    /// The keys by ordinal, including those deleted.
    pub fn keys(&self) -> &[u64] {
        &self.directory.keys
    }

    pub fn terms(&self) -> &Dictionary {
        &self.directory.terms
    }

    pub fn is_live(&self, ordinal: usize) -> bool {
        self.is_live[ordinal]
    }

    /// Marks a skill as deleted, and says whether it was here.
    pub fn delete(&mut self, key: u64) -> bool {
        self.keys().binary_search(&key).is_ok_and(|ordinal| std::mem::take(&mut self.is_live[ordinal]))
    }

    /// What [`crate::pairs`] keeps of a skill.
    pub fn leading_stems(&self, ordinal: usize) -> io::Result<Cow<'_, [u8]>> {
        self.records.read(self.span(ordinal))
    }

    /// Calls `visit` with each posting of the term at this position in the dictionary, in no particular order.
    pub fn for_each_posting(&self, term: usize, mut visit: impl FnMut(Posting)) -> io::Result<()> {
        let record = self.records.read(self.span(self.keys().len() + term))?;
        for bytes in record.as_chunks().0 {
            let posting = Posting(u32::from_le_bytes(*bytes));
            if posting.ordinal() >= self.keys().len() {
                return Err(records::damaged());
            }
            visit(posting);
        }
        Ok(())
    }

    fn span(&self, record: usize) -> Range<u64> {
        let ends = &self.directory.record_ends;
        record.checked_sub(1).map_or(0, |previous| ends[previous])..ends[record]
    }
}

/// One skill that has a term: three bytes of ordinal and one of impact.
#[derive(Clone, Copy)]
pub struct Posting(u32);

impl Posting {
    fn new(ordinal: usize, impact: f32) -> Self {
        Self(u32::from(((impact * 255.0 + 0.5) as u8).max(1))).moved_to(ordinal)
    }

    fn moved_to(self, ordinal: usize) -> Self {
        Self((ordinal as u32) << 8 | self.0 & 0xFF)
    }

    fn to_bytes(self) -> [u8; 4] {
        self.0.to_le_bytes()
    }

    pub fn ordinal(self) -> usize {
        (self.0 >> 8) as usize
    }

    /// Above 0, and at most 1.
    pub fn impact(self) -> f32 {
        f32::from(self.0 as u8) * (1.0 / 255.0)
    }
}
