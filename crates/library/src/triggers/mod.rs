//! Trigger tests. They are put to the local router only, and leave no trace in the activity.

mod forecast;
mod own_tests;
mod selection;

use std::collections::HashSet;
use std::sync::Arc;

use skilltree_model::health::{TriggerResult, TriggerStatus, TriggerTest};
use skilltree_model::{
    Error, Result, Route, RouteStatus, Scope, ScopeFilter, SkillId, SkillState, count_of, percent, shorten,
};
use skilltree_router::Task;
use tokio::sync::Mutex;

use crate::core::store::health::StoredTest;
use crate::core::store::{SkillRecord, Store, no_skill};
use crate::core::{Catalog, Core, LiveCatalog, Permit, Visibility};
use crate::meaning::{Embedding, Meaning};
use crate::routing::{LocalRouter, RIVAL_SHARE, RoutingTask, RoutingVersion};
use crate::secrets::random_hex;
use crate::text::{checked_task, storable};

/// A skill's page runs its tests as it loads.
const MOST_TESTS_PER_SKILL: usize = 100;

#[derive(Default)]
pub(crate) struct LastRun {
    version: RoutingVersion,
    results: Arc<[TriggerResult]>,
}

/// Keeps and runs the trigger tests.
#[derive(Clone)]
pub struct Triggers {
    owner: Permit,
    store: Arc<Store>,
    catalog: LiveCatalog,
    meaning: Arc<Meaning>,
    router: LocalRouter,
    last_run: Arc<Mutex<LastRun>>,
    embedding: Embedding,
}

impl Triggers {
    pub(crate) fn new(
        core: &Core,
        owner: &Permit,
        meaning: Arc<Meaning>,
        router: LocalRouter,
        last_run: Arc<Mutex<LastRun>>,
        embedding: Embedding,
    ) -> Self {
        Self {
            owner: owner.clone(),
            store: core.store.clone(),
            catalog: core.catalog.clone(),
            meaning,
            router,
            last_run,
            embedding,
        }
    }

    /// Adds a test and runs it. It replaces the skill's earlier test of the same task.
    pub async fn add_trigger_test(&self, id: &SkillId, task: &str, should: bool) -> Result<TriggerResult> {
        let task = storable(checked_task(task)?);
        checked_task(&task)?;
        let write = self.store.write(&self.owner).await?;
        let skill = write.find(&Visibility::All, id).await?;
        let mut tests = write.trigger_tests().await?;
        tests.retain(|test| test.skill == skill.key);
        let test_id = match tests.iter().find(|test| test.task == task) {
            Some(earlier) => earlier.id.clone(),
            None if tests.len() < MOST_TESTS_PER_SKILL => random_hex::<4>()?,
            None => {
                let cause = format!("`{id}` has {} already", count_of(tests.len(), "trigger test"));
                return Err(Error::invalid(cause, "remove one, or score a long list with `skilltree eval`"));
            }
        };
        let test = StoredTest { id: test_id, skill: skill.key, task, should };
        write.put_trigger_test(&test).await?;
        write.commit().await?;
        let result = self.run_tests(vec![test]).await?.pop();
        result.ok_or_else(|| no_skill(id))
    }

    pub async fn remove_trigger_test(&self, id: &str) -> Result<()> {
        let write = self.store.write(&self.owner).await?;
        if !write.remove_trigger_test(&storable(id)).await? {
            let what = format!("trigger test {}", shorten(id, 40));
            return Err(Error::not_found(what, "`skilltree trigger run` shows the ids"));
        }
        Ok(write.commit().await?)
    }

    /// Runs the tests of one skill, or of all. Oldest first.
    pub async fn trigger_results(&self, skill: Option<&SkillId>) -> Result<Vec<TriggerResult>> {
        let Some(id) = skill else { return Ok(self.all_trigger_results().await?.to_vec()) };
        let skill = self.store.find(&Visibility::All, id).await?;
        let mut tests = self.store.trigger_tests().await?;
        tests.retain(|test| test.skill == skill.key);
        self.run_tests(tests).await
    }

    /// The failing tests that these skills own or take, after a change to them.
    ///
    /// The change itself has been made by then, so a failure to run the tests is only logged.
    pub async fn tests_broken_by(&self, changed: Vec<&SkillId>) -> Vec<TriggerResult> {
        let run = async {
            if changed.is_empty() {
                return Ok(Vec::new());
            }
            self.run_prepared(self.tests_within_reach(&changed).await?).await
        };
        let warn = |error: &Error| tracing::warn!("the trigger tests were not run: {}", error.with_hint());
        let mut results = run.await.inspect_err(warn).unwrap_or_default();
        let changed: HashSet<&SkillId> = changed.into_iter().collect();
        results.retain(|it| {
            it.has_failed() && it.taken_by.iter().chain([&it.test.skill_id]).any(|id| changed.contains(id))
        });
        results
    }

    /// What the last results were made for. None if there were no tests.
    pub(crate) async fn last_version(&self) -> Option<RoutingVersion> {
        let last = self.last_run.lock().await;
        (!last.results.is_empty()).then_some(last.version)
    }

