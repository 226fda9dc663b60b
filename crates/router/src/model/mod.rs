//! The embedding model, which turns text into a [`Vector`] of its meaning.

mod adapter;
mod dense;
mod download;
mod error;
mod files;
mod network;
mod onnx;
mod passages;
mod prepared;
mod tokenizer;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use thread_priority::{ThreadPriority, set_current_thread_priority};

use crate::vectors::{ContentDigest, Embedded, Stage};
use crate::{Document, Vector};
pub use error::ModelError;
use network::Network;
use prepared::Prepared;
use tokenizer::Tokenizer;

// Time grows with every token, and reading further did not improve the ranking.
const TASK_TOKENS: usize = 128;
const SUMMARY_TOKENS: usize = 96;
const SECTION_TOKENS: usize = 48;
/// What a filler counts for in a task. People ask in a chattier voice than skills are written in.
const TASK_FILLER_WEIGHT: f32 = 0.4;
/// Packed weights run faster, but each process needs 11 MB for its own. That is worth it only to a busy one.
const TEXTS_BEFORE_PACKING: usize = 50;

/// How a batch shares the processor. Either way it uses every core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Someone is waiting for it.
    Foreground,
    /// It gives way to all other work.
    Background,
}

/// One model serves any number of threads. Its methods block while they compute.
pub struct Model {
    network: Network,
    texts_embedded: AtomicUsize,
    tokenizer: Tokenizer,
    /// Outside a pool, multiplications would use the global one. Each task borrows a single thread, so none queues.
    idle_pools: Mutex<Vec<ThreadPool>>,
}

impl Model {
    /// Its repository on Hugging Face.
    pub const NAME: &str = "Xenova/all-MiniLM-L6-v2";

    /// Loads `tokenizer.json` and `model_quantized.onnx`, which may be in `onnx/`, after checking their SHA-256.
    ///
    /// It writes nothing, and its weights stay in memory until the process ends.
    pub fn load(folder: &Path) -> Result<Self, ModelError> {
        Self::new(&Prepared::in_memory(folder)?)
    }

    /// The same, but the model is kept in the cache, in a form that starts sooner and that processes share.
    pub fn load_shared(folder: &Path, cache_dir: &Path) -> Result<Self, ModelError> {
        Self::new(&Prepared::shared(folder, &cache_dir.join(download::FOLDER))?)
    }

    fn new(prepared: &Prepared) -> Result<Self, ModelError> {
        let parts = Network::new(prepared).zip(Tokenizer::from_prepared(prepared));
        let (network, tokenizer) = parts.ok_or_else(|| ModelError::run("its prepared form lacks a part"))?;
        Ok(Self { network, texts_embedded: AtomicUsize::new(0), tokenizer, idle_pools: Mutex::default() })
    }

    /// Embeds one stage of some skills, each given with the digest of its name, description and body.
    pub fn embed_skills(
        &self,
        stage: Stage,
        skills: &[(ContentDigest, Document<'_>)],
        pace: Pace,
    ) -> Result<Vec<Embedded>, ModelError> {
        let embed = |(digest, skill): &(ContentDigest, Document<'_>)| {
            let (texts, limit) = match stage {
                Stage::Summary => (vec![passages::summary(skill)], SUMMARY_TOKENS),
                Stage::Sections => (passages::sections(skill), SECTION_TOKENS),
            };
            Ok(Embedded { digest: *digest, stage, vectors: self.embed_all(&texts, limit)? })
        };
        all_cores(pace)?.install(|| skills.par_iter().map(embed).collect())
    }

    /// The ids of the tokens that the model reads of a task.
    pub fn tokens(&self, task: &str) -> Vec<i32> {
        self.tokenizer.encode(task, TASK_TOKENS)
    }

    pub(crate) fn embed_task(&self, task: &str) -> Result<Vector, ModelError> {
        let embed = || self.embed(&self.tokens(task), TASK_FILLER_WEIGHT);
        // The first task is often a command's only one, and the user is waiting for it.
        if self.texts_embedded.load(Ordering::Relaxed) == 0 {
            return threads(2)?.install(embed);
        }
        let idle_pools = || self.idle_pools.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = idle_pools().pop();
        let pool = idle.map_or_else(|| threads(1), Ok)?;
        let vector = pool.install(embed);
        idle_pools().push(pool);
        vector
    }

    pub(crate) fn embed_phrases(&self, phrases: &[&str]) -> Result<Vec<Vector>, ModelError> {
        all_cores(Pace::Foreground)?.install(|| self.embed_all(phrases, TASK_TOKENS))
    }

    fn embed_all(&self, texts: &[impl AsRef<str> + Sync], limit: usize) -> Result<Vec<Vector>, ModelError> {
        texts.par_iter().map(|text| self.embed(&self.tokenizer.encode(text.as_ref(), limit), 1.0)).collect()
    }

    /// Texts are never run together: the model quantizes across its whole input, so they would affect each other.
    fn embed(&self, tokens: &[i32], filler_weight: f32) -> Result<Vector, ModelError> {
        if self.texts_embedded.fetch_add(1, Ordering::Relaxed) == TEXTS_BEFORE_PACKING {
            self.network.pack();
        }
        let token_vectors = self.network.run(tokens).map_err(ModelError::run)?;
        let weight = |&token| if self.tokenizer.is_filler(token) { filler_weight } else { 1.0 };
        Ok(Vector::mean(token_vectors.into_iter().zip(tokens.iter().map(weight))))
    }
}

/// Threads of the batch's own, because a thread cannot raise its priority again.
fn all_cores(pace: Pace) -> Result<ThreadPool, ModelError> {
    let pool = threads(std::thread::available_parallelism().map_or(1, usize::from))?;
    if pace == Pace::Background {
        // Where the system refuses, the work is still done.
        pool.broadcast(|_| set_current_thread_priority(ThreadPriority::Min).ok());
    }
    Ok(pool)
}

fn threads(count: usize) -> Result<ThreadPool, ModelError> {
    ThreadPoolBuilder::new().num_threads(count).build().map_err(ModelError::run)
}
