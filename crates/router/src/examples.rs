//! Example tasks: the owner's word that a task, and others like it, belong to a skill.
//!
//! They stay out of the word index, so that they cannot move the scores of unrelated tasks.

use foldhash::HashMap;
use skilltree_model::Route;

use crate::pool::{Pool, Scored};
use crate::rank::{self, Logits};
use crate::{Query, Task, pairs};

/// How far ahead of all else, in logits, an example puts its skill for a close paraphrase and for the same task.
const PARAPHRASE_LEAD: f32 = 3.0;
const SAME_TASK_LEAD: f32 = 6.0;
/// A paraphrase may speak for the overruled skill by this many logits more than the example itself did.
const TOLERANCE: f32 = 2.0;
/// Each costs a ranking of its own.
const MOST_CHECKED: usize = 4;
/// A skill with this probability has evidence of its own, which an example may not simply override.
const LIKELY: f64 = 0.3;

#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// The skill that is right for the task.
    pub key: u64,
    pub task: Task,
}

/// The examples that are like a task.
pub struct Pulls<'a> {
    /// Strongest first, each with how much of the way to the lead it pulls its skill.
    examples: Vec<(&'a Example, f32)>,
    is_same_task: bool,
}

impl<'a> Pulls<'a> {
    pub fn new(query: &Query<'a>) -> Self {
        let task = query.task;
        let admitted = query.examples.iter().filter(|example| (query.admits)(example.key));
        if let Some(newest) = admitted.clone().rfind(|it| it.task.is_same(task)) {
            return Self { examples: vec![(newest, 1.0)], is_same_task: true };
        }
        let mut examples: Vec<_> = admitted.map(|it| (it, task.likeness(&it.task))).filter(|it| it.1 > 0.0).collect();
        examples.sort_by(|a, b| b.1.total_cmp(&a.1));
        Self { examples, is_same_task: false }
    }

    pub fn is_for(&self, key: u64) -> bool {
        self.examples.iter().any(|(example, _)| example.key == key)
    }

    /// Raises the logits of the examples' skills, keeps the best first, and returns those raised.
    pub fn apply(mut self, pool: &mut Pool<'_>, query: &Query<'_>, logits: &mut Logits) -> Vec<u64> {
        if self.examples.is_empty() {
            return Vec::new();
        }
        if !self.is_same_task {
            let likely: Vec<(Scored, f64)> =
                logits.skills.iter().copied().zip(logits.probabilities().0).filter(|it| it.1 >= LIKELY).collect();
            let mut checks = 0..MOST_CHECKED;
            self.examples.retain(|&(example, pull)| {
                likely.iter().filter(|(rival, _)| rival.key != example.key).all(|&(rival, probability)| {
                    (pull >= 1.0 || probability < Route::GATE)
                        && checks.next().is_some()
                        && overrules(pool, query, logits, example, rival)
                })
            });
        }
        // The strongest comes last, and so stays.
        let pulls: HashMap<u64, f32> = self.examples.iter().rev().map(|(it, pull)| (it.key, *pull)).collect();
        let Logits { skills, none, .. } = logits;
        let lead = if self.is_same_task { SAME_TASK_LEAD } else { PARAPHRASE_LEAD };
        let goal = skills.first().map_or(*none, |best| best.score.max(*none)) + lead;
        for (slot, key) in pool.members() {
            let Some(pull) = pulls.get(&key) else { continue };
            // Skills beyond the shortlist score nothing whether listed or not, so the limit has no effect here.
            let own = skills.iter().position(|skill| skill.key == key).map_or(0.0, |at| skills.remove(at).score);
            skills.push(Scored { slot, key, score: own + pull * (goal - own) });
        }
        skills.sort_by(|a, b| b.score.total_cmp(&a.score));
        pulls.into_keys().collect()
    }
}

/// Whether an example may take a task from a skill that is likely for it.
///
/// The owner overruled what the example's own task said for that skill. A task that says more for it is another task.
fn overrules(pool: &mut Pool<'_>, query: &Query<'_>, logits: &Logits, example: &Example, rival: Scored) -> bool {
    let stems = pool.leading_stems(rival.slot);
    let [name, description, notes, _] = stems.fields();
    let mut added = query.task.stems.iter().filter(|stem| !example.task.stems.contains(stem));
    if added.any(|stem| [name, description, notes].iter().any(|field| field.contains(&pairs::code(stem)))) {
        return false;
    }
    let lead = |logits: &Logits| logits.of(rival.key) - logits.of(example.key);
    lead(logits)
        <= lead(&rank::compute_logits(pool, &Query { task: &example.task, examples: &[], ..*query })) + TOLERANCE
}
