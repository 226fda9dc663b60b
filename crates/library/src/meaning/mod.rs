//! What the router knows beyond words: the model, the skills' vectors, and the owner's example tasks.

mod embedding;
mod filing;
mod model;

use std::path::PathBuf;
use std::sync::Arc;

use skilltree_model::Result;
use skilltree_router::{Example, Filer, Task, Vector, Vectors};
use tokio::sync::{OnceCell, RwLock, RwLockMappedWriteGuard, RwLockReadGuard, RwLockWriteGuard};

pub use self::embedding::Embedding;
pub(crate) use self::embedding::task_vector;
use self::model::ModelSlot;
use crate::core::Core;
use crate::core::store::{Store, StoredExample};

pub(crate) struct Meaning {
    store: Arc<Store>,
    data_dir: PathBuf,
    pub model: ModelSlot,
    filer: OnceCell<Arc<Filer>>,
    /// Opened on first use, since most commands need none of it.
    knowledge: RwLock<Option<Knowledge>>,
}

pub struct Knowledge {
    pub vectors: Vectors,
    /// Oldest first.
    pub examples: Vec<Example>,
    /// The last change that the vectors' bindings and the examples cover.
    change: i64,
}

impl Meaning {
    pub fn new(core: &Core) -> Self {
        let (store, data_dir, model) = (core.store.clone(), core.config.data_dir.clone(), core.config.model.clone());
        Self { store, data_dir, model: ModelSlot::new(model), filer: OnceCell::new(), knowledge: RwLock::default() }
    }

    /// The knowledge as of `change` or later, with whatever any process has embedded. Any number can read it at once.
    pub(crate) async fn knowledge(&self, change: i64) -> Result<RwLockReadGuard<'_, Knowledge>> {
        loop {
            let is_current = |it: &&Knowledge| it.change >= change && it.vectors.is_current();
            match RwLockReadGuard::try_map(self.knowledge.read().await, |it| it.as_ref().filter(is_current)) {
                Ok(knowledge) => return Ok(knowledge),
                Err(outdated) => drop(outdated),
            }
            drop(self.knowledge_mut(change).await?);
        }
    }

    async fn knowledge_mut(&self, change: i64) -> Result<RwLockMappedWriteGuard<'_, Knowledge>> {
        let open = || Knowledge { vectors: Vectors::open(&self.data_dir), examples: Vec::new(), change: 0 };
        let mut knowledge = RwLockWriteGuard::map(self.knowledge.write().await, |slot| slot.get_or_insert_with(open));
        if knowledge.change < change {
            if !self.model.is_off() {
                for (key, digest) in self.store.digests_changed_since(knowledge.change).await? {
                    match digest {
                        Some(digest) => knowledge.vectors.bind(key.0 as u64, digest),
                        None => knowledge.vectors.unbind(key.0 as u64),
                    }
                }
            }
            let example = |stored: StoredExample| Example {
                key: stored.skill.0 as u64,
                task: Task::with_vector(&stored.task, stored.vector.and_then(|bytes| Vector::from_bytes(&bytes))),
            };
            knowledge.examples = self.store.example_tasks().await?.into_iter().map(example).collect();
            knowledge.change = change;
        }
        knowledge.vectors.refresh();
        Ok(knowledge)
    }
}
