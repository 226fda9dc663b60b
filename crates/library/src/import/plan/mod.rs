//! What an import will write, worked out against the catalog before anything is changed.

mod exported;
mod gate;
mod mirror;
mod update;

use std::collections::{BTreeMap, HashMap, HashSet};

use skilltree_model::{
    FileInfo, ImportReport, Placement, Problem, Result, RevisionId, SkillId, SkillState, SkillSummary,
};

use super::found::Found;
use super::identity::{Known, qualified_id};
use super::{ImportOptions, copies};
use crate::core::store::sources::{Lineage, SourceVersion};
use crate::core::store::{ChangeKind, EXAMPLES_SOURCE, HistoryNote, SkillKey, SkillRecord, Write, now};
use crate::core::{Catalog, FirstPlacement, TypedPlacement};

pub struct Plan<'catalog> {
    pub report: ImportReport,
    /// Each skill whose source changed, with its current revision and the files that the source has now.
    pub revised: Vec<(SkillId, RevisionId, Vec<FileInfo>)>,
    catalog: &'catalog Catalog,
    lineages: &'catalog HashMap<SkillKey, Lineage>,
    options: ImportOptions,
    project: Option<String>,
    /// By key, so that an example gives its id up before a new skill takes it.
    records: BTreeMap<SkillKey, SkillRecord>,
    new_lineages: Vec<(SkillKey, Lineage)>,
    /// Skills as their sources would have them, for the history alone.
    below_edit: Vec<SkillRecord>,
    /// The earlier revisions that an export's workflows pin, and the entries of the history that they become.
    pins: Vec<(SkillKey, Vec<RevisionId>)>,
    pinned: Vec<SkillRecord>,
    /// The revisions that agents do not get until the owner approves them.
    withheld: HashSet<(SkillKey, RevisionId)>,
    continued: HashSet<SkillKey>,
    subjects: BTreeMap<String, String>,
    new_ids: HashSet<SkillId>,
    next_key: SkillKey,
}

impl<'catalog> Plan<'catalog> {
    pub fn new(
        catalog: &'catalog Catalog,
        lineages: &'catalog HashMap<SkillKey, Lineage>,
        mut found: Vec<Found>,
        options: &ImportOptions,
        project: Option<String>,
    ) -> Self {
        let mut plan = Self {
            report: ImportReport::default(),
            revised: Vec::new(),
            catalog,
            lineages,
            options: options.clone(),
            project,
            records: BTreeMap::new(),
            new_lineages: Vec::new(),
            below_edit: Vec::new(),
            pins: Vec::new(),
            pinned: Vec::new(),
            withheld: HashSet::new(),
            continued: HashSet::new(),
            subjects: BTreeMap::new(),
            new_ids: HashSet::new(),
            next_key: catalog.next_key(),
        };
        for mut copy in found.extract_if(.., |copy| copy.tie.is_some()) {
            if let Some(tie) = copy.tie.take() {
                plan.recover(copy, *tie);
            }
        }
        let known = Known::new(catalog);
        let replaced: HashSet<&String> = lineages.values().flat_map(|lineage| &lineage.replaced).collect();
        let is_replaced = |copy: &mut Found| {
            copy.rules.is_update && replaced.contains(&copy.origin) && known.at_origin(copy).is_none()
        };
        plan.report.duplicates.extend(
            found
                .extract_if(.., is_replaced)
                .map(|copy| Problem { path: copy.origin, message: "the skill follows another source".to_owned() }),
        );
        let workflows: Vec<Found> = found.extract_if(.., |copy| copy.is_workflow).collect();
        let copies = copies::choose(found, |copy| known.at_origin(copy).is_some(), &mut plan.report.duplicates);
        let matches = known.recognise(&copies, lineages, options.replace);

        // Namesakes come last, so that a qualified id never takes another skill's own name.
        let mut namesakes = Vec::new();
        for (copy, existing) in plan.without_twins(copies.into_iter().zip(matches).collect()) {
            match existing {
                Some(existing) if copy.rules.is_locked => plan.add_to_history(existing, copy),
                Some(existing) => plan.update(existing, copy),
                None if plan.claim_name(&copy) => _ = plan.add(copy.offer.name.clone(), copy),
                None => namesakes.push(copy),
            }
        }
        workflows.into_iter().for_each(|copy| plan.take_workflow(copy));
        for copy in namesakes {
            plan.add_namesake(copy);
        }
        plan
    }

