//! One query's view of the index: the live, admitted skills and nothing else.
//!
//! Queries read only through this, so a refused skill cannot affect a result, even by making a word less rare.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::pairs::LeadingStems;
use crate::segment::Segment;

/// A skill's number for the length of one query.
pub type Slot = usize;

/// A skill that has a term, and how much the term says about it.
#[derive(Clone, Copy)]
pub struct TermMatch {
    slot: u32,
    pub impact: f32,
}

impl TermMatch {
    pub fn slot(self) -> Slot {
        self.slot as Slot
    }
}

#[derive(Clone, Copy)]
pub struct Scored {
    pub slot: Slot,
    pub key: u64,
    pub score: f32,
}

impl Scored {
    /// Best first. Ties go to the lower key, which does not depend on how the index is laid out.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        other.score.total_cmp(&self.score).then(self.key.cmp(&other.key))
    }
}

pub struct Pool<'a> {
    /// Each segment, after the slot of its first skill.
    segments: Vec<(Slot, &'a Segment)>,
    admits: &'a dyn Fn(u64) -> bool,
    /// Filled in as skills come up, so that `admits` is asked once at most about each.
    is_member: Vec<Option<bool>>,
    is_damaged: &'a AtomicBool,
}

impl<'a> Pool<'a> {
    pub fn new(
        segments: impl Iterator<Item = &'a Segment>,
        admits: &'a dyn Fn(u64) -> bool,
        is_damaged: &'a AtomicBool,
    ) -> Self {
        let mut slots = 0;
        let mut placed = Vec::new();
        for segment in segments {
            placed.push((slots, segment));
            slots += segment.keys().len();
        }
        Self { segments: placed, admits, is_member: vec![None; slots], is_damaged }
    }

    pub fn slots(&self) -> usize {
        self.is_member.len()
    }

    /// Every skill's slot and key.
    pub fn members(&mut self) -> Vec<(Slot, u64)> {
        let mut members = Vec::with_capacity(self.slots());
        for source in 0..self.segments.len() {
            let (first, segment) = self.segments[source];
            let skills = (first..).zip(segment.keys().iter().copied());
            members.extend(skills.filter(|(slot, _)| self.is_member(first, segment, slot - first)));
        }
        members
    }

    pub fn matches(&mut self, term: &str) -> Vec<TermMatch> {
        let mut matches = Vec::new();
        for source in 0..self.segments.len() {
            if let Some(position) = self.segments[source].1.terms().position(term) {
                self.collect(source, position, &mut matches);
            }
        }
        matches
    }

    /// Calls `visit` with the matches of each wanted term that begins with `prefix`, perhaps in several parts.
    ///
    /// Terms are passed without their kind.
    pub fn scan(
        &mut self,
        prefix: &str,
        is_wanted: impl Fn(&str) -> bool,
        mut visit: impl FnMut(&'a str, &[TermMatch]),
    ) {
        let mut matches = Vec::new();
        for source in 0..self.segments.len() {
            for (position, term) in self.segments[source].1.terms().starting_with(prefix) {
                let Some(word) = term.get(1..).filter(|word| is_wanted(word)) else { continue };
                matches.clear();
                self.collect(source, position, &mut matches);
                if !matches.is_empty() {
                    visit(word, &matches);
                }
            }
        }
    }

    /// The best skills by `scores`, which is by slot, leaving out those that score nothing.
    pub fn best(&self, scores: &[f32], limit: usize) -> Vec<Scored> {
        let mut best: Vec<Scored> = Vec::new();
        let mut least = f32::MIN_POSITIVE;
        for &(first, segment) in &self.segments {
            for (ordinal, (&score, &key)) in scores[first..].iter().zip(segment.keys()).enumerate() {
                if score >= least {
                    best.push(Scored { slot: first + ordinal, key, score });
                    if best.len() / 2 > limit {
                        least = best.select_nth_unstable_by(limit, Scored::order).1.score;
                        best.truncate(limit);
                    }
                }
            }
        }
        best.sort_unstable_by(Scored::order);
        best.truncate(limit);
        best
    }

    /// Empty if the index is damaged.
    pub fn leading_stems(&self, slot: Slot) -> LeadingStems<'a> {
        let segment = self.segments.iter().rfind(|(first, _)| *first <= slot);
        let stems = segment.and_then(|(first, segment)| self.note_damage(segment.leading_stems(slot - first)));
        LeadingStems(stems.unwrap_or_default())
    }

    fn collect(&mut self, source: usize, term: usize, matches: &mut Vec<TermMatch>) {
        let (first, segment) = self.segments[source];
        let read = segment.for_each_posting(term, |posting| {
            let ordinal = posting.ordinal();
            if self.is_member(first, segment, ordinal) {
                matches.push(TermMatch { slot: (first + ordinal) as u32, impact: posting.impact() });
            }
        });
        self.note_damage(read);
    }

    fn is_member(&mut self, first: Slot, segment: &Segment, ordinal: usize) -> bool {
        let ask = || segment.is_live(ordinal) && (self.admits)(segment.keys()[ordinal]);
        *self.is_member[first + ordinal].get_or_insert_with(ask)
    }

    fn note_damage<T>(&self, read: io::Result<T>) -> Option<T> {
        read.inspect_err(|_| self.is_damaged.store(true, Ordering::Relaxed)).ok()
    }
}
