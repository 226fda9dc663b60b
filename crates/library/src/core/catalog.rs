//! Every skill's record in memory, kept current from the table of changes, and the views that callers get of it.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock, PoisonError};

use skilltree_model::{Placement, Result, ScopeFilter, SkillId, SkillState, taxonomy};
use skilltree_router::{ContentDigest, Language};
use tokio::sync::RwLock;

use super::store::{CatalogEntry, SkillKey, SkillRecord, Store, no_skill};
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
    records: Vec<Option<Arc<SkillRecord>>>,
    /// Likewise. Only active skills have one.
    digests: Vec<Option<ContentDigest>>,
    /// In order of id.
    sorted: Vec<Arc<SkillRecord>>,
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

/// The skills that one kind of caller is offered in one scope.
pub struct View {
    /// In order of id.
    pub skills: Vec<Arc<SkillRecord>>,
    /// Each skill's place in `skills`, by key.
    places: Vec<Option<u32>>,
    branches: OnceLock<BTreeMap<Placement, Vec<Arc<SkillRecord>>>>,
    language: OnceLock<Option<Language>>,
    /// The places of the active skills, by their name and by that of the folder which they came from.
    names: OnceLock<HashMap<String, Vec<usize>>>,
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
            let (since, mut entries) = saved.unwrap_or((catalog.change, Vec::new()));
            entries.extend(self.store.entries_changed_since(since).await?);
            let removed = self.store.skills_removed_since(catalog.change).await?;
            let subjects = self.store.subjects().await?;
            Arc::make_mut(&mut catalog).apply(change, entries, &removed, subjects);
        }
        Ok(catalog.clone())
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
            let is_offered = |skill: &&Arc<SkillRecord>| {
                let suits = match purpose {
                    Purpose::Browsing => skill.summary.state != SkillState::Archived,
                    Purpose::Listing => skill.summary.state != SkillState::Archived && !skill.summary.is_workflow,
                    Purpose::Routing => skill.summary.state == SkillState::Active && skill.model_may_invoke,
                };
                suits && scope.admits(skill.summary.scope) && visibility.allows(skill)
            };
            let as_shown = |skill: &Arc<SkillRecord>| match visibility.hides_place_of(skill) {
                true => Arc::new(SkillRecord { summary: visibility.summary_of(skill), ..SkillRecord::clone(skill) }),
                false => skill.clone(),
            };
            let skills: Vec<_> = self.all().filter(is_offered).map(as_shown).collect();
            let mut places = vec![None; self.records.len()];
            for (place, skill) in (0..).zip(&skills) {
                places[skill.key.0 as usize] = Some(place);
            }
            let (branches, language, names) = Default::default();
            Arc::new(View { skills, places, branches, language, names })
        });
        view.clone()
    }

    /// Every skill, unfiltered, in order of id.
    pub fn all(&self) -> impl Iterator<Item = &Arc<SkillRecord>> {
        self.sorted.iter()
    }

    pub fn by_id(&self, id: &SkillId) -> Option<&SkillRecord> {
        Some(&self.sorted[self.sorted.binary_search_by(|skill| skill.summary.id.cmp(id)).ok()?])
    }

    pub fn by_key(&self, key: SkillKey) -> Option<&SkillRecord> {
        self.records.get(key.0 as usize)?.as_deref()
    }

    /// Every key that a skill has had, with the digest of that skill's content while it is active.
    pub fn digests(&self) -> impl Iterator<Item = (SkillKey, Option<ContentDigest>)> {
        (0..).map(SkillKey).zip(self.digests.iter().copied())
    }

    pub fn len(&self) -> usize {
        self.sorted.len()
    }

    /// The lowest key that no skill has had.
    pub fn next_key(&self) -> SkillKey {
        SkillKey(self.records.len() as i64)
    }

    /// The name of a category (`id`) or branch (`category/id`).
    pub fn subject_name(&self, id: &str) -> String {
        self.subjects.get(id).cloned().unwrap_or_else(|| taxonomy::default_name(id))
    }

    /// Of several entries for one skill, the last counts.
    fn apply(
        &mut self,
        change: i64,
        entries: Vec<CatalogEntry>,
        removed: &[SkillKey],
        subjects: Vec<(String, String)>,
    ) {
        let keys = entries.iter().map(|entry| entry.skill.key).chain(removed.iter().copied());
        let slots = keys.map(|key| key.0 as usize + 1).fold(self.records.len(), usize::max);
        self.records.resize(slots, None);
        self.digests.resize(slots, None);
        for CatalogEntry { skill, digest } in entries {
            let (slot, skill) = (skill.key.0 as usize, Arc::new(skill));
            self.digests[slot] = (skill.summary.state == SkillState::Active).then_some(digest);
            self.records[slot] = Some(skill.clone());
            self.sorted.push(skill);
        }
        // These come last, since a skill may have been removed between the two queries.
        for slot in removed.iter().map(|key| key.0 as usize) {
            (self.records[slot], self.digests[slot]) = (None, None);
        }
        self.sorted
            .retain(|skill| self.records[skill.key.0 as usize].as_ref().is_some_and(|it| Arc::ptr_eq(it, skill)));
        self.sorted.sort_by(|a, b| a.summary.id.cmp(&b.summary.id));
        self.change = change;
        self.subjects = subjects.into_iter().collect();
        self.views = Default::default();
    }
}

impl Clone for Catalog {
    fn clone(&self) -> Self {
        let Self { change, records, digests, sorted, subjects, views: _ } = self;
        Self {
            change: *change,
            records: records.clone(),
            digests: digests.clone(),
            sorted: sorted.clone(),
            subjects: subjects.clone(),
            views: Default::default(),
        }
    }
}

impl View {
    pub fn contains(&self, key: u64) -> bool {
        self.get(key).is_some()
    }

    pub fn get(&self, key: u64) -> Option<&Arc<SkillRecord>> {
        self.skills.get((*self.places.get(key as usize)?)? as usize)
    }

    /// The active skills that have this name, or that came from a folder of this name.
    pub fn active_named(&self, name: &str) -> impl Iterator<Item = &SkillRecord> {
        let names = self.names.get_or_init(|| {
            let mut names: HashMap<_, Vec<_>> = HashMap::new();
            for (place, skill) in self.skills.iter().enumerate().filter(|it| it.1.summary.state == SkillState::Active) {
                let folder = skill.origin.rsplit(['/', '\\']).next().filter(|folder| *folder != skill.name.as_str());
                for name in folder.into_iter().chain([skill.name.as_str()]) {
                    names.entry(name.to_owned()).or_default().push(place);
                }
            }
            names
        });
        names.get(name).into_iter().flatten().map(|&place| &*self.skills[place])
    }

    /// That of most descriptions, going by a sample.
    pub fn language(&self) -> Option<Language> {
        const SAMPLE: usize = 32;
        let sample = self.skills.iter().step_by(self.skills.len().div_ceil(SAMPLE).max(1));
        *self.language.get_or_init(|| Language::of_most(sample.map(|skill| skill.summary.description.as_str())))
    }

    pub fn branches(&self) -> &BTreeMap<Placement, Vec<Arc<SkillRecord>>> {
        self.branches.get_or_init(|| {
            let mut branches: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for skill in &self.skills {
                branches.entry(skill.summary.placement()).or_default().push(skill.clone());
            }
            branches
        })
    }
}
