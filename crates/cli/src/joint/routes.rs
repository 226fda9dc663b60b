//! One answer from the routes of two libraries.

use std::collections::BTreeSet;

use serde_json::Value;
use skilltree_model::{Candidate, Error, Membership, Provider, Result, Route, RouteStatus, SkillId};
use skilltree_router::{Decision, decide, odds_in_whole};

/// Before an id, it means the team's skill even if the user has one of that name.
pub const TEAM_PREFIX: &str = "team:";
const MOST_SUGGESTED: usize = 3;
/// Probabilities come rounded, and odds need a divisor.
const LEAST_DOUBT: f64 = 1e-4;

pub struct JointRoute {
    pub route: Route,
    /// The candidates that are the team's.
    pub from_team: BTreeSet<SkillId>,
    /// Why the team's skills were left out, if they were.
    pub team_error: Option<Error>,
}

impl JointRoute {
    /// Each route comes with its library's count of skills.
    pub fn new(own: (Route, Membership), team: Result<(Route, Membership)>) -> Self {
        match team {
            Ok(team) => {
                let whole = own.1.skills + team.1.skills;
                Self::of(as_part_of(own.0, own.1.skills, whole), as_part_of(team.0, team.1.skills, whole))
            }
            Err(error) => Self { route: own.0, from_team: BTreeSet::new(), team_error: Some(error) },
        }
    }

    fn of(own: Route, team: Route) -> Self {
        // A library that cannot read the task has only a request to translate it, which any match outranks.
        let says_nothing = |route: &Route, other: &Route| {
            route.status == RouteStatus::NoMatch
                || (route.selected_skill.is_none() && other.ask_in.is_some())
                || (route.ask_in.is_some() && other.selected_skill.is_some())
        };
        if says_nothing(&own, &team) {
            let from_team = team.candidates.iter().map(|it| it.id.clone()).collect();
            Self { route: team, from_team, team_error: None }
        } else if says_nothing(&team, &own) {
            Self { route: own, from_team: BTreeSet::new(), team_error: None }
        } else {
            weigh(own, team)
        }
    }

    pub fn whose(&self, id: &SkillId) -> &'static str {
        if self.from_team.contains(id) { "team" } else { "own" }
    }

    /// Says in a route's JSON whose each skill is. The `shadowed` ones are also ids of the user's own skills.
    pub fn label(&self, reply: &mut Value, shadowed: &[SkillId]) {
        let label = |holder: &mut Value, field: &str| {
            let Some(id) = holder[field].as_str().and_then(|id| id.parse::<SkillId>().ok()) else { return };
            holder["library"] = self.whose(&id).into();
            if shadowed.contains(&id) {
                holder[field] = format!("{TEAM_PREFIX}{id}").into();
            }
        };
        label(reply, "selectedSkill");
        reply["candidates"].as_array_mut().into_iter().flatten().for_each(|candidate| label(candidate, "id"));
        if let Some(error) = &self.team_error {
            reply["teamError"] = error.with_hint().into();
        }
    }
}

/// A small library is surer of its best skill than it would be with the other's skills beside its own.
fn as_part_of(mut route: Route, part: usize, whole: usize) -> Route {
    if part == whole || route.provider == Provider::Jev || route.followed_example || route.ask_in.is_some() {
        return route;
    }
    let factor = odds_in_whole(route.words_alone.is_none(), part, whole);
    let total = route.none_fits + factor * (1.0 - route.none_fits);
    route.candidates.iter_mut().for_each(|candidate| candidate.probability *= factor / total);
    route.none_fits /= total;
    decided_again(route)
}

fn decided_again(mut route: Route) -> Route {
    let Decision { status, selected_skill, confidence, trace, message } = decide(&route.candidates, route.none_fits);
    route.candidates.truncate(Route::CANDIDATES);
    Route { status, selected_skill, confidence, trace, message, ..route }
}

/// Each library's probabilities are shares of its own whole, but their odds against "none fits" can be compared.
fn weigh(own: Route, team: Route) -> JointRoute {
    let odds = |route: &Route, probability: f64| probability / route.none_fits.max(LEAST_DOUBT);
    let mut total = 1.0 + odds(&own, 1.0 - own.none_fits) + odds(&team, 1.0 - team.none_fits);
    let (mut candidates, mut from_team) = (Vec::new(), BTreeSet::new());
    for (route, is_team) in [(&own, false), (&team, true)] {
        for candidate in &route.candidates {
            let probability = odds(route, candidate.probability);
            // Two skills of one name would only split the vote.
            if is_teams(&candidate.id, &own.candidates, &team.candidates) != is_team {
                total -= probability;
                continue;
            }
            from_team.extend(is_team.then(|| candidate.id.clone()));
            candidates.push(Candidate { probability, ..candidate.clone() });
        }
    }
    candidates.iter_mut().for_each(|candidate| candidate.probability /= total);
    candidates.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let leader = if candidates.first().is_some_and(|best| from_team.contains(&best.id)) { team } else { own };
    let route = decided_again(Route { candidates, none_fits: 1.0 / total, ..leader });
    JointRoute { route, from_team, team_error: None }
}

