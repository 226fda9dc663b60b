//! Chooses several skills for one task.
//!
//! In a route, skills compete for one probability. Here each is weighed alone against "none fits".

use crate::pool::Pool;
use crate::{Query, Task, confidence, rank};

/// How far a skill may trail the best one, in logits.
const GREATEST_GAP: f32 = 3.0;
/// A skill is as likely to fit as not.
const LEAST_RELEVANCE: f64 = 0.5;
/// A part was cut out by rule of thumb and has lost its context, so it must be clearer.
const LEAST_RELEVANCE_TO_PART: f64 = 0.65;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recommendation {
    pub key: u64,
    /// From 0.5 to 1, for the task or for the part that the skill serves. It is not a calibrated probability.
    pub relevance: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    /// Best first.
    pub skills: Vec<Recommendation>,
    /// As in a [`Ranking`](crate::Ranking) of the whole task.
    pub used_meaning: bool,
}

pub fn recommend(pool: &mut Pool<'_>, query: &Query<'_>, parts: &[Task]) -> Selection {
    let logits = rank::compute_logits(pool, query);
    let for_whole = relevant(&logits);
    let for_parts = parts
        .iter()
        .filter_map(|task| relevant(&rank::compute_logits(pool, &Query { task, ..*query })).into_iter().next());
    let for_parts = for_parts.filter(|best| best.relevance >= LEAST_RELEVANCE_TO_PART);

    // When the limit is tight, a part's best skill matters more than the whole task's runners-up.
    let mut chosen: Vec<Recommendation> = Vec::new();
    for skill in for_whole.first().copied().into_iter().chain(for_parts).chain(for_whole.iter().copied()) {
        if chosen.len() < query.limit && chosen.iter().all(|earlier| earlier.key != skill.key) {
            chosen.push(skill);
        }
    }
    chosen.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
    Selection { skills: chosen, used_meaning: logits.used_meaning }
}

fn relevant(logits: &rank::Logits) -> Vec<Recommendation> {
    let least_logit = logits.skills.first().map_or(0.0, |best| best.score - GREATEST_GAP);
    let close = logits.skills.iter().take_while(|skill| skill.score >= least_logit);
    let relevance = |logit| 1.0 - confidence::softmax(&[logit], logits.none).1;
    let weighed = close.map(|skill| Recommendation { key: skill.key, relevance: relevance(skill.score) });
    weighed.take_while(|skill| skill.relevance >= LEAST_RELEVANCE).collect()
}
