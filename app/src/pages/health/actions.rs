//! What the owner does about what Health finds.

use leptos::prelude::*;
use skilltree_model::{Base, SkillId};

use crate::error::PageResult;

#[server(endpoint = "approve_skill")]
pub async fn approve_skill(id: SkillId, base: Base) -> PageResult<String> {
    let visit = crate::Visit::current()?;
    visit.library.approve(&visit.caller, &id, Some(base)).await?;
    let broken = visit.library.tests_broken_by(&visit.caller, vec![&id]).await;
    let warning = broken.first().map(|test| format!(" A trigger test fails: {test}.")).unwrap_or_default();
    Ok(format!("Agents get {id} now.{warning}"))
}

#[server(endpoint = "hold_skill")]
pub async fn hold_skill(id: SkillId, base: Base) -> PageResult<String> {
    let visit = crate::Visit::current()?;
    visit.library.hold(&visit.caller, &id, Some(base)).await?;
    Ok(format!("Agents do not get {id} until you approve it."))
}

#[server(endpoint = "keep_both_skills")]
pub async fn keep_both_skills(first: SkillId, second: SkillId, kept: bool) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.keep_both(&visit.caller, &[first, second], kept).await?)
}

/// The id is text, so that one which is mistyped gets a readable answer.
#[server(endpoint = "add_trigger_test")]
pub async fn add_trigger_test(id: String, task: String, should: bool) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    visit.library.add_trigger_test(&visit.caller, &id.trim().parse()?, &task, should).await?;
    Ok(())
}

#[server(endpoint = "remove_trigger_test")]
pub async fn remove_trigger_test(id: String) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.remove_trigger_test(&visit.caller, &id).await?)
}

#[server(endpoint = "save_routing_notes")]
pub async fn save_routing_notes(id: SkillId, #[server(default)] notes: String) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    visit.library.set_routing_notes(&visit.caller, &id, &notes).await?;
    Ok(())
}

#[server(endpoint = "add_example_task")]
pub async fn add_example_task(id: SkillId, task: String) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    visit.library.add_example_task(&visit.caller, &id, &task).await?;
    Ok(())
}
