//! What a source's offer does to a skill that the library has. Neither side's change ever undoes the other's.

use skilltree_model::{Filing, Placement, Problem, RevisionId, Side, SkillState};

use super::Plan;
use crate::core::RefusedPlacements;
use crate::core::store::sources::{Lineage, SourceVersion};
use crate::core::store::{SkillKey, SkillRecord, now};
use crate::import::found::Found;
use crate::import::is_gone;

impl Plan<'_> {
    pub(super) fn update(&mut self, old: &SkillRecord, mut copy: Found) {
        self.continued.insert(old.key);
        self.pins.extend((!copy.pinned.is_empty()).then(|| (old.key, std::mem::take(&mut copy.pinned))));
        let mut new = old.clone();
        let lineage = self.lineages.get(&old.key);
        let last = lineage.map(|lineage| lineage.base(&old.summary.revision));
        let is_familiar = copy.offer.revision == old.summary.revision
            || last.is_some_and(|last| last.revision == copy.offer.revision);
        // An identical copy elsewhere is followed from now on only if the folder was moved there.
        let must_follow = copy.origin == old.origin || !is_familiar || is_gone(&old.origin);
        let is_chosen = !copy.rules.is_update && (copy.rules.is_curated || self.options.replace);
        let is_exported = copy.standing.is_some();
        // An export is only a copy, so it takes no skill away from a source of its own.
        let own_source = lineage.filter(|it| is_exported && !must_follow && it.imported.exported_as.is_none());

        // A hold that the owner has lifted since is not made again each time that the export is read.
        let is_held = |offer: &SourceVersion| {
            offer.exported_as == Some(SkillState::Held) && offer.revision == copy.offer.revision
        };
        let is_seen = lineage.is_some_and(|it| is_held(it.pending.as_ref().unwrap_or(&it.imported)));
        let is_news = !is_seen && (must_follow || !copy.rules.is_update);
        let unapproved = (is_held(&copy.offer) && is_news).then(|| copy.offer.revision.clone());

        let is_conflict = match own_source {
            Some(lineage) if is_chosen => {
                self.take_declarations(&mut new, last, &copy.offer, None, false);
                self.put_aside(old, lineage, copy.origin);
                false
            }
            _ => (must_follow || is_chosen) && self.follow(&mut new, last, copy),
        };
        if let Some(revision) = unapproved {
            self.withhold(&mut new, &revision);
        }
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
        self.put_updated(old, new, is_conflict);
    }

    /// A locked revision does not become the current one.
    pub(super) fn add_to_history(&mut self, skill: &SkillRecord, copy: Found) {
        self.continued.insert(skill.key);
        self.report.unchanged.push(skill.summary.id.clone());
        self.pins.push((skill.key, vec![copy.offer.revision]));
    }

    /// Keeps a copy from coming back as a namesake once the skill's own source has moved on.
    fn put_aside(&mut self, skill: &SkillRecord, lineage: &Lineage, origin: String) {
        if !lineage.replaced.contains(&origin) {
            let mut lineage = lineage.clone();
            lineage.replaced.push(origin);
            self.new_lineages.push((skill.key, lineage));
        }
    }

    pub(super) fn put_updated(&mut self, old: &SkillRecord, new: SkillRecord, is_conflict: bool) {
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

    /// What a skill's source has, if an edit stands in its way.
    pub fn pending_revision(&self, skill: SkillKey) -> Option<RevisionId> {
        let new = self.new_lineages.iter().rfind(|(key, _)| *key == skill).map(|(_, lineage)| lineage);
        Some(new.or(self.lineages.get(&skill))?.pending.as_ref()?.revision.clone())
    }

    pub fn withholds(&self, skill: SkillKey, revision: &RevisionId) -> bool {
        self.withheld.contains(&(skill, revision.clone()))
    }

    /// Ends a conflict. Either way, what the source offered counts as seen from now on.
    pub fn settle(&mut self, old: &SkillRecord, lineage: &Lineage, offer: &SourceVersion, keep: Side) {
        let mut new = old.clone();
        self.take_declarations(&mut new, Some(&lineage.imported), offer, None, keep == Side::Source);
        if keep == Side::Source {
            take_revision(&mut new, offer);
        }
        self.records.insert(new.key, new);
        self.new_lineages.push((old.key, Lineage { imported: offer.clone(), pending: None, ..lineage.clone() }));
    }

    /// Brings a skill up to date with its copy, and says whether an edit stood in the way.
    fn follow(&mut self, skill: &mut SkillRecord, last: Option<&SourceVersion>, copy: Found) -> bool {
        let Found { offer, guess, origin, rules, mut provenance, files, .. } = copy;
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
            (skill.source, skill.origin) = (rules.source.clone(), origin);
        }
        let (imported, pending) = if is_conflict {
            self.keep_below_edit(skill, &offer, seen.is_none());
            (last.cloned().unwrap_or_else(|| SourceVersion::of_written(skill)), Some(offer))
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
    fn keep_below_edit(&mut self, skill: &mut SkillRecord, offer: &SourceVersion, is_new: bool) {
        if is_new {
            let mut held = skill.clone();
            take_revision(&mut held, offer);
            (skill.revision_number, skill.updated_at) = (held.revision_number + 1, held.updated_at);
            self.below_edit.push(held);
        }
    }

    /// Takes what the source now says differently, or all of it with a new revision, unless the owner has decided.
    fn take_declarations(
        &mut self,
        skill: &mut SkillRecord,
        last: Option<&SourceVersion>,
        offer: &SourceVersion,
        guess: Option<Placement>,
        is_revised: bool,
    ) {
        if is_revised || last.is_none_or(|last| last.title != offer.title) {
            skill.summary.title.clone_from(&offer.title);
        }
        let is_moved = last.is_none_or(|last| (&last.category, &last.branch) != (&offer.category, &offer.branch));
        // An export gives the place and scope that the skill had, and not those that its files declare.
        let is_exported = offer.exported_as == Some(SkillState::Active);
        if is_exported || skill.may_move_to(offer.category.as_deref(), offer.branch.as_deref()) {
            if is_moved || is_revised {
                self.first_placement(offer, guess).apply(&mut skill.summary);
            }
        } else if is_moved && offer.category.is_some() && skill.summary.filing != Filing::Owner {
            self.report
                .problems
                .push(Problem { path: skill.origin.clone(), message: RefusedPlacements::note(&skill.summary.id) });
        }
        let scope = offer.scope.unwrap_or_default();
        let may_take_scope = skill.may_take_scope(scope) || (is_exported && !skill.owner_set_scope);
        let is_rescoped = last.is_none_or(|last| last.scope != offer.scope);
        if (is_revised || is_rescoped) && may_take_scope {
            skill.summary.scope = scope;
        } else if is_rescoped && !skill.owner_set_scope && scope != skill.summary.scope {
            let message =
                format!("the scope stays, since an agent declared `{scope}`; an import with that scope sets it");
            self.report.problems.push(Problem { path: skill.origin.clone(), message });
        }
        if skill.routing_notes == last.map_or("", |last| &last.routing_notes) {
            skill.routing_notes.clone_from(&offer.routing_notes);
        }
    }
}

impl SourceVersion {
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
            exported_as: None,
        }
    }
}

pub(super) fn take_revision(skill: &mut SkillRecord, offer: &SourceVersion) {
    skill.summary.revision = offer.revision.clone();
    skill.name = offer.name.clone();
    skill.revision_number += 1;
    skill.updated_at = now();
}
