//! The work that a process does by itself. Each `keep_` function runs until it is dropped.

use skilltree_agents::Machine;
use skilltree_model::Result;

use super::Library;
use super::owner::Owner;
use crate::core::{Caller, Permit};

/// It acts for the owner, and the activity shows its changes under the channel `watch`.
pub struct Background(Owner);

impl Background {
    pub(super) fn new(library: &Library) -> Self {
        Self(Owner::new(library, Permit::for_background()))
    }

    /// Loads what the first request would otherwise wait for.
    pub async fn warm_up(self) -> Result<()> {
        self.0.embedding.warm_up().await
    }

    pub async fn keep_embedding(self) {
        self.0.embedding.keep_embedding().await;
    }

    pub async fn keep_expiring_activity(self) {
        self.0.activity_log.keep_expiring_activity().await;
    }

    pub async fn keep_following_purges(self) {
        self.0.purging.keep_following_purges().await;
    }

    pub async fn keep_health_current(self) {
        self.0.health.keep_health_current().await;
    }

    pub async fn keep_tidying_folders(self, agent: &Caller) {
        self.0.library.loading.keep_tidying_folders(agent).await;
    }

    pub async fn keep_watching_sources(self) {
        if let Ok(host) = self.0.host() {
            host.imports.keep_watching_sources().await;
        }
    }

    pub async fn keep_picking_up(self, machine: &Machine) {
        if let Ok(host) = self.0.host() {
            host.installs.keep_picking_up(machine).await;
        }
    }
}
