//! What the owner tells the router about a skill, without touching its files.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{SkillId, count_of, shorten};

/// A task that belongs to a skill, and so do tasks like it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExampleTask {
    pub id: String,
    pub skill_id: SkillId,
    pub task: String,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Teaching {
    /// Each skill's routing notes, where it has any.
    pub notes: Vec<RoutingNotes>,
    /// Oldest first.
    pub example_tasks: Vec<ExampleTask>,
    /// Oldest first.
    pub lessons: Vec<Lesson>,
}

/// A task that the router was unsure of, and for which an agent then used this skill with success.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lesson {
    /// That of the route.
    pub id: String,
    pub skill_id: SkillId,
    pub task: String,
    /// The name that the agent gave itself.
    pub agent: String,
    pub at: Timestamp,
}

/// A recorded route that an example task changes. A missing skill means that none is matched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedRoute {
    pub route: String,
    pub task: String,
    pub before: Option<SkillId>,
    pub after: Option<SkillId>,
}

impl ChangedRoute {
    /// A sentence that names the first few, if there are any.
    pub fn summary(changes: &[Self]) -> Option<String> {
        const NAMED: usize = 3;
        let named: Vec<String> = changes.iter().take(NAMED).map(Self::to_string).collect();
        let more = if changes.len() > NAMED { "; and more" } else { "" };
        let count = count_of(changes.len(), "other recent route");
        (!changes.is_empty()).then(|| format!("It also changes {count}: {}{more}.", named.join("; ")))
    }
}

impl std::fmt::Display for ChangedRoute {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [before, after] = [&self.before, &self.after].map(|id| id.as_ref().map_or("no match", SkillId::as_str));
        write!(formatter, "“{}”, from {before} to {after}", shorten(&self.task.replace('\n', " "), 80))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RoutingNotes {
    pub skill_id: SkillId,
    pub text: String,
}
