//! A task, prepared for ranking.

use crate::words::for_each_word;
use crate::{Model, Vector, terms};

/// Words that join the steps of a task. Longer ones come first.
const STEP_SEPARATORS: &[&str] = &[
    " and then ",
    " and also ",
    " as well as ",
    " after that ",
    " then ",
    " and ",
    "; ",
    ". ",
    "? ",
    "\n",
    "。",
    "；",
    "然后",
];
/// With more parts than this, the text is one task told at length.
const MOST_PARTS: usize = 4;
/// A lone word after "and" is the end of a list, not a step.
const LEAST_STEMS_IN_PART: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub(crate) text: String,
    pub(crate) vector: Option<Vector>,
    /// The same for texts that differ only in case, accents and punctuation.
    pub(crate) verbatim: Option<String>,
    /// Sorted and distinct.
    pub(crate) stems: Vec<String>,
}

impl Task {
    /// Embeds the text, which takes milliseconds, if there is a model and it can read the script.
    ///
    /// A task without a vector, for whatever reason, is ranked by its words.
    pub fn new(text: &str, model: Option<&Model>) -> Self {
        let vector = model.filter(|_| is_readable_by_model(text)).and_then(|model| model.embed_task(text).ok());
        Self::with_vector(text, vector)
    }

    /// A task whose vector was kept from before.
    pub fn with_vector(text: &str, vector: Option<Vector>) -> Self {
        Self { text: text.to_owned(), vector, verbatim: terms::verbatim(text), stems: stems(text) }
    }

    pub fn vector(&self) -> Option<&Vector> {
        self.vector.as_ref()
    }

    pub(crate) fn shared_stems(&self, other: &Self) -> usize {
        self.stems.iter().filter(|stem| other.stems.binary_search(stem).is_ok()).count()
    }

    /// Dice's coefficient, given how many stems the two share.
    pub(crate) fn dice(&self, other: &Self, shared: usize) -> f32 {
        2.0 * shared as f32 / (self.stems.len() + other.stems.len()).max(1) as f32
    }

    /// The steps of a task that seems to have a few, each as a task of its own.
    pub fn parts(&self, model: Option<&Model>) -> Vec<Self> {
        let mut parts = vec![self.text.as_str()];
        for separator in STEP_SEPARATORS {
            parts = parts.into_iter().flat_map(|part| part.split(separator)).collect();
        }
        parts.retain(|part| stems(part).len() >= LEAST_STEMS_IN_PART);
        if !(2..=MOST_PARTS).contains(&parts.len()) {
            return Vec::new();
        }
        parts.into_iter().map(|part| Self::new(part, model)).collect()
    }
}

/// Whether most words are in the Latin alphabet. To the model, all texts in another script look alike.
pub fn is_readable_by_model(text: &str) -> bool {
    let (mut latin, mut other) = (0, 0);
    for_each_word(text, |word, _| if word.is_ascii() { latin += 1 } else { other += 1 });
    latin > other
}

fn stems(text: &str) -> Vec<String> {
    let mut stems = Vec::new();
    for_each_word(text, |word, _| stems.extend((!terms::is_stop_word(word)).then(|| terms::stem(word).into_owned())));
    stems.sort_unstable();
    stems.dedup();
    stems
}