    /// Logs each test that has come to fail, without its task.
    pub(crate) async fn watch_trigger_tests(&self) -> Result<()> {
        let before = self.last_run.lock().await.results.clone();
        let after = self.all_trigger_results().await?;
        let passed: HashSet<&str> = before.iter().filter(|it| !it.has_failed()).map(|it| &*it.test.id).collect();
        for TriggerResult { test, message, .. } in
            after.iter().filter(|it| it.has_failed() && passed.contains(&*it.test.id))
        {
            tracing::warn!("trigger test {} of {} now fails: {message}", test.id, test.skill_id);
        }
        Ok(())
    }

    pub(crate) async fn all_trigger_results(&self) -> Result<Arc<[TriggerResult]>> {
        let mut last = self.last_run.lock().await;
        let change = self.store.last_change().await?;
        if last.results.is_empty() && last.version.change == change {
            return Ok(Arc::default());
        }
        let tests = self.store.trigger_tests().await?;
        if tests.is_empty() {
            *last =
                LastRun { version: RoutingVersion { change, ..RoutingVersion::default() }, results: Arc::default() };
            return Ok(Arc::default());
        }
        let version = self.router.version(last.version).await?;
        if version != last.version {
            // Read again, so that they are no older than the version.
            *last = LastRun { version, results: self.run_tests(self.store.trigger_tests().await?).await?.into() };
        }
        Ok(last.results.clone())
    }

    async fn run_tests(&self, tests: Vec<StoredTest>) -> Result<Vec<TriggerResult>> {
        self.run_prepared(self.with_tasks(tests).await?).await
    }

    async fn run_prepared(&self, tests: Vec<(StoredTest, Task)>) -> Result<Vec<TriggerResult>> {
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        let (catalog, mut results) = (self.catalog.current().await?, Vec::with_capacity(tests.len()));
        for (test, task) in tests {
            if let Some(skill) = catalog.by_key(test.skill) {
                results.push(self.run_test(&catalog, skill, test, task).await?);
            }
        }
        Ok(results)
    }

    async fn run_test(
        &self,
        catalog: &Arc<Catalog>,
        skill: &SkillRecord,
        stored: StoredTest,
        task: Task,
    ) -> Result<TriggerResult> {
        let summary = &skill.summary;
        let test =
            TriggerTest { id: stored.id, skill_id: summary.id.clone(), task: stored.task, should: stored.should };
        if summary.state != SkillState::Active {
            let message = format!("the skill is {}", summary.state);
            return Ok(TriggerResult { test, status: TriggerStatus::Skipped, taken_by: None, message });
        }
        let (agent, scope) = agent_with(skill);
        let routing_task =
            RoutingTask::prepared(&self.router, &agent, (&test.task, task), scope, catalog.clone()).await;
        let route = routing_task.route_locally().await?;
        let mut result = judge(&test, &route);
        if !result.has_failed() && route.followed_example {
            let untaught = judge(&test, &routing_task.route_untaught().await?);
            if untaught.has_failed() {
                let message = format!("{}, once the example task that repeats it is set aside", untaught.message);
                result = TriggerResult { message, ..untaught };
            }
        }
        let is_repeated = |note: &str| Task::new(&test.task, None).restates(&Task::new(note, None));
        if test.should && !skill.model_may_invoke {
            result.message = "the skill has `disable-model-invocation`".to_owned();
        } else if !result.has_failed()
            && skill.routing_notes.split(['.', '\n']).filter(|note| !note.is_empty()).any(is_repeated)
        {
            result.message += ", which proves little while the skill's routing notes repeat it";
        }
        Ok(result)
    }
}

/// A test is routed as by an agent that has its skill: in the skill's project, and in its scope.
fn agent_with(SkillRecord { summary, .. }: &SkillRecord) -> (Visibility, ScopeFilter) {
    let scope = match summary.scope {
        Scope::Work => ScopeFilter::Work,
        Scope::Personal => ScopeFilter::Personal,
        Scope::Both => ScopeFilter::All,
    };
    (summary.project.as_ref().map_or(Visibility::GLOBAL, Visibility::in_folder), scope)
}

/// Only a match counts as going to a skill: a newcomer that splits a task has taken it too.
fn judge(test: &TriggerTest, route: &Route) -> TriggerResult {
    let has_passed = (route.selected_skill.as_ref() == Some(&test.skill_id)) == test.should;
    let share = |id: &SkillId| route.candidates.iter().find(|it| it.id == *id).map_or(0.0, |it| it.probability);
    let own = share(&test.skill_id);
    let rival = route.candidates.iter().find(|it| it.id != test.skill_id);
    let rival = rival.filter(|it| route.status != RouteStatus::NoMatch && it.probability >= RIVAL_SHARE.min(own / 2.0));
    let message = match (&route.selected_skill, rival) {
        (Some(id), _) if *id == test.skill_id => format!("it goes there ({})", percent(route.confidence)),
        (Some(id), _) => format!("it goes to {id} ({})", percent(route.confidence)),
        _ if route.status == RouteStatus::NoMatch => "no skill fits it".to_owned(),
        (None, Some(rival)) => {
            format!(
                "the router is unsure: {} has {}, and this skill {}",
                rival.id,
                percent(rival.probability),
                percent(own)
            )
        }
        (None, None) => format!("the router is unsure ({})", percent(own)),
    };
    TriggerResult {
        test: test.clone(),
        status: if has_passed { TriggerStatus::Passed } else { TriggerStatus::Failed },
        taken_by: rival.filter(|_| test.should && !has_passed).map(|rival| rival.id.clone()),
        message,
    }
}
