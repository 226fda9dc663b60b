//! What the router knows beyond words: the model, the skills' vectors, and the owner's example tasks.

mod embedding;
mod filing;
mod model;

use std::sync::Arc;

use skilltree_model::{MeaningSetup, Result, SkillState};
use skilltree_router::{Example, Filer, Stage, Task, Vector, Vectors};
use tokio::sync::{OnceCell, RwLock, RwLockMappedWriteGuard, RwLockReadGuard, RwLockWriteGuard};

pub use self::embedding::task_vector;
use self::model::ModelSlot;
pub use self::model::ModelSource;
use crate::{Caller, Config, Library};

pub struct Meaning {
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
    pub fn new(config: &Config) -> Self {
        Self { model: ModelSlot::new(config.model.clone()), filer: OnceCell::new(), knowledge: RwLock::default() }
    }
}

impl Library {
    /// Whether routes can use meaning, and how far embedding has come.
    pub async fn meaning_setup(&self, caller: &Caller) -> Result<MeaningSetup> {
        caller.require_owner("see the settings")?;
        let obstacle = self.0.meaning.model.at_hand().await.err().map(str::to_owned);
        let catalog = self.catalog().await?;
        let knowledge = self.knowledge(catalog.change).await?;
        let active = || catalog.all().filter(|skill| skill.summary.state == SkillState::Active);
        let embedded = active().filter(|skill| knowledge.vectors.has(skill.key.0 as u64, Stage::Sections)).count();
        Ok(MeaningSetup { obstacle, embedded, skills: active().count() })
    }

    /// The knowledge as of `change` or later, with whatever any process has embedded. Any number can read it at once.
    pub(crate) async fn knowledge(&self, change: i64) -> Result<RwLockReadGuard<'_, Knowledge>> {
        loop {
            let is_current = |it: &&Knowledge| it.change >= change && it.vectors.is_current();
            match RwLockReadGuard::try_map(self.0.meaning.knowledge.read().await, |it| it.as_ref().filter(is_current)) {
                Ok(knowledge) => return Ok(knowledge),
                Err(outdated) => drop(outdated),
            }
            drop(self.knowledge_mut(change).await?);
        }
    }

    async fn knowledge_mut(&self, change: i64) -> Result<RwLockMappedWriteGuard<'_, Knowledge>> {
        let meaning = &self.0.meaning;
        let open = || Knowledge { vectors: Vectors::open(&self.0.data_dir), examples: Vec::new(), change: 0 };
        let mut knowledge =
            RwLockWriteGuard::map(meaning.knowledge.write().await, |slot| slot.get_or_insert_with(open));
        if knowledge.change < change {
            if !meaning.model.is_off() {
                for (key, digest) in self.store().digests_changed_since(knowledge.change).await? {
                    match digest {
                        Some(digest) => knowledge.vectors.bind(key.0 as u64, digest),
                        None => knowledge.vectors.unbind(key.0 as u64),
                    }
                }
            }
            let example = |stored: crate::store::StoredExample| Example {
                key: stored.skill.0 as u64,
                task: Task::with_vector(&stored.task, stored.vector.and_then(|bytes| Vector::from_bytes(&bytes))),
            };
            knowledge.examples = self.store().example_tasks().await?.into_iter().map(example).collect();
            knowledge.change = change;
        }
        knowledge.vectors.refresh();
        Ok(knowledge)
    }
}
