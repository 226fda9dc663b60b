//! How well routing does on tasks whose answers are known.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Route, RouteStatus, SkillId};

/// The edges of the bands in which stated confidence is compared with accuracy.
const BANDS: [f64; 7] = [0.0, 0.2, 0.35, 0.5, Route::GATE, 0.8, 0.9];

/// One line of a `queries.jsonl`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct LabelledTask {
    #[serde(default)]
    pub set: String,
    pub query: String,
    /// Any of these is right. None means that no skill fits.
    pub expected: Vec<String>,
}

/// A task, and what the router made of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    pub set: String,
    pub query: String,
    pub expected: Vec<SkillId>,
    pub status: RouteStatus,
    /// Best first.
    pub candidates: Vec<SkillId>,
    /// The first candidate's.
    pub probability: f64,
}

impl Attempt {
    fn is_hit(&self, within: usize) -> bool {
        self.candidates.iter().take(within).any(|id| self.expected.contains(id))
    }

    fn is_miss(&self) -> bool {
        if self.expected.is_empty() { self.status == RouteStatus::Matched } else { !self.is_hit(1) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluation {
    /// Who decided, and by what.
    pub method: String,
    pub skills: usize,
    #[serde(flatten)]
    pub overall: Scores,
    pub sets: BTreeMap<String, Scores>,
    pub calibration: Vec<Band>,
    /// The mean gap between stated confidence and accuracy, weighted by the bands' sizes.
    pub calibration_error: Option<f64>,
    /// Answerable tasks whose first candidate is wrong, and no-fit tasks that were matched.
    pub misses: Vec<Attempt>,
    /// Tasks that were not scored, because the library offers none of their expected skills.
    pub unscored: Vec<String>,
}

/// Shares from 0 to 1; null where there is nothing to take a share of.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scores {
    pub answerable: usize,
    pub hit_at_1: Option<f64>,
    pub hit_at_5: Option<f64>,
    /// Of the answerable tasks that were matched, the share matched rightly.
    pub precision: Option<f64>,
    /// The share of answerable tasks that were matched.
    pub coverage: Option<f64>,
    /// The share of answerable tasks that got `no_match`.
    pub wrongly_refused: Option<f64>,
    pub no_fit: usize,
    pub no_fit_refused: Option<f64>,
    pub no_fit_matched: Option<f64>,
}

/// The tasks whose first candidate had a probability from `from` up to the next band's.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Band {
    pub from: f64,
    pub tasks: usize,
    pub stated: f64,
    pub right: f64,
}

impl Evaluation {
    pub fn new(method: String, skills: usize, attempts: &[Attempt], unscored: Vec<String>) -> Self {
        let mut sets: BTreeMap<&str, Vec<&Attempt>> = BTreeMap::new();
        for attempt in attempts.iter().filter(|attempt| !attempt.set.is_empty()) {
            sets.entry(&attempt.set).or_default().push(attempt);
        }
        let calibration: Vec<Band> = BANDS.iter().filter_map(|from| Band::new(*from, attempts)).collect();
        let gaps: f64 = calibration.iter().map(|band| band.tasks as f64 * (band.stated - band.right).abs()).sum();
        Self {
            method,
            skills,
            overall: Scores::new(attempts.iter().collect()),
            sets: sets.into_iter().map(|(name, attempts)| (name.to_owned(), Scores::new(attempts))).collect(),
            calibration,
            calibration_error: (!attempts.is_empty()).then(|| gaps / attempts.len() as f64),
            misses: attempts.iter().filter(|attempt| attempt.is_miss()).cloned().collect(),
            unscored,
        }
    }
}

impl Scores {
    fn new(attempts: Vec<&Attempt>) -> Self {
        let (no_fit, answerable): (Vec<_>, Vec<_>) = attempts.into_iter().partition(|it| it.expected.is_empty());
        let is_matched = |attempt: &Attempt| attempt.status == RouteStatus::Matched;
        let is_refused = |attempt: &Attempt| attempt.status == RouteStatus::NoMatch;
        let matched: Vec<_> = answerable.iter().copied().filter(|attempt| is_matched(attempt)).collect();
        Self {
            answerable: answerable.len(),
            hit_at_1: share(&answerable, |attempt| attempt.is_hit(1)),
            hit_at_5: share(&answerable, |attempt| attempt.is_hit(5)),
            precision: share(&matched, |attempt| attempt.is_hit(1)),
            coverage: share(&answerable, is_matched),
            wrongly_refused: share(&answerable, is_refused),
            no_fit: no_fit.len(),
            no_fit_refused: share(&no_fit, is_refused),
            no_fit_matched: share(&no_fit, is_matched),
        }
    }
}

impl Band {
    fn new(from: f64, attempts: &[Attempt]) -> Option<Self> {
        let band_of = |attempt: &Attempt| BANDS.into_iter().rfind(|edge| *edge <= attempt.probability);
        let attempts: Vec<_> = attempts.iter().filter(|attempt| band_of(attempt) == Some(from)).collect();
        let right = share(&attempts, |attempt| attempt.is_hit(1))?;
        let stated = attempts.iter().map(|attempt| attempt.probability).sum::<f64>() / attempts.len() as f64;
        Some(Self { from, tasks: attempts.len(), stated, right })
    }
}

fn share(attempts: &[&Attempt], test: impl Fn(&Attempt) -> bool) -> Option<f64> {
    (!attempts.is_empty())
        .then(|| attempts.iter().filter(|attempt| test(attempt)).count() as f64 / attempts.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn attempt(expected: &str, candidates: &str, status: RouteStatus, probability: f64) -> Attempt {
        let ids = |ids: &str| ids.split_whitespace().map(|id| id.parse().unwrap()).collect();
        Attempt {
            set: "set".into(),
            query: String::new(),
            expected: ids(expected),
            status,
            candidates: ids(candidates),
            probability,
        }
    }

    #[test]
    fn each_share_has_its_own_denominator() {
        let attempts = [
            attempt("a b", "b c", RouteStatus::Matched, 1.0),
            attempt("a", "c a", RouteStatus::Matched, 0.9),
            attempt("a", "a", RouteStatus::NeedsClarification, 0.5),
            attempt("a", "c", RouteStatus::NoMatch, 0.0),
            attempt("", "c", RouteStatus::NoMatch, 0.0),
        ];
        let result = Evaluation::new(String::new(), 3, &attempts, Vec::new());
        let Scores { hit_at_1, hit_at_5, precision, coverage, wrongly_refused, no_fit_refused, no_fit_matched, .. } =
            result.overall;
        let shares = [hit_at_1, hit_at_5, precision, coverage, wrongly_refused, no_fit_refused, no_fit_matched];
        assert_eq!(shares.map(Option::unwrap), [0.5, 0.75, 0.5, 0.5, 0.25, 1.0, 0.0]);
        assert_eq!(result.misses.len(), 2);
        assert_eq!(result.calibration.last(), Some(&Band { from: 0.9, tasks: 2, stated: 0.95, right: 0.5 }));
        assert!((result.calibration_error.unwrap() - 1.4 / 5.0).abs() < 1e-9);
    }
}
