//! What the owner does about what Health finds.

use leptos::prelude::*;
use skilltree_model::{Base, SkillId};

use crate::error::PageResult;
use crate::undo::Done;
#[cfg(feature = "ssr")]
use crate::undo::Undo;

#[server(endpoint = "approve_skill")]
pub async fn approve_skill(id: SkillId, base: Base) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    visit.owner()?.review.approve(&id, Some(base.clone())).await?;
    let broken = visit.owner()?.triggers.tests_broken_by(vec![&id]).await;
    let warning = broken.first().map(|test| format!(" A trigger test fails: {test}.")).unwrap_or_default();
    Ok(Done::saying(format!("Agents get {id} now.{warning}")).undone_by(Undo::Hold(id, base)))
}

#[server(endpoint = "hold_skill")]
pub async fn hold_skill(id: SkillId, base: Base) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    visit.owner()?.review.hold(&id, Some(base.clone())).await?;
    Ok(Done::saying(format!("Agents do not get {id} until you approve it.")).undone_by(Undo::Approve(id, base)))
}

#[server(endpoint = "keep_both_skills")]
pub async fn keep_both_skills(first: SkillId, second: SkillId, kept: bool) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let message =
        format!("{first} and {second} are {} as a pair.", if kept { "no longer listed" } else { "listed again" });
    let pair = [first, second];
    visit.owner()?.health.keep_both(&pair, kept).await?;
    Ok(Done::saying(message).undone_by(Undo::KeepBoth(pair, !kept)))
}

/// The id is text, so that one which is mistyped gets a readable answer.
#[server(endpoint = "add_trigger_test")]
pub async fn add_trigger_test(id: String, task: String, should: bool) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    visit.owner()?.triggers.add_trigger_test(&id.trim().parse()?, &task, should).await?;
    Ok(Done::saying(format!("Added a trigger test for {}.", id.trim())))
}

/// Of one skill, or of all.
#[server(endpoint = "import_own_tests")]
pub async fn import_own_tests(id: Option<SkillId>) -> PageResult<Done> {
    use skilltree_model::count_of;

    let imported = crate::Visit::current()?.owner()?.triggers.import_own_tests(id.as_slice(), &|_| {}).await?;
    Ok(Done::saying(match &imported[..] {
        [] => "No skill has an `evals.json` or a trigger set.".to_owned(),
        [only] => only.to_string(),
        all => {
            let added = count_of(all.iter().map(|it| it.added).sum(), "trigger test");
            format!("Added {added} from the files of {}.", count_of(all.len(), "skill"))
        }
    }))
}

/// All but `id` are what it takes to add the test again.
#[server(endpoint = "remove_trigger_test")]
pub async fn remove_trigger_test(id: String, skill: SkillId, task: String, should: bool) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    visit.owner()?.triggers.remove_trigger_test(&id).await?;
    let message = format!("Removed the trigger test “{}”.", skilltree_model::shorten(&task, 60));
    Ok(Done::saying(message).undone_by(Undo::AddTriggerTest { skill, task, should }))
}
