//! Takes every revision that an import brings through the gate.

use std::collections::HashMap;

use skilltree_model::health::Finding;
use skilltree_model::{Problem, Result, RevisionId, SkillState};

use super::Plan;
use crate::core::store::Write;
use crate::gate::{Gate, Screened, Sender, Verdict};

impl Plan<'_> {
    /// `screenings` has what screening found, for the revisions that are a stranger's or have serious findings.
    pub async fn pass_gate(&mut self, write: &Write, screenings: &HashMap<RevisionId, Screened>) -> Result<()> {
        let gate = Gate::open(write).await?;
        let current = self.records.values_mut().map(|skill| (skill, true));
        let for_history = self.below_edit.iter_mut().chain(&mut self.pinned).map(|skill| (skill, false));
        for (skill, is_current) in current.chain(for_history) {
            let (old, revision) = (self.catalog.by_key(skill.key), skill.summary.revision.clone());
            let mut screened = screenings.get(&revision).cloned().unwrap_or_default();
            if self.withheld.contains(&(skill.key, revision.clone())) {
                screened.sender = Sender::Unapproved;
            } else if old.is_some_and(|old| old.summary.revision == revision) {
                skill.set_held(gate.is_withheld(skill, &revision));
                continue;
            }
            let Verdict { is_held, findings } = gate.judge(old, &revision, screened).await?;
            skill.set_held(is_held);
            let id = &skill.summary.id;
            let name = if is_current { id.to_string() } else { format!("{id}@{}", revision.short()) };
            let located =
                |it: Finding| Problem { path: format!("{name}/{}:{}", it.file, it.line), message: it.message };
            self.report.findings.extend(findings.into_iter().map(located));
            self.report.held.extend((is_current && skill.summary.state == SkillState::Held).then(|| id.clone()));
            self.withheld.extend(is_held.then_some((skill.key, revision)));
        }
        Ok(())
    }
}
