//! Every skill's record in memory, kept current from the table of changes, and the views that callers get of it.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError};

use skilltree_model::{Result, RevisionId, ScopeFilter, SkillId, SkillState, taxonomy};
use skilltree_router::ContentDigest;
use tokio::sync::RwLock;

use super::store::{CatalogEntry, SkillKey, SkillRecord, Store, no_skill};
use super::view::View;
use super::visibility::Visibility;

/// Keeps this process's catalog current.
#[derive(Clone)]
pub struct LiveCatalog {
    store: Arc<Store>,
    latest: Arc<RwLock<Arc<Catalog>>>,
}

/// The library as of one change. A request keeps its snapshot while later ones get a newer.
#[derive(Default)]
pub struct Catalog {
    pub change: i64,
    /// By key, since keys are small and dense.
    entries: Vec<Option<Arc<CatalogEntry>>>,
    /// In order of id.
    sorted: Vec<Arc<CatalogEntry>>,
    subjects: HashMap<String, String>,
    views: std::sync::RwLock<HashMap<(Visibility, ScopeFilter, Purpose), Arc<View>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Browsing,
    /// Leaves out workflows.
    Listing,
    /// Leaves out skills that are not active, or that only a person may start.
    Routing,
}

impl LiveCatalog {
    pub fn new(store: Arc<Store>) -> Self {
        Self { store, latest: Arc::default() }
    }

    /// The catalog with every committed change, whichever process made it.
    ///
    /// While a write is open, nobody else can commit, so this is the library as that write found it.
    pub async fn current(&self) -> Result<Arc<Catalog>> {
        let change = self.store.last_change().await?;
        let known = self.latest.read().await.clone();
        if change <= known.change {
            return Ok(known);
        }
        drop(known);
        let mut catalog = self.latest.write().await;
        if change > catalog.change {
            let saved = if catalog.change == 0 { self.store.saved_catalog().await? } else { None };
            let (since, saved) = saved.unwrap_or((catalog.change, Vec::new()));
            let changed = self.store.entries_changed_since(since).await?;
            let removed = self.store.skills_removed_since(catalog.change).await?;
            let subjects = self.store.subjects().await?;
            Arc::make_mut(&mut catalog).apply(change, saved, changed, &removed, subjects);
        }
        Ok(catalog.clone())
    }

    /// The skill as it is now. It takes no query if the catalog is loaded and has it at the `expected` revision.
    pub async fn look_for(
        &self,
        visibility: &Visibility,
        id: &SkillId,
        expected: &RevisionId,
    ) -> Result<Option<SkillRecord>> {
        if let Ok(known) = self.latest.try_read()
            && known.change >= self.store.last_seen_change()
            && let Some(skill) = known.by_id(id).filter(|it| it.summary.revision == *expected && visibility.allows(it))
        {
            return Ok(Some(skill.clone()));
        }
        self.store.look_for(visibility, id).await
    }

    /// Every skill that is visible and not archived.
    pub async fn browsing(&self, visibility: &Visibility) -> Result<Arc<View>> {
        Ok(self.current().await?.view(visibility, ScopeFilter::All, Purpose::Browsing))
    }
}

impl Catalog {
    /// The skill with this id. One that the caller may not see looks exactly like one that does not exist.
    pub fn find(&self, visibility: &Visibility, id: &SkillId) -> Result<&SkillRecord> {
        self.by_id(id).filter(|skill| visibility.allows(skill)).ok_or_else(|| no_skill(id))
    }

