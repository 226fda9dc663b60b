//! What the router knows beyond words: the model, the skills' vectors, and the owner's example tasks.

mod embedding;
mod filing;
mod model;
mod trial;

use std::path::PathBuf;
use std::sync::Arc;

use skilltree_model::Result;
use skilltree_router::{Example, Task, Vectors};
use tokio::sync::{OnceCell, RwLock, RwLockMappedWriteGuard, RwLockReadGuard, RwLockWriteGuard};

pub use self::embedding::Embedding;
pub(crate) use self::embedding::task_vector;
pub(crate) use self::model::ModelSlot;
pub(crate) use self::trial::Trial;
use crate::core::store::{Store, StoredExample};
use crate::core::{Core, Index, LiveCatalog};
use crate::threads::blocking;

pub(crate) struct Meaning {
    store: Arc<Store>,
    catalog: LiveCatalog,
    data_dir: PathBuf,
    pub model: Arc<ModelSlot>,
    /// Opened on first use, since most commands need none of it.
    embeddings: RwLock<Option<Embeddings>>,
    first_load: OnceCell<()>,
}

pub struct Embeddings {
    pub vectors: Vectors,
    /// Oldest first.
    pub examples: Vec<Example>,
    /// The last change that the vectors' bindings and the examples cover.
    change: i64,
}

impl Meaning {
    pub fn new(core: &Core, model: Arc<ModelSlot>) -> Self {
        let (store, data_dir) = (core.store.clone(), core.config.data_dir.clone());
        let (embeddings, first_load) = Default::default();
        Self { store, catalog: core.catalog.clone(), data_dir, model, embeddings, first_load }
    }

    /// Loads the vectors and the word index side by side, once. A command's only route would wait for each in turn.
    pub(crate) async fn load_with(&self, index: &Index) -> Result<()> {
        let vectors = async { self.embeddings(0).await.map(drop) };
        self.first_load.get_or_try_init(async || tokio::try_join!(vectors, index.load()).map(drop)).await.copied()
    }

    pub(crate) fn is_loaded(&self) -> bool {
        self.first_load.initialized()
    }

    /// The embeddings as of `change` or later, with whatever any process has embedded. Any number can read it at once.
    pub(crate) async fn embeddings(&self, change: i64) -> Result<RwLockReadGuard<'_, Embeddings>> {
        loop {
            let is_current = |it: &&Embeddings| it.change >= change && it.vectors.is_current();
            match RwLockReadGuard::try_map(self.embeddings.read().await, |it| it.as_ref().filter(is_current)) {
                Ok(embeddings) => return Ok(embeddings),
                Err(outdated) => drop(outdated),
            }
            drop(self.embeddings_mut(change).await?);
        }
    }

    async fn embeddings_mut(&self, change: i64) -> Result<RwLockMappedWriteGuard<'_, Embeddings>> {
        let mut slot = self.embeddings.write().await;
        let opened = match slot.take() {
            Some(opened) => opened,
            None => self.open_embeddings().await,
        };
        let mut embeddings = RwLockWriteGuard::map(slot, |slot| slot.insert(opened));
        self.bring_up_to_date(&mut embeddings, change).await?;
        Ok(embeddings)
    }

    async fn open_embeddings(&self) -> Embeddings {
        let folder = self.data_dir.clone();
        Embeddings { vectors: blocking(move || Vectors::open(&folder)).await, examples: Vec::new(), change: 0 }
    }

    async fn bring_up_to_date(&self, embeddings: &mut Embeddings, change: i64) -> Result<()> {
        if embeddings.change < change {
            if !self.model.is_off() {
                for (key, digest) in self.catalog.current().await?.digests() {
                    match digest {
                        Some(digest) => embeddings.vectors.bind(key.0 as u64, digest),
                        None => embeddings.vectors.unbind(key.0 as u64),
                    }
                }
            }
            let example = |stored: StoredExample| Example {
                key: stored.skill.0 as u64,
                task: Task::with_stored_vector(&stored.task, &stored.vector.unwrap_or_default()),
            };
            embeddings.examples = self.store.example_tasks().await?.into_iter().map(example).collect();
            embeddings.change = change;
        }
        embeddings.vectors.refresh();
        Ok(())
    }
}
