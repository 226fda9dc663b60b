//! Routing a task to a skill.

use std::time::Instant;

use skilltree_model::{
    Candidate, Error, EventDetail, JevReport, Provider, Result, Route, RouteRequest, limits, shorten,
};
use skilltree_router::WordIndex;

use crate::catalog::Purpose;
use crate::store::SkillKey;
use crate::{Caller, Library};

/// Enough to choose by; the whole description comes with the skill.
const CANDIDATE_DESCRIPTION_CHARS: usize = 400;

impl Library {
    /// Chooses among the skills that the caller may use, and records the decision.
    pub async fn route(&self, caller: &Caller, request: &RouteRequest) -> Result<Route> {
        let started = Instant::now();
        let task = request.query.trim();
        if task.is_empty() {
            return Err(Error::invalid("the task is empty", "say in a sentence what needs doing"));
        }
        check_length(task)?;

        let catalog = self.catalog().await?;
        let view = catalog.view(caller, request.scope, Purpose::Routing);
        let rank = |index: &WordIndex| index.rank(task, &|key| view.contains(key), view.skills.len());
        let ranking = self.0.index.ask(self.store(), &catalog, rank).await?;
        let candidate = |&(key, probability): &(u64, f64)| {
            let skill = &catalog.by_key(SkillKey(key as i64))?.summary;
            Some(Candidate {
                id: skill.id.clone(),
                description: shorten(&skill.description, CANDIDATE_DESCRIPTION_CHARS),
                probability: rounded(probability),
                category: skill.category.clone(),
                branch: skill.branch.clone(),
            })
        };
        let mut candidates: Vec<Candidate> = ranking.skills.iter().filter_map(candidate).collect();
        let decision = skilltree_router::decide(&candidates, ranking.none_fits);
        candidates.truncate(Route::CANDIDATES);

        let route = Route {
            id: String::new(),
            status: decision.status,
            provider: Provider::Local,
            selected_skill: decision.selected_skill,
            confidence: decision.confidence,
            trace: decision.trace,
            candidates,
            none_fits: rounded(ranking.none_fits),
            words: ranking.words,
            jev: JevReport::unavailable("no key is set"),
            message: decision.message,
            duration_ms: started.elapsed().as_micros() as f64 / 1000.0,
        };
        let selected = route.selected_skill.as_ref().and_then(|id| catalog.by_id(id)).map(|skill| skill.key);
        let detail =
            EventDetail::Route { query: task.to_owned(), scope: request.scope, route: Box::new(route.clone()) };
        let event = self.store().record(caller, selected, detail).await?;
        Ok(Route { id: event.id.to_string(), ..route })
    }
}

pub(crate) fn check_length(task: &str) -> Result<()> {
    match task.chars().nth(limits::TASK_CHARS) {
        Some(_) => Err(Error::too_large("the task", "32,000 characters")),
        None => Ok(()),
    }
}

fn rounded(probability: f64) -> f64 {
    (probability * 10_000.0).round() / 10_000.0
}