    pub fn view(&self, visibility: &Visibility, scope: ScopeFilter, purpose: Purpose) -> Arc<View> {
        let key = (visibility.clone(), scope, purpose);
        if let Some(view) = self.views.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return view.clone();
        }
        let mut views = self.views.write().unwrap_or_else(PoisonError::into_inner);
        let view = views.entry(key).or_insert_with(|| {
            let is_offered = |skill: &SkillRecord| {
                let suits = match purpose {
                    Purpose::Browsing => skill.summary.state != SkillState::Archived,
                    Purpose::Listing => skill.summary.state != SkillState::Archived && !skill.summary.is_workflow,
                    Purpose::Routing => skill.summary.state == SkillState::Active && skill.model_may_invoke,
                };
                suits && scope.admits(skill.summary.scope) && visibility.allows(skill)
            };
            let has_all_ordinary = scope == ScopeFilter::All && !visibility.has_grant();
            let as_offered = |entry: &Arc<CatalogEntry>| {
                if has_all_ordinary && entry.is_ordinary {
                    return Some(entry.clone());
                }
                let skill = Some(entry.record()).filter(|skill| is_offered(skill))?;
                if !visibility.hides_place_of(skill) {
                    return Some(entry.clone());
                }
                let shown = SkillRecord { summary: visibility.summary_of(skill), ..SkillRecord::clone(skill) };
                Some(Arc::new(CatalogEntry::new(shown, entry.digest)))
            };
            Arc::new(View::new(self.sorted.iter().filter_map(as_offered).collect(), self.entries.len()))
        });
        view.clone()
    }

    /// Every skill, unfiltered, in order of id.
    pub fn all(&self) -> impl Iterator<Item = &Arc<SkillRecord>> {
        self.sorted.iter().map(|entry| entry.record())
    }

    pub fn by_id(&self, id: &SkillId) -> Option<&SkillRecord> {
        Some(self.sorted[self.sorted.binary_search_by(|entry| id_of(entry).cmp(id)).ok()?].record())
    }

    pub fn by_key(&self, key: SkillKey) -> Option<&SkillRecord> {
        Some(self.entries.get(key.0 as usize)?.as_ref()?.record())
    }

    /// Every key that a skill has had, with the digest of that skill's content while it is active.
    pub fn digests(&self) -> impl Iterator<Item = (SkillKey, Option<ContentDigest>)> {
        (0..).map(SkillKey).zip(self.entries.iter().map(|entry| entry.as_ref()?.digest))
    }

    pub fn len(&self) -> usize {
        self.sorted.len()
    }

    /// The lowest key that no skill has had.
    pub fn next_key(&self) -> SkillKey {
        SkillKey(self.entries.len() as i64)
    }

    /// The name of a category (`id`) or branch (`category/id`).
    pub fn subject_name(&self, id: &str) -> String {
        self.subjects.get(id).cloned().unwrap_or_else(|| taxonomy::default_name(id))
    }

    /// `saved` is in order of id, and empty unless this catalog is. Few of its records are decoded here.
    fn apply(
        &mut self,
        change: i64,
        saved: Vec<Arc<CatalogEntry>>,
        changed: Vec<CatalogEntry>,
        removed: &[SkillKey],
        subjects: Vec<(String, String)>,
    ) {
        let mut changed: Vec<_> = changed.into_iter().map(Arc::new).collect();
        let keys = saved.iter().chain(&changed).map(|entry| entry.key).chain(removed.iter().copied());
        self.entries.resize(keys.map(|key| key.0 as usize + 1).fold(self.entries.len(), usize::max), None);
        for entry in saved.iter().chain(&changed) {
            self.entries[entry.key.0 as usize] = Some(entry.clone());
        }
        // These come last, since a skill may have been removed between the two queries.
        for key in removed {
            self.entries[key.0 as usize] = None;
        }
        self.sorted.extend(saved);
        for list in [&mut self.sorted, &mut changed] {
            list.retain(|entry| self.entries[entry.key.0 as usize].as_ref().is_some_and(|it| Arc::ptr_eq(it, entry)));
        }
        self.sorted = merge_by_id(&self.sorted, changed);
        self.change = change;
        self.subjects = subjects.into_iter().collect();
        self.views = Default::default();
    }
}

impl Clone for Catalog {
    fn clone(&self) -> Self {
        let Self { change, entries, sorted, subjects, views: _ } = self;
        let (entries, sorted, subjects) = (entries.clone(), sorted.clone(), subjects.clone());
        Self { change: *change, entries, sorted, subjects, views: Default::default() }
    }
}

fn id_of(entry: &CatalogEntry) -> &SkillId {
    &entry.record().summary.id
}

/// It searches for each new entry's place, since comparing every entry would decode every record.
fn merge_by_id(mut sorted: &[Arc<CatalogEntry>], mut new: Vec<Arc<CatalogEntry>>) -> Vec<Arc<CatalogEntry>> {
    let mut merged = Vec::with_capacity(sorted.len() + new.len());
    new.sort_by(|a, b| id_of(a).cmp(id_of(b)));
    for entry in new {
        let (before, after) = sorted.split_at(sorted.partition_point(|other| id_of(other) < id_of(&entry)));
        merged.extend(before.iter().cloned().chain([entry]));
        sorted = after;
    }
    merged.extend_from_slice(sorted);
    merged
}
