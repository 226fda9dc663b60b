//! Word pairs: credit for stems that are adjacent both in the task and in a skill.
//!
//! Postings for every pair would be most of the index. Instead each skill keeps its leading stems, the first of
//! each field at two bytes apiece, and only the skills that single words put on the shortlist are read.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::bm25::{self, PerField};
use crate::rarity;

/// Pairs further into a field did not improve the ranking.
const LEADING_STEMS: usize = 500;

/// Stands for a stem. A false pair needs two adjacent collisions, so sixteen bits are enough.
pub type Code = [u8; 2];

pub fn code(stem: &str) -> Code {
    (crc32fast::hash(stem.as_bytes()) as u16).to_le_bytes()
}

/// Encodes the fields' whole lengths, then their first stems.
pub fn leading_stems(fields: PerField<impl ExactSizeIterator<Item = Code>>) -> Vec<u8> {
    let mut leading_stems: Vec<u8> = fields.iter().flat_map(|codes| (codes.len() as u32).to_le_bytes()).collect();
    leading_stems.extend(fields.into_iter().flat_map(|codes| codes.take(LEADING_STEMS)).flatten());
    leading_stems
}

/// What [`leading_stems`] encoded.
pub struct LeadingStems<'a>(pub Cow<'a, [u8]>);

impl LeadingStems<'_> {
    pub fn fields(&self) -> PerField<&[Code]> {
        let mut codes: &[Code] = self.0.get(size_of::<PerField<u32>>()..).unwrap_or_default().as_chunks().0;
        self.lengths().map(|length| codes.split_off(..LEADING_STEMS.min(length as usize)).unwrap_or_default())
    }

    fn lengths(&self) -> PerField<u32> {
        self.0.as_chunks().0.first_chunk().map(|lengths| lengths.map(u32::from_le_bytes)).unwrap_or_default()
    }
}

/// Scores each skill on the shortlist from 0 to 1 by the pairs of a task, given as its stems in order.
pub fn scores(task: &[Code], shortlist: &[LeadingStems<'_>], pool_size: usize) -> Vec<f32> {
    let pairs = TaskPairs::new(task);
    if pairs.repeats.is_empty() {
        return vec![0.0; shortlist.len()];
    }
    let counts: Vec<Vec<f32>> = shortlist.iter().map(|stems| pairs.weighted_counts(stems)).collect();

    let mut scores = vec![0.0; shortlist.len()];
    let mut total_weight = 0.0;
    for (pair, &repeats) in pairs.repeats.iter().enumerate() {
        let matches = counts.iter().filter(|counts| counts[pair] > 0.0).count();
        let weight = rarity::pair_weight(repeats, matches, pool_size);
        total_weight += weight;
        for (score, counts) in scores.iter_mut().zip(&counts) {
            *score += weight * bm25::impact(counts[pair], bm25::PAIR_SATURATION);
        }
    }
    scores.into_iter().map(|score| score / total_weight).collect()
}

/// A task's distinct pairs, numbered in order of appearance.
struct TaskPairs {
    numbers: HashMap<[Code; 2], usize>,
    repeats: Vec<u32>,
    /// By each byte of a pair's first code: a sieve that spares most of the leading stems the lookup.
    may_begin: [[bool; 256]; 2],
}

impl TaskPairs {
    fn new(task: &[Code]) -> Self {
        let mut pairs = Self { numbers: HashMap::default(), repeats: Vec::new(), may_begin: [[false; 256]; 2] };
        for pair in task.array_windows::<2>() {
            let number = *pairs.numbers.entry(*pair).or_insert_with(|| {
                pairs.repeats.push(0);
                pairs.repeats.len() - 1
            });
            pairs.repeats[number] += 1;
            let [low, high] = pair[0].map(usize::from);
            pairs.may_begin[0][low] = true;
            pairs.may_begin[1][high] = true;
        }
        pairs
    }

    fn weighted_counts(&self, stems: &LeadingStems<'_>) -> Vec<f32> {
        let mut counts = vec![0.0; self.repeats.len()];
        for (codes, weight) in stems.fields().into_iter().zip(bm25::occurrence_weights(stems.lengths())) {
            for pair in codes.array_windows::<2>() {
                let [low, high] = pair[0];
                if self.may_begin[0][usize::from(low)] & self.may_begin[1][usize::from(high)]
                    && let Some(&number) = self.numbers.get(pair)
                {
                    counts[number] += weight;
                }
            }
        }
        counts
    }
}
