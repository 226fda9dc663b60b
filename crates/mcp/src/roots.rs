//! The folder that a client has open, which need not be the one in which it started us.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rmcp::{Peer, RoleServer};
use skilltree_library::Caller;
use tokio::sync::Mutex;

/// A client that offers roots and then says nothing holds one request up for this long.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);

/// The default never asks.
#[derive(Clone, Default)]
pub struct Roots(Option<Arc<Mutex<ClientFolder>>>);

#[derive(Clone, Default)]
enum ClientFolder {
    #[default]
    NotAsked,
    WorkingFolder,
    Folder(PathBuf),
}

impl Roots {
    pub fn followed() -> Self {
        Self(Some(Arc::default()))
    }

    pub async fn forget(&self) {
        if let Some(answer) = &self.0 {
            *answer.lock().await = ClientFolder::NotAsked;
        }
    }

    /// The caller in the client's first root, unless our working folder already lies in one.
    pub async fn move_to_root(&self, caller: Caller, client: &Peer<RoleServer>) -> Caller {
        let offers_roots = client.peer_info().is_some_and(|info| info.capabilities.roots.is_some());
        let Some(answer) = self.0.as_ref().filter(|_| offers_roots) else { return caller };
        let mut answer = answer.lock().await;
        if matches!(*answer, ClientFolder::NotAsked) {
            *answer = ask(client).await.map_or(ClientFolder::WorkingFolder, ClientFolder::Folder);
        }
        match &*answer {
            ClientFolder::Folder(folder) => caller.moved_to(folder).unwrap_or(caller),
            _ => caller,
        }
    }
}

#[expect(deprecated, reason = "the newest protocol drops roots, but it is the older clients that need them")]
async fn ask(client: &Peer<RoleServer>) -> Option<PathBuf> {
    let roots = tokio::time::timeout(ANSWER_TIMEOUT, client.list_roots()).await.ok()?.ok()?.roots;
    let folders =
        roots.iter().filter_map(|root| url::Url::parse(&root.uri).ok()?.to_file_path().ok()?.canonicalize().ok());
    let (folders, working): (Vec<PathBuf>, _) = (folders.collect(), std::fs::canonicalize(".").ok()?);
    folders.first().filter(|_| !folders.iter().any(|folder| working.starts_with(folder))).cloned()
}
