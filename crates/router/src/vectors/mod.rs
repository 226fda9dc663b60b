//! The skills' vectors, kept between starts and shared by every process.
//!
//! Summaries are compared with every task, so they stay in memory. Sections are read only for a shortlist.

mod log;
mod vector;

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::{HashMap, HashSet};

use log::{Log, News};
pub use vector::Vector;

pub const MOST_SECTIONS: usize = 6;
/// A record is a digest, a count, and that many vectors.
const HEAD_BYTES: usize = size_of::<ContentDigest>() + 1;
/// Fewer stale records than this are not worth a rewrite.
const TOLERATED_STALE: usize = 256;

/// Stands for a skill's name, description and body.
pub type ContentDigest = [u8; 32];

/// What is embedded of a skill. Summaries alone already route well, so embed all of them first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Summary,
    Sections,
}

impl Stage {
    pub const ALL: [Self; 2] = [Self::Summary, Self::Sections];
}

/// One stage of one skill, ready to be appended.
#[derive(Clone, Debug)]
pub struct Embedded {
    pub(crate) digest: ContentDigest,
    pub(crate) stage: Stage,
    pub(crate) vectors: Vec<Vector>,
}

/// Vectors are stored by content, and a skill reaches them through the digest that it is bound to.
pub struct Vectors {
    /// By stage.
    logs: [Log; 2],
    /// By record number. A damaged record leaves a gap that nothing points at.
    summaries: Vec<Vector>,
    contents: Contents,
    /// Each skill's position in `contents`. By key, since keys are small and dense and every task looks up them all.
    bound: Vec<Option<u32>>,
    /// A skill whose vectors, by stage, stand in for its stored ones.
    trial: Option<(u64, [Vec<Vector>; 2])>,
    is_damaged: AtomicBool,
}

/// For every digest that is stored or bound, the number of its record in each stage's log.
#[derive(Default)]
struct Contents {
    positions: HashMap<ContentDigest, usize>,
    records: Vec<[Option<u32>; 2]>,
    /// How many there were after the last tidying.
    tidy_length: usize,
}

impl Vectors {
    /// Reads what a folder has. Whatever is missing or damaged merely counts as not yet embedded.
    pub fn open(folder: &Path) -> Self {
        let log = |name, vectors| Log::new(folder.join(name), HEAD_BYTES + vectors * Vector::BYTES);
        let mut vectors = Self {
            logs: [log("summaries.vectors", 1), log("sections.vectors", MOST_SECTIONS)],
            summaries: Vec::new(),
            contents: Contents::default(),
            bound: Vec::new(),
            trial: None,
            is_damaged: AtomicBool::new(false),
        };
        vectors.refresh();
        vectors
    }

    /// Whether a refresh would find nothing. It costs two stats.
    pub fn is_current(&self) -> bool {
        !self.is_damaged.load(Ordering::Relaxed) && self.logs.iter().all(Log::is_current)
    }

    /// Picks up what any process has written since, and says whether there was anything.
    pub fn refresh(&mut self) -> bool {
        if std::mem::take(self.is_damaged.get_mut()) {
            self.logs[Stage::Sections as usize].rewind();
        }
        let mut has_changed = false;
        for (stage, log) in Stage::ALL.into_iter().zip(&mut self.logs) {
            has_changed |= log.catch_up(|news| match news {
                News::Restart => self.contents.records.iter_mut().for_each(|records| records[stage as usize] = None),
                News::Record { number, content } => {
                    let Some((digest, mut vectors)) = decode(content) else { return };
                    if stage == Stage::Summary {
                        let Some(summary) = vectors.next() else { return };
                        self.summaries.resize(number, Vector::NOWHERE);
                        self.summaries.push(summary);
                    }
                    let position = self.contents.position(digest);
                    self.contents.records[position][stage as usize] = Some(number as u32);
                }
            });
        }
        has_changed
    }

    /// Says what a skill's content now is. Bindings are not saved.
    pub fn bind(&mut self, key: u64, digest: ContentDigest) {
        self.bound.resize(self.bound.len().max(key as usize + 1), None);
        self.bound[key as usize] = Some(self.contents.position(digest) as u32);
        if self.contents.records.len() > 2 * self.contents.tidy_length.max(self.bound.len()) + TOLERATED_STALE {
            self.contents.tidy(&mut self.bound);
        }
    }

    /// Ranks a skill by both stages of another text, which are not saved.
    pub fn try_out(&mut self, key: u64, stages: [Embedded; 2]) {
        self.trial = Some((key, stages.map(|embedded| embedded.vectors)));
    }

    pub fn unbind(&mut self, key: u64) {
        self.bound.get_mut(key as usize).map(Option::take);
    }

    /// Whether a skill's content has been through this stage.
    pub fn has(&self, key: u64, stage: Stage) -> bool {
        self.record(key, stage).is_some()
    }

    /// The bound skills still to embed, in key order. Of several with the same content, only the first is listed.
    pub fn lacking(&self, stage: Stage) -> Vec<u64> {
        let mut listed = HashSet::default();
        self.keys().filter(|&key| !self.has(key, stage) && listed.insert(self.bound[key as usize])).collect()
    }

