//! The embedding model, which turns text into a [`Vector`] of its meaning.

mod adapter;
mod download;
mod error;
mod files;
mod onnx;
mod passages;
mod prepared;
mod tokenizer;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use rten::{ModelOptions, RunOptions, ThreadPool, ValueView, op_registry};
use thread_priority::{ThreadPriority, set_current_thread_priority};

use crate::vectors::{ContentDigest, Embedded, Stage};
use crate::{Document, Vector};
pub use error::ModelError;
use prepared::{Prepared, WEIGHTS_NAME};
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
    prepared: Prepared,
    network: rten::Model,
    packed_network: OnceLock<Option<rten::Model>>,
    texts_embedded: AtomicUsize,
    tokenizer: Tokenizer,
    /// The runtime only runs in a pool. Each task borrows one with a single thread, so tasks never queue.
    idle_pools: Mutex<Vec<Arc<ThreadPool>>>,
}

impl Model {
    /// Its repository on Hugging Face.
    pub const NAME: &str = "Xenova/all-MiniLM-L6-v2";

    /// Loads `tokenizer.json` and `model_quantized.onnx`, which may be in `onnx/`, after checking their SHA-256.
    ///
    /// It writes nothing, and its weights stay in memory until the process ends.
    pub fn load(folder: &Path) -> Result<Self, ModelError> {
        Self::new(Prepared::in_memory(folder)?)
    }

    /// The same for a folder of our own, where the model is kept in a form that starts sooner and that processes share.
    pub fn load_shared(folder: &Path) -> Result<Self, ModelError> {
        Self::new(Prepared::shared(folder)?)
    }

    fn new(prepared: Prepared) -> Result<Self, ModelError> {
        let (tokenizer, network) = std::thread::scope(|scope| {
            let tokenizer = scope.spawn(|| Tokenizer::new(prepared.vocabulary));
            let network = Self::load_network(prepared, false);
            (tokenizer.join().ok().flatten(), network)
        });
        Ok(Self {
            prepared,
            network: network?,
            packed_network: OnceLock::new(),
            texts_embedded: AtomicUsize::new(0),
            tokenizer: tokenizer.ok_or_else(|| ModelError::run("its vocabulary cannot be read"))?,
            idle_pools: Mutex::default(),
        })
    }

    fn load_network(prepared: Prepared, is_packed: bool) -> Result<rten::Model, ModelError> {
        // Naming the operators keeps all the others out of the binary.
        #[rustfmt::skip]
        let operators = op_registry!(
            Add, Cast, Concat, DequantizeLinear, Div, DynamicQuantizeLinear, Erf, Gather, MatMul, MatMulInteger, Mul,
            Pow, ReduceMean, Reshape, Shape, Slice, Softmax, Sqrt, Sub, Transpose, Unsqueeze
        );
        let mut options = ModelOptions::with_ops(operators);
        options.prepack_weights(is_packed).external_data_static(WEIGHTS_NAME, prepared.weights);
        options.load_static_slice(prepared.graph).map_err(ModelError::run)
    }

    /// Either gives the same vectors. One thread does the packing, and the others do not wait for it.
    fn network(&self) -> &rten::Model {
        if self.texts_embedded.fetch_add(1, Ordering::Relaxed) == TEXTS_BEFORE_PACKING {
            self.packed_network.get_or_init(|| Self::load_network(self.prepared, true).ok());
        }
        self.packed_network.get().and_then(Option::as_ref).unwrap_or(&self.network)
    }

    /// Embeds one stage of some skills, each given with the digest of its name, description and body.
    pub fn embed_skills(
        &self,
        stage: Stage,
        skills: &[(ContentDigest, Document<'_>)],
        pace: Pace,
    ) -> Result<Vec<Embedded>, ModelError> {
        let threads = all_cores(pace);
        let embed = |(digest, skill): &(ContentDigest, Document<'_>)| {
            let (texts, limit) = match stage {
                Stage::Summary => (vec![passages::summary(skill)], SUMMARY_TOKENS),
                Stage::Sections => (passages::sections(skill), SECTION_TOKENS),
            };
            Ok(Embedded { digest: *digest, stage, vectors: self.embed_all(&texts, limit, &threads)? })
        };
        threads.run(|| skills.par_iter().map(embed).collect())
    }

    /// The ids of the tokens that the model reads of a task.
    pub fn tokens(&self, task: &str) -> Vec<i32> {
        self.tokenizer.encode(task, TASK_TOKENS)
    }

    pub(crate) fn embed_task(&self, task: &str) -> Result<Vector, ModelError> {
        // The first task is often a command's only one, and the user is waiting for it.
        if self.texts_embedded.load(Ordering::Relaxed) == 0 {
            return self.embed(&self.tokens(task), TASK_FILLER_WEIGHT, &Arc::new(ThreadPool::with_num_threads(2)));
        }
        let idle_pools = || self.idle_pools.lock().unwrap_or_else(PoisonError::into_inner);
        let pool = idle_pools().pop().unwrap_or_else(|| Arc::new(ThreadPool::with_num_threads(1)));
        let vector = self.embed(&self.tokens(task), TASK_FILLER_WEIGHT, &pool);
        idle_pools().push(pool);
        vector
    }

    pub(crate) fn embed_phrases(&self, phrases: &[&str], pace: Pace) -> Result<Vec<Vector>, ModelError> {
        self.embed_all(phrases, TASK_TOKENS, &all_cores(pace))
    }

    fn embed_all(
        &self,
        texts: &[impl AsRef<str> + Sync],
        limit: usize,
        threads: &Arc<ThreadPool>,
    ) -> Result<Vec<Vector>, ModelError> {
        let tokens = texts.par_iter().map(|text| self.tokenizer.encode(text.as_ref(), limit));
        threads.run(|| tokens.map(|tokens| self.embed(&tokens, 1.0, threads)).collect())
    }

    /// Texts are never run together: the model quantizes across its whole input, so they would affect each other.
    fn embed(&self, tokens: &[i32], filler_weight: f32, threads: &Arc<ThreadPool>) -> Result<Vector, ModelError> {
        let (network, ones, zeros) = (self.network(), vec![1; tokens.len()], vec![0; tokens.len()]);
        let node = |name| network.node_id(name).map_err(ModelError::run);
        let mut inputs = Vec::new();
        for (name, values) in [("input_ids", tokens), ("attention_mask", &ones), ("token_type_ids", &zeros)] {
            inputs
                .push((node(name)?, ValueView::from_shape([1, tokens.len()], values).map_err(ModelError::run)?.into()));
        }
        let options = RunOptions::default().with_thread_pool(Some(threads.clone()));
        let [output] = network.run_n(inputs, [node("last_hidden_state")?], Some(options)).map_err(ModelError::run)?;
        let (_, token_vectors) = output.into_shape_vec::<f32, 3>().map_err(ModelError::run)?;
        let weight = |&token| if self.tokenizer.is_filler(token) { filler_weight } else { 1.0 };
        Ok(Vector::mean(token_vectors.as_chunks().0.iter().copied().zip(tokens.iter().map(weight))))
    }
}

/// Threads of the batch's own, because a thread cannot raise its priority again.
fn all_cores(pace: Pace) -> Arc<ThreadPool> {
    let threads = ThreadPool::with_num_threads(std::thread::available_parallelism().map_or(1, usize::from));
    if pace == Pace::Background {
        // Where the system refuses, the work is still done.
        threads.run(|| rayon::broadcast(|_| set_current_thread_priority(ThreadPriority::Min).ok()));
    }
    Arc::new(threads)
}
