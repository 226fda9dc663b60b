//! The word index: a saved segment, and a tail of segments in memory for what changed since.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashSet;
use rayon::prelude::*;

use crate::pool::Pool;
use crate::segment::{self, Segment};
use crate::{Evidence, Hits, Query, Ranking, Selection, Task, rank, recommend, search};

/// Fewer skills than this are not worth a thread; more would make its working memory large.
const SKILLS_PER_THREAD: (usize, usize) = (16, 256);
/// This many segments of like size are merged, so that a query visits few.
const MERGE_WIDTH: usize = 8;
/// Larger segments wait for the next save, which bounds the work of one upsert.
const MERGED_TIERS: u32 = 3;

/// A skill's text.
#[derive(Clone, Copy, Debug)]
pub struct Document<'a> {
    /// The skill's permanent key.
    pub key: u64,
    pub name: &'a str,
    pub description: &'a str,
    /// Routing notes and tags. Their words weigh like the description's; they are not embedded.
    pub notes: &'a str,
    pub body: &'a str,
}

/// The library that a saved index belongs to, and the last of its changes that the index covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub library: String,
    pub change: u64,
}

/// When a saved index's records are checked for damage. Its directory is always checked as it is opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checking {
    AtOnce,
    /// As a query reads each, which spares reading the whole file. Ask [`WordIndex::is_damaged`] after every query.
    WhenRead,
}

/// Finds skills by their words.
///
/// A query answers exactly as a new index of only the admitted skills would, whatever was saved, edited or refused.
#[derive(Default)]
pub struct WordIndex {
    saved: Option<Segment>,
    tail: Vec<Segment>,
    changed: HashSet<u64>,
    is_damaged: AtomicBool,
}

impl WordIndex {
    /// Opens a saved index, unless it is missing, damaged or of another format.
    pub fn open(path: &Path, checking: Checking) -> Option<(Self, Stamp)> {
        let (saved, stamp) = segment::open(path, checking)?;
        Some((Self { saved: Some(saved), ..Self::default() }, stamp))
    }

    /// Replaces the file in one step, so those who have the old one open are unharmed. Only one may save at a time.
    pub fn save(&mut self, path: &Path, stamp: &Stamp) -> io::Result<()> {
        let segments: Vec<&Segment> = self.segments().collect();
        self.saved = Some(segment::save(&segments, path, stamp)?);
        self.tail.clear();
        self.changed = HashSet::default();
        Ok(())
    }

    /// Adds or replaces skills, on all cores. Of several with one key, the last counts.
    pub fn upsert(&mut self, documents: &[Document<'_>]) {
        let mut latest: Vec<&Document<'_>> = documents.iter().rev().collect();
        latest.sort_by_key(|document| document.key);
        latest.dedup_by_key(|document| document.key);
        for document in &latest {
            self.remove(document.key);
            self.changed.insert(document.key);
        }
        if self.append(&latest).is_err() {
            *self.is_damaged.get_mut() = true;
        }
    }

    pub fn remove(&mut self, key: u64) {
        if self.saved.iter_mut().chain(&mut self.tail).any(|segment| segment.delete(key)) {
            self.changed.insert(key);
        }
    }

    /// How many skills it had when it was opened or saved.
    pub fn saved(&self) -> usize {
        self.saved.as_ref().map_or(0, |segment| segment.keys().len())
    }

    /// How many skills changed since the index was opened or saved.
    pub fn unsaved(&self) -> usize {
        self.changed.len()
    }

    /// Whether the file was found damaged after it was opened. If so, the last answer lacked skills: rebuild.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Ordering::Relaxed)
    }

    /// Finds the admitted skills that have all the keywords or, failing that, any.
    ///
    /// A keyword may also be a word's beginning, a part of a name, or one typo away from a word.
    pub fn search(&self, words: &str, admits: &dyn Fn(u64) -> bool, limit: usize) -> Hits {
        search::search(&mut self.pool(admits), words, limit)
    }

    /// Ranks the admitted skills for a task.
    pub fn rank(&self, query: &Query<'_>) -> Ranking {
        rank::rank(&mut self.pool(query.admits), query)
    }

    /// What the ranking's weights are fitted on: the number of the task's stems, and the evidence for each likely skill.
    pub fn evidence(&self, query: &Query<'_>) -> (usize, Vec<(u64, Evidence)>) {
        rank::evidence(&mut self.pool(query.admits), query)
    }

    /// Chooses several skills for one task, best first, and none if nothing fits.
    ///
    /// Each of the task's [`Task::parts`] can add a skill of its own.
    pub fn recommend(&self, query: &Query<'_>, parts: &[Task]) -> Selection {
        recommend::recommend(&mut self.pool(query.admits), query, parts)
    }

    fn pool<'a>(&'a self, admits: &'a dyn Fn(u64) -> bool) -> Pool<'a> {
        Pool::new(self.segments(), admits, &self.is_damaged)
    }

    fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.saved.iter().chain(&self.tail)
    }

    fn append(&mut self, documents: &[&Document<'_>]) -> io::Result<()> {
        let (fewest, most) = SKILLS_PER_THREAD;
        if documents.len() > fewest {
            let share = documents.len().div_ceil(rayon::current_num_threads()).clamp(fewest, most);
            self.tail.extend(documents.par_chunks(share).map(segment::build).collect::<io::Result<Vec<_>>>()?);
        } else if !documents.is_empty() {
            self.tail.push(segment::build(documents)?);
        }

        for tier in 0..MERGED_TIERS {
            let is_in_tier = |segment: &Segment| segment.keys().len().max(1).ilog(MERGE_WIDTH) == tier;
            let peers: Vec<&Segment> = self.tail.iter().filter(|segment| is_in_tier(segment)).collect();
            if peers.len() >= MERGE_WIDTH {
                let merged = segment::merge_in_memory(&peers)?;
                self.tail.retain(|segment| !is_in_tier(segment));
                self.tail.push(merged);
            }
        }
        Ok(())
    }
}
