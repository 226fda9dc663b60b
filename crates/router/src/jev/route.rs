//! Walks the tree by Jev's choices, asking ahead so that one request is usually enough.

use foldhash::{HashMap, HashSet};
use skilltree_model::{Candidate, Level, Route, TraceStep};

use super::call::JevCall;
use super::tree::{NodeId, ROOT, Tree};
use super::wire::{Answer, Batch};
use super::{Receipt, Unavailable};
use crate::decision::{Decision, MOST_RIVALS, RIVAL_SHARE, conclude, round, step};

/// Off the leading path, a fork is worth a follow-up request from this probability of reaching it.
const WORTH_ASKING: f64 = 0.1;
/// How many skills the question about rivals may draw on.
const RIVAL_POOL: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub struct JevRoute {
    pub decision: Decision,
    /// The best five. A probability is the product of Jev's along the skill's path.
    pub candidates: Vec<Candidate>,
    /// Jev's probability that the chosen skill fits, or the best-fitting rival when none was chosen.
    pub fit: f64,
    /// Every choice that counted and did not offer all its options.
    pub shortlists: Vec<Shortlist>,
    /// The probability that Jev gave to forks too unlikely to ask about. No candidate lies beneath them.
    pub unexplored: f64,
    pub receipt: Receipt,
}

/// A choice that had too many options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shortlist {
    pub level: Level,
    /// The category or branch that holds the options; empty for the choice of category.
    pub within: String,
    pub shown: usize,
    pub total: usize,
    /// How many of those shown the local router had ranked. The others only filled the list.
    pub ranked: usize,
}

pub async fn route(call: &JevCall<'_>) -> Result<JevRoute, Unavailable> {
    let mut walk = Walk { tree: Tree::new(call.ask.skills, call.budget), answers: HashMap::default() };
    loop {
        let state = walk.state();
        if state.needed.is_empty() {
            return Ok(walk.result(state, call));
        }
        let (mut batch, mut asked, mut seen) = (Batch::default(), Vec::new(), HashSet::default());
        let ahead = state.needed.iter().flat_map(|&node| walk.tree.ahead(node));
        for node in state.needed.iter().copied().chain(ahead) {
            if seen.insert(node)
                && !walk.answers.contains_key(&node)
                && let Some(question) = walk.tree.question(node)
                && batch.add(question, call.budget).is_ok()
            {
                asked.push(node);
            }
        }
        walk.answers.extend(asked.into_iter().zip(call.answers(&batch).await?));
    }
}

struct Walk<'a> {
    tree: Tree<'a>,
    answers: HashMap<NodeId, Answer>,
}

/// What the answers so far add up to.
#[derive(Default)]
struct WalkState {
    /// The questions without which there is no result.
    needed: Vec<NodeId>,
    /// The leading option at each level, whether or not it passes the gate.
    path: Vec<TraceStep>,
    /// The forks that Jev may have reached, each with whether it is on the leading path.
    forks: Vec<(NodeId, bool)>,
    /// With their probabilities, best first.
    skills: Vec<(NodeId, f64)>,
    /// The skills whose fit decides whether anything matches.
    finalists: Vec<NodeId>,
    unexplored: f64,
}

impl Walk<'_> {
    fn state(&self) -> WalkState {
        let mut state = WalkState::default();
        self.descend(ROOT, 1.0, true, &mut state);
        let local_place = |node: NodeId| self.tree.nodes[node].skills[0];
        state.skills.sort_by(|a, b| b.1.total_cmp(&a.1).then(local_place(a.0).cmp(&local_place(b.0))));
        if !state.needed.is_empty() {
            return state;
        }
        if state.path.iter().any(|step| step.confidence < Route::GATE) {
            let least = state.skills.first().map_or(0.0, |best| best.1 * RIVAL_SHARE);
            state.finalists = state.skills.iter().take(MOST_RIVALS).filter(|it| it.1 >= least).map(|it| it.0).collect();
        }
        state.needed.extend(state.finalists.iter().filter(|skill| !self.answers.contains_key(skill)));
        state
    }

    fn descend(&self, node: NodeId, reach: f64, leads: bool, state: &mut WalkState) {
        let fork = &self.tree.nodes[node];
        let Some(level) = fork.level() else {
            state.skills.push((node, reach));
            return state.finalists.extend(leads.then_some(node));
        };
        let shares = match self.answers.get(&node) {
            Some(Answer::Shares(shares)) => shares.as_slice(),
            _ if fork.options.len() == 1 => &[1.0],
            _ if leads || reach >= WORTH_ASKING => return state.needed.push(node),
            _ => return state.unexplored += reach,
        };
        // The sort is stable, so a tie goes to the local router's favourite.
        let mut options: Vec<(NodeId, f64)> = fork.options.clone().zip(shares.iter().copied()).collect();
        options.sort_by(|a, b| b.1.total_cmp(&a.1));
        if leads {
            let named = options.iter().map(|&(option, share)| (self.tree.id(option), share));
            state.path.extend(step(level, confidence(options[0].1, options.len()), named));
        }
        if reach > 0.0 {
            state.forks.push((node, leads));
        }
        for (place, (option, share)) in options.into_iter().enumerate() {
            self.descend(option, reach * share, leads && place == 0, state);
        }
    }

    fn result(&self, state: WalkState, call: &JevCall<'_>) -> JevRoute {
        let fit = state.finalists.iter().filter_map(|skill| self.answers.get(skill)?.number()).fold(0.0, f64::max);
        let mut candidates: Vec<_> = state.skills.iter().take(RIVAL_POOL).map(|&it| self.candidate(it)).collect();
        let mut decision = conclude(state.path, &candidates.iter().collect::<Vec<_>>(), 1.0 - fit);
        candidates.truncate(Route::CANDIDATES);

        let mut shortlists = Vec::new();
        for (node, leads) in state.forks {
            let Some(shortlist) = self.shortlist(node, call.ask.ranked) else { continue };
            if leads {
                let Shortlist { level, shown, total, .. } = shortlist;
                decision.message += &format!(" At the {level} level, Jev saw {shown} of {total} options.");
            }
            shortlists.push(shortlist);
        }
        let unexplored = round(state.unexplored);
        JevRoute { decision, candidates, fit, shortlists, unexplored, receipt: call.receipt() }
    }

    fn candidate(&self, (node, probability): (NodeId, f64)) -> Candidate {
        let skill = self.tree.skill(node);
        Candidate {
            id: skill.id.clone(),
            description: skill.description.to_owned(),
            probability: round(probability),
            category: skill.category.to_owned(),
            branch: skill.branch.to_owned(),
        }
    }

    fn shortlist(&self, node: NodeId, ranked: usize) -> Option<Shortlist> {
        let fork = &self.tree.nodes[node];
        let level = fork.level().filter(|_| fork.options.len() < fork.total)?;
        let ranked = fork.options.clone().filter(|&option| self.tree.nodes[option].skills[0] < ranked).count();
        Some(Shortlist { level, within: self.tree.id(node), shown: fork.options.len(), total: fork.total, ranked })
    }
}

/// Jev's formula, computed here because providers' own `confidence` fields mean different things.
fn confidence(leading_share: f64, options: usize) -> f64 {
    let chance = 1.0 / options as f64;
    if options == 1 { 1.0 } else { ((leading_share - chance) / (1.0 - chance)).max(0.0) }
}
