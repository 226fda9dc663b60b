//! Getting the embedding model: once from the network, then once from the disk in each process.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use skilltree_model::{Error, ImportProgress, ProgressStage, Result};
use skilltree_router::{Model, ModelError};
use tokio::sync::OnceCell;

use crate::config::{Config, ModelSource};
use crate::threads::blocking;

/// Checking a damaged model's hash for every route would be slow, and a hub that refused will refuse again.
const RETRY_AFTER: Duration = Duration::from_secs(60);

pub struct ModelSlot {
    source: ModelSource,
    model: OnceCell<Arc<Model>>,
    failure: Mutex<Option<(Instant, ModelError)>>,
}

impl ModelSlot {
    pub fn new(config: &Config) -> Arc<Self> {
        let slot = Arc::new(Self { source: config.model.clone(), model: OnceCell::new(), failure: Mutex::default() });
        if config.routes_at_once {
            let slot = slot.clone();
            tokio::spawn(async move { drop(slot.if_downloaded().await) });
        }
        slot
    }

    pub fn is_off(&self) -> bool {
        self.source == ModelSource::Off
    }

    /// The model if it is on the disk, or why routing must do without. Agents are told the reason, so it names no path.
    pub async fn if_downloaded(&self) -> Result<Arc<Model>, &'static str> {
        if let Some(model) = self.model.get() {
            return Ok(model.clone());
        }
        let (folder, cache) = match &self.source {
            ModelSource::Off => return Err("the embedding model is switched off"),
            ModelSource::Folder { folder, cache } => (Some(folder.clone()), cache),
            ModelSource::Cache(cache) => (Model::cached(cache), cache),
        };
        let failure = match (self.recent_failure(), folder) {
            (None, None) => return Err("the embedding model is not downloaded yet"),
            (Some(ModelError::Download { .. } | ModelError::Offline) | None, Some(folder)) => {
                match self.load(folder, cache).await {
                    Ok(model) => return Ok(model),
                    Err(failure) => failure,
                }
            }
            (Some(failure), _) => failure,
        };
        Err(match failure {
            ModelError::Download { .. } => "the embedding model could not be downloaded",
            ModelError::Offline => "the embedding model is not downloaded, because HF_HUB_OFFLINE is set",
            _ => "the embedding model is missing or damaged",
        })
    }

    /// The model, downloaded first if it is missing or damaged.
    pub async fn obtain(&self, progress: &(dyn Fn(ImportProgress) + Sync)) -> Result<Arc<Model>> {
        let obtained = match (self.if_downloaded().await, &self.source) {
            (Ok(model), _) => return Ok(model),
            (Err(reason), ModelSource::Off) => return Err(Error::invalid(reason, "unset SKILL_TREE_MODEL")),
            (Err(_), ModelSource::Folder { folder, cache }) => self.load(folder.clone(), cache).await,
            (Err(_), ModelSource::Cache(cache)) => {
                let megabytes = |bytes: u64| (bytes / 1_000_000) as usize;
                let total = megabytes(Model::DOWNLOAD_BYTES);
                let host = Model::hub_host().map_err(|failure| model_error(self.remember(failure)))?;
                tracing::info!(
                    "downloading the embedding model {} ({total} MB) from {host}, once, into {}; \
                     SKILL_TREE_MODEL=off routes by words alone",
                    Model::NAME,
                    cache.display(),
                );
                let report = |bytes| {
                    progress(ImportProgress { stage: ProgressStage::DownloadingModel, done: megabytes(bytes), total })
                };
                match Model::download(cache, &report).await {
                    Ok(folder) => self.load(folder, cache).await,
                    Err(failure) => Err(self.remember(failure)),
                }
            }
        };
        obtained.map_err(model_error)
    }

    async fn load(&self, folder: PathBuf, cache: &Path) -> Result<Arc<Model>, ModelError> {
        let cache = cache.to_owned();
        let load = move || Model::load_shared(&folder, &cache).map(Arc::new);
        let loaded = self.model.get_or_try_init(|| blocking(load)).await;
        loaded.cloned().map_err(|failure| self.remember(failure))
    }

    fn remember(&self, failure: ModelError) -> ModelError {
        *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = Some((Instant::now(), failure.clone()));
        failure
    }

    fn recent_failure(&self) -> Option<ModelError> {
        let failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner).clone();
        failure.filter(|(at, _)| at.elapsed() < RETRY_AFTER).map(|(_, failure)| failure)
    }
}

pub fn model_error(failure: ModelError) -> Error {
    Error::invalid(failure.to_string(), failure.hint())
}
