//! The store and every operation on it. Web, MCP and CLI call these operations and say who is calling.

mod access;
mod activity;
mod agents;
mod backup;
mod caller;
mod catalog;
mod derived;
mod doctor;
mod examples;
mod export;
mod file_lock;
mod health;
mod import;
mod index;
mod keys;
mod meaning;
mod mirror;
mod native;
mod placement;
mod polling;
mod presence;
mod profiles;
mod proposals;
mod revisions;
mod routing;
mod scripts;
mod skills;
mod store;
mod tree;
mod watcher;
mod workflows;
mod worktree;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use secrecy::{ExposeSecret, SecretString};
pub use skilltree_bundle::package::spec_problems;
pub use skilltree_bundle::{decode, frontmatter_json, split_frontmatter};
pub use skilltree_model::READER_PROFILE;
use skilltree_model::{ContentHash, Error, Result};
pub use skilltree_router::jev::VARIABLES as JEV_VARIABLES;

pub use crate::access::{SESSION_LIFETIME, new_token};
pub use crate::activity::*;
pub use crate::agents::*;
pub use crate::backup::*;
pub use crate::caller::Caller;
use crate::catalog::Catalog;
pub use crate::doctor::{Diagnosis, Verdict, diagnose};
pub use crate::export::Exported;
pub use crate::health::*;
pub use crate::import::*;
use crate::index::Index;
use crate::meaning::Meaning;
pub use crate::meaning::ModelSource;
pub use crate::mirror::{Mirrored, MirroredSkill, tool_name};
pub use crate::native::*;
use crate::presence::Presence;
pub use crate::revisions::as_typed;
use crate::routing::JevSlot;
pub use crate::scripts::Scripts;
use crate::store::Store;
use crate::watcher::Watcher;
pub use crate::watcher::{ChangeFeed, Version};
pub use crate::workflows::*;

/// Where a library lives and how it is reached.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub data_dir: PathBuf,
    /// A PostgreSQL address; SQLite in `data_dir` if absent.
    pub database_url: Option<SecretString>,
    /// A bearer token that may read, route and report.
    pub token: Option<SecretString>,
    pub model: ModelSource,
    /// The values that those of [`JEV_VARIABLES`] have. With none at all, as in the demo, Jev cannot be set up.
    pub jev: Option<HashMap<String, SecretString>>,
    /// Encrypts providers' keys, in place of a file in `data_dir`.
    pub secret_key: Option<SecretString>,
    pub scripts: Scripts,
    /// The folder that this library mirrors, if [`Config::mirroring`] made it.
    pub mirrored: Option<PathBuf>,
}

impl Config {
    pub fn in_folder(data_dir: impl Into<PathBuf>) -> Self {
        Self { data_dir: data_dir.into(), ..Self::default() }
    }
}

/// A handle on one library. Clones are cheap, and any number of processes may hold the same library open.
#[derive(Clone)]
pub struct Library(Arc<Shared>);

struct Shared {
    id: String,
    data_dir: PathBuf,
    store: Store,
    watcher: Watcher,
    presence: Presence,
    is_closing: tokio::sync::watch::Sender<bool>,
    token_hash: Option<ContentHash>,
    catalog: tokio::sync::Mutex<Arc<Catalog>>,
    workflow_steps: tokio::sync::Mutex<keys::WorkflowSteps>,
    index: Index,
    meaning: Meaning,
    jev: JevSlot,
    health: health::Memory,
    native: native::Native,
    runner: scripts::Runner,
    mirrored: Option<PathBuf>,
}

impl Library {
    /// Opens a library. A new one is created, readable by its owner only, and unless a mirror shows the examples.
    pub async fn open(config: &Config) -> Result<Self> {
        store::refuse_network_disk(config)?;
        Self::open_on_any_disk(config).await
    }

    /// SQLite is safe on a network disk only if no other process uses the library.
    async fn open_on_any_disk(config: &Config) -> Result<Self> {
        create_private_folder(&config.data_dir).map_err(|cause| Error::file(&config.data_dir, cause))?;
        let presence = Presence::among_others(&config.data_dir).await?;
        let store = Store::open(config).await?;
        let (id, examples) = store.identity().await?;
        let library = Self(Arc::new(Shared {
            index: Index::new(&config.data_dir, &id),
            meaning: Meaning::new(config),
            jev: JevSlot::new(config),
            token_hash: config.token.as_ref().map(|token| access::hash(token.expose_secret())),
            catalog: tokio::sync::Mutex::default(),
            workflow_steps: tokio::sync::Mutex::default(),
            is_closing: tokio::sync::watch::Sender::default(),
            native: native::Native::default(),
            health: health::Memory::default(),
            runner: scripts::Runner::new(config.scripts),
            mirrored: config.mirrored.clone(),
            data_dir: config.data_dir.clone(),
            id,
            watcher: Watcher::new(store.clone()),
            store,
            presence,
        }));
        if examples == examples::NOT_SEEDED && config.mirrored.is_none() {
            library.seed_examples().await?;
        }
        Ok(library)
    }

    /// Tells this library from every other.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// Succeeds while the database answers, and holds the library that was opened.
    pub async fn check_health(&self) -> Result<()> {
        self.store().last_change().await?;
        Ok(())
    }

    /// Fails with the reason that activity cannot be recorded, such as a full disk. Agents still get their skills.
    pub async fn check_recording(&self) -> Result<()> {
        Ok(self.store().check_recording().await?)
    }

    /// Resolves once the database is known to be out of reach, which a transaction under way would never notice.
    pub async fn outage(&self) -> Error {
        self.store().outage().await
    }

    /// Wakes when any process changes the library.
    pub fn changes(&self) -> ChangeFeed {
        self.0.watcher.changes()
    }

    /// For an open page, which also shows the activity.
    pub fn subscribe(&self) -> tokio::sync::watch::Receiver<Version> {
        self.0.watcher.versions()
    }

    /// Loads what the first request would otherwise wait for.
    pub async fn warm_up(&self) -> Result<()> {
        let words = async {
            let catalog = self.catalog().await?;
            drop(self.knowledge(catalog.change).await?);
            self.0.index.ask(self.store(), &catalog, |_| ()).await
        };
        tokio::join!(self.0.meaning.model.at_hand(), words).1
    }

    /// Closes the database's connections, which folds SQLite's log into its file.
    pub async fn close(&self) {
        self.0.is_closing.send_replace(true);
        self.store().close().await;
        self.0.presence.leave();
    }

    /// Resolves once `close` is called. Work that goes on after that would only report the closed connections.
    pub async fn closing(&self) {
        self.0.is_closing.subscribe().wait_for(|is_closing| *is_closing).await.ok();
    }

    fn store(&self) -> &Store {
        &self.0.store
    }
}

fn create_private_folder(path: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Runs a few milliseconds of work on this thread, which saves waking two others. A server's other requests move on.
fn briefly<T>(work: impl FnOnce() -> T) -> T {
    match tokio::runtime::Handle::current().runtime_flavor() {
        tokio::runtime::RuntimeFlavor::MultiThread => tokio::task::block_in_place(work),
        _ => work(),
    }
}

/// Runs work that would stall other requests on a thread of its own.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // The runtime is shutting down, and is about to drop this task too.
        Err(_) => std::future::pending().await,
    }
}
