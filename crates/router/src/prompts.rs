//! Judges whether a prompt is a task at all, rather than a reply, a question about the work so far, or a tiny edit.
//!
//! It is a logistic regression on the prompt's vector and length. `tools/tuning` fits it, for one encoder.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::Task;

#[derive(Default, Deserialize)]
struct Weights {
    base: f32,
    per_log_word: f32,
    most_words: usize,
    direction: Vec<f32>,
}

impl Task {
    /// The chance that this is work which a skill could guide. None without a vector.
    pub fn chance_of_being_a_task(&self) -> Option<f64> {
        static WEIGHTS: LazyLock<Weights> =
            LazyLock::new(|| serde_json::from_str(include_str!("prompts.json")).unwrap_or_default());
        let words = self.text.split_whitespace().take(WEIGHTS.most_words).count() as f32;
        let logit = WEIGHTS.base + WEIGHTS.per_log_word * words.ln_1p() + self.vector()?.along(&WEIGHTS.direction);
        Some(1.0 / (1.0 + f64::from(-logit).exp()))
    }
}
