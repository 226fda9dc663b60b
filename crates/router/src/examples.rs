//! Example tasks: the owner's word that a task, and others like it, belong to a skill.
//!
//! They stay out of the word index, so that they cannot move the scores of unrelated tasks.

use std::ops::Range;

use foldhash::HashMap;

use crate::pool::{Pool, Scored};
use crate::{Query, Task};

/// From where an example starts to count to where it decides: in similarity of meaning, and in shared stems.
const ALIKE_IN_MEANING: Range<f32> = 0.55..0.75;
const ALIKE_IN_WORDS: Range<f32> = 0.3..0.6;
/// How far ahead of all else, in logits, an example puts its skill for a close paraphrase and for the same task.
const PARAPHRASE_LEAD: f32 = 3.0;
const SAME_TASK_LEAD: f32 = 6.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// The skill that is right for the task.
    pub key: u64,
    pub task: Task,
}

/// Raises the logits of skills that have an example like the task, keeps the best first, and returns those raised.
pub fn boost(pool: &mut Pool<'_>, query: &Query<'_>, skills: &mut Vec<Scored>, none: f32) -> Vec<u64> {
    let (pulls, lead) = pulls(query);
    if pulls.is_empty() {
        return Vec::new();
    }
    let goal = skills.first().map_or(none, |best| best.score.max(none)) + lead;
    for (slot, key) in pool.members() {
        let Some(pull) = pulls.get(&key) else { continue };
        // Skills beyond the shortlist score nothing whether listed or not, so the limit has no effect here.
        let own = skills.iter().position(|skill| skill.key == key).map_or(0.0, |at| skills.remove(at).score);
        skills.push(Scored { slot, key, score: own + pull * (goal - own) });
    }
    skills.sort_by(|a, b| b.score.total_cmp(&a.score));
    pulls.into_keys().collect()
}

/// How much of the way to the lead each skill is pulled, and that lead.
fn pulls(query: &Query<'_>) -> (HashMap<u64, f32>, f32) {
    let task = query.task;
    let admitted = query.examples.iter().filter(|example| (query.admits)(example.key));
    if let Some(newest) = admitted.clone().rfind(|it| task.verbatim.is_some() && it.task.verbatim == task.verbatim) {
        return (HashMap::from_iter([(newest.key, 1.0)]), SAME_TASK_LEAD);
    }
    let mut pulls = HashMap::default();
    for (key, pull) in admitted.map(|it| (it.key, likeness(task, &it.task))).filter(|(_, pull)| *pull > 0.0) {
        pulls.entry(key).and_modify(|strongest| *strongest = pull.max(*strongest)).or_insert(pull);
    }
    (pulls, PARAPHRASE_LEAD)
}

/// From 0 for unrelated tasks to 1 for close paraphrases.
fn likeness(task: &Task, example: &Task) -> f32 {
    let (measure, Range { start, end }) = match task.vector().zip(example.vector()) {
        Some((task, example)) => (task.similarity(example), ALIKE_IN_MEANING),
        // One shared stem is chance, however short the tasks.
        None if task.shared_stems(example) < 2 => return 0.0,
        None => (task.dice(example, task.shared_stems(example)), ALIKE_IN_WORDS),
    };
    ((measure - start) / (end - start)).clamp(0.0, 1.0)
}
