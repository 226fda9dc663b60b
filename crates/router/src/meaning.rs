//! Blends what a task means with the words that it uses.

use crate::pool::{Pool, Scored, Slot};
use crate::{Query, Vector, Vectors};

/// With this many stems, meaning and words count the same. A shorter task is less likely to hit a skill's own words.
const EVEN_STEMS: f32 = 10.0;
const LEAST_MEANING_SHARE: f32 = 0.3;
/// The summary's part of a skill's similarity. The rest goes to its two closest passages.
const SUMMARY_SHARE: f32 = 0.4;

pub struct MeaningScorer<'a> {
    task: &'a Vector,
    vectors: &'a Vectors,
    stems: f32,
    /// The task's similarity to each summary, by slot.
    summaries: Vec<Option<f32>>,
}

impl<'a> MeaningScorer<'a> {
    /// Compares the task with every admitted summary, unless too few are embedded to go by.
    pub fn compare(pool: &mut Pool<'_>, query: &Query<'a>, stems: usize) -> Option<Self> {
        let (task, vectors) = (query.task.vector()?, query.vectors?);
        let members = pool.members();
        let mut summaries = vec![None; pool.slots()];
        for &(slot, key) in &members {
            summaries[slot] = vectors.summary(key);
        }
        let summaries = task.similarities(&summaries);
        let is_enough = 2 * summaries.iter().flatten().count() >= members.len();
        is_enough.then_some(Self { task, vectors, stems: stems.max(1) as f32, summaries })
    }

    /// Every skill's score from its words and summary, by slot.
    pub fn rough_scores(&self, word_scores: &[f32]) -> Vec<f32> {
        let score = |(slot, &word_score)| self.blend(word_score, self.summary_similarity(slot, word_score));
        word_scores.iter().enumerate().map(score).collect()
    }

    /// A skill's score with its sections read too.
    pub fn score(&self, skill: &Scored, word_score: f32) -> f32 {
        let summary = self.summary_similarity(skill.slot, word_score);
        let sections = self.vectors.sections(skill.key);
        let mut closest: Vec<f32> = sections.iter().map(|it| it.similarity(self.task)).chain([summary]).collect();
        closest.sort_unstable_by(|a, b| b.total_cmp(a));
        closest.truncate(2);
        let passages = closest.iter().sum::<f32>() / closest.len() as f32;
        self.blend(word_score, SUMMARY_SHARE * summary + (1.0 - SUMMARY_SHARE) * passages)
    }

    /// A skill that is not embedded yet gets a guess from its words, since zero would bury it.
    fn summary_similarity(&self, slot: Slot, word_score: f32) -> f32 {
        match self.summaries[slot] {
            Some(similarity) => similarity,
            None if word_score > 0.0 => (0.15 + 0.22 * word_score * self.stems.sqrt()).min(0.55),
            None => 0.0,
        }
    }

    fn blend(&self, word_score: f32, similarity: f32) -> f32 {
        let meaning_share = (EVEN_STEMS / (EVEN_STEMS + self.stems)).max(LEAST_MEANING_SHARE);
        ((1.0 - meaning_share) * word_score + meaning_share * similarity).max(0.0)
    }
}
