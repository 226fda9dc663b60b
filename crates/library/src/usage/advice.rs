//! Which skills to install, and which to put on demand.

use jiff::{SignedDuration, Timestamp};
use skilltree_model::{Agent, Availability, MissedPrompts, UseAdvice, count_of};

use super::native::NativeUse;
use crate::core::store::SkillRecord;
use crate::core::store::events::Handoffs;
use crate::installs::AgentSkills;

const RECENT_DAYS: usize = 30;
pub(super) const RECENT: SignedDuration = SignedDuration::from_hours(24 * RECENT_DAYS as i64);
/// A skill is called unused only after this long in the agent's list, with transcripts to show for that time.
const LEAST_QUIET: SignedDuration = SignedDuration::from_hours(24 * 14);
const FREQUENT_USES: usize = 3;
const FREQUENT_MISSES: usize = 2;

/// What is known of one active skill.
pub(super) struct Evidence<'a> {
    pub skill: &'a SkillRecord,
    pub native: &'a NativeUse,
    pub handoffs: &'a [Handoffs],
    pub missed: Option<&'a MissedPrompts>,
    pub now: Timestamp,
}

impl Evidence<'_> {
    pub fn advice(&self, skills: &AgentSkills) -> Option<UseAdvice> {
        let agent = skills.agent;
        let (uses, misses) = (self.recent_uses(agent), self.misses(agent));
        let (make, reason) = match skills.availability(self.skill.key)? {
            // This agent has no folder of skills.
            Availability::OnDemand if agent == Agent::ClaudeDesktop => return None,
            Availability::OnDemand if uses >= FREQUENT_USES => {
                (Availability::Installed, format!("used {} in {RECENT_DAYS} days", count_of(uses, "time")))
            }
            Availability::OnDemand if misses >= FREQUENT_MISSES => {
                (Availability::Installed, format!("not loaded for {} that it fits", count_of(misses, "prompt")))
            }
            Availability::Installed if uses + misses == 0 => {
                (Availability::OnDemand, format!("not used in {}", count_of(self.quiet_days(skills)?, "day")))
            }
            _ => return None,
        };
        Some(UseAdvice { id: self.skill.summary.id.clone(), agent, make, reason })
    }

    fn recent_uses(&self, agent: Agent) -> usize {
        let native = self.native.times(self.skill.key, agent).iter().filter(|at| **at >= self.now - RECENT);
        let handoffs = self.handoffs.iter().filter(|it| Agent::named(&it.actor).is_ok_and(|actor| actor == agent));
        native.count() + handoffs.map(|it| it.recent).sum::<usize>()
    }

    fn misses(&self, agent: Agent) -> usize {
        let prompts = self.missed.iter().flat_map(|missed| &missed.prompts);
        prompts.filter(|it| it.agent == agent && it.skill_id == self.skill.summary.id).map(|it| it.times).sum()
    }

    /// For how many recent days the agent was at work, and could have used the skill. None if they are too few.
    fn quiet_days(&self, skills: &AgentSkills) -> Option<usize> {
        let coverage = self.native.tally.coverage.get(&skills.agent)?;
        let first = coverage.first.max(skills.movable_since(self.skill.key)?).max(self.now - RECENT);
        let quiet = coverage.last.min(self.now).duration_since(first);
        (quiet >= LEAST_QUIET).then_some((quiet.as_hours() as usize + 12) / 24)
    }
}
