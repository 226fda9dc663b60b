//! What every service is built from. It knows none of them.

mod caller;
mod catalog;
mod host;
mod index;
mod placement;
mod presence;
mod refused;
pub mod store;
mod view;
mod visibility;
mod watcher;
mod worktree;

use std::sync::Arc;

pub use self::caller::Caller;
pub(crate) use self::caller::{Channel, Credential, Permit};
pub use self::catalog::{Catalog, LiveCatalog, Purpose};
pub use self::host::HostFiles;
pub use self::index::{Index, document};
pub use self::placement::{FirstPlacement, TypedPlacement, guess_placement};
pub use self::presence::Presence;
pub use self::refused::RefusedPlacements;
use self::store::Store;
pub use self::view::View;
pub use self::visibility::Visibility;
pub use self::watcher::{ChangeFeed, Version, Watcher};
use crate::config::Config;

/// The parts of one open library. Each service keeps only those that it needs.
pub struct Core {
    /// Tells this library from every other.
    pub id: String,
    pub config: Config,
    pub store: Arc<Store>,
    pub catalog: LiveCatalog,
    pub index: Arc<Index>,
    pub watcher: Watcher,
}

impl Core {
    pub fn new(id: String, config: &Config, store: Store) -> Self {
        let store = Arc::new(store);
        Self {
            catalog: LiveCatalog::new(store.clone()),
            index: Arc::new(Index::new(store.clone(), &config.data_dir, &id)),
            watcher: Watcher::new(store.clone()),
            config: config.clone(),
            id,
            store,
        }
    }
}