    /// Saves a batch and refreshes. Only one process at a time may append or compact.
    pub fn append(&mut self, batch: &[Embedded]) -> io::Result<()> {
        for stage in Stage::ALL {
            let mut records = batch.iter().filter(|embedded| embedded.stage == stage).map(encode).peekable();
            if records.peek().is_some() {
                self.logs[stage as usize].append(records)?;
            }
        }
        self.refresh();
        Ok(())
    }

    /// Whether so much is stored for content that no skill is bound to that it is time to compact.
    pub fn is_worth_compacting(&self) -> bool {
        let skills = self.keys().count();
        self.logs.iter().any(|log| log.len() > skills + TOLERATED_STALE.max(skills / 4))
    }

    /// Drops the vectors that no skill is bound to, so bind every skill first. Other processes may go on reading.
    pub fn compact(&mut self) -> io::Result<()> {
        self.refresh();
        for (stage, log) in Stage::ALL.into_iter().zip(&self.logs) {
            let mut kept: Vec<usize> = self.keys().filter_map(|key| self.record(key, stage)).collect();
            kept.sort_unstable();
            kept.dedup();
            log.replace(kept.into_iter().filter_map(|number| log.read(number)))?;
        }
        self.refresh();
        Ok(())
    }

    pub(crate) fn summary(&self, key: u64) -> Option<&Vector> {
        match &self.trial {
            Some((tried, [summary, _])) if *tried == key => summary.first(),
            _ => self.summaries.get(self.record(key, Stage::Summary)?),
        }
    }

    /// Empty until they are embedded. Damage found here is forgotten, and so embedded again, after the next refresh.
    pub(crate) fn sections(&self, key: u64) -> Vec<Vector> {
        if let Some((_, [_, sections])) = self.trial.as_ref().filter(|(tried, _)| *tried == key) {
            return sections.clone();
        }
        let Some(number) = self.record(key, Stage::Sections) else { return Vec::new() };
        let record = self.logs[Stage::Sections as usize].read(number);
        let sections = record.and_then(|record| Some(decode(&record)?.1.collect()));
        self.is_damaged.fetch_or(sections.is_none(), Ordering::Relaxed);
        sections.unwrap_or_default()
    }

    fn record(&self, key: u64, stage: Stage) -> Option<usize> {
        self.contents.records[(*self.bound.get(key as usize)?)? as usize][stage as usize].map(|number| number as usize)
    }

    /// Of the bound skills, in order.
    fn keys(&self) -> impl Iterator<Item = u64> {
        (0..).zip(&self.bound).filter_map(|(key, position)| position.and(Some(key)))
    }
}

impl Contents {
    fn position(&mut self, digest: ContentDigest) -> usize {
        *self.positions.entry(digest).or_insert_with(|| {
            self.records.push([None; 2]);
            self.records.len() - 1
        })
    }

    /// Forgets the digests that are neither stored nor bound, or every edit would leave one behind for good.
    fn tidy(&mut self, bound: &mut [Option<u32>]) {
        let old = std::mem::take(self);
        let mut moved: HashMap<u32, u32> = bound.iter().flatten().map(|position| (*position, 0)).collect();
        for (digest, position) in old.positions {
            let (records, new_position) = (old.records[position], moved.get_mut(&(position as u32)));
            if records != [None; 2] || new_position.is_some() {
                let kept = self.position(digest);
                self.records[kept] = records;
                new_position.into_iter().for_each(|position| *position = kept as u32);
            }
        }
        bound.iter_mut().flatten().for_each(|position| *position = moved[position]);
        self.tidy_length = self.records.len();
    }
}

fn encode(embedded: &Embedded) -> Vec<u8> {
    let head = embedded.digest.into_iter().chain([embedded.vectors.len() as u8]);
    head.chain(embedded.vectors.iter().flat_map(Vector::to_bytes)).collect()
}

fn decode(record: &[u8]) -> Option<(ContentDigest, impl Iterator<Item = Vector>)> {
    let (digest, rest) = record.split_first_chunk()?;
    let (&count, vectors) = rest.split_first()?;
    Some((*digest, vectors.chunks(Vector::BYTES).take(count.into()).filter_map(Vector::from_bytes)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_edits_leave_no_trace_and_lose_no_vector() {
        let folder = tempfile::tempdir().unwrap();
        let mut vectors = Vectors::open(folder.path());
        let stored = |byte| Embedded { digest: [byte; 32], stage: Stage::Summary, vectors: vec![Vector::NOWHERE] };
        vectors.append(&[stored(1), stored(2)]).unwrap();
        vectors.bind(0, [1; 32]);

        for edit in 0..5_000_u16 {
            vectors.bind(1, std::array::from_fn(|at| if at < 2 { edit.to_le_bytes()[at] } else { 9 }));
        }

        assert!(vectors.contents.records.len() < 2 * TOLERATED_STALE);
        assert_eq!(vectors.lacking(Stage::Summary), [1]);
        vectors.bind(1, [2; 32]);
        assert!(vectors.has(0, Stage::Summary) && vectors.has(1, Stage::Summary));
    }
}
