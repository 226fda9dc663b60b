//! Scores skills by a task's words. A score is about the share of the task that a skill covers.

use foldhash::HashMap;

use crate::pool::{Pool, Scored, Slot, TermMatch};
use crate::terms::{self, Kind};
use crate::words::for_each_word;
use crate::{bm25, pairs, rarity, typos};

const DECIDING_WORDS: usize = 5;
/// What a corrected word counts for. The word may have been right, and merely new to the library.
const CORRECTION_TRUST: f32 = 0.6;
/// Bounds the work on a long task, in which single words hardly matter.
const MOST_CORRECTIONS: usize = 16;

/// How words are scored.
pub struct WordWeights {
    saturation: f32,
    pair_weight: f32,
}

impl WordWeights {
    pub const ALONE: Self = Self { saturation: bm25::WORD_SATURATION, pair_weight: 0.6 };
    /// Meaning already tells what a skill is mainly about, which leaves words to tell whether it has the task's terms.
    pub const BESIDE_MEANING: Self = Self { saturation: 3.0, pair_weight: 1.2 };
}

/// A task's words, looked up.
pub struct WordScorer {
    /// One for each stem, in order of appearance.
    terms: Vec<Term>,
    /// Every stem in order, repeats included.
    codes: Vec<pairs::Code>,
    pool_size: usize,
}

struct Term {
    typed: String,
    stem: String,
    repeats: u32,
    trust: f32,
    matches: Vec<TermMatch>,
}

impl WordScorer {
    pub fn read(pool: &mut Pool<'_>, text: &str, pool_size: usize) -> Self {
        let mut task = Self { terms: Vec::new(), codes: Vec::new(), pool_size };
        let mut numbers: HashMap<String, usize> = HashMap::default();
        let mut corrections_left = MOST_CORRECTIONS;
        for_each_word(text, |word, typed| {
            if terms::is_stop_word(word) {
                return;
            }
            let number = *numbers.entry(terms::stem(word).into_owned()).or_insert_with_key(|stem| {
                let mut term = Term::look_up(pool, stem, typed);
                if term.matches.is_empty() && corrections_left > 0 {
                    corrections_left -= 1;
                    if let Some(correction) = typos::correct(pool, word) {
                        term = Term { trust: CORRECTION_TRUST, ..Term::look_up(pool, &terms::stem(correction), typed) };
                    }
                }
                task.terms.push(term);
                task.terms.len() - 1
            });
            task.terms[number].repeats += 1;
            task.codes.push(pairs::code(&task.terms[number].stem));
        });
        task
    }

    /// How many distinct stems the task has.
    pub fn stems(&self) -> usize {
        self.terms.len()
    }

    /// Every skill's score for single words, by slot.
    pub fn scores(&self, pool: &Pool<'_>, weights: &WordWeights) -> Vec<f32> {
        let total_weight: f32 = self.terms.iter().map(|term| term.weight(self.pool_size)).sum();
        let mut scores = vec![0.0; pool.slots()];
        for term in &self.terms {
            let share = term.trust * term.weight(self.pool_size) / total_weight;
            for found in &term.matches {
                scores[found.slot()] += share * bm25::resaturate(found.impact, weights.saturation);
            }
        }
        scores
    }

    /// What word pairs add for each skill on a shortlist.
    pub fn pair_scores(&self, pool: &Pool<'_>, shortlist: &[Scored], weights: &WordWeights) -> Vec<f32> {
        pairs::scores(pool, &self.codes, shortlist, self.pool_size)
            .into_iter()
            .map(|score| weights.pair_weight * score)
            .collect()
    }

    pub fn deciding_words(&self, slot: Slot) -> Vec<String> {
        let contribution = |term: &Term| {
            let found = term.matches.iter().find(|found| found.slot() == slot)?;
            Some(term.trust * term.weight(self.pool_size) * found.impact)
        };
        let mut words: Vec<_> = self.terms.iter().filter_map(|term| Some((contribution(term)?, &term.typed))).collect();
        words.sort_by(|a, b| b.0.total_cmp(&a.0));
        words.into_iter().take(DECIDING_WORDS).map(|(_, typed)| typed.clone()).collect()
    }
}

impl Term {
    fn look_up(pool: &mut Pool<'_>, stem: &str, typed: &str) -> Self {
        let matches = pool.matches(&Kind::Stem.term(stem));
        Self { typed: typed.to_owned(), stem: stem.to_owned(), repeats: 0, trust: 1.0, matches }
    }

    fn weight(&self, pool_size: usize) -> f32 {
        rarity::stem_weight(&self.stem, self.repeats, self.matches.len(), pool_size)
    }
}
