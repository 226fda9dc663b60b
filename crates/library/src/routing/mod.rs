//! Routing a task: the local router ranks, and Jev decides where the owner has set it up.

mod consequences;
mod evaluation;
mod jev;
mod local;
mod named;
mod provider_keys;
mod recommend;
mod suggesting;
mod tuning;
mod why;

use std::sync::Arc;
use std::time::Instant;

use skilltree_model::{Candidate, EventDetail, JevReport, Provider, Result, Route, RouteRequest, RouteStatus, shorten};
use skilltree_router::jev::{Jev, Unavailable};
use skilltree_router::{Example, Language, Ranking, Task, round};

pub(crate) use self::jev::JevSlot;
pub(crate) use self::local::{LocalRouter, RIVAL_SHARE, RoutingTask, RoutingVersion};
pub use self::provider_keys::Providers;
pub use self::tuning::Tuning;
use crate::core::store::{SkillKey, SkillRecord, Store};
use crate::core::{Caller, Core};

/// Enough to choose by; the whole description comes with the skill.
const DESCRIPTION_CHARS: usize = Candidate::DESCRIPTION_CHARS;
/// The skills that share the local router's probability.
const CONTENDERS: usize = 10;
/// The most skills that Jev is told the local order of.
const JEV_SHORTLIST: usize = 200;

/// Chooses skills for a task.
#[derive(Clone)]
pub struct Routing {
    store: Arc<Store>,
    router: LocalRouter,
    jev: Arc<JevSlot>,
}

impl Routing {
    pub(crate) fn new(core: &Core, router: LocalRouter, jev: Arc<JevSlot>) -> Self {
        Self { store: core.store.clone(), router, jev }
    }

    /// Chooses among the skills that the caller may use, and records the decision.
    ///
    /// The route has no id if it could not be recorded at once.
    pub async fn route(&self, caller: &Caller, request: &RouteRequest) -> Result<Route> {
        self.route_after(caller, request, std::future::ready(Ok(()))).await
    }

    /// The same, once `preparation` is done. The model reads the task meanwhile.
    pub async fn route_after(
        &self,
        caller: &Caller,
        request: &RouteRequest,
        preparation: impl Future<Output = Result<()>>,
    ) -> Result<Route> {
        let (started, visibility) = (Instant::now(), &caller.visibility);
        let routing_task =
            RoutingTask::after(preparation, &self.router, visibility, &request.query, request.scope).await?;
        let mut route = match self.jev.client(routing_task.catalog.change).await? {
            Ok(jev) => routing_task.route_with(&jev, caller).await?.0,
            Err(reason) => {
                let route = self.informed_route(caller, &routing_task).await?;
                Route { jev: JevReport::unavailable(reason), ..route }
            }
        };
        route.duration_ms = started.elapsed().as_micros() as f64 / 1000.0;

        let selected = route.selected_skill.as_ref().and_then(|id| routing_task.catalog.by_id(id));
        if let Some(workflow) = selected.filter(|skill| skill.summary.is_workflow) {
            route.message = format!(
                "{} is a workflow that fits this task. Start it with start_run; without that tool, load it with get_skill.",
                workflow.summary.id
            );
        }
        let selected = selected.map(|skill| skill.key);
        let (query, recorded) = (routing_task.text.to_owned(), Box::new(route.clone()));
        let detail = EventDetail::Route { query, scope: request.scope, route: recorded };
        let event = match caller.is_on_page() {
            // A page shows the route by reading its event.
            true => self.store.record_now(caller, selected, detail).await?,
            false => self.store.record(caller, selected, detail).await?,
        };
        Ok(Route { id: if event.id > 0 { event.id.to_string() } else { String::new() }, ..route })
    }

    /// The local route, with what this caller's own use has taught.
    async fn informed_route(&self, caller: &Caller, routing_task: &RoutingTask<'_>) -> Result<Route> {
        let mut ranking = routing_task.rank(CONTENDERS).await?;
        let mut followed_use = false;
        if ranking.is_unsure() && routing_task.asked_for().is_none() {
            let contenders: Vec<SkillKey> = ranking.skills.iter().map(|(key, _)| SkillKey(*key as i64)).collect();
            let lessons = self.store.lessons_about(&caller.audience, &contenders).await?.into_iter();
            let lessons: Vec<Example> = lessons
                .map(|it| Example { key: it.skill.0 as u64, task: Task::with_stored_vector(&it.task, &it.vector) })
                .collect();
            followed_use = ranking.learn_from(&lessons, &routing_task.task);
        }
        Ok(Route { followed_use, ..routing_task.local_route(&ranking) })
    }
}

