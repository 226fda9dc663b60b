//! The one task of a process that finds out when the library has changed. All other background work waits for it.

use std::sync::{Arc, Once, Weak};
use std::time::Duration;

use skilltree_model::Result;
use tokio::sync::watch::{Receiver, Sender};

use super::store::Store;

/// The pause between looks for other processes' work while a page is open.
const PAUSE_WITH_PAGES: Duration = Duration::from_millis(200);

/// Two numbers that tell a page when to load its data again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version {
    /// The number of the library's last change.
    pub change: i64,
    /// It differs after any new event, any progress of an import, and any client that connects.
    pub activity: i64,
}

impl Version {
    pub(crate) async fn read(store: &Store) -> Result<Self> {
        Ok(Self { change: store.last_change().await?, activity: store.activity_mark().await? })
    }
}

/// Its task starts with the first subscriber, and ends when the library is closed or dropped.
#[derive(Clone)]
pub struct Watcher(Arc<Shared>);

struct Shared {
    store: Arc<Store>,
    changes: Sender<i64>,
    versions: Sender<Version>,
    start: Once,
}

/// Wakes once the library has changed. It may also wake for nothing, as it does when the database fails.
pub struct ChangeFeed(Receiver<i64>);

impl ChangeFeed {
    /// Returns at once if there was a change since the last call.
    pub async fn next(&mut self) {
        if self.0.changed().await.is_err() {
            std::future::pending().await
        }
    }
}

impl Watcher {
    pub fn new(store: Arc<Store>) -> Self {
        Self(Arc::new(Shared { store, changes: Sender::default(), versions: Sender::default(), start: Once::new() }))
    }

    pub fn changes(&self) -> ChangeFeed {
        self.start();
        ChangeFeed(self.0.changes.subscribe())
    }

    /// Activity is far more frequent than changes, so it is watched only while one of these receivers exists.
    pub fn versions(&self) -> Receiver<Version> {
        let versions = self.0.versions.subscribe();
        self.start();
        self.0.store.commits().of_changes.notify_one();
        versions
    }

    fn start(&self) {
        self.0.start.call_once(|| drop(tokio::spawn(run(self.0.store.clone(), Arc::downgrade(&self.0)))));
    }
}

async fn run(store: Arc<Store>, shared: Weak<Shared>) {
    let (mut has_failed, mut is_due) = (false, true);
    while let Some(shared) = shared.upgrade().filter(|_| !store.is_closed()) {
        if is_due || has_failed || store.may_have_changed() {
            let is_failing = shared.publish().await.is_err();
            // The subscribers' own next query then tells them the cause.
            if std::mem::replace(&mut has_failed, is_failing) != is_failing {
                shared.changes.send_modify(|_| {});
                shared.versions.send_modify(|_| {});
            }
        }
        let has_pages = !shared.versions.is_closed();
        drop(shared);
        is_due = tokio::select! {
            () = store.commits().of_changes.notified() => true,
            () = store.commits().of_activity.notified(), if has_pages => true,
            () = tokio::time::sleep(if has_pages { PAUSE_WITH_PAGES } else { store.idle_pause() }) => has_pages,
        };
    }
}

impl Shared {
    async fn publish(&self) -> Result<()> {
        let change = self.store.last_change().await?;
        self.changes.send_if_modified(|last| std::mem::replace(last, change) != change);
        if !self.versions.is_closed() {
            let version = Version { change, activity: self.store.activity_mark().await? };
            self.versions.send_if_modified(|last| std::mem::replace(last, version) != version);
        }
        Ok(())
    }
}
