//! Which of the revisions that an import brings must wait for the owner.

use std::collections::HashMap;

use skilltree_model::health::Finding;
use skilltree_model::{Problem, Result, RevisionId, SkillState};

use super::Plan;
use crate::Library;

impl Plan<'_> {
    /// `suspects` has the serious findings of the revisions that came from git.
    pub async fn hold(&mut self, library: &Library, suspects: &HashMap<RevisionId, Vec<Finding>>) -> Result<()> {
        let doubted = library.store().skills_with_withheld_revisions().await?;
        let current = self.records.values_mut().map(|skill| (skill, true));
        for (skill, is_current) in current.chain(self.held_back.iter_mut().map(|skill| (skill, false))) {
            let (key, revision) = (skill.key, skill.summary.revision.clone());
            let old = self.catalog.by_key(key);
            let old_revision = old.map(|old| &old.summary.revision);
            let mut findings = suspects.get(&revision).cloned().unwrap_or_default();
            let arrives_held = old.is_none() && skill.summary.state == SkillState::Held;
            if old_revision == Some(&revision) || (findings.is_empty() && !arrives_held && !doubted.contains(&key)) {
                continue;
            }
            if let Some(old) = old.filter(|_| !findings.is_empty()) {
                findings = library.unapproved(old, findings).await?;
            }
            let must_wait =
                library.must_wait(key, old_revision, &revision, arrives_held || !findings.is_empty()).await?;
            skill.set_held(must_wait);
            self.withheld.extend(must_wait.then_some((key, revision)));
            if is_current && skill.summary.state == SkillState::Held {
                let id = &skill.summary.id;
                let reason =
                    |it: Finding| Problem { path: format!("{id}/{}:{}", it.file, it.line), message: it.message };
                self.report.held.push(id.clone());
                self.report.findings.extend(findings.into_iter().map(reason));
            }
        }
        Ok(())
    }
}
