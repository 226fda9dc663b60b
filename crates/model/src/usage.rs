//! What agents really use: Skilltree's handoffs, and what they loaded by themselves.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Agent, Availability, DayOfUse, RevisionId, SkillId, count_of};

/// Says what the owner agrees to.
pub const TRANSCRIPT_TERMS: &str = "Skilltree reads the transcripts of Claude Code, Codex and Gemini CLI on this machine. \
    It keeps which skill was used when. It keeps no prompt unless you pick it, and sends none anywhere.";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// Every active skill, and any other that was used. The most used come first.
    pub skills: Vec<SkillUsage>,
    /// Skills that agents used, and that the library lacks.
    pub not_in_library: Vec<UnknownSkill>,
    pub advice: Vec<UseAdvice>,
    /// Null unless the owner has allowed reading them.
    pub transcripts: Option<Vec<TranscriptsRead>>,
    /// Absent until they are asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missed: Option<MissedPrompts>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillUsage {
    pub id: SkillId,
    /// Native uses and handoffs together.
    pub uses: usize,
    pub last_used: Option<Timestamp>,
    /// The one that used it most comes first.
    pub agents: Vec<AgentUse>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentUse {
    /// An agent's id, such as `claude-code`, or else the name that a client gives itself.
    pub agent: String,
    /// How often it loaded the skill by itself.
    pub native: usize,
    pub handoffs: usize,
    pub last_used: Option<Timestamp>,
}

impl AgentUse {
    pub fn uses(&self) -> usize {
        self.native + self.handoffs
    }

    pub fn label(&self) -> &str {
        Agent::named(&self.agent).map_or(&self.agent, |agent| agent.label())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnknownSkill {
    pub name: String,
    pub uses: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TranscriptsRead {
    pub agent: Agent,
    /// Those that still exist.
    pub files: usize,
    pub unreadable: usize,
    /// Nothing is known of the time before.
    pub since: Option<Timestamp>,
}

/// A skill that would serve an agent better in its other state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UseAdvice {
    pub id: SkillId,
    pub agent: Agent,
    pub make: Availability,
    /// As in `used 5 times in 30 days`.
    pub reason: String,
}

/// Past prompts for which the router finds a skill that the agent never loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MissedPrompts {
    /// How many prompts were put to the router.
    pub searched: usize,
    /// Newest first.
    pub prompts: Vec<MissedPrompt>,
}

impl MissedPrompts {
    /// The search covers at most this many of the newest prompts.
    pub const MOST_SEARCHED: usize = 500;

    pub fn summary(&self) -> String {
        let (searched, missed) = (count_of(self.searched, "recent prompt"), self.prompts.len());
        format!("Of {searched}, {missed} had a fitting skill that the agent never loaded.")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MissedPrompt {
    /// The first digits of the prompt's hash.
    pub id: String,
    pub prompt: String,
    pub agent: Agent,
    /// When it was last asked, and in how many turns the skill was missed for it.
    pub at: Timestamp,
    pub times: usize,
    pub skill_id: SkillId,
    pub confidence: f64,
}

/// One skill's use in detail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UseOfSkill {
    #[serde(flatten)]
    pub usage: SkillUsage,
    pub days: Vec<DayOfUse>,
    /// The revisions that agents reported on, newest first.
    pub revisions: Vec<RevisionReports>,
}

/// By agents' own word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RevisionReports {
    pub revision: RevisionId,
    /// That of its latest entry in the history.
    pub number: i64,
    pub is_current: bool,
    pub completed: usize,
    pub failed: usize,
}

impl RevisionReports {
    /// Rounded down, so that one failure keeps it below 100.
    pub fn percent_completed(&self) -> usize {
        100 * self.completed / (self.completed + self.failed).max(1)
    }
}

/// What became of the tests in a skill's own files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ImportedTests {
    pub skill_id: SkillId,
    pub added: usize,
    /// The skill had a test of the same task, which stays as it is.
    pub known: usize,
    /// The skill has as many tests as it may.
    pub left_out: usize,
}

impl std::fmt::Display for ImportedTests {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Added {} to {}.", count_of(self.added, "trigger test"), self.skill_id)?;
        if self.known > 0 {
            write!(formatter, " It had {} of them already.", self.known)?;
        }
        if self.left_out > 0 {
            write!(formatter, " It has no room for {} more.", self.left_out)?;
        }
        Ok(())
    }
}
