//! Word pairs: credit for stems that are adjacent both in the task and in a skill.
//!
//! Postings for every pair would be most of the index. Instead each skill keeps its leading stems, the first of
//! each field at two bytes apiece, and only the skills that single words put on the shortlist are read.

use foldhash::HashMap;

use crate::bm25::{self, PerField};
use crate::pool::{Pool, Scored};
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

/// Scores each skill on the shortlist from 0 to 1 by the pairs of a task, given as its stems in order.
pub fn scores(pool: &Pool<'_>, task: &[Code], shortlist: &[Scored], pool_size: usize) -> Vec<f32> {
    let pairs = TaskPairs::new(task);
    if pairs.repeats.is_empty() {
        return vec![0.0; shortlist.len()];
    }
    let counts: Vec<Vec<f32>> = shortlist
        .iter()
        .map(|skill| pool.leading_stems(skill.slot).and_then(|leading_stems| pairs.weighted_counts(&leading_stems)))
        .map(|counts| counts.unwrap_or_else(|| vec![0.0; pairs.repeats.len()]))
        .collect();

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

    fn weighted_counts(&self, leading_stems: &[u8]) -> Option<Vec<f32>> {
        let (header, codes) = leading_stems.split_at_checked(size_of::<PerField<u32>>())?;
        let lengths = PerField::<[u8; 4]>::try_from(header.as_chunks().0).ok()?.map(u32::from_le_bytes);
        let mut codes: &[Code] = codes.as_chunks().0;
        let mut counts = vec![0.0; self.repeats.len()];
        for (length, weight) in lengths.into_iter().zip(bm25::occurrence_weights(lengths)) {
            for pair in codes.split_off(..LEADING_STEMS.min(length as usize))?.array_windows::<2>() {
                let [low, high] = pair[0];
                if self.may_begin[0][usize::from(low)] & self.may_begin[1][usize::from(high)]
                    && let Some(&number) = self.numbers.get(pair)
                {
                    counts[number] += weight;
                }
            }
        }
        Some(counts)
    }
}
