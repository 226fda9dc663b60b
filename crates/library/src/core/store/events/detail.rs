//! An event's detail as it is stored.
//!
//! Routes are most of the activity, and the names of their fields would be half of each. So a route is stored as lists.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use skilltree_model::{
    Candidate, EventDetail, JevReport, Level, Provider, Route, RouteStatus, ScopeFilter, SkillId, TraceStep,
};

use crate::core::store::Result;

/// Any other detail, and a route from before format 3, starts with its type instead.
const ROUTE_START: &str = r#"{"query":"#;

#[derive(Serialize, Deserialize)]
struct StoredRoute {
    /// Queries look for it by this name, as in the other kinds of event.
    query: String,
    route: Decision,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    remarks: Option<Remarks>,
}

#[derive(Serialize, Deserialize)]
struct Decision(ScopeFilter, RouteStatus, Option<SkillId>, f64, Vec<Step>, Vec<Rival>, f64, Vec<String>, String, f64);

#[derive(Serialize, Deserialize)]
struct Step(Level, String, f64, BTreeMap<String, f64>);

/// A candidate without its description. Whoever reads the event gets the skill's present one.
#[derive(Serialize, Deserialize)]
struct Rival(SkillId, f64, String, String);

/// What most routes have in common, and is stored only if it differs from [`Remarks::usual`].
#[derive(PartialEq, Serialize, Deserialize)]
struct Remarks(Provider, JevReport, Option<String>, bool, bool, Option<String>);

impl Remarks {
    fn usual() -> Self {
        Self(Provider::Local, JevReport::unavailable(JevReport::NOT_SET_UP), None, false, false, None)
    }
}

pub fn encode(detail: &EventDetail) -> Result<String> {
    let EventDetail::Route { query, scope, route } = detail else { return Ok(serde_json::to_string(detail)?) };
    let Route {
        id: _,
        status,
        provider,
        selected_skill,
        confidence,
        trace,
        candidates,
        none_fits,
        words,
        words_alone,
        followed_example,
        followed_use,
        ask_in,
        jev,
        message,
        duration_ms,
    } = Route::clone(route);
    let trace = trace.into_iter().map(|it| Step(it.level, it.id, it.confidence, it.probabilities)).collect();
    let rivals = candidates.into_iter().map(|it| Rival(it.id, it.probability, it.category, it.branch)).collect();
    let remarks = Remarks(provider, jev, words_alone, followed_example, followed_use, ask_in);
    Ok(serde_json::to_string(&StoredRoute {
        query: query.clone(),
        route: Decision(
            *scope,
            status,
            selected_skill,
            confidence,
            trace,
            rivals,
            none_fits,
            words,
            message,
            duration_ms,
        ),
        remarks: Some(remarks).filter(|remarks| *remarks != Remarks::usual()),
    })?)
}

pub fn decode(stored: &str) -> Result<EventDetail> {
    if !stored.starts_with(ROUTE_START) {
        return Ok(serde_json::from_str(stored)?);
    }
    let StoredRoute { query, route, remarks } = serde_json::from_str(stored)?;
    let Decision(scope, status, selected_skill, confidence, trace, rivals, none_fits, words, message, duration_ms) =
        route;
    let Remarks(provider, jev, words_alone, followed_example, followed_use, ask_in) =
        remarks.unwrap_or_else(Remarks::usual);
    let step = |Step(level, id, confidence, probabilities)| TraceStep { level, id, confidence, probabilities };
    let candidate = |Rival(id, probability, category, branch)| Candidate {
        id,
        description: String::new(),
        probability,
        category,
        branch,
    };
    let route = Box::new(Route {
        id: String::new(),
        status,
        provider,
        selected_skill,
        confidence,
        trace: trace.into_iter().map(step).collect(),
        candidates: rivals.into_iter().map(candidate).collect(),
        none_fits,
        words,
        words_alone,
        followed_example,
        followed_use,
        ask_in,
        jev,
        message,
        duration_ms,
    });
    Ok(EventDetail::Route { query, scope, route })
}
