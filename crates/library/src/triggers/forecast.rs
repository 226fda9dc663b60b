//! Running the trigger tests on a change that has not been made.

use std::sync::Arc;

use skilltree_model::health::{TriggerResult, TriggerStatus, TriggerTest};
use skilltree_model::{Result, SkillState};
use skilltree_router::{Example, Query, Task};

use super::{Triggers, agent_with, judge};
use crate::core::Catalog;
use crate::core::store::{SkillRecord, SkillText};
use crate::meaning::Trial;
use crate::routing::RoutingTask;
use crate::threads::run_in_place;

impl Triggers {
    /// The tests that pass now, and would fail if a skill were as `revised` has it.
    pub(crate) async fn tests_that_would_break(&self, revised: &SkillRecord) -> Result<Vec<TriggerResult>> {
        let results = self.all_trigger_results().await?;
        let passes = |id: &str| results.iter().any(|it| it.test.id == id && it.status == TriggerStatus::Passed);
        let mut tests = self.store.trigger_tests().await?;
        tests.retain(|test| passes(&test.id));
        if tests.is_empty() || revised.summary.state != SkillState::Active {
            return Ok(Vec::new());
        }
        let (catalog, text) =
            (self.catalog.current().await?, self.store.text_at(revised.key, &revised.summary.revision).await?);
        let trial = self.embedding.trial(&catalog, SkillText { name: revised.summary.title.clone(), ..text }).await?;
        let mut broken = Vec::new();
        for (stored, task) in self.with_tasks(tests).await? {
            let skill = if stored.skill == revised.key { Some(revised) } else { catalog.by_key(stored.skill) };
            let Some(skill) = skill else { continue };
            let test = TriggerTest {
                id: stored.id,
                skill_id: skill.summary.id.clone(),
                task: stored.task,
                should: stored.should,
            };
            broken.extend(self.failure_in(&trial, &catalog, revised, (skill, test, task)).await);
        }
        Ok(broken)
    }

    /// Judges as a real run does: with the example tasks, and without those that repeat the test's own.
    async fn failure_in(
        &self,
        trial: &Trial,
        catalog: &Arc<Catalog>,
        revised: &SkillRecord,
        (skill, test, task): (&SkillRecord, TriggerTest, Task),
    ) -> Option<TriggerResult> {
        let (agent, scope) = agent_with(skill);
        let routing =
            RoutingTask::prepared(&self.router, &agent, (&test.task, task.clone()), scope, catalog.clone()).await;
        let key = revised.key.0 as u64;
        let is_offered = revised.model_may_invoke && scope.admits(revised.summary.scope) && agent.allows(revised);
        let admits = |other| if other == key { is_offered } else { routing.view.contains(other) };
        let pool = routing.view.len() - usize::from(routing.view.contains(key)) + usize::from(is_offered);
        let route = |examples: &[Example]| {
            let query = Query { vectors: Some(&trial.vectors), examples, ..Query::new(&task, &admits, pool) };
            routing.local_route_with(&run_in_place(|| trial.words.rank(&query)), Some(revised))
        };
        let taught = route(&trial.examples);
        let untaught = taught
            .followed_example
            .then(|| route(&trial.examples.iter().filter(|it| !it.task.restates(&task)).cloned().collect::<Vec<_>>()));
        [taught].into_iter().chain(untaught).map(|route| judge(&test, &route)).find(TriggerResult::has_failed)
    }
}
