//! Turns word scores into calibrated probabilities: a softmax over the best skills and "none fits".

pub struct Evidence<'a> {
    /// The best skills' word scores, best first.
    pub scores: &'a [f64],
    /// How many distinct stems the task has.
    pub task_terms: usize,
    pub pool_size: usize,
}

/// Each skill's probability, and that of none.
pub fn probabilities(evidence: &Evidence<'_>) -> (Vec<f64>, f64) {
    let length = (evidence.task_terms.max(1) as f64).ln();
    let size = (evidence.pool_size.max(1) as f64).ln();
    let skills: Vec<f64> = evidence.scores.iter().map(|score| 25.0 * score).collect();
    softmax(&skills, 2.5 - 0.6 * length + 0.7 * size)
}

fn softmax(skill_logits: &[f64], none_logit: f64) -> (Vec<f64>, f64) {
    let greatest = skill_logits.iter().copied().fold(none_logit, f64::max);
    let odds = |logit: f64| (logit - greatest).exp();
    let total = odds(none_logit) + skill_logits.iter().copied().map(odds).sum::<f64>();
    (skill_logits.iter().map(|&logit| odds(logit) / total).collect(), odds(none_logit) / total)
}
