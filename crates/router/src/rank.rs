//! Ranks skills for a task: words and summaries make a shortlist, and word pairs and sections put it in order.

use crate::confidence::{self, Calibration, Evidence};
use crate::examples::Pulls;
use crate::meaning::MeaningScorer;
use crate::pairs::LeadingStems;
use crate::pool::{Pool, Scored};
use crate::word_scores::WordScorer;
use crate::{Example, Precedence, Task, Vectors, copies};

const SHORTLIST: usize = 30;
/// How many skills share the probability.
const CONTENDERS: usize = 10;
/// Added when the task is a skill's whole name or description: more logits than any other evidence could earn.
const VERBATIM_BONUS: f32 = 60.0;
/// Taken off if a skill rules out all of the task. It goes by the square of the share, since one word may be chance.
const RULED_OUT_PENALTY: f32 = 12.0;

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
    /// Decides among copies. Without it, they are rivals like any other skills.
    pub precedence: Option<&'a dyn Fn(u64) -> Precedence>,
    /// The most skills to return. It changes no probability.
    pub limit: usize,
}

impl<'a> Query<'a> {
    /// Asks for ten skills, by words alone.
    pub fn new(task: &'a Task, admits: &'a dyn Fn(u64) -> bool, pool: usize) -> Self {
        Self { task, admits, pool, vectors: None, examples: &[], precedence: None, limit: CONTENDERS }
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
    /// Each near-copy that was set aside, with the skill that stands for it.
    pub copies: Vec<(u64, u64)>,
}

/// What speaks for each skill and for none, as logits.
pub struct Logits {
    /// Best first.
    pub skills: Vec<Scored>,
    pub none: f32,
    word_scorer: WordScorer,
    pub used_meaning: bool,
    boosted: Vec<u64>,
    copies: Vec<(u64, u64)>,
    /// The least on the shortlist, and so the most that a skill beyond it could have.
    floor: f32,
}

impl Logits {
    /// Those of the contenders, and that of none.
    pub fn probabilities(&self) -> (Vec<f64>, f64) {
        let logits: Vec<f32> = self.skills.iter().take(CONTENDERS).map(|skill| skill.score).collect();
        confidence::softmax(&logits, self.none)
    }

    /// A copy has the logit of the skill that stands for it.
    pub fn of(&self, key: u64) -> f32 {
        let key = self.copies.iter().find(|(copy, _)| *copy == key).map_or(key, |(_, chosen)| *chosen);
        self.skills.iter().find(|skill| skill.key == key).map_or(0.0, |skill| skill.score).max(self.floor)
    }
}

pub fn rank(pool: &mut Pool<'_>, query: &Query<'_>) -> Ranking {
    let logits = compute_logits(pool, query);
    let (probabilities, none_fits) = logits.probabilities();
    let Logits { skills, word_scorer, used_meaning, boosted, copies, .. } = logits;
    let probabilities = probabilities.into_iter().chain(std::iter::repeat(0.0));
    Ranking {
        skills: skills.iter().map(|skill| skill.key).zip(probabilities).take(query.limit).collect(),
        none_fits,
        words: skills.first().map(|best| word_scorer.deciding_words(best.slot)).unwrap_or_default(),
        used_meaning,
        followed_example: skills.first().is_some_and(|best| boosted.contains(&best.key)),
        copies,
    }
}

pub fn compute_logits(pool: &mut Pool<'_>, query: &Query<'_>) -> Logits {
    let (word_scorer, meaning, calibration) = scorers(pool, query);
    let (shortlist, others) = score(pool, query, &word_scorer, meaning.as_ref(), &calibration, |_, _| {});
    let floor = shortlist.get(SHORTLIST - 1).map_or(0.0, |(last, _)| last.score);

    let pulls = Pulls::new(query);
    let (mut skills, copies) = match query.precedence {
        Some(precedence) => copies::merge(shortlist, word_scorer.codes(), |key| {
            let own = precedence(key);
            let is_taught = own.is_taught || query.examples.iter().any(|example| example.key == key);
            (pulls.is_for(key), Precedence { is_taught, ..own })
        }),
        None => (shortlist.into_iter().map(|(skill, _)| skill).collect(), Vec::new()),
    };
    skills.extend(others);
    let (none, used_meaning) = (calibration.none_logit(), meaning.is_some());
    let mut logits = Logits { skills, none, word_scorer, used_meaning, boosted: Vec::new(), copies, floor };
    logits.boosted = pulls.apply(pool, query, &mut logits);
    logits
}

/// The number of the task's stems, and what speaks for each skill on the shortlist.
pub fn evidence(pool: &mut Pool<'_>, query: &Query<'_>) -> (usize, Vec<(u64, Evidence)>) {
    let ((word_scorer, meaning, calibration), mut all) = (scorers(pool, query), Vec::new());
    score(pool, query, &word_scorer, meaning.as_ref(), &calibration, |key, evidence| all.push((key, evidence)));
    (word_scorer.stems(), all)
}

fn scorers<'a>(pool: &mut Pool<'_>, query: &Query<'a>) -> (WordScorer, Option<MeaningScorer<'a>>, Calibration) {
    let word_scorer = WordScorer::read(pool, query.task, query.pool);
    let meaning = MeaningScorer::compare(pool, query, word_scorer.stems());
    let calibration = Calibration::new(meaning.is_some(), word_scorer.stems(), query.pool);
    (word_scorer, meaning, calibration)
}

