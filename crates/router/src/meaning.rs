//! Compares what a task means with what each skill says.

use crate::confidence::Evidence;
use crate::pool::{Pool, Scored, Slot};
use crate::{Query, Vector, Vectors};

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

    /// What a skill's summary says, standing in for all of its passages.
    pub fn rough_evidence(&self, slot: Slot, words: f32) -> Evidence {
        let summary = match self.summaries[slot] {
            Some(similarity) => similarity,
            // A skill that is not embedded yet gets a guess from its words, since zero would bury it.
            None if words > 0.0 => (0.15 + 0.18 * words * self.stems.sqrt()).min(0.5),
            None => 0.0,
        };
        Evidence { words, summary, closest: summary, centre: summary, ..Evidence::default() }
    }

    /// The same with its sections read too.
    pub fn evidence(&self, skill: &Scored, words: f32) -> Evidence {
        let rough = self.rough_evidence(skill.slot, words);
        let Some(summary) = self.vectors.summary(skill.key) else { return rough };
        let sections = self.vectors.sections(skill.key);
        let passages = || sections.iter().chain([summary]);
        let mut closest: Vec<f32> = passages().map(|passage| passage.similarity(self.task)).collect();
        closest.sort_unstable_by(|a, b| b.total_cmp(a));
        let centre = closest.iter().sum::<f32>() / Vector::length_of_sum(passages());
        closest.truncate(2);
        Evidence { closest: closest.iter().sum::<f32>() / closest.len() as f32, centre, ..rough }
    }
}
