//! Reading skills: lists, whole skills and their files.

mod provenance;
mod tree;
mod watch;

use std::ops::Range;
use std::sync::Arc;

use skilltree_model::{
    BundlePath, Error, EventDetail, FileInfo, Result, Skill, SkillId, SkillPage, SkillQuery, SkillRef, SkillSummary,
    taxonomy,
};

use self::provenance::provenance;
pub use self::watch::Watch;
use crate::core::store::{SkillKey, SkillRecord, Store, no_skill};
use crate::core::{Caller, Core, Index, LiveCatalog, Purpose, Visibility, Watcher};
use crate::text::check_length;

/// Lists and reads the skills that a caller may see.
#[derive(Clone)]
pub struct Skills {
    store: Arc<Store>,
    catalog: LiveCatalog,
    index: Arc<Index>,
    watcher: Watcher,
}

impl Skills {
    pub(crate) fn new(core: &Core) -> Self {
        Self {
            store: core.store.clone(),
            catalog: core.catalog.clone(),
            index: core.index.clone(),
            watcher: core.watcher.clone(),
        }
    }

    /// Lists the skills that are not archived. Workflows have a list of their own.
    pub async fn list(&self, caller: &Caller, query: &SkillQuery) -> Result<SkillPage> {
        let catalog = self.catalog.current().await?;
        let view = catalog.view(&caller.visibility, query.scope, Purpose::Listing);
        let category = query.category.as_deref().map(taxonomy::subject_id);
        let in_category =
            |skill: &SkillRecord| category.as_ref().is_none_or(|id| id.as_ref() == Some(&skill.summary.category));
        let limit = query.limit.unwrap_or(usize::MAX);

        let (skills, total): (Vec<&SkillRecord>, usize) = match query.words.as_deref().map(str::trim) {
            None | Some("") => {
                let skills: Vec<_> =
                    view.skills().iter().map(|skill| &**skill).filter(|skill| in_category(skill)).collect();
                let total = skills.len();
                (skills, total)
            }
            Some(words) => {
                check_length(words)?;
                let record = |key: u64| catalog.by_key(SkillKey(key as i64));
                let admits = |key| view.contains(key) && (category.is_none() || record(key).is_some_and(in_category));
                let wanted = query.offset.saturating_add(limit).min(catalog.len());
                let hits = self.index.ask(&catalog, |index| index.search(words, &admits, wanted)).await?;
                (hits.keys.into_iter().filter_map(record).collect(), hits.total)
            }
        };
        let skills = skills.into_iter().skip(query.offset).take(limit).map(|skill| skill.summary.clone()).collect();
        Ok(SkillPage { skills, total })
    }

    /// A skill to look at. Nothing is recorded.
    pub async fn show(&self, caller: &Caller, wanted: &SkillRef) -> Result<Skill> {
        Ok(self.whole_skill(&caller.visibility, wanted).await?.1)
    }

    /// A skill to act on. The handoff is recorded.
    pub async fn hand_off(&self, caller: &Caller, wanted: &SkillRef) -> Result<Skill> {
        self.hand_off_to(caller, wanted, std::future::ready).await
    }

    /// The same, but `deliver` works on the skill while the handoff is being recorded.
    pub async fn hand_off_to<Delivery: Future>(
        &self,
        caller: &Caller,
        wanted: &SkillRef,
        deliver: impl FnOnce(Skill) -> Delivery,
    ) -> Result<Delivery::Output> {
        let (key, skill) = self.whole_skill(&caller.visibility, wanted).await?;
        // The owner may read a withheld revision, but `fetch` would put it where agents find it.
        if caller.is_owner() {
            self.store.refuse_withheld(key, &wanted.id, &skill.summary.revision).await?;
        }
        let handoff = EventDetail::Handoff { revision: skill.summary.revision.clone() };
        let delivery = async {
            // It may never wait, and would then be over before the task that writes the event has begun.
            tokio::task::yield_now().await;
            deliver(skill).await
        };
        let (recorded, delivered) = tokio::join!(biased; self.store.record(caller, Some(key), handoff), delivery);
        recorded.map(|_| delivered).map_err(Into::into)
    }

    /// A file's entry in the manifest, and those of its bytes that lie in `range`.
    pub async fn read_file(
        &self,
        caller: &Caller,
        wanted: &SkillRef,
        path: &BundlePath,
        range: Range<u64>,
    ) -> Result<(FileInfo, Vec<u8>)> {
        let record = self.store.find(&caller.visibility, &wanted.id).await?;
        let (revision, _) =
            self.store.resolve_revision(&caller.visibility, &record, wanted.revision.as_deref()).await?;
        let files = self.store.manifest(&revision).await?;
        let is_wanted = |file: &FileInfo| file.path == *path || (path.is_instructions() && file.path.is_instructions());
        let file = files.into_iter().find(is_wanted).ok_or_else(|| {
            Error::not_found(format!("file `{path}` in `{wanted}`"), "use a path from the skill's list of files")
        })?;
        if range.start > file.bytes {
            let cause = format!("`{path}` has {} bytes, so it has no offset {}", file.bytes, range.start);
            return Err(Error::invalid(cause, "start at 0, and go on from each `nextOffset`"));
        }
        let bytes = self.store.read_file(&file, range).await?;
        Ok((file, bytes))
    }

    pub(crate) async fn whole_skill(&self, visibility: &Visibility, wanted: &SkillRef) -> Result<(SkillKey, Skill)> {
        let found = self.store.skill_with_revision(&wanted.id).await?.filter(|(record, _)| visibility.allows(record));
        let (record, current) = found.ok_or_else(|| no_skill(&wanted.id))?;
        let (id, updated_at) = self.store.resolve_revision(visibility, &record, wanted.revision.as_deref()).await?;
        let revision = if id == record.summary.revision { current } else { self.store.revision(&id).await? };
        let skill = Skill {
            summary: SkillSummary {
                revision: id,
                description: revision.description,
                version: revision.version,
                ..visibility.summary_of(&record)
            },
            instructions: revision.instructions,
            files: revision.files,
            updated_at,
            provenance: if visibility.is_all() { provenance(&self.store, &record).await? } else { None },
            origin: (visibility.is_all() && !record.is_example()).then(|| record.origin.clone()),
        };
        Ok((record.key, skill))
    }

    /// The first ids that begin with `start`.
    pub async fn complete_id(&self, caller: &Caller, start: &str, most: usize) -> Result<Vec<SkillId>> {
        let view = self.catalog.browsing(&caller.visibility).await?;
        let first = view.skills().partition_point(|skill| skill.summary.id.as_str() < start);
        let ids = view.skills()[first..].iter().map(|skill| &skill.summary.id);
        Ok(ids.take_while(|id| id.as_str().starts_with(start)).take(most).cloned().collect())
    }
}