    /// The number of skills to be written.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// What the added and updated skills would be at, or be merged with.
    pub fn new_revisions(&self) -> HashMap<SkillId, RevisionId> {
        let changed: HashSet<&SkillId> = self.report.changed().collect();
        let skills = self.records.values().map(|skill| &skill.summary).filter(|skill| changed.contains(&skill.id));
        let incoming = |id: &SkillId| Some((id.clone(), self.pending_revision(self.catalog.by_id(id)?.key)?));
        let merged = self.report.merged.iter().filter_map(incoming);
        skills.map(|skill| (skill.id.clone(), skill.revision.clone())).chain(merged).collect()
    }

    pub fn changes_skills(&self) -> bool {
        !self.records.is_empty()
    }

    /// Whether there is nothing to write, not even provenance.
    pub fn is_empty(&self) -> bool {
        !self.changes_skills() && self.new_lineages.is_empty() && self.withheld.is_empty()
    }

    /// Reports the skills of these sources that they no longer have. Those that were `left_out` are still there.
    pub fn note_missing(&mut self, sources: &HashSet<&str>, left_out: &HashSet<String>) {
        let skills = self.catalog.all().filter(|skill| skill.summary.state != SkillState::Archived);
        let missing = skills.filter(|skill| sources.contains(&*skill.source) && !self.continued.contains(&skill.key));
        let missing = missing.filter(|skill| !left_out.contains(&skill.origin));
        self.report.missing = missing.map(|skill| skill.summary.id.clone()).collect();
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

    pub async fn apply(self, write: &Write) -> Result<()> {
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
            (skill, if is_indexed { ChangeKind::Record } else { ChangeKind::Text })
        };
        let records: Vec<_> = self.records.into_values().map(with_touch).collect();
        let below_edit: HashSet<SkillKey> = self.below_edit.iter().map(|skill| skill.key).collect();
        let revised = records.iter().map(|(skill, _)| skill).filter(|skill| is_revised(skill));
        let (kept, others): (_, Vec<_>) = revised.partition(|skill| below_edit.contains(&skill.key));
        let (same, imported) = others.into_iter().partition(|skill| {
            catalog.by_key(skill.key).is_some_and(|old| old.summary.revision == skill.summary.revision)
        });
        write.add_subjects(self.subjects.into_iter().collect()).await?;
        write.put_skills(&records).await?;
        write.withhold(self.withheld.into_iter().collect()).await?;
        write.put_lineages(self.new_lineages).await?;
        let author = &write.caller.name;
        for (skills, note) in [
            (self.below_edit.iter().collect(), HistoryNote::import(author, "Changed in its source; held back")),
            (
                self.pinned.iter().collect(),
                HistoryNote::import(author, "Imported, since a workflow or a lock file pins it"),
            ),
            (same, HistoryNote::edit(author, "Still current")),
            (kept, HistoryNote::edit(author, "Still current, until you choose between the edit and its source")),
            (imported, HistoryNote::import(author, "Imported")),
        ] {
            write.add_history(skills, note).await?;
        }
        Ok(())
    }

    /// Sources that do not compete may still hold the very same skill, which is not added twice.
    fn without_twins<T>(&mut self, mut copies: Vec<(Found, Option<T>)>) -> Vec<(Found, Option<T>)> {
        let content = |copy: &Found| (copy.offer.name.clone(), copy.offer.revision.clone(), copy.rules.project.clone());
        let mut firsts = HashMap::new();
        for (place, (copy, _)) in copies.iter().enumerate().filter(|(_, (_, existing))| existing.is_some()) {
            firsts.entry(content(copy)).or_insert(place);
        }
        let mut is_twin = Vec::new();
        for place in 0..copies.len() {
            let first = *firsts.entry(content(&copies[place].0)).or_insert(place);
            is_twin.push(first != place && copies[place].1.is_none());
            if is_twin[place] {
                let twin = Problem {
                    path: copies[place].0.origin.clone(),
                    message: copies::identical_to(&copies[first].0.origin),
                };
                copies[first].0.provenance.duplicates.push(twin.clone());
                self.report.duplicates.push(twin);
            }
        }
        copies.into_iter().zip(is_twin).filter_map(|(copy, is_twin)| (!is_twin).then_some(copy)).collect()
    }

