//! The skills that the prompt hook names.

use skilltree_model::{Candidate, Result, RouteStatus, ScopeFilter, limits, shorten};

use super::Routing;
use super::local::RoutingTask;
use crate::core::Caller;

const MOST_SUGGESTED: usize = 3;
/// A skill that is less likely than this is not worth the agent's attention.
const LEAST_PROBABILITY: f64 = 0.05;
/// Without a match, the hook speaks only if the chance that nothing fits is below this.
const MOST_DOUBT: f64 = 0.2;

impl Routing {
    /// The skills that the local router finds likely for a prompt. The prompt is neither sent nor recorded.
    pub async fn suggestions(&self, caller: &Caller, prompt: &str) -> Result<Vec<Candidate>> {
        let task = shorten(prompt, limits::TASK_CHARS);
        let route =
            RoutingTask::new(&self.router, &caller.visibility, &task, ScopeFilter::All).await?.route_locally().await?;
        let speaks = route.status == RouteStatus::Matched || route.none_fits < MOST_DOUBT;
        let likely = route.candidates.into_iter().filter(|it| speaks && it.probability >= LEAST_PROBABILITY);
        Ok(likely.take(MOST_SUGGESTED).collect())
    }
}
