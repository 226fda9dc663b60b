//! What a source's offer does to a skill that the library has. Neither side's change ever undoes the other's.

use skilltree_model::{Placement, Problem, Side};

use super::Plan;
use crate::import::{Found, is_gone};
use crate::store::sources::{Lineage, Offer};
use crate::store::{SkillRecord, now};

impl Plan<'_> {
    pub(super) fn update(&mut self, old: &SkillRecord, copy: Found) {
        self.continued.insert(old.key);
        let mut new = old.clone();
        let last = self.lineages.get(&old.key).map(|lineage| lineage.base(&old.summary.revision));
        let is_familiar = copy.offer.revision == old.summary.revision
            || last.is_some_and(|last| last.revision == copy.offer.revision);
        // An identical copy elsewhere is followed from now on only if the folder was moved there.
        let is_followed = copy.origin == old.origin
            || !is_familiar
            || is_gone(&old.origin)
            || (!copy.terms.is_update && (copy.terms.is_curated || self.options.replace));
        let is_exported = copy.standing.is_some();
        let is_conflict = is_followed && self.follow(&mut new, last, copy);
        // An export names each skill's place, which is no news where the skill stands there already.
        if is_exported && new.summary.placement() == old.summary.placement() {
            new.summary.filing = old.summary.filing;
        }
        if let Some(scope) = self.options.scope {
            (new.summary.scope, new.owner_set_scope) = (scope, true);
        }
        if self.project.is_some() {
            new.summary.project.clone_from(&self.project);
        }
        let ids = match (&new.summary, &new.routing_notes) == (&old.summary, &old.routing_notes) {
            _ if is_conflict => &mut self.report.conflicts,
            true => &mut self.report.unchanged,
            false => &mut self.report.updated,
        };
        ids.push(old.summary.id.clone());
        if new != *old {
            self.records.insert(old.key, new);
        }
    }

    /// Ends a conflict. Either way, what the source offered counts as seen from now on.
    pub fn settle(&mut self, old: &SkillRecord, lineage: &Lineage, offer: &Offer, keep: Side) {
        let mut new = old.clone();
        self.take_declarations(&mut new, Some(&lineage.imported), offer, None, keep == Side::Source);
        if keep == Side::Source {
            take_revision(&mut new, offer);
        }
        self.records.insert(new.key, new);
        self.new_lineages.push((old.key, Lineage { imported: offer.clone(), pending: None, ..lineage.clone() }));
    }

    /// Brings a skill up to date with its copy, and says whether an edit stood in the way.
    fn follow(&mut self, skill: &mut SkillRecord, last: Option<&Offer>, copy: Found) -> bool {
        let Found { offer, guess, origin, terms, mut provenance, files, .. } = copy;
        let current = skill.summary.revision.clone();
        let old = self.lineages.get(&skill.key);
        let has_changed = offer.revision != current && last.is_none_or(|last| last.revision != offer.revision);
        // A skill that no source ever gave was written in Skilltree.
        let is_edited = last.map_or(!self.options.replace, |last| last.revision != current);
        let is_conflict = has_changed && is_edited;
        let seen = old.map(|old| (old.pending.as_ref().unwrap_or(&old.imported), &old.provenance));
        let seen = seen.filter(|(seen, _)| seen.revision == offer.revision);
        if let Some((_, earlier)) = seen.filter(|_| origin == skill.origin) {
            provenance.commit.clone_from(&earlier.commit);
        }
        if let Some(files) = files.filter(|_| has_changed) {
            self.revised.push((skill.summary.id.clone(), current, files));
        }

        let mut replaced = old.map(|old| old.replaced.clone()).unwrap_or_default();
        if origin != skill.origin {
            replaced.retain(|other| *other != origin);
            replaced.extend(self.options.replace.then(|| skill.origin.clone()));
            (skill.source, skill.origin) = (terms.source.clone(), origin);
        }
        let (imported, pending) = if is_conflict {
            self.hold_back(skill, &offer, seen.is_none());
            (last.cloned().unwrap_or_else(|| Offer::of_written(skill)), Some(offer))
        } else {
            self.take_declarations(skill, last, &offer, guess, has_changed);
            if has_changed {
                take_revision(skill, &offer);
            }
            (offer, None)
        };
        let lineage = Lineage { imported, pending, replaced, provenance };
        if old != Some(&lineage) {
            self.new_lineages.push((skill.key, lineage));
        }
        is_conflict
    }

    /// Puts a new offer in the history below the edit, so that it can be read, compared and restored like any revision.
    fn hold_back(&mut self, skill: &mut SkillRecord, offer: &Offer, is_new: bool) {
        if is_new {
            let mut held = skill.clone();
            take_revision(&mut held, offer);
            (skill.revision_number, skill.updated_at) = (held.revision_number + 1, held.updated_at);
            self.held_back.push(held);
        }
        let message = format!(
            "conflict: `{}` changed in its source and was edited in Skilltree; both are kept, and the edit stays current",
            skill.summary.id
        );
        self.report.problems.push(Problem { path: skill.origin.clone(), message });
    }

    /// Takes what the source now says differently, or all of it with a new revision, unless the owner has decided.
    fn take_declarations(
        &mut self,
        skill: &mut SkillRecord,
        last: Option<&Offer>,
        offer: &Offer,
        guess: Option<Placement>,
        is_revised: bool,
    ) {
        if is_revised || last.is_none_or(|last| last.title != offer.title) {
            skill.summary.title.clone_from(&offer.title);
        }
        let is_moved = last.is_none_or(|last| (&last.category, &last.branch) != (&offer.category, &offer.branch));
        if is_moved || is_revised {
            self.first_placement(offer, guess).apply(&mut skill.summary);
        }
        if (is_revised || last.is_none_or(|last| last.scope != offer.scope)) && !skill.owner_set_scope {
            skill.summary.scope = offer.scope.unwrap_or_default();
        }
        if skill.routing_notes == last.map_or("", |last| &last.routing_notes) {
            skill.routing_notes.clone_from(&offer.routing_notes);
        }
    }
}

impl Offer {
    /// Stands for the last offer of a skill that was written in Skilltree. It matches no revision, so the skill
    /// goes on counting as edited.
    fn of_written(skill: &SkillRecord) -> Self {
        Self {
            revision: skilltree_bundle::revision_id(&[]),
            name: skill.name.clone(),
            title: skill.summary.title.clone(),
            category: None,
            branch: None,
            scope: None,
            routing_notes: String::new(),
        }
    }
}

fn take_revision(skill: &mut SkillRecord, offer: &Offer) {
    skill.summary.revision = offer.revision.clone();
    skill.name = offer.name.clone();
    skill.revision_number += 1;
    skill.updated_at = now();
}
