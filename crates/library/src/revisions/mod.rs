//! Changing skills, and reading their past. Nothing here loads the catalog, so no cost grows with the library.

mod archive;
mod diff;
mod draft;
mod hold;
mod merge;
mod merging;
mod propose;
mod publish;
mod rebase;
mod revise;
mod typed;

use std::sync::Arc;

use skilltree_model::{History, Result, SkillId};

pub(crate) use self::diff::diff_stored;
pub use self::hold::Review;
pub(crate) use self::merge::{Edit, Merge};
pub(crate) use self::merging::marked_as_merged;
pub(crate) use self::revise::{Revising, RevisionAction, follow_frontmatter};
pub use self::typed::as_typed;
use crate::core::store::{SkillRecord, Store};
use crate::core::{Caller, Core};
use crate::triggers::Triggers;

/// Publishes, proposes, restores, archives and compares revisions.
#[derive(Clone)]
pub struct Revisions {
    store: Arc<Store>,
    triggers: Triggers,
}

impl Revisions {
    pub(crate) fn new(core: &Core, triggers: Triggers) -> Self {
        Self { store: core.store.clone(), triggers }
    }

    pub async fn history(&self, caller: &Caller, id: &SkillId) -> Result<History> {
        let SkillRecord { key, summary, .. } = self.store.find(&caller.visibility, id).await?;
        let entries = self.store.history(key).await?;
        Ok(History { id: summary.id, revision: summary.revision, state: summary.state, entries })
    }
}
