//! Turns what speaks for each skill into calibrated probabilities: a softmax over the best skills and "none fits".
//!
//! The weights were fitted by maximum likelihood, on short and long tasks and on pools of 1 to 1,763 skills. They hold
//! only for these scores and this encoder: when either changes, fit them again with `tools/tuning/fit.py`.

/// Few of the fitted tasks were longer, so length beyond this earns no more confidence.
const MOST_STEMS: usize = 150;
/// With this many stems, a task is half way between short and long.
const EVEN_STEMS: f32 = 10.0;

/// What speaks for a skill, or what each of those things weighs.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Evidence {
    pub words: f32,
    pub pairs: f32,
    /// The part of the skill's name that the task has.
    pub name: f32,
    /// The task's similarity to the summary, to the two closest passages, and to the centre of all passages.
    pub summary: f32,
    pub closest: f32,
    pub centre: f32,
}

/// A short task seldom hits a skill's own words, and a long one says too much for one vector.
const SHORT: Evidence = Evidence { words: 3.91, pairs: 3.82, name: 0.0, summary: 13.3, closest: 8.31, centre: 8.28 };
const LONG: Evidence = Evidence { words: 17.3, pairs: 6.59, name: 2.45, summary: 4.5, closest: 3.66, centre: 1.6 };
/// How much further apart the shortest task's logits are set. With the fitted weights alone, short tasks were right
/// more often than the router said.
const SHARPENING: f32 = 0.4;

/// A longer task and a larger pool each give more chances of an accidental match.
struct NoneWeights {
    base: f32,
    per_log_stems: f32,
    per_shortness: f32,
    per_log_pool: f32,
    /// Added to the pool's size, or the skills of a tiny library would seem to fit any task.
    pool_padding: f32,
}

const NONE_BY_WORDS: NoneWeights =
    NoneWeights { base: 2.0, per_log_stems: 1.43, per_shortness: 0.0, per_log_pool: 0.9, pool_padding: 2.0 };
const NONE_WITH_MEANING: NoneWeights =
    NoneWeights { base: 14.4, per_log_stems: -2.94, per_shortness: -7.89, per_log_pool: 1.24, pool_padding: 8.0 };

/// What a skill's odds are multiplied by, for a task of middling length, if its pool is only a part of the `whole`.
pub fn odds_in_whole(uses_meaning: bool, part: usize, whole: usize) -> f64 {
    let none_logit = |pool_size| Calibration::new(uses_meaning, EVEN_STEMS as usize, pool_size).none_logit();
    f64::from(none_logit(part) - none_logit(whole)).exp()
}

pub struct Calibration {
    uses_meaning: bool,
    stems: f32,
    pool_size: f32,
}

impl Calibration {
    /// For a task with this many distinct stems.
    pub fn new(uses_meaning: bool, stems: usize, pool_size: usize) -> Self {
        Self { uses_meaning, stems: stems.clamp(1, MOST_STEMS) as f32, pool_size: pool_size as f32 }
    }

    /// Never negative. The roots are there because a gap between two high scores means less than one between low ones.
    pub fn skill_logit(&self, evidence: &Evidence) -> f32 {
        let Evidence { words, pairs, name, summary, closest, centre } = *evidence;
        if !self.uses_meaning {
            // The same score on a longer task is more evidence.
            return 13.0 * (words + 0.6 * pairs).sqrt() * self.stems.powf(0.25);
        }
        let weighed = |by: Evidence| {
            let by_words = by.words * words + by.pairs * pairs.sqrt() + by.name * name;
            by_words + by.summary * summary + by.closest * closest + by.centre * centre
        };
        self.sharpness() * (self.shortness() * weighed(SHORT) + (1.0 - self.shortness()) * weighed(LONG)).max(0.0)
    }

    pub fn none_logit(&self) -> f32 {
        let weights = if self.uses_meaning { NONE_WITH_MEANING } else { NONE_BY_WORDS };
        let fitted = weights.base
            + weights.per_log_stems * (self.stems + 2.0).ln()
            + weights.per_shortness * self.shortness()
            + weights.per_log_pool * (self.pool_size + weights.pool_padding).ln();
        self.sharpness() * fitted
    }

    fn sharpness(&self) -> f32 {
        if self.uses_meaning { 1.0 + SHARPENING * self.shortness().powi(3) } else { 1.0 }
    }

    /// From 1 for the shortest task towards 0.
    fn shortness(&self) -> f32 {
        EVEN_STEMS / (EVEN_STEMS + self.stems)
    }
}

/// Each skill's probability, and that of none.
pub fn softmax(skill_logits: &[f32], none_logit: f32) -> (Vec<f64>, f64) {
    let greatest = skill_logits.iter().copied().fold(none_logit, f32::max);
    let odds = |logit: f32| f64::from(logit - greatest).exp();
    let total = odds(none_logit) + skill_logits.iter().copied().map(odds).sum::<f64>();
    (skill_logits.iter().map(|&logit| odds(logit) / total).collect(), odds(none_logit) / total)
}
