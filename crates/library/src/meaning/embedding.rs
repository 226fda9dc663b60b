//! Embedding whatever lacks a vector: every summary, then filing, then the sections.
//!
//! Each batch is saved as it is done, so the work can stop at any moment and any process can go on with it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use skilltree_model::{Error, ImportProgress, MeaningSetup, ProgressStage, Result, SkillState};
use skilltree_router::{Model, Pace, Stage, Task};

use super::Meaning;
use super::model::model_error;
use crate::core::store::{SkillKey, Store};
use crate::core::{Core, Index, LiveCatalog, Permit, Watcher, document};
use crate::file_lock::FileLock;
use crate::threads::blocking;

const SKILLS_PER_BATCH: usize = 32;
/// How long to stand aside for another process that is embedding.
const PAUSE: Duration = Duration::from_millis(500);
const FIRST_RETRY: Duration = Duration::from_secs(60);
const LAST_RETRY: Duration = Duration::from_secs(3600);

pub(super) struct Job<'a> {
    pub embedding: &'a Embedding,
    pub model: Arc<Model>,
    pub pace: Pace,
    pub progress: &'a (dyn Fn(ImportProgress) + Sync),
}

/// Embeds skills, and files them by their meaning.
#[derive(Clone)]
pub struct Embedding {
    pub(super) owner: Permit,
    pub(super) store: Arc<Store>,
    pub(super) catalog: LiveCatalog,
    pub(super) index: Arc<Index>,
    pub(super) watcher: Watcher,
    pub(super) data_dir: PathBuf,
    pub(super) meaning: Arc<Meaning>,
}

impl Embedding {
    pub(crate) fn new(core: &Core, owner: &Permit, meaning: Arc<Meaning>) -> Self {
        Self {
            owner: owner.clone(),
            store: core.store.clone(),
            catalog: core.catalog.clone(),
            index: core.index.clone(),
            watcher: core.watcher.clone(),
            data_dir: core.config.data_dir.clone(),
            meaning,
        }
    }

    /// Gets the model, and embeds and files every skill that needs it, on all cores. With the model off, does nothing.
    pub async fn embed(&self, progress: &(dyn Fn(ImportProgress) + Sync)) -> Result<()> {
        if self.meaning.model.is_off() {
            return Ok(());
        }
        let model = self.meaning.model.obtain(progress).await?;
        let _turn = self.lock_for_command().await?;
        let job = Job { embedding: self, model, pace: Pace::Foreground, progress };
        while !job.run().await? {}
        Ok(())
    }

    /// Loads what the first route would otherwise wait for.
    pub(crate) async fn warm_up(&self) -> Result<()> {
        let (_, catalog, files) = tokio::join!(
            self.meaning.model.if_downloaded(),
            self.catalog.current(),
            self.meaning.load_with(&self.index)
        );
        files?;
        self.index.ask(&*catalog?, |_| ()).await?;
        self.store.save_catalog_if_due().await;
        Ok(())
    }

    /// Whether [`Self::embed`] has nothing to do, which can be told without loading the model.
    pub async fn is_embedded(&self) -> Result<bool> {
        let catalog = self.catalog.current().await?;
        let has_examples = self.store.example_tasks().await?.iter().all(|example| example.vector.is_some());
        let embeddings = self.meaning.embeddings(catalog.change).await?;
        Ok(has_examples
            && !catalog.all().any(|skill| super::filing::is_waiting(skill))
            && Stage::ALL.iter().all(|&stage| embeddings.vectors.lacking(stage).is_empty()))
    }

    /// Embeds what is left if that takes only a moment, for a command that will not be running long enough otherwise.
    pub async fn embed_if_quick(&self) -> Result<()> {
        self.warm_up().await?;
        if self.meaning.model.if_downloaded().await.is_ok() && !FileLock::is_held(&self.embedding_lock()) {
            let left = self
                .meaning
                .embeddings(self.catalog.current().await?.change)
                .await?
                .vectors
                .lacking(Stage::Sections)
                .len();
            if (1..=SKILLS_PER_BATCH).contains(&left) {
                self.embed(&|_| {}).await?;
            }
        }
        Ok(())
    }

    /// Does the same for as long as a server runs, giving way to requests and to other processes.
    pub(crate) async fn keep_embedding(&self) {
        let (mut changes, mut retry) = (self.watcher.changes(), FIRST_RETRY);
        while !self.meaning.model.is_off() {
            match self.embed_in_background().await {
                Ok(true) => changes.next().await,
                Ok(false) => tokio::time::sleep(PAUSE).await,
                Err(error) => {
                    tracing::warn!("routing may use words alone: {}", error.with_hint());
                    tokio::time::sleep(retry).await;
                    retry = (retry * 2).min(LAST_RETRY);
                }
            }
        }
    }

    /// False if some of the work is left, because another process is at it.
    async fn embed_in_background(&self) -> Result<bool> {
        if FileLock::is_held(&self.command_lock()) {
            return Ok(false);
        }
        let model = self.meaning.model.obtain(&|_| {}).await?;
        let Some(_turn) = FileLock::try_acquire(&self.embedding_lock())? else { return Ok(false) };
        Job { embedding: self, model, pace: Pace::Background, progress: &|_| {} }.run().await
    }

