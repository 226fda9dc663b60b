//! What the activity says about one skill, and about the library's beginnings.

use jiff::{SignedDuration, Timestamp};
use skilltree_model::{DayOfUse, EventType, FirstSteps, Result, SkillId};

use super::ActivityLog;
use crate::core::Visibility;

const DAYS: i64 = 30;
const DAY_SECONDS: i64 = 86_400;
/// Agents choose their own names, so there may be any number.
const MOST_ACTORS: i64 = 200;

impl ActivityLog {
    /// A skill's routes and handoffs on each of the last 30 days, ending with today.
    pub async fn usage(&self, id: &SkillId) -> Result<Vec<DayOfUse>> {
        let skill = self.catalog.current().await?.find(&Visibility::All, id)?.key;
        let first_day = Timestamp::now().as_second() / DAY_SECONDS + 1 - DAYS;
        let start = |day: i64| Timestamp::UNIX_EPOCH + SignedDuration::from_secs((first_day + day) * DAY_SECONDS);
        let counts = self.store.daily_use(skill, start(0)).await?;
        let day = |day| {
            let (_, routes, handoffs) = counts.iter().find(|counts| counts.0 == day).copied().unwrap_or_default();
            DayOfUse { start: start(day), routes: routes as usize, handoffs: handoffs as usize, native: 0 }
        };
        Ok((0..DAYS).map(day).collect())
    }

    /// The names by which the activity can be filtered.
    pub async fn actors(&self) -> Result<Vec<String>> {
        Ok(self.store.actors(MOST_ACTORS).await?)
    }

    pub async fn first_steps(&self) -> Result<FirstSteps> {
        let has_own_skills =
            self.catalog.current().await?.all().any(|skill| !skill.is_example() && !skill.summary.is_workflow);
        let has_routed = self.store.has_event(EventType::Route).await?;
        Ok(FirstSteps { has_routed, has_own_skills, has_agent: self.store.has_seen_client().await? })
    }
}
