//! Telling a caller that what it may see has changed, whichever process changed it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use skilltree_model::{Changes, Result, ScopeFilter, SkillId, SkillSummary};

use super::Skills;
use crate::core::store::Store;
use crate::core::{Caller, ChangeFeed, LiveCatalog, Purpose, View};

/// Gathers a burst of writes into one notice.
const BURST: Duration = Duration::from_millis(100);
/// A key expires without any write, so its holder's rights are also read this often.
const KEY_PAUSE: Duration = Duration::from_secs(1);

/// One caller's view of the library, as it was last told.
pub struct Watch {
    store: Arc<Store>,
    catalog: LiveCatalog,
    changes: ChangeFeed,
    caller: Caller,
    change: i64,
    view: Arc<View>,
}

impl Skills {
    pub async fn watch(&self, caller: &Caller) -> Result<Watch> {
        let changes = self.watcher.changes();
        let catalog = self.catalog.current().await?;
        let (change, view) = (catalog.change, catalog.view(&caller.visibility, ScopeFilter::All, Purpose::Browsing));
        Ok(Watch {
            store: self.store.clone(),
            catalog: self.catalog.clone(),
            changes,
            caller: caller.clone(),
            change,
            view,
        })
    }
}

impl Watch {
    /// With the rights that it had at the last look.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// Waits until something may have changed, and then looks.
    pub async fn look_soon(&mut self) -> Result<Changes> {
        tokio::select! {
            () = self.changes.next() => tokio::time::sleep(BURST).await,
            () = tokio::time::sleep(KEY_PAUSE), if self.caller.key().is_some() => {}
        }
        self.look().await
    }

    /// What has changed since the last look. It fails once the caller's key or profile is gone.
    pub async fn look(&mut self) -> Result<Changes> {
        // Rights are read after the catalog, so that they are never older than what they filter.
        let catalog = self.catalog.current().await?;
        let caller = self.store.renew(&self.caller).await?;
        let mut changes = Changes { permissions: caller.permissions != self.caller.permissions, ..Changes::default() };
        self.caller = caller;
        let view = catalog.view(&self.caller.visibility, ScopeFilter::All, Purpose::Browsing);
        if !Arc::ptr_eq(&view, &self.view) {
            compare(&self.view, &view, &mut changes);
            let purged = self.store.skills_purged_since(self.change).await?;
            changes.skills.extend(purged.iter().filter_map(|key| Some(view.get(key.0 as u64)?.summary.id.clone())));
            (self.change, self.view) = (catalog.change, view);
        }
        Ok(changes)
    }
}

fn compare(before: &View, after: &View, changes: &mut Changes) {
    let mut gone: HashMap<&SkillId, &SkillSummary> =
        before.skills().iter().map(|skill| (&skill.summary.id, &skill.summary)).collect();
    for new in after.skills().iter().map(|skill| &skill.summary) {
        let old = gone.remove(&new.id);
        changes.catalog |= old != Some(new);
        if old.is_none_or(|old| old.revision != new.revision) {
            changes.skills.insert(new.id.clone());
        }
    }
    changes.catalog |= !gone.is_empty();
    changes.skills.extend(gone.into_keys().cloned());
}