/// The shortlist with its logits, best first; and as many more skills as the query wants, with no score.
fn score<'a>(
    pool: &mut Pool<'a>,
    query: &Query<'_>,
    word_scorer: &WordScorer,
    meaning: Option<&MeaningScorer<'_>>,
    calibration: &Calibration,
    mut observe: impl FnMut(u64, Evidence),
) -> (Vec<(Scored, LeadingStems<'a>)>, Vec<Scored>) {
    let words = word_scorer.scores(pool, meaning.is_some());
    let mut rough_scores = words.clone();
    if let Some(meaning) = meaning {
        for (slot, score) in rough_scores.iter_mut().enumerate() {
            *score = calibration.skill_logit(&meaning.rough_evidence(slot, *score));
        }
    }
    let named = query.task.verbatim.as_ref().map(|term| pool.matches(term)).unwrap_or_default();
    named.iter().for_each(|found| rough_scores[found.slot()] += VERBATIM_BONUS);

    let mut skills = pool.best(&rough_scores, SHORTLIST.max(query.limit));
    let others = skills.split_off(SHORTLIST.min(skills.len()));
    let ruled_out = word_scorer.ruled_out(pool);
    let stems: Vec<LeadingStems<'a>> = skills.iter().map(|skill| pool.leading_stems(skill.slot)).collect();
    for ((skill, stems), pairs) in skills.iter_mut().zip(&stems).zip(word_scorer.pair_scores(&stems)) {
        let words = words[skill.slot];
        let evidence = meaning.map_or(Evidence { words, ..Evidence::default() }, |it| it.evidence(skill, words));
        let evidence = Evidence { pairs, name: word_scorer.share_of_name(stems), ..evidence };
        let penalty = ruled_out.get(&skill.slot).map_or(0.0, |share| RULED_OUT_PENALTY * share * share);
        skill.score = (calibration.skill_logit(&evidence) - penalty).max(0.0);
        observe(skill.key, evidence);
        if named.iter().any(|found| found.slot() == skill.slot) {
            skill.score += VERBATIM_BONUS;
        }
    }
    let mut shortlist: Vec<_> = skills.into_iter().zip(stems).collect();
    shortlist.sort_unstable_by(|a, b| a.0.order(&b.0));
    (shortlist, others.into_iter().map(|skill| Scored { score: 0.0, ..skill }).collect())
}
