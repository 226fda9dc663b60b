//! Changes to many skills at once. Each is one write, so it changes all of them or none.

use std::collections::BTreeSet;

use skilltree_model::{BulkChange, Filing, Replaced, Result, SkillId, SkillState, count_of};

use super::Organizer;
use super::subjects::known_subjects;
use crate::core::store::{ChangeKind, SkillRecord, Write, change};
use crate::core::{TypedPlacement, Visibility};

/// More skills than this get one event between them, so that they do not bury the rest of the activity.
const MOST_EVENTS: usize = 20;

impl Organizer {
    /// Returns the skills that it changed, each with what it had before.
    pub async fn change_skills(&self, ids: &[SkillId], wanted: &BulkChange) -> Result<Vec<(SkillId, Replaced)>> {
        let write = self.store.write(&self.owner).await?;
        let (value, verb, object) = match wanted {
            BulkChange::Move { category, branch } => {
                let TypedPlacement { placement, subjects } =
                    known_subjects(&write).await?.placement(category, branch.as_deref())?;
                write.add_subjects(subjects).await?;
                let object = format!("to {}", placement.branch_id());
                (Replaced::Place(placement, Filing::Owner), "Moved", object)
            }
            &BulkChange::SetScope(scope) => {
                (Replaced::Scope { scope, was_set_by_owner: true }, "Changed", format!("to the scope {scope}"))
            }
            BulkChange::Archive => (Replaced::IsArchived(true), "Archived", String::new()),
            BulkChange::Unarchive => (Replaced::IsArchived(false), "Unarchived", String::new()),
        };
        let values = BTreeSet::from_iter(ids).into_iter().map(|id| (id.clone(), value.clone())).collect();
        self.commit_values(write, values, verb, &object).await
    }

    /// Takes back what [`Self::change_skills`] did.
    pub async fn put_back(&self, replaced: Vec<(SkillId, Replaced)>) -> Result<()> {
        let write = self.store.write(&self.owner).await?;
        self.commit_values(write, replaced, "Undid", "a change").await.map(drop)
    }

    async fn commit_values(
        &self,
        write: Write,
        values: Vec<(SkillId, Replaced)>,
        verb: &str,
        object: &str,
    ) -> Result<Vec<(SkillId, Replaced)>> {
        let (catalog, withheld) = (self.catalog.current().await?, write.withheld_revisions().await?);
        let (mut records, mut replaced) = (Vec::new(), Vec::new());
        for (id, value) in values {
            let old = catalog.find(&Visibility::All, &id)?;
            let is_withheld = withheld.get(&old.summary.revision).is_some_and(|skills| skills.contains(&old.key));
            let mut skill = old.clone();
            let (before, kind) = replace(&mut skill, value, is_withheld);
            if skill != *old {
                records.push((skill, kind));
                replaced.push((id, before));
            }
        }
        if records.len() > MOST_EVENTS {
            let object = format!("{} {object}", count_of(records.len(), "skill"));
            write.record(None, change(verb, object.trim_end())).await?;
        } else {
            for (skill, _) in &records {
                write.record(Some(skill.key), change(verb, object)).await?;
            }
        }
        write.put_skills(&records).await?;
        write.commit().await?;
        Ok(replaced)
    }
}

fn replace(skill: &mut SkillRecord, value: Replaced, is_withheld: bool) -> (Replaced, ChangeKind) {
    let summary = &mut skill.summary;
    match value {
        Replaced::Place(placement, filing) => {
            let before = Replaced::Place(summary.placement(), summary.filing);
            summary.place(placement, filing);
            (before, ChangeKind::Record)
        }
        Replaced::Scope { scope, was_set_by_owner } => {
            let before = Replaced::Scope { scope: summary.scope, was_set_by_owner: skill.owner_set_scope };
            (summary.scope, skill.owner_set_scope) = (scope, was_set_by_owner);
            (before, ChangeKind::Record)
        }
        Replaced::IsArchived(is_archived) => {
            let before = Replaced::IsArchived(summary.state == SkillState::Archived);
            summary.state = if is_archived { SkillState::Archived } else { SkillState::Active };
            skill.set_held(is_withheld);
            (before, ChangeKind::Text)
        }
    }
}
