//! Past prompts for which the router finds a skill that the agent never loaded.
//!
//! Prompts go to the local router only. They are held in memory, and reach the database only when the owner picks one.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use skilltree_agents::transcripts::{Prompt, recent_prompts};
use skilltree_agents::{Machine, real_path};
use skilltree_bundle::hash_bytes;
use skilltree_model::health::{FindingKind, TriggerResult};
use skilltree_model::{
    BundlePath, Error, ExampleTask, ImportProgress, MissedPrompt, MissedPrompts, ProgressStage, Result, ScopeFilter,
    SkillId, shorten,
};

use super::names::Names;
use super::native::NativeUse;
use super::transcripts::Transcripts;
use crate::core::Visibility;
use crate::core::store::SkillKey;
use crate::routing::RoutingTask;
use crate::text::storable;
use crate::threads::run_in_place;

const ID_DIGITS: usize = 8;
/// A subagent has a transcript of its own, and a route can hand a skill over. Such a load counts this long after a prompt.
const SOON_AFTER: SignedDuration = SignedDuration::from_mins(30);
/// How long a server holds the prompts that it found for a page.
const LIFETIME: Duration = Duration::from_secs(30 * 60);
const STARTING: ImportProgress = ImportProgress { stage: ProgressStage::Searching, done: 0, total: 0 };

/// How the search that a page started stands.
pub enum PromptSearch {
    NotStarted,
    Running(ImportProgress),
    Done(Result<MissedPrompts>),
}

/// The `Arc` tells one search from another, so that none reports after a revocation or after a newer one.
#[derive(Clone, Default)]
pub(super) enum Search {
    #[default]
    Idle,
    Started(Arc<()>, ImportProgress),
    Ended(Arc<()>, Result<MissedPrompts>),
}