    fn is_free(&self, id: &SkillId) -> bool {
        self.catalog.by_id(id).is_none() && !self.new_ids.contains(id)
    }

    /// Whether the copy may have its name as its id. An example makes way for the owner's own skill.
    fn claim_name(&mut self, copy: &Found) -> bool {
        if self.new_ids.contains(&copy.offer.name) {
            return false;
        }
        let Some(holder) = self.catalog.by_id(&copy.offer.name) else { return true };
        let makes_way = holder.is_example() && copy.rules.source != EXAMPLES_SOURCE;
        if makes_way {
            let mut example = holder.clone();
            example.summary.id = qualified_id(&holder.name, "example", |id| self.is_free(id));
            self.new_ids.insert(example.summary.id.clone());
            self.records.insert(example.key, example);
        }
        makes_way
    }

    fn add_namesake(&mut self, copy: Found) -> SkillKey {
        let name = &copy.offer.name;
        let id = qualified_id(name, copy.rules.project.as_ref().unwrap_or(&copy.origin), |id| self.is_free(id));
        let remedy =
            if self.new_ids.contains(name) { "" } else { "; the option to replace would have updated that one" };
        let message = format!("a different skill is called `{name}`, so this one is `{id}`{remedy}");
        self.report.problems.push(Problem { path: copy.origin.clone(), message });
        self.add(id, copy)
    }

    fn add(&mut self, id: SkillId, copy: Found) -> SkillKey {
        let Found { offer, guess, description, version, model_may_invoke, origin, provenance, rules, .. } = copy;
        let FirstPlacement { typed: TypedPlacement { placement, .. }, filing } = self.first_placement(&offer, guess);
        let key = self.next_key;
        self.next_key = SkillKey(key.0 + 1);
        self.new_ids.insert(id.clone());
        self.report.added.push(id.clone());
        let mut summary = SkillSummary {
            is_workflow: copy.is_workflow,
            id,
            title: offer.title.clone(),
            description,
            version,
            revision: offer.revision.clone(),
            category: placement.category,
            branch: placement.branch,
            filing,
            scope: rules.scope.or(offer.scope).unwrap_or_default(),
            state: SkillState::Active,
            project: rules.project.clone(),
        };
        if let Some(standing) = &copy.standing {
            standing.apply(&mut summary, &mut self.subjects);
        }
        let mut record = SkillRecord {
            key,
            summary,
            name: offer.name.clone(),
            revision_number: 1,
            model_may_invoke,
            owner_set_scope: rules.scope.is_some(),
            refused: None,
            routing_notes: offer.routing_notes.clone(),
            source: rules.source.clone(),
            origin,
            updated_at: now(),
        };
        if offer.exported_as == Some(SkillState::Held) {
            self.withhold(&mut record, &offer.revision);
        }
        self.pins.extend((!copy.pinned.is_empty()).then_some((key, copy.pinned)));
        self.records.insert(key, record);
        self.new_lineages.push((key, Lineage { imported: offer, pending: None, replaced: Vec::new(), provenance }));
        key
    }

    /// Keeps a revision from agents, since an export had it held.
    fn withhold(&mut self, skill: &mut SkillRecord, revision: &RevisionId) {
        self.withheld.insert((skill.key, revision.clone()));
        if skill.summary.revision == *revision {
            skill.set_held(true);
        }
    }

    fn first_placement(&mut self, offer: &SourceVersion, guess: Option<Placement>) -> FirstPlacement {
        let first = FirstPlacement::new(offer.category.as_deref(), offer.branch.as_deref(), guess);
        for (id, name) in &first.typed.subjects {
            self.subjects.entry(id.clone()).or_insert_with(|| name.clone());
        }
        first
    }
}
