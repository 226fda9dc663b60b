//! Ranks skills for a task: single words make a shortlist, and word pairs put it in order.

use foldhash::HashMap;

use crate::pool::{Holder, Pool, Scored, Slot};
use crate::terms::{self, Kind};
use crate::words::for_each_word;
use crate::{confidence, pairs, rarity, typos};

const SHORTLIST: usize = 30;
const RANKED: usize = 10;
const DECIDING_WORDS: usize = 5;
const PAIR_WEIGHT: f32 = 0.6;
/// What a corrected word counts for. The word may have been right, and merely new to the library.
const CORRECTION_TRUST: f32 = 0.6;
/// Bounds the work on a long task, in which single words hardly matter.
const MOST_CORRECTIONS: usize = 16;
/// Added when the task is a skill's whole name or description: more than its words alone could score.
const VERBATIM_BONUS: f32 = 2.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// Up to ten keys, best first, with their probabilities.
    pub skills: Vec<(u64, f64)>,
    /// The probability that no skill fits. With those of `skills`, it adds up to one.
    pub none_fits: f64,
    /// Up to five of the task's words, as typed, that counted most for the best skill.
    pub words: Vec<String>,
}

pub fn rank(pool: &mut Pool<'_>, text: &str, pool_size: usize) -> Ranking {
    let task = Task::read(pool, text);
    let mut skills = shortlist(pool, &task, pool_size);
    skills.truncate(RANKED);
    let scores: Vec<f64> = skills.iter().map(|skill| f64::from(skill.score)).collect();
    let (probabilities, none_fits) = confidence::probabilities(&scores, task.terms.len(), pool_size);
    Ranking {
        skills: skills.iter().map(|skill| skill.key).zip(probabilities).collect(),
        none_fits,
        words: skills.first().map(|best| task.deciding_words(best.slot, pool_size)).unwrap_or_default(),
    }
}

/// The likeliest skills with their word scores, best first. A score is about the share of the task that they cover.
fn shortlist(pool: &Pool<'_>, task: &Task, pool_size: usize) -> Vec<Scored> {
    let total_weight: f32 = task.terms.iter().map(|term| term.weight(pool_size)).sum();
    let mut scores = vec![0.0; pool.slots()];
    for term in &task.terms {
        let share = term.trust * term.weight(pool_size) / total_weight;
        for holder in &term.holders {
            scores[holder.slot()] += share * holder.impact;
        }
    }
    for holder in &task.verbatim_holders {
        scores[holder.slot()] += VERBATIM_BONUS;
    }

    let mut shortlist = pool.best(&scores, SHORTLIST);
    let pair_scores = pairs::scores(pool, &task.codes, &shortlist, pool_size);
    for (skill, pair_score) in shortlist.iter_mut().zip(pair_scores) {
        skill.score += PAIR_WEIGHT * pair_score;
    }
    shortlist.sort_unstable_by(Scored::order);
    shortlist
}

/// A task's words, looked up.
struct Task {
    /// One for each stem, in order of appearance.
    terms: Vec<Term>,
    /// Every stem in order, repeats included.
    codes: Vec<pairs::Code>,
    verbatim_holders: Vec<Holder>,
}

struct Term {
    typed: String,
    stem: String,
    repeats: u32,
    trust: f32,
    holders: Vec<Holder>,
}

impl Task {
    fn read(pool: &mut Pool<'_>, text: &str) -> Self {
        let verbatim_holders = terms::verbatim(text).map(|term| pool.holders(&term)).unwrap_or_default();
        let mut task = Self { terms: Vec::new(), codes: Vec::new(), verbatim_holders };
        let mut numbers: HashMap<String, usize> = HashMap::default();
        let mut corrections_left = MOST_CORRECTIONS;
        for_each_word(text, |word, typed| {
            if terms::is_stop_word(word) {
                return;
            }
            let number = *numbers.entry(terms::stem(word).into_owned()).or_insert_with_key(|stem| {
                let mut term = Term::look_up(pool, stem, typed);
                if term.holders.is_empty() && corrections_left > 0 {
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

    fn deciding_words(&self, slot: Slot, pool_size: usize) -> Vec<String> {
        let contribution = |term: &Term| {
            let holder = term.holders.iter().find(|holder| holder.slot() == slot)?;
            Some(term.trust * term.weight(pool_size) * holder.impact)
        };
        let mut words: Vec<_> = self.terms.iter().filter_map(|term| Some((contribution(term)?, &term.typed))).collect();
        words.sort_by(|a, b| b.0.total_cmp(&a.0));
        words.into_iter().take(DECIDING_WORDS).map(|(_, typed)| typed.clone()).collect()
    }
}

impl Term {
    fn look_up(pool: &mut Pool<'_>, stem: &str, typed: &str) -> Self {
        let holders = pool.holders(&Kind::Stem.term(stem));
        Self { typed: typed.to_owned(), stem: stem.to_owned(), repeats: 0, trust: 1.0, holders }
    }

    fn weight(&self, pool_size: usize) -> f32 {
        rarity::stem_weight(&self.stem, self.repeats, self.holders.len(), pool_size)
    }
}