impl Transcripts {
    pub async fn missed_prompts(
        &self,
        machine: &Machine,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<MissedPrompts> {
        let native = self.native_use(machine, progress).await?;
        let prompts = self.prompts(machine, progress)?;
        let catalog = self.catalog.current().await?;
        let names = Names::of(&self.store, &catalog, machine).await?;
        let mut loads: HashMap<_, Option<SkillKey>> = HashMap::new();
        let mut missed: Vec<MissedPrompt> = Vec::new();
        for (done, prompt) in prompts.iter().enumerate() {
            progress(ImportProgress { stage: ProgressStage::Routing, done, total: prompts.len() });
            let Some((id, confidence)) = self.fitting_skill(prompt).await? else { continue };
            let Some(skill) = catalog.by_id(&id).filter(|skill| !skill.summary.is_workflow) else { continue };
            let was_in_session =
                prompt.loaded.iter().any(|it| *loads.entry(it).or_insert_with(|| names.find(it)) == Some(skill.key));
            if was_in_session || self.was_loaded_soon(skill.key, prompt, &native).await? {
                continue;
            }
            let (prompt_id, Prompt { agent, text, at, .. }) = (id_of(&prompt.text), prompt.clone());
            match missed.iter_mut().find(|earlier| earlier.id == prompt_id) {
                Some(earlier) => earlier.times += 1,
                None => {
                    missed.push(MissedPrompt {
                        id: prompt_id,
                        prompt: text,
                        agent,
                        at,
                        times: 1,
                        skill_id: id,
                        confidence,
                    });
                }
            }
        }
        self.without_picked(MissedPrompts { searched: prompts.len(), prompts: missed }).await
    }

    /// Starts the search for a page, unless one is running.
    pub fn start_prompt_search(&self, machine: &Machine) -> Result<()> {
        self.check_consent()?;
        let (this, machine, own) = (self.clone(), machine.clone(), Arc::new(()));
        let is_started = self.cache.search.send_if_modified(|search| {
            let is_free = !matches!(search, Search::Started(..));
            if is_free {
                *search = Search::Started(own.clone(), STARTING);
            }
            is_free
        });
        if is_started {
            tokio::spawn(async move {
                let report = |progress| this.update_search(&own, Search::Started(own.clone(), progress));
                let found = this.missed_prompts(&machine, &report).await;
                this.update_search(&own, Search::Ended(own.clone(), found));
                let cache = this.cache.clone();
                drop(this);
                tokio::time::sleep(LIFETIME).await;
                cache.search.send_modify(|search| search.replace_if_of(&own, Search::Idle));
            });
        }
        Ok(())
    }

    pub async fn prompt_search(&self) -> PromptSearch {
        // Another process may have revoked the consent.
        if !self.log.exists() {
            self.cache.search.send_replace(Search::Idle);
        }
        let search = self.cache.search.borrow().clone();
        match search {
            Search::Idle => PromptSearch::NotStarted,
            Search::Started(_, progress) => PromptSearch::Running(progress),
            Search::Ended(_, Ok(missed)) => PromptSearch::Done(self.without_picked(missed).await),
            Search::Ended(_, failure) => PromptSearch::Done(failure),
        }
    }

    /// Saves a prompt as an example task: of `skill`, or else of the skill that the router finds for it.
    pub async fn teach_prompt(&self, machine: &Machine, prompt: &str, skill: Option<SkillId>) -> Result<ExampleTask> {
        let (task, skill) = self.picked(machine, prompt, skill).await?;
        self.tuning.add_example_task(&skill, &task).await
    }

    /// Saves a prompt as a trigger test: of `skill`, or else of the skill that the router finds for it.
    pub async fn test_prompt(
        &self,
        machine: &Machine,
        prompt: &str,
        skill: Option<SkillId>,
        should: bool,
    ) -> Result<TriggerResult> {
        let (task, skill) = self.picked(machine, prompt, skill).await?;
        self.triggers.add_trigger_test(&skill, &task, should).await
    }

    async fn picked(&self, machine: &Machine, id: &str, skill: Option<SkillId>) -> Result<(String, SkillId)> {
        self.check_consent()?;
        let shown = match &*self.cache.search.borrow() {
            Search::Ended(_, Ok(missed)) => missed.prompts.iter().find(|prompt| prompt.id == id).cloned(),
            _ => None,
        };
        if let Some(shown) = shown {
            return Ok((shown.prompt, skill.unwrap_or(shown.skill_id)));
        }
        let prompt = self.prompts(machine, &|_| {})?.into_iter().find(|prompt| id_of(&prompt.text) == id);
        let prompt = prompt.ok_or_else(|| {
            Error::not_found(format!("recent prompt {}", shorten(id, 40)), "search the prompts again, for their ids")
        })?;
        let skill = match skill {
            Some(skill) => Some(skill),
            None => self.fitting_skill(&prompt).await?.map(|(skill, _)| skill),
        };
        let unsure = || Error::invalid("no single skill fits this prompt any more", "name the skill");
        Ok((prompt.text, skill.ok_or_else(unsure)?))
    }

    fn check_consent(&self) -> Result<()> {
        let hint = "allow it with `skilltree usage --transcripts`, or under Health → Real use";
        self.log
            .exists()
            .then_some(())
            .ok_or_else(|| Error::invalid("Skilltree may not read agents' transcripts", hint))
    }

    /// A prompt in which a key or password is found is left out, so that it is neither shown nor picked.
    fn prompts(&self, machine: &Machine, progress: &(dyn Fn(ImportProgress) + Sync)) -> Result<Vec<Prompt>> {
        self.check_consent()?;
        let total = MissedPrompts::MOST_SEARCHED;
        let report = |done| progress(ImportProgress { stage: ProgressStage::Searching, done, total });
        Ok(run_in_place(|| {
            let mut prompts = recent_prompts(machine, total, &report);
            prompts.retain_mut(|prompt| {
                prompt.text = storable(&prompt.text).trim().to_owned();
                let findings = skilltree_review::review(&BundlePath::instructions(), &prompt.text);
                !prompt.text.is_empty() && findings.iter().all(|finding| finding.kind != FindingKind::Secret)
            });
            prompts
        }))
    }

    /// As for an agent in the folder where the prompt was typed.
    async fn fitting_skill(&self, prompt: &Prompt) -> Result<Option<(SkillId, f64)>> {
        let folder = prompt.working_folder.as_deref().map(real_path);
        let agent = folder.map_or(Visibility::GLOBAL, |folder| self.files.visibility_in(&folder.to_string_lossy()));
        let route =
            RoutingTask::new(&self.router, &agent, &prompt.text, ScopeFilter::All).await?.route_locally().await?;
        Ok(route.selected_skill.map(|skill| (skill, route.confidence)))
    }

    async fn was_loaded_soon(&self, skill: SkillKey, prompt: &Prompt, native: &NativeUse) -> Result<bool> {
        let (first, last) = (prompt.at, prompt.at.checked_add(SOON_AFTER).unwrap_or(Timestamp::MAX));
        Ok(native.times(skill, prompt.agent).iter().any(|at| (first..=last).contains(at))
            || self.store.was_handed_off(skill, first, last).await?)
    }

    /// The owner has dealt with a prompt that is an example task or a trigger test.
    async fn without_picked(&self, mut missed: MissedPrompts) -> Result<MissedPrompts> {
        let examples = self.store.example_tasks().await?.into_iter().map(|example| example.task);
        let picked: HashSet<String> =
            examples.chain(self.store.trigger_tests().await?.into_iter().map(|it| it.task)).collect();
        missed.prompts.retain(|prompt| !picked.contains(&prompt.prompt));
        Ok(missed)
    }

    fn update_search(&self, own: &Arc<()>, next: Search) {
        self.cache.search.send_modify(|search| search.replace_if_of(own, next));
    }
}

impl Search {
    fn replace_if_of(&mut self, own: &Arc<()>, next: Self) {
        if matches!(self, Self::Started(token, _) | Self::Ended(token, _) if Arc::ptr_eq(token, own)) {
            *self = next;
        }
    }
}

fn id_of(prompt: &str) -> String {
    hash_bytes(prompt.as_bytes()).as_str()[..ID_DIGITS].to_owned()
}
