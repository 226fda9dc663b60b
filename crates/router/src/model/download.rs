//! Fetches the model into a cache that every process shares.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};
use url::Url;

use super::files::{FILES, ModelFile, TOKENIZER, WEIGHTS};
use super::{Model, ModelError};
use crate::disk::Replacement;
use crate::http::{self, root_cause};

const HUB: &str = "https://huggingface.co";
/// The commit that has the files whose hashes we know.
const COMMIT: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
pub(super) const FOLDER: &str = "all-MiniLM-L6-v2";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// Bounds a silence, not the whole download, so that a slow line still finishes.
const READ_TIMEOUT: Duration = Duration::from_secs(60);
const LOCK_POLL: Duration = Duration::from_millis(100);

/// Is told how many of [`Model::DOWNLOAD_BYTES`] are in place.
type Progress<'a> = &'a (dyn Fn(u64) + Sync);

impl Model {
    pub const DOWNLOAD_BYTES: u64 = TOKENIZER.bytes + WEIGHTS.bytes;

    /// The model's folder, if it has been downloaded. Its content is checked when it is loaded.
    pub fn cached(cache_dir: &Path) -> Option<PathBuf> {
        Some(cache_dir.join(FOLDER)).filter(|folder| FILES.iter().all(|file| file.find(folder).is_some()))
    }

    /// The host that a download would ask: that of `HF_ENDPOINT`, else huggingface.co.
    pub fn hub_host() -> Result<String, ModelError> {
        let hub = hub()?;
        let port = hub.port().map(|port| format!(":{port}")).unwrap_or_default();
        Ok(format!("{}{port}", hub.host_str().unwrap_or_default()))
    }

    /// Downloads what is missing or damaged from that host, and returns the model's folder.
    ///
    /// If another process is downloading, this waits for it. `progress` is told how many bytes are in place.
    pub async fn download(cache_dir: &Path, progress: Progress<'_>) -> Result<PathBuf, ModelError> {
        Self::download_from(hub()?.as_str(), cache_dir, progress).await
    }

    /// Like [`Model::download`], from a given hub.
    pub async fn download_from(hub: &str, cache_dir: &Path, progress: Progress<'_>) -> Result<PathBuf, ModelError> {
        let folder = cache_dir.join(FOLDER);
        let _lock = lock(&folder).await.map_err(|cause| ModelError::file(&folder, cause))?;
        let mut done = 0;
        for file in &FILES {
            if file.read(&folder).is_err() {
                fetch(hub, file, &folder.join(file.name), &|received| progress(done + received)).await?;
            }
            done += file.bytes;
        }
        Ok(folder)
    }
}

/// Reads the variables that Hugging Face's own clients do.
fn hub() -> Result<Url, ModelError> {
    let variable = |name| std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|it| !it.is_empty());
    if variable("HF_HUB_OFFLINE").is_some_and(|value| ["1", "on", "true", "yes"].contains(&&*value.to_lowercase())) {
        return Err(ModelError::Offline);
    }
    let url = Url::parse(variable("HF_ENDPOINT").as_deref().unwrap_or(HUB)).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| ModelError::Download {
        file: TOKENIZER.name,
        cause: "HF_ENDPOINT does not start with https:// or http://".to_owned(),
    })
}

/// Polls, so that a cancelled download leaves no thread waiting.
async fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::options().write(true).create(true).truncate(false).open(folder.join("download.lock"))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_POLL).await,
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
    }
}

async fn fetch(hub: &str, file: &ModelFile, path: &Path, progress: Progress<'_>) -> Result<(), ModelError> {
    let failed = |cause: String| ModelError::Download { file: file.name, cause };
    let unreachable = |error| failed(root_cause(error));
    let unwritable = |cause| ModelError::file(path, cause);

    let client = http::client_builder().connect_timeout(CONNECT_TIMEOUT).read_timeout(READ_TIMEOUT);
    let client = client.build().map_err(unreachable)?;
    let get = |revision| {
        client
            .get(format!("{}/{}/resolve/{revision}/{}", hub.trim_end_matches('/'), Model::NAME, file.published_as))
            .send()
    };
    let mut response = get(COMMIT).await.map_err(unreachable)?;
    // Some mirrors serve only the main branch. The hash is checked either way.
    if !response.status().is_success() {
        response = get("main").await.map_err(unreachable)?;
    }
    if !response.status().is_success() {
        return Err(failed(format!("the server answered {}", response.status())));
    }

    let (replacement, mut output) = Replacement::begin(path).map_err(unwritable)?;
    let (mut hasher, mut received) = (Sha256::new(), 0);
    while received <= file.bytes
        && let Some(chunk) = response.chunk().await.map_err(unreachable)?
    {
        output.write_all(&chunk).map_err(unwritable)?;
        hasher.update(&chunk);
        received += chunk.len() as u64;
        progress(received.min(file.bytes));
    }
    if !file.matches(hasher) {
        return Err(failed("what arrived has the wrong SHA-256".to_owned()));
    }
    replacement.commit().map_err(unwritable)
}
