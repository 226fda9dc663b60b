//! What only an export brings: workflows, the earlier revisions that they pin, and a library's own recovery.

use skilltree_model::{Problem, Result, RevisionId, SkillState};

use super::Plan;
use super::update::take_revision;
use crate::core::store::{EXAMPLES_SOURCE, SkillKey, SkillRecord, Write, now};
use crate::export::SkillOrigin;
use crate::import::found::Found;

impl Plan<'_> {
    /// A workflow's name is in its files, so unlike a skill it cannot take another id.
    pub(super) fn take_workflow(&mut self, copy: Found) {
        let id = copy.offer.name.clone();
        let Some(old) = self.catalog.by_id(&id).filter(|old| old.summary.is_workflow) else {
            return match self.claim_name(&copy) {
                true => _ = self.add(id, copy),
                false => self.leave_out(copy, &format!("a skill or another workflow is called `{id}` already")),
            };
        };
        match (&old.summary.project, &copy.rules.project) {
            _ if self.continued.contains(&old.key) => self.leave_out(copy, "another export has a workflow of its name"),
            (Some(own), Some(other)) if own != other && old.origin != copy.origin && !self.options.replace => {
                self.leave_out(copy, &format!("a workflow `{id}` belongs to the project {own}"));
            }
            _ => self.update(old, copy),
        }
    }

    /// Makes a skill what it was when this very library exported it, tied to the source that it had then.
    pub(super) fn recover(&mut self, copy: Found, tie: SkillOrigin) {
        let id = copy.offer.name.clone();
        let is_same = |old: &&SkillRecord| {
            old.summary.is_workflow == copy.is_workflow && old.is_example() == (tie.source == EXAMPLES_SOURCE)
        };
        let old = self.catalog.by_id(&id).filter(is_same);
        let mut new = match old {
            Some(old) => self.as_exported(old, copy),
            None => {
                let key = match self.claim_name(&copy) {
                    true => self.add(id.clone(), copy),
                    false if copy.is_workflow => return self.take_workflow(copy),
                    false => self.add_namesake(copy),
                };
                self.new_lineages.retain(|(skill, _)| *skill != key);
                self.records[&key].clone()
            }
        };
        let SkillOrigin { name, source, origin, owner_set_scope, refused, lineage } = tie;
        (new.name, new.source, new.origin, new.refused) = (name, source, origin, refused);
        new.owner_set_scope = owner_set_scope || self.options.scope.is_some();
        let lineage = lineage.filter(|lineage| self.lineages.get(&new.key) != Some(lineage));
        self.new_lineages.extend(lineage.map(|lineage| (new.key, lineage)));
        match old {
            Some(old) => self.put_updated(old, new, false),
            None => _ = self.records.insert(new.key, new),
        }
    }

    fn as_exported(&mut self, old: &SkillRecord, copy: Found) -> SkillRecord {
        let Found { offer, rules, standing, files, pinned, .. } = copy;
        let mut new = old.clone();
        self.continued.insert(old.key);
        self.pins.extend((!pinned.is_empty()).then_some((old.key, pinned)));
        if offer.revision != old.summary.revision {
            self.revised.extend(files.map(|files| (old.summary.id.clone(), old.summary.revision.clone(), files)));
            take_revision(&mut new, &offer);
        }
        let first = self.first_placement(&offer, None);
        new.summary.place(first.typed.placement, first.filing);
        if let Some(standing) = standing {
            standing.apply(&mut new.summary, &mut self.subjects);
        }
        new.summary.state = old.summary.state;
        if offer.exported_as == Some(SkillState::Held) {
            self.withhold(&mut new, &offer.revision);
        }
        (new.summary.scope, new.summary.project) =
            (rules.scope.or(offer.scope).unwrap_or_default(), rules.project.clone());
        (new.summary.title, new.routing_notes) = (offer.title, offer.routing_notes);
        new
    }

    /// Puts the revisions that workflows pin into the histories that lack them, below all else that arrives.
    pub async fn add_pinned(&mut self, write: &Write) -> Result<()> {
        for (key, mut revisions) in std::mem::take(&mut self.pins) {
            let history = write.history(key).await?;
            let (old, below_edit) = (self.catalog.by_key(key), self.below_edit.iter_mut().find(|it| it.key == key));
            let Some(mut skill) = self.records.get(&key).or(old).cloned() else { continue };
            let entries = history.iter().filter(|entry| !entry.purged).map(|entry| &entry.revision);
            let arriving = [Some(&skill), below_edit.as_deref()].into_iter().flatten().map(|it| &it.summary.revision);
            let had: Vec<&RevisionId> = entries.chain(arriving).collect();
            revisions.retain(|revision| !had.contains(&revision));
            if revisions.is_empty() {
                continue;
            }
            let (last, count) = (old.map_or(0, |old| old.revision_number), revisions.len() as i64);
            skill.updated_at = now();
            for (revision_number, revision) in (last + 1..).zip(revisions) {
                let mut entry = SkillRecord { revision_number, ..skill.clone() };
                entry.summary.revision = revision;
                self.pinned.push(entry);
            }
            below_edit.into_iter().for_each(|entry| entry.revision_number += count);
            // The newest entry of a history is always the current revision.
            skill.revision_number = skill.revision_number.max(last + 1) + count;
            self.records.insert(key, skill);
        }
        Ok(())
    }

    /// The workflows that get another revision, each with that.
    pub fn revised_workflows(&self) -> Vec<(SkillKey, RevisionId)> {
        let workflows = self.records.values().filter(|skill| skill.summary.is_workflow);
        let revised = workflows
            .filter(|it| self.catalog.by_key(it.key).is_none_or(|old| old.summary.revision != it.summary.revision));
        revised.map(|workflow| (workflow.key, workflow.summary.revision.clone())).collect()
    }

    fn leave_out(&mut self, copy: Found, cause: &str) {
        let message = format!("not imported: {cause}; rename it in its file, and run `skilltree workflow import FILE`");
        self.report.problems.push(Problem { path: copy.origin, message });
    }
}
