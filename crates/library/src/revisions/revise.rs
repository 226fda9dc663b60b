//! The one step that makes a staged revision current: publishing, editing, restoring and accepting all end here.

use skilltree_bundle::Header;
use skilltree_bundle::package::read_header;
use skilltree_model::{Base, Error, Filing, Intent, Permission, Published, Result, RevisionId, SkillId, SkillState};

use super::Revisions;
use crate::core::store::{HistoryNote, Reader, SkillRecord, Write, change, now};
use crate::core::{Caller, FirstPlacement, RefusedPlacements, Visibility, guess_placement};
use crate::gate::{Screened, admit, makes_way, new_skill};
use crate::text::checked_message;
use crate::workflows::refuse_workflow;

pub struct Revising {
    pub intent: Intent,
    /// The id that the files ask for, if they came from a folder whose name may stand in for their own.
    pub name: Option<SkillId>,
    pub revision: RevisionId,
    pub screened: Screened,
    pub author: String,
    pub act: RevisionAction,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RevisionAction {
    Publish,
    Restore,
    AcceptProposal,
}

impl Revisions {
    /// Writes take turns, so the rights and the base that are checked here hold until the commit.
    pub(crate) async fn revise(&self, write: Write, revising: Revising) -> Result<Published> {
        let Revising { intent, name, revision, screened, author, act } = revising;
        let caller = &write.caller.clone();
        let instructions = write.revision(&revision).await?.instructions;
        let fallback = name.as_ref().or(intent.id.as_ref()).map_or("", SkillId::as_str);
        let (name, header) = read_header(instructions.as_bytes(), fallback)?;
        let mut notes = Vec::new();

        let old = check_write(&write, caller, &intent, &name).await?;
        let mut skill = match old.clone() {
            Some(old) if old.summary.revision == revision => {
                write.commit().await?;
                return Ok(Published { id: old.summary.id, revision, changed: false, notes });
            }
            Some(old) => old,
            None => new_skill(&write, intent.id.as_ref().unwrap_or(&name), &revision, &mut notes).await?,
        };
        let earlier = match &old {
            Some(old) => Some(
                read_header(write.revision(&old.summary.revision).await?.instructions.as_bytes(), old.name.as_str())?.1,
            ),
            None => None,
        };
        match &earlier {
            // A reviewer has been shown what a proposal does to the skill's place and scope.
            Some(earlier) if !caller.is_owner() && act != RevisionAction::AcceptProposal => {
                if skill.refuse_declarations(earlier, &header) {
                    notes.push("the skill keeps its category and scope, which only the owner changes".to_owned());
                }
            }
            _ => {
                // Going back to a revision is no choice of what an agent wrote in it.
                if let Some(earlier) = earlier.as_ref().filter(|_| act != RevisionAction::Restore) {
                    skill.adopt_declarations(earlier, &header);
                }
                let subjects = follow_frontmatter(&mut skill, earlier.as_ref(), &header, &instructions, &mut notes);
                write.add_subjects(subjects).await?;
            }
        }
        let grounds = |skill: &SkillRecord| (skill.summary.placement().branch_id(), skill.summary.scope);
        if act == RevisionAction::AcceptProposal && old.as_ref().is_some_and(|old| grounds(old) != grounds(&skill)) {
            let (place, scope) = grounds(&skill);
            notes.push(format!(
                "the skill is now in {place} with the scope {scope}, which decides the profiles that get it"
            ));
        }
        (skill.summary.title, skill.summary.revision) = (header.title, revision.clone());
        (skill.name, skill.updated_at) = (name, now());
        skill.revision_number += 1;

        let is_new = intent.base == Base::New;
        let message = match checked_message(&intent.message)? {
            message if message.is_empty() => if is_new { "Created" } else { "Updated" }.to_owned(),
            message => message,
        };
        notes.extend(admit(&write, old.as_ref(), &mut skill, screened, HistoryNote::edit(&author, &message)).await?);
        let authors_profile = match act {
            _ if !is_new => None,
            RevisionAction::AcceptProposal => write.tie_proposal(skill.key, &revision).await?,
            _ => caller.profile.clone(),
        };
        if let Some(profile) = &authors_profile {
            write.grant_skills(profile, &[skill.key]).await?;
        }
        let verb = match act {
            RevisionAction::Publish if is_new => "Created",
            RevisionAction::Publish => "Published",
            RevisionAction::Restore => "Restored",
            RevisionAction::AcceptProposal => "Accepted a proposal for",
        };
        let event = change(verb, format!("@ {}", revision.short()));
        write.record(Some(skill.key), event).await?;
        write.commit().await?;
        if skill.summary.state != SkillState::Active {
            notes.push(format!("the skill is {}, so agents do not get it", skill.summary.state));
        }
        // A test names its task and other skills, which only the owner may read.
        if caller.is_owner() {
            let broken = self.triggers.tests_broken_by(vec![&skill.summary.id]).await;
            notes.extend(broken.iter().map(|test| format!("a trigger test fails: {test}")));
        }
        Ok(Published { id: skill.summary.id, revision, changed: true, notes })
    }
}

/// Refuses a write that is stale. Returns the skill that it updates, unless it creates one.
pub(super) async fn check_write(
    reader: &Reader,
    caller: &Caller,
    intent: &Intent,
    name: &SkillId,
) -> Result<Option<SkillRecord>> {
    checked_message(&intent.message)?;
    if intent.base != Base::New {
        return skill_to_update(reader, &caller.visibility, intent, name).await.map(Some);
    }
    let id = intent.id.as_ref().unwrap_or(name);
    let rival = match reader.skill(id).await? {
        Some(holder) if makes_way(&holder, caller) => None,
        Some(holder) if caller.visibility.allows(&holder) => Some(holder),
        // An earlier attempt may have been given another id.
        Some(_) => reader.namesakes(id).await?.into_iter().find(|skill| caller.visibility.allows(skill)),
        None => None,
    };
    if let Some(SkillRecord { summary, .. }) = rival {
        refuse_workflow(&summary)?;
        Base::New.check(&summary.id, &summary.revision)?;
    }
    Ok(None)
}

/// The skill that a write means, if that is still at the write's base.
pub(crate) async fn skill_to_update(
    reader: &Reader,
    visibility: &Visibility,
    intent: &Intent,
    name: &SkillId,
) -> Result<SkillRecord> {
    let skill = match &intent.id {
        Some(id) => reader.find(visibility, id).await?,
        None => skill_named(reader, visibility, name, &intent.base).await?,
    };
    refuse_workflow(&skill.summary)?;
    intent.base.check(&skill.summary.id, &skill.summary.revision)?;
    Ok(skill)
}

/// Of the skills that go by a name, the one that has been at `base`, else the one that has the name as its id.
async fn skill_named(reader: &Reader, visibility: &Visibility, name: &SkillId, base: &Base) -> Result<SkillRecord> {
    let holder = reader.look_for(visibility, name).await?;
    let namesakes = reader.namesakes(name).await?.into_iter().filter(|skill| visibility.allows(skill));
    for skill in holder.clone().into_iter().chain(namesakes) {
        if reader.history(skill.key).await?.iter().any(|entry| base.is(&entry.revision)) {
            return Ok(skill);
        }
    }
    let hint = "to create it, expect `new`; if you changed its name, give its id too";
    holder.ok_or_else(|| Error::not_found(format!("skill `{name}`"), hint))
}

pub(super) fn permission_for(intent: &Intent) -> Permission {
    if intent.base == Base::New { Permission::Create } else { Permission::Update }
}

/// Takes what the frontmatter now declares differently, unless the owner has decided. Returns the subjects to name.
///
/// A place or scope that came from a manifest thus outlasts an edit that says nothing about it.
pub(crate) fn follow_frontmatter(
    skill: &mut SkillRecord,
    earlier: Option<&Header>,
    header: &Header,
    instructions: &str,
    notes: &mut Vec<String>,
) -> Vec<(String, String)> {
    let scope = header.scope.unwrap_or_default();
    if earlier.is_none_or(|earlier| earlier.scope != header.scope) && scope != skill.summary.scope {
        match skill.may_take_scope(scope) {
            true => skill.summary.scope = scope,
            false => notes.push(format!("the skill keeps its scope, {}", skill.summary.scope)),
        }
    }
    let declares_alike =
        earlier.is_some_and(|earlier| (&earlier.category, &earlier.branch) == (&header.category, &header.branch));
    if declares_alike && (skill.summary.filing == Filing::Declared || header.category.is_some()) {
        return Vec::new();
    }
    if !skill.may_move_to(header.category.as_deref(), header.branch.as_deref()) {
        notes.extend(header.category.as_ref().map(|_| RefusedPlacements::note(&skill.summary.id)));
        return Vec::new();
    }
    let first = FirstPlacement::new(
        header.category.as_deref(),
        header.branch.as_deref(),
        guess_placement(header, instructions),
    );
    first.apply(&mut skill.summary);
    first.typed.subjects
}
