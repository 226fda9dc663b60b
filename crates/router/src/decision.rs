//! Walks from category to branch to skill, as far as the candidates' probabilities allow.

use skilltree_model::{Candidate, Level, Route, RouteStatus, SkillId, TraceStep};

pub(crate) const LEVELS: [Level; 3] = [Level::Category, Level::Branch, Level::Skill];
/// From this probability that none fits, no skill is proposed.
const NO_MATCH: f64 = 0.5;
const OPTIONS_PER_STEP: usize = 5;
pub(crate) const MOST_RIVALS: usize = 3;
/// An option with less than this part of the leader's share is not worth asking about.
pub(crate) const RIVAL_SHARE: f64 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub status: RouteStatus,
    /// Present only when matched.
    pub selected_skill: Option<SkillId>,
    /// The lowest confidence along the trace.
    pub confidence: f64,
    pub trace: Vec<TraceStep>,
    pub message: String,
}

/// Decides among all the ranked candidates.
///
/// Shares are of the whole, "none fits" included, so they only fall on the way down and a match's confidence is its
/// skill's own probability.
pub fn decide(candidates: &[Candidate], none_fits: f64) -> Decision {
    let mut ranked: Vec<&Candidate> = candidates.iter().collect();
    ranked.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let mut remaining = ranked.clone();

    let path = LEVELS.into_iter().map_while(|level| {
        let choices = choices(level, &remaining);
        let step = step(level, choices.first()?.share, choices.into_iter().map(|it| (it.id, it.share)))?;
        remaining.retain(|candidate| node_id(level, candidate) == step.id);
        Some(step)
    });
    conclude(path, &ranked, none_fits)
}

/// Records the choice among options that come best first.
pub(crate) fn step(level: Level, confidence: f64, options: impl Iterator<Item = (String, f64)>) -> Option<TraceStep> {
    let mut options = options.take(OPTIONS_PER_STEP).map(|(id, share)| (id, round(share))).peekable();
    let id = options.peek()?.0.clone();
    Some(TraceStep { level, id, confidence: round(confidence), probabilities: options.collect() })
}

/// Follows the leading path as far as the gate allows. The candidates come best first.
pub(crate) fn conclude(path: impl IntoIterator<Item = TraceStep>, ranked: &[&Candidate], none_fits: f64) -> Decision {
    let mut decision = Decision {
        status: RouteStatus::NoMatch,
        selected_skill: None,
        confidence: 0.0,
        trace: Vec::new(),
        message: "No skill fits this task. Go ahead without one, or describe the task in other words.".to_owned(),
    };
    let mut remaining = ranked.to_vec();

    for step in path {
        let (level, leader) = (step.level, step.id.clone());
        decision.confidence = decision.trace.iter().map(|it| it.confidence).fold(step.confidence, f64::min);
        decision.trace.push(step);
        if none_fits >= NO_MATCH {
            break;
        }
        if decision.confidence < Route::GATE {
            decision.status = RouteStatus::NeedsClarification;
            decision.message = question(level, &choices(level, &remaining), ranked);
            break;
        }
        remaining.retain(|candidate| node_id(level, candidate) == leader);
        if let (Level::Skill, Some(skill)) = (level, remaining.first()) {
            decision.status = RouteStatus::Matched;
            decision.selected_skill = Some(skill.id.clone());
            decision.message = format!("{leader} fits this task. Load it with get_skill and follow it.");
        }
    }
    decision
}

/// One option at a level of the tree.
struct Choice<'a> {
    id: String,
    share: f64,
    /// The likeliest skill beneath it.
    best: &'a Candidate,
}

/// Groups candidates, which come best first, into options, best first.
fn choices<'a>(level: Level, candidates: &[&'a Candidate]) -> Vec<Choice<'a>> {
    let mut choices: Vec<Choice<'a>> = Vec::new();
    for &candidate in candidates {
        let id = node_id(level, candidate);
        match choices.iter_mut().find(|choice| choice.id == id) {
            Some(choice) => choice.share += candidate.probability,
            None => choices.push(Choice { id, share: candidate.probability, best: candidate }),
        }
    }
    choices.sort_by(|a, b| b.share.total_cmp(&a.share));
    choices
}

fn node_id(level: Level, candidate: &Candidate) -> String {
    match level {
        Level::Category => candidate.category.clone(),
        Level::Branch => format!("{}/{}", candidate.category, candidate.branch),
        Level::Skill => candidate.id.to_string(),
    }
}

/// Names the rival skills, each with its place when the rivals' places differ.
///
/// Rivals come from the whole tree, since a strong one may be filed elsewhere.
fn question(level: Level, choices: &[Choice<'_>], candidates: &[&Candidate]) -> String {
    let least = candidates.first().map_or(0.0, |best| best.probability * RIVAL_SHARE);
    // The two leading options are each represented, even when one of them holds all the best skills.
    let mut rivals: Vec<&Candidate> = choices.iter().take(2).filter(|it| it.share >= least).map(|it| it.best).collect();
    for &candidate in candidates {
        if rivals.len() < MOST_RIVALS && candidate.probability >= least && !rivals.contains(&candidate) {
            rivals.push(candidate);
        }
    }
    rivals.sort_by(|a, b| b.probability.total_cmp(&a.probability));

    let places_differ = rivals.windows(2).any(|two| node_id(level, two[0]) != node_id(level, two[1]));
    let name = |rival: &&Candidate| match level {
        Level::Category | Level::Branch if places_differ => format!("{} ({})", rival.id, node_id(level, rival)),
        _ => rival.id.to_string(),
    };
    let mut names: Vec<String> = rivals.iter().map(name).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() {
        format!("Is {last} what you need? If so, load it with get_skill; if not, say more about the task.")
    } else {
        let others = names.join(", ");
        format!("Which fits best: {others} or {last}? Load that one with get_skill, or say more about the task.")
    }
}

/// A probability as a route reports it.
pub fn round(probability: f64) -> f64 {
    (probability * 10_000.0).round() / 10_000.0
}
