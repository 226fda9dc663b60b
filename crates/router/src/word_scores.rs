//! Scores skills by a task's words. A score is about the share of the task that a skill covers.

use foldhash::HashMap;

use crate::pairs::LeadingStems;
use crate::pool::{Pool, Slot, TermMatch};
use crate::terms::{self, Kind};
use crate::words::for_each_word;
use crate::{Task, bm25, endings, language, pairs, rarity, task, typos};

const DECIDING_WORDS: usize = 5;
/// What a corrected word counts for. The word may have been right, and merely new to the library.
const CORRECTION_TRUST: f32 = 0.6;
/// Bounds the work on a long task, in which single words hardly matter.
const MOST_CORRECTIONS: usize = 16;

/// Meaning already tells what a skill is mainly about, which leaves words to tell whether it has the task's terms at all.
const SATURATION_BESIDE_MEANING: f32 = 1.4;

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
    pub fn read(pool: &mut Pool<'_>, asked: &Task, pool_size: usize) -> Self {
        let mut task = Self { terms: Vec::new(), codes: Vec::new(), pool_size };
        let mut numbers: HashMap<String, usize> = HashMap::default();
        let mut corrections_left = MOST_CORRECTIONS;
        let language = asked.language();
        for_each_word(&asked.text, |word, typed| {
            if task::is_stop_word(word, language) {
                return;
            }
            let number = *numbers.entry(terms::stem(word).into_owned()).or_insert_with_key(|stem| {
                let mut term = Term::look_up(pool, stem, typed);
                if !language::is_readable(language) {
                    term.add_other_forms(pool, word);
                } else if term.matches.is_empty() && corrections_left > 0 {
                    corrections_left -= 1;
                    if let Some(correction) = typos::correct(pool, word) {
                        term = Term { trust: CORRECTION_TRUST, ..Term::look_up(pool, &terms::stem(correction), typed) };
                    } else if language.is_none() {
                        term.trust = CORRECTION_TRUST;
                        term.add_other_forms(pool, word);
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
    pub fn scores(&self, pool: &Pool<'_>, is_beside_meaning: bool) -> Vec<f32> {
        let saturation = if is_beside_meaning { SATURATION_BESIDE_MEANING } else { bm25::WORD_SATURATION };
        let total_weight = self.total_weight();
        let mut scores = vec![0.0; pool.slots()];
        for term in &self.terms {
            let share = term.trust * term.weight(self.pool_size) / total_weight;
            for found in &term.matches {
                scores[found.slot()] += share * bm25::resaturate(found.impact, saturation);
            }
        }
        scores
    }

    /// For each skill that has any, the share of the task that is among the things which it says it is not for.
    pub fn ruled_out(&self, pool: &mut Pool<'_>) -> HashMap<Slot, f32> {
        let total_weight = self.total_weight();
        let mut shares = HashMap::default();
        for term in &self.terms {
            for found in pool.matches(&Kind::RuledOut.term(&term.stem)) {
                *shares.entry(found.slot()).or_default() += term.trust * term.weight(self.pool_size) / total_weight;
            }
        }
        shares
    }

    fn total_weight(&self) -> f32 {
        self.terms.iter().map(|term| term.weight(self.pool_size)).sum()
    }

    /// Every stem of the task, in order.
    pub fn codes(&self) -> &[pairs::Code] {
        &self.codes
    }

    /// The score for word pairs of each skill on a shortlist.
    pub fn pair_scores(&self, shortlist: &[LeadingStems<'_>]) -> Vec<f32> {
        pairs::scores(&self.codes, shortlist, self.pool_size)
    }

    /// The part of a skill's name that the task has.
    pub fn share_of_name(&self, skill: &LeadingStems<'_>) -> f32 {
        let [name, ..] = skill.fields();
        name.iter().filter(|stem| self.codes.contains(stem)).count() as f32 / name.len().max(1) as f32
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

    fn add_other_forms(&mut self, pool: &mut Pool<'_>, word: &str) {
        let (matches, form) = endings::other_forms(pool, word);
        if let Some(form) = form.filter(|_| self.matches.is_empty()) {
            self.stem = terms::stem(form).into_owned();
        }
        self.matches.extend(matches);
        self.matches.sort_by(|a, b| a.slot().cmp(&b.slot()).then(b.impact.total_cmp(&a.impact)));
        self.matches.dedup_by_key(|found| found.slot());
    }

    fn weight(&self, pool_size: usize) -> f32 {
        rarity::stem_weight(&self.stem, self.repeats, self.matches.len(), pool_size)
    }
}