    /// Drops the vectors of contents that no skill has any more.
    pub(crate) async fn forget_stale_vectors(&self) -> Result<()> {
        let _turn = self.lock_for_command().await?;
        let mut embeddings = self.meaning.embeddings_mut(self.store.last_change().await?).await?;
        embeddings.vectors.compact().map_err(|cause| Error::file(&self.data_dir, cause))
    }

    /// A server that is embedding in the background sees the first lock, and stands aside.
    async fn lock_for_command(&self) -> Result<[FileLock; 2]> {
        Ok([FileLock::acquire(self.command_lock()).await?, FileLock::acquire(self.embedding_lock()).await?])
    }

    fn embedding_lock(&self) -> PathBuf {
        self.data_dir.join("embedding.lock")
    }

    fn command_lock(&self) -> PathBuf {
        self.data_dir.join("embedding-hurry.lock")
    }

    /// Whether routes can use meaning, and how far embedding has come.
    pub async fn meaning_setup(&self) -> Result<MeaningSetup> {
        let obstacle = self.meaning.model.if_downloaded().await.err().map(str::to_owned);
        let catalog = self.catalog.current().await?;
        let embeddings = self.meaning.embeddings(catalog.change).await?;
        let active = || catalog.all().filter(|skill| skill.summary.state == SkillState::Active);
        let embedded = active().filter(|skill| embeddings.vectors.has(skill.key.0 as u64, Stage::Sections)).count();
        Ok(MeaningSetup { obstacle, embedded, skills: active().count() })
    }
}

impl Job<'_> {
    /// False if it stopped early, for a process in a hurry or for new skills, whose summaries come first.
    async fn run(&self) -> Result<bool> {
        // Steady edits can keep every run from reaching its end.
        self.compact_if_due().await?;
        self.embed_example_tasks().await?;
        if !self.embed_stage(Stage::Summary).await? {
            return Ok(false);
        }
        self.file_skills().await?;
        if !self.embed_stage(Stage::Sections).await? {
            return Ok(false);
        }
        self.compact_if_due().await.map(|()| true)
    }

    async fn compact_if_due(&self) -> Result<()> {
        let mut embeddings = self.embedding.meaning.embeddings_mut(self.embedding.store.last_change().await?).await?;
        if embeddings.vectors.is_worth_compacting() {
            embeddings.vectors.compact().map_err(|cause| self.unwritable(cause))?;
        }
        Ok(())
    }

    async fn embed_stage(&self, stage: Stage) -> Result<bool> {
        let Embedding { store, meaning, .. } = self.embedding;
        let change = store.last_change().await?;
        let embeddings = meaning.embeddings(change).await?;
        if stage == Stage::Sections && !embeddings.vectors.lacking(Stage::Summary).is_empty() {
            return Ok(false);
        }
        let keys: Vec<SkillKey> =
            embeddings.vectors.lacking(stage).into_iter().map(|key| SkillKey(key as i64)).collect();
        drop(embeddings);

        let name =
            if stage == Stage::Summary { ProgressStage::EmbeddingSummaries } else { ProgressStage::EmbeddingSections };
        for (number, batch) in keys.chunks(SKILLS_PER_BATCH).enumerate() {
            (self.progress)(ImportProgress { stage: name, done: number * SKILLS_PER_BATCH, total: keys.len() });
            let must_stand_aside = self.pace == Pace::Background && FileLock::is_held(&self.embedding.command_lock());
            if must_stand_aside || (stage == Stage::Sections && store.count_texts_changed_since(change).await? > 0) {
                return Ok(false);
            }
            let (texts, model, pace) = (store.texts(batch).await?, self.model.clone(), self.pace);
            let embedded = blocking(move || {
                model.embed_skills(
                    stage,
                    &texts.iter().map(|text| (text.digest, document(text))).collect::<Vec<_>>(),
                    pace,
                )
            });
            let embedded = embedded.await.map_err(model_error)?;
            meaning.embeddings_mut(change).await?.vectors.append(&embedded).map_err(|cause| self.unwritable(cause))?;
        }
        Ok(true)
    }

    /// Those that were recorded while there was no model, or with another encoder.
    async fn embed_example_tasks(&self) -> Result<()> {
        let store = &self.embedding.store;
        for example in store.example_tasks().await?.into_iter().filter(|example| example.vector.is_none()) {
            let vector = task_vector(example.task, self.model.clone()).await;
            let write = store.write(&self.embedding.owner).await?;
            write.set_example_vector(&example.id, vector).await?;
            write.commit().await?;
        }
        Ok(())
    }

    fn unwritable(&self, cause: std::io::Error) -> Error {
        Error::file(&self.embedding.data_dir, cause)
    }
}

/// A task's vector as it is stored.
pub async fn task_vector(task: String, model: Arc<Model>) -> Vec<u8> {
    blocking(move || Task::new(&task, Some(&model)).stored_vector()).await
}
