//! A task, prepared for ranking.

use std::ops::Range;

use crate::language::{self, Language};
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
/// From where two tasks start to be alike to where they are close paraphrases: in meaning, and in shared stems.
const ALIKE_IN_MEANING: Range<f32> = 0.54..0.7;
const ALIKE_IN_WORDS: Range<f32> = 0.3..0.6;

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub(crate) text: String,
    pub(crate) vector: Option<Vector>,
    /// The same for texts that differ only in case, accents and punctuation.
    pub(crate) verbatim: Option<String>,
    /// Sorted and distinct.
    pub(crate) stems: Vec<String>,
    language: Option<Language>,
}

impl Task {
    /// Embeds the text, which takes milliseconds, if there is a model and it can read the language.
    ///
    /// A task without a vector, for whatever reason, is ranked by its words.
    pub fn new(text: &str, model: Option<&Model>) -> Self {
        let task = Self::with_stored_vector(text, &[]);
        // A text without a word lies a little near everything.
        let model = model.filter(|_| task.verbatim.is_some() && language::is_readable(task.language));
        Self { vector: model.and_then(|model| model.embed_task(text).ok()), ..task }
    }

    /// A task whose [`Self::stored_vector`] was kept. That of another encoder counts as none.
    pub fn with_stored_vector(text: &str, stored: &[u8]) -> Self {
        let (vector, language) =
            (stored.strip_prefix(&[Vector::ENCODER]).and_then(Vector::from_bytes), Language::of(text));
        Self { text: text.to_owned(), vector, verbatim: terms::verbatim(text), stems: stems(text, language), language }
    }

    /// The encoder's number, then the vector if the model could read the task.
    pub fn stored_vector(&self) -> Vec<u8> {
        [Vector::ENCODER].into_iter().chain(self.vector.iter().flat_map(Vector::to_bytes)).collect()
    }

    /// Whether a stored vector is this encoder's. If not, the task must be embedded again.
    pub fn is_current(stored: &[u8]) -> bool {
        stored.strip_prefix(&[Vector::ENCODER]).is_some_and(|vector| matches!(vector.len(), 0 | Vector::BYTES))
    }

    /// None if nothing tells, as with a few keywords.
    pub fn language(&self) -> Option<Language> {
        self.language
    }

    /// Whether the two differ at most in case, accents and punctuation.
    pub fn is_same(&self, other: &Self) -> bool {
        self.verbatim.is_some() && self.verbatim == other.verbatim
    }

    /// From 0 for unrelated tasks to 1 for close paraphrases.
    pub fn likeness(&self, other: &Self) -> f32 {
        self.likeness_within(ALIKE_IN_MEANING, other)
    }

    /// The same, from 0 to 1 over this range of cosines.
    pub(crate) fn likeness_within(&self, cosines: Range<f32>, other: &Self) -> f32 {
        let (measure, Range { start, end }) = match self.vector().zip(other.vector()) {
            _ if self.is_same(other) => return 1.0,
            Some((own, other)) => (own.similarity(other), cosines),
            // One shared stem is chance, however short the tasks.
            None if self.shared_stems(other) < 2 => return 0.0,
            None => (self.dice(other, self.shared_stems(other)), ALIKE_IN_WORDS),
        };
        ((measure - start) / (end - start)).clamp(0.0, 1.0)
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
        parts.retain(|part| stems(part, self.language).len() >= LEAST_STEMS_IN_PART);
        if !(2..=MOST_PARTS).contains(&parts.len()) {
            return Vec::new();
        }
        parts.into_iter().map(|part| Self::new(part, model)).collect()
    }
}

/// Whether a word says nothing about the subject of a text in this language.
pub fn is_stop_word(word: &str, language: Option<Language>) -> bool {
    terms::is_stop_word(word) || language.is_some_and(|language| language.is_stop_word(word))
}

fn stems(text: &str, language: Option<Language>) -> Vec<String> {
    let mut stems = Vec::new();
    for_each_word(text, |word, _| {
        stems.extend((!is_stop_word(word, language)).then(|| terms::stem(word).into_owned()))
    });
    stems.sort_unstable();
    stems.dedup();
    stems
}
