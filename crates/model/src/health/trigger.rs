//! Tasks that should, and should not, go to a skill.

use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{SkillId, shorten};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TriggerTest {
    pub id: String,
    pub skill_id: SkillId,
    pub task: String,
    /// Whether the task should go to the skill, or should not.
    pub should: bool,
}

word_enum! {
    TriggerStatus as "a trigger test's status" {
        Passed = "passed",
        Failed = "failed",
        /// Its skill is archived or held.
        Skipped = "skipped",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TriggerResult {
    #[serde(flatten)]
    pub test: TriggerTest,
    pub status: TriggerStatus,
    /// The skill that wins or splits a task that should have gone to this one.
    pub taken_by: Option<SkillId>,
    /// What became of the task, as in `it goes to plan-trip (91%)`.
    pub message: String,
}

impl TriggerResult {
    pub fn has_failed(&self) -> bool {
        self.status == TriggerStatus::Failed
    }
}

impl std::fmt::Display for TriggerResult {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let TriggerTest { skill_id, task, should, .. } = &self.test;
        let task = shorten(&task.replace(char::is_whitespace, " "), 100);
        let (verb, joint) =
            (if *should { "should" } else { "should not" }, if self.has_failed() { "but" } else { "and" });
        write!(formatter, "\"{task}\" {verb} go to {skill_id}, {joint} {}", self.message)
    }
}
