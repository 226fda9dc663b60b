//! Ranks skills for a task: words and summaries make a shortlist, and word pairs and sections put it in order.

use crate::confidence::{self, Calibration};
use crate::meaning::MeaningScorer;
use crate::pool::{Pool, Scored};
use crate::word_scores::{WordScorer, WordWeights};
use crate::{Example, Task, Vectors, examples};

const SHORTLIST: usize = 30;
/// How many skills share the probability.
const CONTENDERS: usize = 10;
/// Added when the task is a skill's whole name or description: more than any other evidence could score.
const VERBATIM_BONUS: f32 = 2.0;

/// A task, and what to rank for it.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub task: &'a Task,
    /// Skills that it refuses have no effect on the answer, and neither have their examples.
    pub admits: &'a dyn Fn(u64) -> bool,
    /// How many skills are admitted.
    pub pool: usize,
    pub vectors: Option<&'a Vectors>,
    /// Oldest first.
    pub examples: &'a [Example],
    /// The most skills to return. It changes no probability.
    pub limit: usize,
}

impl<'a> Query<'a> {
    /// Asks for ten skills, by words alone.
    pub fn new(task: &'a Task, admits: &'a dyn Fn(u64) -> bool, pool: usize) -> Self {
        Self { task, admits, pool, vectors: None, examples: &[], limit: CONTENDERS }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// Keys, best first, with their probabilities. Those after the tenth have none.
    pub skills: Vec<(u64, f64)>,
    /// The probability that no skill fits. With those of the first ten skills, it adds up to one.
    pub none_fits: f64,
    /// Up to five of the task's words, as typed, that counted most for the best skill.
    pub words: Vec<String>,
    /// Whether meaning counted. It does when the task and at least half of the admitted skills have a vector.
    pub used_meaning: bool,
    /// Whether the best skill was boosted by one of its example tasks.
    pub followed_example: bool,
}

/// What speaks for each skill and for none, as logits.
pub struct Logits {
    /// Best first.
    pub skills: Vec<Scored>,
    pub none: f32,
    word_scorer: WordScorer,
    pub used_meaning: bool,
    boosted: Vec<u64>,
}

pub fn rank(pool: &mut Pool<'_>, query: &Query<'_>) -> Ranking {
    let Logits { skills, none, word_scorer, used_meaning, boosted } = compute_logits(pool, query);
    let logits: Vec<f32> = skills.iter().take(CONTENDERS).map(|skill| skill.score).collect();
    let (probabilities, none_fits) = confidence::softmax(&logits, none);
    let probabilities = probabilities.into_iter().chain(std::iter::repeat(0.0));
    Ranking {
        skills: skills.iter().map(|skill| skill.key).zip(probabilities).take(query.limit).collect(),
        none_fits,
        words: skills.first().map(|best| word_scorer.deciding_words(best.slot)).unwrap_or_default(),
        used_meaning,
        followed_example: skills.first().is_some_and(|best| boosted.contains(&best.key)),
    }
}

pub fn compute_logits(pool: &mut Pool<'_>, query: &Query<'_>) -> Logits {
    let word_scorer = WordScorer::read(pool, &query.task.text, query.pool);
    let meaning = MeaningScorer::compare(pool, query, word_scorer.stems());
    let mut skills = score(pool, query, &word_scorer, meaning.as_ref());

    let calibration = Calibration::new(meaning.is_some(), word_scorer.stems(), query.pool);
    skills.iter_mut().for_each(|skill| skill.score = calibration.skill_logit(skill.score));
    let none = calibration.none_logit();
    let boosted = examples::boost(pool, query, &mut skills, none);
    Logits { skills, none, word_scorer, used_meaning: meaning.is_some(), boosted }
}

/// The shortlist, best first, and then as many more as the query wants, with no score.
fn score(
    pool: &mut Pool<'_>,
    query: &Query<'_>,
    word_scorer: &WordScorer,
    meaning: Option<&MeaningScorer<'_>>,
) -> Vec<Scored> {
    let weights = if meaning.is_some() { WordWeights::BESIDE_MEANING } else { WordWeights::ALONE };
    let word_scores = word_scorer.scores(pool, &weights);
    let mut rough_scores = meaning.map_or_else(|| word_scores.clone(), |meaning| meaning.rough_scores(&word_scores));
    let named = query.task.verbatim.as_ref().map(|term| pool.matches(term)).unwrap_or_default();
    named.iter().for_each(|found| rough_scores[found.slot()] += VERBATIM_BONUS);

    let mut skills = pool.best(&rough_scores, SHORTLIST.max(query.limit));
    let shortlisted = SHORTLIST.min(skills.len());
    let (shortlist, others) = skills.split_at_mut(shortlisted);
    let pair_scores = word_scorer.pair_scores(pool, shortlist, &weights);
    for (skill, pair_score) in shortlist.iter_mut().zip(pair_scores) {
        let word_score = word_scores[skill.slot] + pair_score;
        skill.score = meaning.map_or(word_score, |meaning| meaning.score(skill, word_score));
        if named.iter().any(|found| found.slot() == skill.slot) {
            skill.score += VERBATIM_BONUS;
        }
    }
    shortlist.sort_unstable_by(Scored::order);
    others.iter_mut().for_each(|skill| skill.score = 0.0);
    skills
}
