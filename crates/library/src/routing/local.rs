//! One task put to the local router.

use std::sync::Arc;

use skilltree_model::{Result, ScopeFilter, SkillState};
use skilltree_router::{Model, Query, Ranking, Selection, Task, WordIndex};

use super::named::names_asked_for;
use crate::catalog::{Catalog, Purpose, View};
use crate::store::{SkillKey, SkillRecord};
use crate::{Caller, Library, blocking, briefly};

/// A task, and the skills that may be offered for it. Scope and grants apply here, before any ranking.
pub struct Inquiry<'a> {
    library: &'a Library,
    pub caller: &'a Caller,
    pub text: &'a str,
    pub catalog: Arc<Catalog>,
    pub view: Arc<View>,
    scope: ScopeFilter,
    task: Task,
    model: Result<Arc<Model>, &'static str>,
}

impl<'a> Inquiry<'a> {
    pub async fn new(library: &'a Library, caller: &'a Caller, task: &'a str, scope: ScopeFilter) -> Result<Self> {
        let text = super::checked_task(task)?;
        let embed = async {
            let model = library.0.meaning.model.at_hand().await;
            let task = match &model {
                Ok(model) => briefly(|| Task::new(text, Some(model))),
                Err(_) => Task::new(text, None),
            };
            (model, task)
        };
        // The database is asked first, and answers while the model runs.
        let (catalog, (model, task)) = tokio::join!(biased; library.catalog(), embed);
        let catalog = catalog?;
        let view = catalog.view(caller, scope, Purpose::Routing);
        Ok(Self { library, caller, text, catalog, view, scope, task, model })
    }

    /// For a task that was embedded earlier. It asks neither the database nor the model.
    pub async fn prepared(
        library: &'a Library,
        caller: &'a Caller,
        (text, task): (&'a str, Task),
        scope: ScopeFilter,
        catalog: Arc<Catalog>,
    ) -> Self {
        let (view, model) = (catalog.view(caller, scope, Purpose::Routing), library.0.meaning.model.at_hand().await);
        Self { library, caller, text, catalog, view, scope, task, model }
    }

    pub async fn rank(&self, limit: usize) -> Result<Ranking> {
        self.ask(limit, |index, query| index.rank(query)).await
    }

    /// Ranks without the example tasks that restate this task.
    pub async fn rank_untaught(&self, limit: usize) -> Result<Ranking> {
        self.ask(limit, |index, query| {
            let others: Vec<_> = query.examples.iter().filter(|it| !it.task.restates(query.task)).cloned().collect();
            index.rank(&Query { examples: &others, ..*query })
        })
        .await
    }

    /// Ranks as if one skill were not there.
    pub async fn rank_without(&self, skill: SkillKey, limit: usize) -> Result<Ranking> {
        let absent = skill.0 as u64;
        self.ask(limit, |index, query| {
            let admits = |key| key != absent && (query.admits)(key);
            let pool = query.pool - usize::from((query.admits)(absent));
            index.rank(&Query { admits: &admits, pool, ..*query })
        })
        .await
    }

    pub async fn recommend(&self, limit: usize) -> Result<Selection> {
        let (task, model) = (self.task.clone(), self.model.clone().ok());
        let parts = blocking(move || task.parts(model.as_deref())).await;
        self.ask(limit, |index, query| index.recommend(query, &parts)).await
    }

    /// As the caller is shown it, if it is on offer.
    /// The skill that the task asks for by name. It may be one that only a person may start, since a person does.
    pub fn asked_for(&self) -> Option<u64> {
        let usable = |name| {
            let skill = self.catalog.find(self.caller, &name).ok()?;
            (skill.summary.state == SkillState::Active && self.scope.admits(skill.summary.scope))
                .then_some(skill.key.0 as u64)
        };
        names_asked_for(self.text).into_iter().find_map(usable)
    }

    pub fn skill(&self, key: u64) -> Option<&SkillRecord> {
        self.view.get(key).map(|skill| &**skill).or_else(|| self.catalog.by_key(SkillKey(key as i64)))
    }

    /// For a ranking that did not use meaning.
    pub fn why_words_alone(&self) -> &'static str {
        match (&self.model, self.task.vector()) {
            (Err(reason), _) => reason,
            (Ok(_), None) => "the embedding model does not read this script",
            (Ok(_), Some(_)) => "the skills are not embedded yet",
        }
    }

    async fn ask<T>(&self, limit: usize, question: impl Fn(&WordIndex, &Query<'_>) -> T) -> Result<T> {
        let library = self.library;
        let knowledge = library.knowledge(self.catalog.change).await?;
        let ask = |index: &WordIndex| {
            let admits = |key| self.view.contains(key);
            let query = Query::new(&self.task, &admits, self.view.skills.len());
            question(index, &Query { vectors: Some(&knowledge.vectors), examples: &knowledge.examples, limit, ..query })
        };
        library.0.index.ask(library.store(), &self.catalog, ask).await
    }
}