impl RoutingTask<'_> {
    pub async fn route_locally(&self) -> Result<Route> {
        Ok(self.local_route(&self.rank(CONTENDERS).await?))
    }

    /// The local route as it would be if nobody had taught the router this very task.
    pub async fn route_untaught(&self) -> Result<Route> {
        Ok(self.local_route(&self.rank_untaught(CONTENDERS).await?))
    }

    /// Jev's route; or, with the reason that there is none, a separate local one. The two are never mixed.
    async fn route_with(&self, jev: &Jev, caller: &Caller) -> Result<(Route, Option<Unavailable>)> {
        let ranking = self.rank(JEV_SHORTLIST).await?;
        let local = self.local_route(&ranking);
        if self.asked_for().is_some() {
            return Ok((Route { jev: JevReport::skipped("the task asks for a skill by its name"), ..local }, None));
        }
        if local.followed_example && local.status == RouteStatus::Matched {
            return Ok((Route { jev: JevReport::skipped("the owner's example task decided"), ..local }, None));
        }
        let offer = self.offer(&ranking);
        Ok(match jev.route(offer.ask(caller, &offer.skills())).await {
            Ok(answer) => (jev::route_of(answer, local), None),
            Err(reason) => (Route { jev: JevReport::unavailable(reason.to_string()), ..local }, Some(reason)),
        })
    }

    pub fn local_route(&self, ranking: &Ranking) -> Route {
        self.local_route_with(ranking, None)
    }

    /// `unsaved` is a skill in the ranking that the catalog may lack.
    pub fn local_route_with(&self, ranking: &Ranking, unsaved: Option<&SkillRecord>) -> Route {
        let candidate = |&(key, probability): &(u64, f64)| {
            let skill = &self.skill(key).or(unsaved.filter(|skill| skill.key.0 as u64 == key))?.summary;
            Some(Candidate {
                id: skill.id.clone(),
                description: shorten(&skill.description, DESCRIPTION_CHARS),
                probability: round(probability),
                category: skill.category.clone(),
                branch: skill.branch.clone(),
            })
        };
        let (mut ranked, mut none_fits) =
            (ranking.skills.iter().take(CONTENDERS).copied().collect::<Vec<_>>(), ranking.none_fits);
        if let Some(named) = self.asked_for() {
            let others = ranked.iter().filter(|(key, _)| *key != named).map(|(key, _)| (*key, 0.0));
            (ranked, none_fits) = ([(named, 1.0)].into_iter().chain(others).collect(), 0.0);
        }
        let mut candidates: Vec<Candidate> = ranked.iter().filter_map(candidate).collect();
        let mut decision = skilltree_router::decide(&candidates, none_fits);
        let ask_in = self.language_to_ask_in().filter(|_| decision.status != RouteStatus::Matched);
        if let Some(language) = ask_in {
            (decision.status, decision.message) = (RouteStatus::NeedsClarification, request_for(language));
        }
        candidates.truncate(Route::CANDIDATES);
        Route {
            id: String::new(),
            status: decision.status,
            provider: Provider::Local,
            selected_skill: decision.selected_skill,
            confidence: decision.confidence,
            trace: decision.trace,
            candidates,
            none_fits: round(none_fits),
            words: ranking.words.clone(),
            words_alone: (!ranking.used_meaning).then(|| self.why_words_alone().to_owned()),
            followed_example: ranking.followed_example,
            followed_use: false,
            ask_in: ask_in.map(|language| language.name().to_owned()),
            jev: JevReport::skipped("it was not asked"),
            message: decision.message,
            duration_ms: 0.0,
        }
    }
}

fn request_for(language: Language) -> String {
    let language = language.name();
    format!(
        "Can you put the task in {language}, as the skills are? The router does not translate: ask it again in {language}."
    )
}
