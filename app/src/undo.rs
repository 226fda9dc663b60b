//! What an action answers, and how to take it back.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilltree_model::{Base, Placement, Replaced, SkillId};

use crate::error::PageResult;

/// The answer of every server function that a form calls. By default it says nothing, since the page shows the result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Done {
    /// Names what was done, and to which record.
    pub message: Option<String>,
    pub undo: Option<Undo>,
}

#[cfg(feature = "ssr")]
impl Done {
    pub fn saying(message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), undo: None }
    }

    pub fn undone_by(self, undo: Undo) -> Self {
        Self { undo: Some(undo), ..self }
    }
}

/// The operation that takes an action back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Undo {
    Approve(SkillId, Base),
    Hold(SkillId, Base),
    Archive(SkillId, Base),
    Unarchive(SkillId, Base),
    Move(SkillId, Placement),
    PutBack(Vec<(SkillId, Replaced)>),
    KeepBoth([SkillId; 2], bool),
    AddExampleTask(SkillId, String),
    RemoveExampleTask(String),
    RemoveTriggerTest(String),
    AddTriggerTest { skill: SkillId, task: String, should: bool },
}

#[server(endpoint = "undo", input = Json)]
pub async fn take_back(undo: Undo) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    match undo {
        Undo::Approve(id, base) => drop(visit.owner()?.review.approve(&id, Some(base)).await?),
        Undo::Hold(id, base) => drop(visit.owner()?.review.hold(&id, Some(base)).await?),
        Undo::Archive(id, base) => drop(visit.library.revisions.archive(&visit.caller, &id, Some(base)).await?),
        Undo::Unarchive(id, base) => drop(visit.owner()?.review.unarchive(&id, Some(base)).await?),
        Undo::Move(id, to) => drop(visit.owner()?.organizer.move_skill(&id, &to.category, Some(&to.branch)).await?),
        Undo::PutBack(replaced) => visit.owner()?.organizer.put_back(replaced).await?,
        Undo::KeepBoth(pair, is_kept) => visit.owner()?.health.keep_both(&pair, is_kept).await?,
        Undo::AddExampleTask(id, task) => drop(visit.owner()?.tuning.add_example_task(&id, &task).await?),
        Undo::RemoveExampleTask(id) => visit.owner()?.tuning.remove_example_task(&id).await?,
        Undo::RemoveTriggerTest(id) => visit.owner()?.triggers.remove_trigger_test(&id).await?,
        Undo::AddTriggerTest { skill, task, should } => {
            visit.owner()?.triggers.add_trigger_test(&skill, &task, should).await?;
        }
    }
    Ok(Done::saying("Undone."))
}
