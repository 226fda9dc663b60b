//! What an import will write, worked out against the catalog before anything is changed.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use skilltree_model::{ImportReport, Problem, Result, SkillId, SkillState, SkillSummary};

use super::identity::{Known, qualified_id};
use super::{Found, ImportOptions, copies};
use crate::catalog::Catalog;
use crate::store::{SkillKey, SkillRecord, Touch, Write, now};
use crate::{Caller, examples};

pub struct Plan<'catalog> {
    pub report: ImportReport,
    catalog: &'catalog Catalog,
    options: ImportOptions,
    project: Option<String>,
    /// By key, so that an example gives its id up before a new skill takes it.
    records: BTreeMap<SkillKey, SkillRecord>,
    subjects: BTreeMap<String, String>,
    new_ids: HashSet<SkillId>,
    next_key: SkillKey,
}

impl<'catalog> Plan<'catalog> {
    pub fn new(
        catalog: &'catalog Catalog,
        found: Vec<Found>,
        options: &ImportOptions,
        project: Option<String>,
    ) -> Self {
        let mut report = ImportReport::default();
        let known = Known::new(catalog);
        let copies = copies::choose(found, |copy| known.at_origin(copy).is_some(), &mut report.duplicates);
        let matches = known.recognise(&copies, project.as_deref(), options.replace);
        let mut plan = Self {
            report,
            catalog,
            options: options.clone(),
            project,
            records: BTreeMap::new(),
            subjects: BTreeMap::new(),
            new_ids: HashSet::new(),
            next_key: catalog.next_key(),
        };

        // Namesakes come last, so that a qualified id never takes another skill's own name.
        let mut namesakes = Vec::new();
        for (copy, existing) in copies.into_iter().zip(matches) {
            match existing {
                Some(existing) => plan.update(existing, copy),
                None if plan.claim_name(&copy) => plan.add(copy.name.clone(), copy),
                None => namesakes.push(copy),
            }
        }
        for copy in namesakes {
            plan.add_namesake(copy);
        }
        plan
    }

    /// The number of skills to be written.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// Archives or shows the chosen examples, and returns their ids.
    pub fn set_state_of_examples(
        &mut self,
        state: SkillState,
        is_chosen: impl Fn(&SkillRecord) -> bool,
    ) -> Vec<SkillId> {
        let chosen = self.catalog.all().filter(|skill| skill.is_example() && is_chosen(skill));
        chosen
            .map(|example| {
                let record = self.records.entry(example.key).or_insert_with(|| (**example).clone());
                record.summary.state = state;
                record.summary.id.clone()
            })
            .collect()
    }

    pub async fn apply(self, write: &mut Write, caller: &Caller) -> Result<()> {
        let catalog = self.catalog;
        let is_revised = |skill: &SkillRecord| {
            catalog.by_key(skill.key).is_none_or(|old| old.revision_number != skill.revision_number)
        };
        let with_touch = |skill: SkillRecord| {
            let reads_alike = |old: &SkillRecord| {
                (old.summary.state, &old.summary.title, &old.routing_notes)
                    == (skill.summary.state, &skill.summary.title, &skill.routing_notes)
            };
            let is_indexed = !is_revised(&skill) && catalog.by_key(skill.key).is_some_and(reads_alike);
            (skill, if is_indexed { Touch::Record } else { Touch::Text })
        };
        let records: Vec<_> = self.records.into_values().map(with_touch).collect();
        let revised = records.iter().map(|(skill, _)| skill).filter(|skill| is_revised(skill)).collect();
        write.add_subjects(self.subjects.into_iter().collect()).await?;
        write.put_skills(&records).await?;
        Ok(write.add_history(revised, &caller.name, "Imported").await?)
    }

    fn is_free(&self, id: &SkillId) -> bool {
        self.catalog.by_id(id).is_none() && !self.new_ids.contains(id)
    }

    /// Whether the copy may have its name as its id. An example makes way for the owner's own skill.
    fn claim_name(&mut self, copy: &Found) -> bool {
        if self.new_ids.contains(&copy.name) {
            return false;
        }
        let Some(holder) = self.catalog.by_id(&copy.name) else { return true };
        let makes_way = holder.is_example() && copy.source != examples::SOURCE;
        if makes_way {
            let mut example = holder.clone();
            example.summary.id = qualified_id(&holder.name, "example", |id| self.is_free(id));
            self.new_ids.insert(example.summary.id.clone());
            self.records.insert(example.key, example);
        }
        makes_way
    }

    fn add_namesake(&mut self, copy: Found) {
        let id = qualified_id(&copy.name, &copy.origin, |id| self.is_free(id));
        let remedy = if self.new_ids.contains(&copy.name) { "" } else { "; `--replace` would have updated that one" };
        let message = format!("a different skill is called `{}`, so this one is `{id}`{remedy}", copy.name);
        self.report.problems.push(Problem { path: copy.origin.clone(), message });
        self.add(id, copy);
    }

    fn add(&mut self, id: SkillId, copy: Found) {
        self.name_subjects(&copy);
        let Found { name, header, place, revision, source, origin } = copy;
        let key = self.next_key;
        self.next_key = SkillKey(key.0 + 1);
        self.new_ids.insert(id.clone());
        self.report.added.push(id.clone());
        let summary = SkillSummary {
            id,
            title: header.title,
            description: header.description,
            version: header.version,
            revision,
            category: place.typed.placement.category,
            branch: place.typed.placement.branch,
            filing: place.filing,
            scope: self.options.scope.or(header.scope).unwrap_or_default(),
            state: SkillState::Active,
            project: self.project.clone(),
        };
        let record = SkillRecord {
            key,
            summary,
            name,
            revision_number: 1,
            model_may_invoke: header.model_may_invoke,
            owner_set_scope: self.options.scope.is_some(),
            routing_notes: String::new(),
            source,
            origin,
            updated_at: now(),
        };
        self.records.insert(key, record);
    }

    fn update(&mut self, old: &SkillRecord, copy: Found) {
        let mut new = old.clone();
        let is_revised = copy.revision != old.summary.revision;
        if is_revised {
            self.name_subjects(&copy);
            copy.place.apply(&mut new.summary);
            if !old.owner_set_scope {
                new.summary.scope = copy.header.scope.unwrap_or_default();
            }
            new.summary.title = copy.header.title;
            new.summary.revision = copy.revision;
            new.name = copy.name;
            new.revision_number += 1;
            new.updated_at = now();
        }
        if let Some(scope) = self.options.scope {
            (new.summary.scope, new.owner_set_scope) = (scope, true);
        }
        if self.project.is_some() {
            new.summary.project.clone_from(&self.project);
        }
        // An identical copy elsewhere is followed from now on only if the folder was moved there.
        if copy.origin != old.origin && (is_revised || is_gone(&old.origin)) {
            (new.source, new.origin) = (copy.source, copy.origin);
        }
        let ids = if new.summary == old.summary { &mut self.report.unchanged } else { &mut self.report.updated };
        ids.push(old.summary.id.clone());
        if new != *old {
            self.records.insert(old.key, new);
        }
    }

    fn name_subjects(&mut self, copy: &Found) {
        for (id, name) in &copy.place.typed.subjects {
            self.subjects.entry(id.clone()).or_insert_with(|| name.clone());
        }
    }
}

/// Whether the folder, or the archive that holds it, no longer exists.
fn is_gone(origin: &str) -> bool {
    !Path::new(origin.split_once("!/").map_or(origin, |(archive, _)| archive)).exists()
}
