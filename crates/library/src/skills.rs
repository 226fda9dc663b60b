//! Reading skills: lists, whole skills and their files.

use std::ops::Range;
use std::sync::Arc;

use skilltree_model::{
    BundlePath, Error, EventDetail, FileInfo, Result, Skill, SkillPage, SkillQuery, SkillRef, SkillSummary, taxonomy,
};

use crate::catalog::{Catalog, Purpose, no_skill};
use crate::store::{SkillKey, SkillRecord};
use crate::{Caller, Library, routing};

impl Library {
    /// Lists the skills that are not archived. Workflows have a list of their own.
    pub async fn list(&self, caller: &Caller, query: &SkillQuery) -> Result<SkillPage> {
        self.ask_catalog(|catalog| self.list_in(catalog, caller, query)).await
    }

    async fn list_in(&self, catalog: Arc<Catalog>, caller: &Caller, query: &SkillQuery) -> Result<SkillPage> {
        let view = catalog.view(caller, query.scope, Purpose::Listing);
        let category = query.category.as_deref().map(taxonomy::subject_id);
        let in_category =
            |skill: &SkillRecord| category.as_ref().is_none_or(|id| id.as_ref() == Some(&skill.summary.category));
        let limit = query.limit.unwrap_or(usize::MAX);

        let (skills, total): (Vec<&SkillRecord>, usize) = match query.words.as_deref().map(str::trim) {
            None | Some("") => {
                let skills: Vec<_> =
                    view.skills.iter().map(|skill| &**skill).filter(|skill| in_category(skill)).collect();
                let total = skills.len();
                (skills, total)
            }
            Some(words) => {
                routing::check_length(words)?;
                let record = |key: u64| catalog.by_key(SkillKey(key as i64));
                let admits = |key| view.contains(key) && (category.is_none() || record(key).is_some_and(in_category));
                let wanted = query.offset.saturating_add(limit).min(catalog.len());
                let hits =
                    self.0.index.ask(self.store(), &catalog, |index| index.search(words, &admits, wanted)).await?;
                (hits.keys.into_iter().filter_map(record).collect(), hits.total)
            }
        };
        let skills = skills.into_iter().skip(query.offset).take(limit).map(|skill| skill.summary.clone()).collect();
        Ok(SkillPage { skills, total })
    }

    /// A skill to look at. Nothing is recorded.
    pub async fn show(&self, caller: &Caller, wanted: &SkillRef) -> Result<Skill> {
        Ok(self.whole_skill(caller, wanted).await?.1)
    }

    /// A skill to act on. The handoff is recorded.
    pub async fn hand_off(&self, caller: &Caller, wanted: &SkillRef) -> Result<Skill> {
        let (key, skill) = self.whole_skill(caller, wanted).await?;
        // The owner may read a withheld revision, but `fetch` would put it where agents find it.
        if caller.is_owner() {
            self.refuse_withheld(key, &wanted.id, &skill.summary.revision).await?;
        }
        let handoff = EventDetail::Handoff { revision: skill.summary.revision.clone() };
        self.store().record(caller, Some(key), handoff).await?;
        Ok(skill)
    }

    /// A file's entry in the manifest, and those of its bytes that lie in `range`.
    pub async fn read_file(
        &self,
        caller: &Caller,
        wanted: &SkillRef,
        path: &BundlePath,
        range: Range<u64>,
    ) -> Result<(FileInfo, Vec<u8>)> {
        let record = self.find(caller, &wanted.id).await?;
        let (revision, _) = self.resolve_revision(caller, &record, wanted.revision.as_deref()).await?;
        let files = self.store().manifest(&revision).await?;
        let is_wanted = |file: &FileInfo| file.path == *path || (path.is_instructions() && file.path.is_instructions());
        let file = files.into_iter().find(is_wanted).ok_or_else(|| {
            Error::not_found(format!("file `{path}` in `{wanted}`"), "use a path from the skill's list of files")
        })?;
        if range.start > file.bytes {
            let cause = format!("`{path}` has {} bytes, so it has no offset {}", file.bytes, range.start);
            return Err(Error::invalid(cause, "start at 0, and go on from each `nextOffset`"));
        }
        let bytes = self.store().read_file(&file, range).await?;
        Ok((file, bytes))
    }

    /// Part of a file whose entry the owner has already, which saves reading a long manifest for each file.
    pub async fn read_listed_file(&self, caller: &Caller, file: &FileInfo, range: Range<u64>) -> Result<Vec<u8>> {
        caller.require_owner("read a file by its hash")?;
        Ok(self.store().read_file(file, range).await?)
    }

    async fn whole_skill(&self, caller: &Caller, wanted: &SkillRef) -> Result<(SkillKey, Skill)> {
        let found =
            self.store().skill_with_revision(&wanted.id).await?.filter(|(record, _)| caller.sight.includes(record));
        let (record, current) = found.ok_or_else(|| no_skill(&wanted.id))?;
        let (id, updated_at) = self.resolve_revision(caller, &record, wanted.revision.as_deref()).await?;
        let revision = if id == record.summary.revision { current } else { self.store().revision(&id).await? };
        let skill = Skill {
            summary: SkillSummary {
                revision: id,
                description: revision.description,
                version: revision.version,
                ..caller.sight.summary_of(&record)
            },
            instructions: revision.instructions,
            files: revision.files,
            updated_at,
            provenance: if caller.is_owner() { self.provenance(&record).await? } else { None },
            origin: (caller.is_owner() && !record.is_example()).then(|| record.origin.clone()),
        };
        Ok((record.key, skill))
    }
}