/// Of two skills with one id, the user's own counts, unless it is unlikely and the team's fits better.
fn is_teams(id: &SkillId, own: &[Candidate], team: &[Candidate]) -> bool {
    let probability = |among: &[Candidate]| among.iter().find(|it| it.id == *id).map(|it| it.probability);
    probability(own).is_none_or(|own| own < Route::GATE && probability(team).is_some_and(|team| team > own))
}

/// The likeliest of both libraries' suggestions, and which of them are the team's.
pub fn join_suggestions(own: Vec<Candidate>, team: Vec<Candidate>) -> (Vec<Candidate>, BTreeSet<SkillId>) {
    let from_team: BTreeSet<SkillId> =
        team.iter().map(|it| it.id.clone()).filter(|id| is_teams(id, &own, &team)).collect();
    let own = own.into_iter().filter(|it| !from_team.contains(&it.id));
    let mut joined: Vec<Candidate> = own.chain(team.into_iter().filter(|it| from_team.contains(&it.id))).collect();
    joined.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    joined.truncate(MOST_SUGGESTED);
    (joined, from_team)
}

#[cfg(test)]
mod tests {
    use skilltree_model::JevReport;

    use super::*;

    fn route(shares: &[(&str, f64)]) -> Route {
        let candidate = |&(id, probability): &(&str, f64)| Candidate {
            id: id.parse().unwrap(),
            description: String::new(),
            probability,
            category: "build".into(),
            branch: "testing".into(),
        };
        let candidates: Vec<Candidate> = shares.iter().map(candidate).collect();
        let none_fits = 1.0 - shares.iter().map(|(_, share)| share).sum::<f64>();
        let decision = decide(&candidates, none_fits);
        Route {
            id: String::new(),
            status: decision.status,
            provider: Provider::Local,
            selected_skill: decision.selected_skill,
            confidence: decision.confidence,
            trace: decision.trace,
            candidates,
            none_fits,
            words: Vec::new(),
            words_alone: None,
            followed_example: false,
            followed_use: false,
            ask_in: None,
            jev: JevReport::skipped(""),
            message: decision.message,
            duration_ms: 0.0,
        }
    }

    fn verdict(own: &[(&str, f64)], team: &[(&str, f64)]) -> String {
        let joint = JointRoute::of(route(own), route(team));
        let selected = joint.route.selected_skill.as_ref();
        selected.map_or(joint.route.status.to_string(), |id| format!("{id} {}", joint.whose(id)))
    }

    #[test]
    fn the_far_likelier_skill_wins_from_either_library() {
        assert_eq!(verdict(&[("mine", 0.7)], &[("theirs", 0.99)]), "theirs team");
        assert_eq!(verdict(&[("mine", 0.99)], &[("theirs", 0.7)]), "mine own");
        assert_eq!(verdict(&[], &[("theirs", 0.7)]), "theirs team");
        assert_eq!(verdict(&[("mine", 0.7)], &[("theirs", 0.01)]), "mine own");
    }

    #[test]
    fn a_small_library_beside_a_large_one_needs_more_evidence() {
        let status = |probability| as_part_of(route(&[("mine", probability)]), 10, 500).status;
        assert_eq!([status(0.8), status(0.999)], [RouteStatus::NoMatch, RouteStatus::Matched]);
    }

    #[test]
    fn a_request_to_translate_the_task_is_passed_on() {
        let unread = Route { status: RouteStatus::NeedsClarification, ask_in: Some("English".into()), ..route(&[]) };
        for (own, team) in
            [(unread.clone(), unread.clone()), (unread.clone(), route(&[])), (route(&[]), unread.clone())]
        {
            assert_eq!(JointRoute::of(own, team).route, unread);
        }
        assert!(JointRoute::of(unread, route(&[("theirs", 0.9)])).route.selected_skill.is_some());
    }

    #[test]
    fn two_skills_that_fit_alike_are_a_question() {
        assert_eq!(verdict(&[("mine", 0.9)], &[("theirs", 0.9)]), "needs_clarification");
    }

    #[test]
    fn the_users_own_skill_of_the_same_name_wins_if_it_fits() {
        assert_eq!(verdict(&[("deploy", 0.8)], &[("deploy", 0.99)]), "deploy own");
        assert_eq!(verdict(&[("deploy", 0.5)], &[("deploy", 0.99)]), "deploy team");
    }
}
