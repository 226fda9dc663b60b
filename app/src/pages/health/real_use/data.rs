//! What the section on real use shows, and what the owner does there.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use skilltree_model::{MissedPrompts, SkillId, SkillUsage, Usage};

use crate::error::PageResult;
use crate::pages::health::data::{Paged, Progress};
use crate::undo::Done;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RealUse {
    /// Without its skills and prompts, which the other fields have.
    pub usage: Usage,
    pub used: Paged<SkillUsage>,
    pub unused: usize,
    /// In megabytes.
    pub reading: Option<Progress>,
    pub search: Search,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Search {
    NotStarted,
    Running(Progress),
    Done(PageResult<MissedPrompts>),
}

impl RealUse {
    pub fn is_at_work(&self) -> bool {
        self.reading.is_some() || matches!(self.search, Search::Running(_))
    }
}

#[cfg(feature = "ssr")]
pub async fn load(visit: &crate::Visit, from: usize) -> skilltree_model::Result<RealUse> {
    use skilltree_library::PromptSearch;
    use skilltree_model::ImportProgress;

    const SKILLS_PER_PAGE: usize = 15;

    let shown = |ImportProgress { stage, done, total }| Progress { stage: stage.to_string(), done, total };
    let (native, agents) = (visit.native_use().await?, crate::pages::table::agent_skills(visit).await?);
    let search = match visit.host() {
        Ok(host) => host.transcripts.prompt_search().await,
        Err(_) => PromptSearch::NotStarted,
    };
    let (search, missed) = match search {
        PromptSearch::NotStarted => (Search::NotStarted, None),
        PromptSearch::Running(progress) => (Search::Running(shown(progress)), None),
        PromptSearch::Done(found) => (Search::Done(found.clone().map_err(Into::into)), found.ok()),
    };
    let mut usage = Usage { missed: None, ..visit.owner()?.usage.of_library(&native, &agents, missed).await? };
    let (used, unused): (Vec<_>, Vec<_>) = std::mem::take(&mut usage.skills).into_iter().partition(|it| it.uses > 0);
    let used = Paged::of(used, from, SKILLS_PER_PAGE);
    Ok(RealUse { usage, used, unused: unused.len(), reading: native.progress.map(shown), search })
}

#[server(endpoint = "allow_transcripts")]
pub async fn allow_transcripts() -> PageResult<Done> {
    crate::Visit::current()?.host()?.transcripts.allow_transcripts().await?;
    Ok(Done::saying("Skilltree reads your agents' transcripts from now on."))
}

#[server(endpoint = "forget_transcripts")]
pub async fn forget_transcripts() -> PageResult<Done> {
    crate::Visit::current()?.host()?.transcripts.forget_transcripts().await?;
    Ok(Done::saying("Skilltree no longer reads transcripts, and has erased what it read."))
}

#[server(endpoint = "search_prompts")]
pub async fn search_prompts() -> PageResult<Done> {
    let transcripts = crate::Visit::current()?.host()?.transcripts;
    transcripts.start_prompt_search(&skilltree_library::Machine::from_environment()?)?;
    Ok(Done::default())
}

/// A form names the prompt by its id, so that its text is in no request.
#[server(endpoint = "teach_prompt")]
pub async fn teach_prompt(prompt: String, skill: SkillId) -> PageResult<Done> {
    let transcripts = crate::Visit::current()?.host()?.transcripts;
    let example =
        transcripts.teach_prompt(&skilltree_library::Machine::from_environment()?, &prompt, Some(skill)).await?;
    let done = Done::saying(format!("That prompt is now an example task of {}.", example.skill_id));
    Ok(done.undone_by(crate::undo::Undo::RemoveExampleTask(example.id)))
}

#[server(endpoint = "test_prompt")]
pub async fn test_prompt(prompt: String, skill: SkillId, should: bool) -> PageResult<Done> {
    let (transcripts, machine) =
        (crate::Visit::current()?.host()?.transcripts, skilltree_library::Machine::from_environment()?);
    let test = transcripts.test_prompt(&machine, &prompt, Some(skill), should).await?.test;
    let verb = if should { "should" } else { "should not" };
    let done = Done::saying(format!("Added a trigger test: that prompt {verb} go to {}.", test.skill_id));
    Ok(done.undone_by(crate::undo::Undo::RemoveTriggerTest(test.id)))
}
