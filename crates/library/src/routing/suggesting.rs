//! The skills that the prompt hook names.

use skilltree_model::{Candidate, Result, RouteStatus, ScopeFilter, limits, shorten};

use super::Routing;
use super::local::RoutingTask;
use crate::core::Caller;

const MOST_SUGGESTED: usize = 3;
/// A skill that is less likely than this is not worth the agent's attention.
const LEAST_PROBABILITY: f64 = 0.02;
/// A prompt gets a suggestion if it is this likely to be a task, and this likely to be a task that some skill fits.
const LEAST_CHANCE_OF_TASK: f64 = 0.5;
const LEAST_CHANCE_OF_FIT: f64 = 0.35;
/// Words alone cannot tell a task from a remark. Without a match, the chance that nothing fits must be below this.
const MOST_DOUBT_BY_WORDS: f64 = 0.2;

impl Routing {
    /// The skills that the local router finds likely for a prompt. The prompt is neither sent nor recorded.
    pub async fn suggestions(&self, caller: &Caller, prompt: &str) -> Result<Vec<Candidate>> {
        let text = shorten(prompt, limits::TASK_CHARS);
        let routing_task = RoutingTask::new(&self.router, &caller.visibility, &text, ScopeFilter::All).await?;
        let route = self.informed_route(caller, &routing_task).await?;
        let is_matched = route.status == RouteStatus::Matched;
        let speaks = match routing_task.task.chance_of_being_a_task() {
            _ if routing_task.asked_for().is_some() || (is_matched && route.followed_example) => true,
            Some(chance) if chance < LEAST_CHANCE_OF_TASK => false,
            Some(chance) if route.words_alone.is_none() => chance * (1.0 - route.none_fits) >= LEAST_CHANCE_OF_FIT,
            _ => is_matched || route.none_fits < MOST_DOUBT_BY_WORDS,
        };
        let likely = route.candidates.into_iter().filter(|it| speaks && it.probability >= LEAST_PROBABILITY);
        Ok(likely.take(MOST_SUGGESTED).collect())
    }
}
