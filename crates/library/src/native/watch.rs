//! Telling a caller that what it may see has changed, whichever process changed it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use skilltree_model::{Changes, Result, ScopeFilter, SkillId, SkillSummary};

use crate::catalog::{Purpose, View};
use crate::{Caller, Library};

/// Other processes are heard of only through the store, and asking it is one short query.
const PAUSE: Duration = Duration::from_millis(500);

/// One caller's view of the library, as it was last told.
pub struct Watch {
    library: Library,
    caller: Caller,
    /// The change as of which the caller's rights were read.
    renewed_at: Option<i64>,
    view: Arc<View>,
}

impl Library {
    pub async fn watch(&self, caller: &Caller) -> Result<Watch> {
        let view = self.browsing(caller).await?;
        Ok(Watch { library: self.clone(), caller: caller.clone(), renewed_at: None, view })
    }
}

impl Watch {
    /// With the rights that it had at the last look.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// Waits a moment, which also gathers a burst of writes into one notice, and then looks.
    pub async fn look_soon(&mut self) -> Result<Changes> {
        tokio::time::sleep(PAUSE).await;
        self.look().await
    }

    /// What has changed since the last look. It fails once the caller's key or profile is gone.
    pub async fn look(&mut self) -> Result<Changes> {
        // Rights are read after the catalog, so that they are never older than what they filter.
        let catalog = self.library.catalog().await?;
        let change = Some(self.library.store().last_change().await?);
        let mut changes = Changes::default();
        // A key can expire without any write.
        if change != self.renewed_at || self.caller.key.is_some() {
            let caller = self.library.renew(&self.caller).await?;
            changes.permissions = caller.permissions != self.caller.permissions;
            (self.caller, self.renewed_at) = (caller, change);
        }
        let view = catalog.view(&self.caller, ScopeFilter::All, Purpose::Browsing);
        if !Arc::ptr_eq(&view, &self.view) {
            compare(&self.view, &view, &mut changes);
            self.view = view;
        }
        Ok(changes)
    }
}

fn compare(before: &View, after: &View, changes: &mut Changes) {
    let mut gone: HashMap<&SkillId, &SkillSummary> =
        before.skills.iter().map(|skill| (&skill.summary.id, &skill.summary)).collect();
    for new in after.skills.iter().map(|skill| &skill.summary) {
        let old = gone.remove(&new.id);
        changes.catalog |= old != Some(new);
        if old.is_none_or(|old| old.revision != new.revision) {
            changes.skills.insert(new.id.clone());
        }
    }
    changes.catalog |= !gone.is_empty();
    changes.skills.extend(gone.into_keys().cloned());
}
