//! Turns word scores into calibrated probabilities: a softmax over the best skills and "none fits".
//!
//! The four weights were fitted together by maximum likelihood, on short and long tasks and on pools of 1 to 1,763
//! skills. They hold only for these scores: refit them when the scoring changes.

const EVIDENCE_WEIGHT: f64 = 13.0;
const NONE_BASE: f64 = 2.0;
/// A longer task and a larger pool each give more chances of an accidental match.
const NONE_PER_LOG_STEMS: f64 = 1.43;
const NONE_PER_LOG_POOL: f64 = 0.9;
/// Few of the fitted tasks were longer, so length beyond this earns no more confidence.
const MOST_STEMS: usize = 150;

/// Each skill's probability and that of none, for a task with this many distinct stems.
pub fn probabilities(scores: &[f64], stems: usize, pool_size: usize) -> (Vec<f64>, f64) {
    let stems = stems.clamp(1, MOST_STEMS) as f64;
    // A score is a share of the task, and the same share of a longer task is more evidence.
    let skills: Vec<f64> = scores.iter().map(|score| EVIDENCE_WEIGHT * (score * stems.sqrt()).sqrt()).collect();
    let none = NONE_BASE + NONE_PER_LOG_STEMS * (stems + 2.0).ln() + NONE_PER_LOG_POOL * (pool_size as f64 + 2.0).ln();
    softmax(&skills, none)
}

fn softmax(skill_logits: &[f64], none_logit: f64) -> (Vec<f64>, f64) {
    let greatest = skill_logits.iter().copied().fold(none_logit, f64::max);
    let odds = |logit: f64| (logit - greatest).exp();
    let total = odds(none_logit) + skill_logits.iter().copied().map(odds).sum::<f64>();
    (skill_logits.iter().map(|&logit| odds(logit) / total).collect(), odds(none_logit) / total)
}
