//! Turns scores into calibrated probabilities: a softmax over the best skills and "none fits".
//!
//! Each set of weights was fitted by maximum likelihood, on short and long tasks and on pools of 1 to 1,763 skills.
//! They hold only for these scores: refit them when the scoring changes.

/// Few of the fitted tasks were longer, so length beyond this earns no more confidence.
const MOST_STEMS: usize = 150;

struct Weights {
    evidence: f32,
    /// The same score on a longer task is more evidence.
    length_exponent: f32,
    none_base: f32,
    /// A longer task and a larger pool each give more chances of an accidental match.
    none_per_log_stems: f32,
    none_per_log_pool: f32,
    /// Added to the pool's size, or the skills of a tiny library would seem to fit any task.
    pool_padding: f32,
}

const BY_WORDS: Weights = Weights {
    evidence: 13.0,
    length_exponent: 0.25,
    none_base: 2.0,
    none_per_log_stems: 1.43,
    none_per_log_pool: 0.9,
    pool_padding: 2.0,
};
const WITH_MEANING: Weights = Weights {
    evidence: 27.3,
    length_exponent: 0.066,
    none_base: 8.55,
    none_per_log_stems: 0.68,
    none_per_log_pool: 0.95,
    pool_padding: 8.0,
};

pub struct Calibration {
    weights: Weights,
    stems: f32,
    pool_size: f32,
}

impl Calibration {
    /// For a task with this many distinct stems.
    pub fn new(uses_meaning: bool, stems: usize, pool_size: usize) -> Self {
        let weights = if uses_meaning { WITH_MEANING } else { BY_WORDS };
        Self { weights, stems: stems.clamp(1, MOST_STEMS) as f32, pool_size: pool_size as f32 }
    }

    /// The root is there because a gap between two high scores means less than one between low scores.
    pub fn skill_logit(&self, score: f32) -> f32 {
        self.weights.evidence * score.sqrt() * self.stems.powf(self.weights.length_exponent)
    }

    pub fn none_logit(&self) -> f32 {
        let Weights { none_base, none_per_log_stems, none_per_log_pool, pool_padding, .. } = self.weights;
        none_base
            + none_per_log_stems * (self.stems + 2.0).ln()
            + none_per_log_pool * (self.pool_size + pool_padding).ln()
    }
}

/// Each skill's probability, and that of none.
pub fn softmax(skill_logits: &[f32], none_logit: f32) -> (Vec<f64>, f64) {
    let greatest = skill_logits.iter().copied().fold(none_logit, f32::max);
    let odds = |logit: f32| f64::from(logit - greatest).exp();
    let total = odds(none_logit) + skill_logits.iter().copied().map(odds).sum::<f64>();
    (skill_logits.iter().map(|&logit| odds(logit) / total).collect(), odds(none_logit) / total)
}
