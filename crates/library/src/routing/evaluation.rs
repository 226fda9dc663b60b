//! Routing many labelled tasks, without recording them.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use skilltree_model::{
    Attempt, Error, Evaluation, ImportProgress, LabelledTask, ProgressStage, Result, Route, ScopeFilter, SkillId,
};
use skilltree_router::jev::{Jev, Unavailable};

use super::local::RoutingTask;
use super::tuning::Tuning;
use crate::core::{Caller, Purpose, Visibility};

impl Tuning {
    /// Scores the router on the tasks. Jev is asked only `with_jev`, and then must answer every one.
    pub async fn evaluate(
        &self,
        tasks: Vec<LabelledTask>,
        scope: ScopeFilter,
        with_jev: bool,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<Evaluation> {
        let catalog = self.catalog.current().await?;
        let view = catalog.view(&Visibility::All, scope, Purpose::Routing);
        let jev = if with_jev { Some(self.jev.client(catalog.change).await?.map_err(jev_failure)?) } else { None };

        let ids =
            |task: &LabelledTask| task.expected.iter().filter_map(|name| SkillId::from_name(name)).collect::<Vec<_>>();
        let is_offered = |id: &SkillId| catalog.by_id(id).is_some_and(|skill| view.contains(skill.key.0 as u64));
        let (tasks, unscored): (Vec<_>, Vec<_>) =
            tasks.into_iter().partition(|task| task.expected.is_empty() || ids(task).iter().any(is_offered));

        let at_once = if with_jev { 1 } else { std::thread::available_parallelism().map_or(1, usize::from) };
        let routes = stream::iter(tasks.iter().enumerate()).map(async |(done, task)| {
            progress(ImportProgress { stage: ProgressStage::Routing, done, total: tasks.len() });
            let routing_task = RoutingTask::new(&self.router, &Visibility::All, &task.query, scope).await?;
            match &jev {
                Some(jev) => route_with_retries(&routing_task, jev, &self.owner).await,
                None => routing_task.route_locally().await,
            }
        });
        let routes: Vec<Route> = routes.buffered(at_once).try_collect().await?;

        let method =
            match routes.iter().map(|route| route.words_alone.as_deref()).collect::<Option<Vec<_>>>().as_deref() {
                _ if with_jev => "Jev".to_owned(),
                Some([reason, ..]) => format!("the local router, by words alone ({reason})"),
                _ => "the local router, by words and meaning".to_owned(),
            };
        let attempt = |(task, route): (&LabelledTask, Route)| Attempt {
            set: task.set.clone(),
            query: task.query.clone(),
            expected: ids(task),
            status: route.status,
            probability: route.candidates.first().map_or(0.0, |best| best.probability),
            candidates: route.candidates.into_iter().map(|candidate| candidate.id).collect(),
        };
        let attempts: Vec<Attempt> = tasks.iter().zip(routes).map(attempt).collect();
        Ok(Evaluation::new(method, view.len(), &attempts, unscored.into_iter().map(|task| task.query).collect()))
    }
}

/// Waits out the quota. A local route must never be scored as Jev's.
async fn route_with_retries(routing_task: &RoutingTask<'_>, jev: &Jev, caller: &Caller) -> Result<Route> {
    loop {
        match routing_task.route_with(jev, caller).await? {
            (route, None) => return Ok(route),
            (_, Some(Unavailable::OverQuota { wait_seconds, .. })) => {
                tokio::time::sleep(Duration::from_secs(wait_seconds.max(1))).await
            }
            (_, Some(reason)) => return Err(jev_failure(reason)),
        }
    }
}

fn jev_failure(reason: impl std::fmt::Display) -> Error {
    Error::invalid(format!("Jev is unavailable: {reason}"), "fix that, or leave `--jev` out to score the local router")
}
