//! The skills that the prompt hook names.

use skilltree_model::{Result, RouteStatus, ScopeFilter, SkillId, SkillSummary, limits, shorten};

use crate::routing::Inquiry;
use crate::{Caller, Library};

const MOST_SUGGESTED: usize = 3;
/// A skill that is less likely than this is not worth the agent's attention.
const LEAST_PROBABILITY: f64 = 0.05;
/// Without a match, the hook speaks only if the chance that nothing fits is below this.
const MOST_DOUBT: f64 = 0.3;

impl Library {
    /// The skills that a prompt calls for with `$name`, then those that the local router finds likely.
    ///
    /// The prompt is neither sent nor recorded.
    pub async fn suggestions(&self, caller: &Caller, prompt: &str) -> Result<Vec<SkillSummary>> {
        let task = shorten(prompt, limits::TASK_CHARS);
        let inquiry = Inquiry::new(self, caller, &task, ScopeFilter::All).await?;
        let route = inquiry.route_locally().await?;
        // Codex no longer answers to `$name` for a skill that is on demand.
        let called = task.split_whitespace().filter_map(|word| word.strip_prefix('$'));
        let called =
            called.filter_map(|name| name.trim_end_matches(|c: char| !c.is_alphanumeric()).parse::<SkillId>().ok());
        let speaks = route.status == RouteStatus::Matched || route.none_fits < MOST_DOUBT;
        let likely = route.candidates.into_iter().filter(|it| speaks && it.probability >= LEAST_PROBABILITY);
        let mut skills: Vec<SkillSummary> = Vec::new();
        for id in called.chain(likely.map(|candidate| candidate.id)) {
            let is_new = skills.len() < MOST_SUGGESTED && skills.iter().all(|skill| skill.id != id);
            skills.extend(
                inquiry.catalog.find(caller, &id).ok().filter(|_| is_new).map(|it| caller.sight.summary_of(it)),
            );
        }
        Ok(skills)
    }
}
