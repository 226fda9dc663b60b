//! Choosing the trigger tests that a change could break, so that its cost does not grow with all the others.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use skilltree_model::{Error, Result, SkillId};
use skilltree_router::{Query, Task, WordIndex};

use super::Triggers;
use crate::core::document;
use crate::core::store::health::StoredTest;
use crate::meaning::task_vector;
use crate::threads::run_in_place;

/// With more skills than this, most tests are within reach of one of them.
const MOST_SKILLS: usize = 64;
/// Rivals and a larger library only lower a skill's share. One with less than this on its own can take no task.
const LEAST_SHARE: f64 = 0.01;

impl Triggers {
    /// The tests of the changed skills, and those whose tasks these skills have some chance of taking.
    pub(super) async fn tests_within_reach(&self, changed: &[&SkillId]) -> Result<Vec<(StoredTest, Task)>> {
        let (store, uses_model) = (&self.store, !self.meaning.model.is_off());
        let tests = store.trigger_tests().await?;
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        if uses_model {
            self.embedding.embed_if_quick().await?;
        }
        let tests = self.with_tasks(tests).await?;
        if changed.len() > MOST_SKILLS {
            return Ok(tests);
        }
        let mut keys = Vec::new();
        for id in changed {
            keys.extend(store.skill(id).await?.map(|skill| skill.key));
        }
        if keys.is_empty() {
            return Ok(Vec::new());
        }

        // In memory and with only these skills, a task is ranked many times faster than in the library's index.
        let mut index = WordIndex::default();
        index.upsert(&store.texts(&keys).await?.iter().map(document).collect::<Vec<_>>());
        let keys: HashSet<u64> = keys.iter().map(|key| key.0 as u64).collect();
        let embeddings = self.meaning.embeddings(store.last_change().await?).await?;
        let (vectors, examples) = (Some(&embeddings.vectors), &embeddings.examples);
        let is_within_reach = |(test, task): &(StoredTest, Task)| {
            let admits = |key| keys.contains(&key);
            let share =
                || 1.0 - index.rank(&Query { vectors, examples, ..Query::new(task, &admits, keys.len()) }).none_fits;
            // A test that a task should not go to a skill can fail only by that skill.
            admits(test.skill.0 as u64) || (test.should && share() >= LEAST_SHARE)
        };
        Ok(run_in_place(|| tests.into_par_iter().filter(is_within_reach).collect()))
    }

    /// Each task is embedded once, and its vector is kept.
    pub(super) async fn with_tasks(&self, tests: Vec<StoredTest>) -> Result<Vec<(StoredTest, Task)>> {
        let mut vectors = HashMap::new();
        if let Ok(model) = self.meaning.model.if_downloaded().await {
            vectors = self.store.trigger_vectors().await?;
            let mut fresh = Vec::new();
            for test in tests.iter().filter(|test| !vectors.contains_key(&test.id)) {
                fresh.push((test.id.clone(), task_vector(test.task.clone(), model.clone()).await));
            }
            if !fresh.is_empty()
                && let Err(error) = self.store.put_trigger_vectors(&fresh).await
            {
                tracing::warn!("the trigger tests will be embedded again: {}", Error::from(error).with_hint());
            }
            vectors.extend(fresh);
        }
        let with_task = |test: StoredTest| {
            let task = Task::with_stored_vector(&test.task, vectors.get(&test.id).map_or(&[], Vec::as_slice));
            (test, task)
        };
        Ok(run_in_place(|| tests.into_par_iter().map(with_task).collect()))
    }
}
