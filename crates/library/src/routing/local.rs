//! One task put to the local router.

use std::path::Path;
use std::sync::Arc;

use skilltree_model::{Result, ScopeFilter, SkillState};
use skilltree_router::{Example, Language, Model, Precedence, Query, Ranking, Selection, Stage, Task, WordIndex};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use super::CONTENDERS;
use super::named::names_asked_for;
use crate::core::store::{SkillKey, SkillRecord};
use crate::core::{Catalog, Core, Index, LiveCatalog, Purpose, View, Visibility};
use crate::meaning::Meaning;
use crate::text::checked_task;
use crate::threads::{blocking, run_in_place};

/// A runner-up with this share has split the task, rather than merely come second.
pub(crate) const RIVAL_SHARE: f64 = 0.2;

/// All that the local router reads. Any number of tasks can be ranked at once.
#[derive(Clone)]
pub(crate) struct LocalRouter {
    catalog: LiveCatalog,
    index: Arc<Index>,
    meaning: Arc<Meaning>,
    /// One for each of the runtime's threads. More tasks at once would be no faster, and each would need a thread.
    turns_to_embed: Arc<Semaphore>,
}

/// What a route depends on. Embedding moves it without any change to the library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RoutingVersion {
    pub change: i64,
    /// By stage.
    pub is_embedded: [bool; 2],
}

impl LocalRouter {
    pub fn new(core: &Core, meaning: Arc<Meaning>) -> Self {
        let turns_to_embed = Arc::new(Semaphore::new(Handle::current().metrics().num_workers()));
        Self { catalog: core.catalog.clone(), index: core.index.clone(), meaning, turns_to_embed }
    }

    async fn embed(&self, text: &str, model: &Arc<Model>) -> Task {
        let _turn = self.turns_to_embed.acquire().await;
        if self.meaning.is_loaded() {
            return run_in_place(|| Task::new(text, Some(model)));
        }
        // This thread has the library to load meanwhile.
        let (text, model) = (text.to_owned(), model.clone());
        blocking(move || Task::new(&text, Some(&model))).await
    }

    /// The version for which routes hold from now on. It looks at the vectors only if `earlier` may be out of date.
    pub async fn version(&self, earlier: RoutingVersion) -> Result<RoutingVersion> {
        let catalog = self.catalog.current().await?;
        if earlier == (RoutingVersion { change: catalog.change, is_embedded: [true; 2] }) {
            return Ok(earlier);
        }
        self.index.wait_for_import(&catalog).await?;
        let embeddings = self.meaning.embeddings(catalog.change).await?;
        let is_embedded = Stage::ALL.map(|stage| embeddings.vectors.lacking(stage).is_empty());
        Ok(RoutingVersion { change: catalog.change, is_embedded })
    }
}

/// A task, and the skills that may be offered for it. Scope and grants apply here, before any ranking.
pub struct RoutingTask<'a> {
    router: &'a LocalRouter,
    visibility: &'a Visibility,
    pub text: &'a str,
    pub catalog: Arc<Catalog>,
    pub view: Arc<View>,
    scope: ScopeFilter,
    pub(super) task: Task,
    model: Result<Arc<Model>, &'static str>,
}

impl<'a> RoutingTask<'a> {
    pub async fn new(
        router: &'a LocalRouter,
        visibility: &'a Visibility,
        task: &'a str,
        scope: ScopeFilter,
    ) -> Result<Self> {
        Self::after(std::future::ready(Ok(())), router, visibility, task, scope).await
    }

    /// With the library as `preparation` leaves it. The task is embedded meanwhile.
    pub async fn after(
        preparation: impl Future<Output = Result<()>>,
        router: &'a LocalRouter,
        visibility: &'a Visibility,
        task: &'a str,
        scope: ScopeFilter,
    ) -> Result<Self> {
        let text = checked_task(task)?;
        let embed = async {
            let model = router.meaning.model.if_downloaded().await;
            let task = match &model {
                Ok(model) => router.embed(text, model).await,
                Err(_) => Task::new(text, None),
            };
            (model, task)
        };
        let catalog = async {
            preparation.await?;
            router.catalog.current().await
        };
        // The database is asked first, and answers while the model runs.
        let (catalog, files, (model, task)) =
            tokio::join!(biased; catalog, router.meaning.load_with(&router.index), embed);
        let catalog = files.and(catalog)?;
        let view = catalog.view(visibility, scope, Purpose::Routing);
        Ok(Self { router, visibility, text, catalog, view, scope, task, model })
    }

