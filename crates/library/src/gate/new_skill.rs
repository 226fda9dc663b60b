//! The record of a skill that is created in Skilltree, and the id that it gets.

use skilltree_model::{Filing, Placement, Result, RevisionId, SkillId, SkillState, SkillSummary};

use crate::core::Caller;
use crate::core::store::{ChangeKind, Reader, SkillRecord, Write, now};

/// The source and origin of a skill that was not imported. Those of an import are absolute paths or addresses.
const CREATED: &str = "created in Skilltree";

/// An unfiled skill with no history yet.
pub(crate) async fn new_skill(
    write: &Write,
    wanted: &SkillId,
    revision: &RevisionId,
    notes: &mut Vec<String>,
) -> Result<SkillRecord> {
    let (caller, mut id) = (&write.caller, wanted.clone());
    match write.skill(wanted).await? {
        Some(mut example) if makes_way(&example, caller) => {
            example.summary.id = free_id(write, wanted, "example").await?;
            notes.push(format!("the example of that name is now `{}`", example.summary.id));
            write.put_skills(&[(example, ChangeKind::Record)]).await?;
        }
        // A refusal would confirm a skill that the caller may not see, and leave it no way forward.
        Some(_) => id = free_id(write, wanted, qualifier(caller)).await?,
        None => {}
    }
    Ok(SkillRecord { name: wanted.clone(), ..unsaved_skill(write, &id, revision).await? })
}

/// The id under which a proposed skill can be accepted. An example gives its id up only then.
pub(crate) async fn id_for_proposed_skill(write: &Write, wanted: &SkillId) -> Result<SkillId> {
    match write.skill(wanted).await? {
        Some(holder) if !holder.is_example() => free_id(write, wanted, qualifier(&write.caller)).await,
        _ => Ok(wanted.clone()),
    }
}

/// The record that a new skill starts from. Its key stays free only while a write is open.
pub(crate) async fn unsaved_skill(reader: &Reader, id: &SkillId, revision: &RevisionId) -> Result<SkillRecord> {
    let Placement { category, branch } = Placement::unfiled();
    let summary = SkillSummary {
        is_workflow: false,
        id: id.clone(),
        title: String::new(),
        description: String::new(),
        version: None,
        revision: revision.clone(),
        category,
        branch,
        filing: Filing::Unfiled,
        scope: Default::default(),
        state: SkillState::Active,
        project: None,
    };
    Ok(SkillRecord {
        key: reader.next_skill_key().await?,
        summary,
        name: id.clone(),
        revision_number: 0,
        model_may_invoke: true,
        owner_set_scope: false,
        refused: None,
        routing_notes: String::new(),
        source: CREATED.to_owned(),
        origin: CREATED.to_owned(),
        updated_at: now(),
    })
}

fn qualifier(caller: &Caller) -> &str {
    caller.profile.as_ref().map_or("new", |name| name.as_str())
}

async fn free_id(reader: &Reader, name: &SkillId, qualifier: &str) -> Result<SkillId> {
    let (mut id, mut number) = (name.qualified(qualifier), 1_u64);
    while reader.skill(&id).await?.is_some() {
        number += 1;
        id = name.qualified(&number.to_string());
    }
    Ok(id)
}

/// An example never keeps an id from the owner's own skill.
pub(crate) fn makes_way(holder: &SkillRecord, caller: &Caller) -> bool {
    holder.is_example() && caller.is_owner()
}
