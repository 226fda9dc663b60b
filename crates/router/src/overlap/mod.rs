//! Finds the skills that copy one another or claim the same tasks, without comparing every pair.
//!
//! Each round sorts the skills by a key that alike ones tend to share, and compares each with its next few neighbours.

mod claims;
mod sketch;

use self::claims::Claims;
pub use self::sketch::Sketch;
use crate::Vector;

const NEIGHBOURS: usize = 4;
/// From where two descriptions claim the same tasks: by words and meaning, and by words alone.
const ALIKE: f32 = 0.5;
const ALIKE_IN_WORDS: f32 = 0.4;

/// What is compared of a skill.
pub struct Likeness<'a> {
    /// Its name, description and routing notes.
    pub claim: [&'a str; 3],
    pub sketch: &'a Sketch,
    pub vector: Option<Vector>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    /// Positions among the skills, the lower first.
    pub skills: [usize; 2],
    pub is_duplicate: bool,
    /// Of the texts of duplicates, and otherwise of the claims.
    pub likeness: f32,
}

/// Pairs each skill with its closest duplicate, and with its closest rival, if it has any that it `may_meet`.
///
/// A hundred copies thus give fewer than a hundred pairs. Duplicates come first, and the closest first.
pub fn overlaps(skills: &[Likeness<'_>], may_meet: &dyn Fn(usize, usize) -> bool) -> Vec<Pair> {
    let shared_text = |a: usize, b: usize| skills[a].sketch.duplicates(skills[b].sketch);
    let band = |skill: usize, round| skills[skill].sketch.band(round);
    let duplicates = closest(skills.len(), Sketch::BANDS, band, |a, b| shared_text(a, b).filter(|_| may_meet(a, b)));

    let claims = Claims::of(skills.iter().map(|skill| skill.claim));
    let shared_claim = |a: usize, b: usize| {
        let words = claims.likeness(a, b);
        let (likeness, least) = match skills[a].vector.as_ref().zip(skills[b].vector.as_ref()) {
            Some((first, second)) => (words.midpoint(first.similarity(second)), ALIKE),
            None => (words, ALIKE_IN_WORDS),
        };
        (likeness >= least && shared_text(a, b).is_none() && may_meet(a, b)).then_some(likeness.min(1.0))
    };
    let rivals = closest(skills.len(), Claims::ROUNDS, |skill, round| claims.key(skill, round), shared_claim);

    let pair = |is_duplicate| move |(skills, likeness)| Pair { skills, is_duplicate, likeness };
    duplicates.into_iter().map(pair(true)).chain(rivals.into_iter().map(pair(false))).collect()
}

fn closest(
    count: usize,
    rounds: usize,
    key: impl Fn(usize, usize) -> u64,
    likeness: impl Fn(usize, usize) -> Option<f32>,
) -> Vec<([usize; 2], f32)> {
    let mut best: Vec<Option<([usize; 2], f32)>> = vec![None; count];
    for round in 0..rounds {
        let mut order: Vec<(u64, usize)> = (0..count).map(|skill| (key(skill, round), skill)).collect();
        order.sort_unstable();
        for (place, &(_, a)) in order.iter().enumerate() {
            for &(_, b) in order[place + 1..].iter().take(NEIGHBOURS) {
                let Some(likeness) = likeness(a, b) else { continue };
                for skill in [a, b] {
                    if best[skill].is_none_or(|(_, best)| likeness > best) {
                        best[skill] = Some(([a.min(b), a.max(b)], likeness));
                    }
                }
            }
        }
    }
    let mut pairs: Vec<_> = best.into_iter().flatten().collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    pairs.dedup_by_key(|pair| pair.0);
    pairs
}

/// SplitMix64's finish. Sketches are saved, so hashes must be the same in every build.
const fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