    /// For a task that was embedded earlier. It asks neither the database nor the model.
    pub async fn prepared(
        router: &'a LocalRouter,
        visibility: &'a Visibility,
        (text, task): (&'a str, Task),
        scope: ScopeFilter,
        catalog: Arc<Catalog>,
    ) -> Self {
        let (view, model) =
            (catalog.view(visibility, scope, Purpose::Routing), router.meaning.model.if_downloaded().await);
        Self { router, visibility, text, catalog, view, scope, task, model }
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

    /// Ranks as if there were no example of that one's very task, and then as if it were the newest.
    pub async fn rank_without_and_with(&self, example: &Example) -> Result<[Ranking; 2]> {
        self.ask(CONTENDERS, |index, query| {
            let mut examples: Vec<_> =
                query.examples.iter().filter(|it| !it.task.is_same(&example.task)).cloned().collect();
            examples.push(example.clone());
            [&examples[..examples.len() - 1], &examples].map(|examples| index.rank(&Query { examples, ..*query }))
        })
        .await
    }

    /// Ranks as if one skill were not there, with every copy listed.
    pub async fn rank_without(&self, skill: SkillKey, limit: usize) -> Result<Ranking> {
        let absent = skill.0 as u64;
        self.ask(limit, |index, query| {
            let admits = |key| key != absent && (query.admits)(key);
            let pool = query.pool - usize::from((query.admits)(absent));
            index.rank(&Query { admits: &admits, pool, precedence: None, ..*query })
        })
        .await
    }

    pub async fn recommend(&self, limit: usize) -> Result<Selection> {
        let (task, model) = (self.task.clone(), self.model.clone().ok());
        let parts = blocking(move || task.parts(model.as_deref())).await;
        self.ask(limit, |index, query| index.recommend(query, &parts)).await
    }

    /// The skill that the task asks for by name. It may be one that only a person may start, since a person does.
    pub fn asked_for(&self) -> Option<u64> {
        let usable = |name| {
            let skill = self.catalog.find(self.visibility, &name).ok()?;
            (skill.summary.state == SkillState::Active && self.scope.admits(skill.summary.scope))
                .then_some(skill.key.0 as u64)
        };
        names_asked_for(self.text).into_iter().find_map(usable)
    }

    /// As the caller is shown it, if it is on offer.
    pub fn skill(&self, key: u64) -> Option<&SkillRecord> {
        self.view.get(key).map(|skill| &**skill).or_else(|| self.catalog.by_key(SkillKey(key as i64)))
    }

    /// For a ranking that did not use meaning.
    pub fn why_words_alone(&self) -> &'static str {
        match (&self.model, self.task.vector()) {
            (Err(reason), _) => reason,
            (Ok(_), None) => "the embedding model reads only English",
            (Ok(_), Some(_)) => "the skills are not embedded yet",
        }
    }

    /// The language of the skills, if the task is plainly in another.
    pub fn language_to_ask_in(&self) -> Option<Language> {
        let own = self.task.language()?;
        self.view.language().filter(|theirs| *theirs != own)
    }

    fn precedence(&self, key: u64) -> Precedence {
        self.skill(key).map_or_else(Precedence::default, |skill| Precedence {
            project_depth: skill.summary.project.as_ref().map_or(0, |folder| Path::new(folder).components().count()),
            is_taught: !skill.routing_notes.is_empty(),
            revised_at: skill.updated_at.as_millisecond(),
        })
    }

    async fn ask<T>(&self, limit: usize, question: impl Fn(&WordIndex, &Query<'_>) -> T) -> Result<T> {
        let router = self.router;
        let embeddings = router.meaning.embeddings(self.catalog.change).await?;
        let ask = |index: &WordIndex| {
            let admits = |key| self.view.contains(key);
            let query = Query::new(&self.task, &admits, self.view.len());
            let (vectors, examples) = (Some(&embeddings.vectors), &embeddings.examples);
            question(index, &Query { vectors, examples, precedence: Some(&|key| self.precedence(key)), limit, ..query })
        };
        router.index.ask(&self.catalog, ask).await
    }
}
