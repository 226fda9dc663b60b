//! What happened in the library, and who did it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{BundlePath, Provider, RevisionId, Route, RouteStatus, ScopeFilter, ScriptEnd, SkillId, count_of, grouped};

word_enum! {
    EventType as "a type of event" {
        Route = "route",
        Recommendation = "recommendation",
        Handoff = "handoff",
        AgentReport = "agent_report",
        Import = "import",
        /// Someone changed a skill, a proposal, a profile, a bundle or a key.
        Change = "change",
        Script = "script",
    }
}

word_enum! {
    Outcome as "an outcome" {
        Started = "started",
        Completed = "completed",
        Failed = "failed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub id: String,
    pub at: Timestamp,
    /// `owner`, or the name that an agent gives itself.
    pub actor: String,
    /// `web`, `cli`, `stdio`, `http` or `webmcp`.
    pub channel: String,
    pub skill_id: Option<SkillId>,
    /// What happened, in one line.
    pub title: String,
    #[serde(flatten)]
    pub detail: EventDetail,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "data", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum EventDetail {
    Route {
        query: String,
        scope: ScopeFilter,
        #[serde(flatten)]
        route: Box<Route>,
    },
    Recommendation {
        query: String,
        method: Provider,
        skills: Vec<SkillId>,
    },
    Handoff {
        revision: RevisionId,
    },
    /// An agent's own word. `verified` is always false: Skilltree cannot see the work.
    AgentReport {
        outcome: Outcome,
        summary: String,
        verified: bool,
    },
    Import {
        sources: Vec<String>,
        added: usize,
        updated: usize,
        unchanged: usize,
        problems: usize,
    },
    Change {
        verb: String,
        object: String,
    },
    /// A run of one of a skill's scripts. Its input and output are not kept.
    Script {
        revision: RevisionId,
        path: BundlePath,
        /// A JSON list, cut short if it is long.
        arguments: String,
        #[serde(flatten)]
        end: ScriptEnd,
    },
}

impl EventDetail {
    pub fn kind(&self) -> EventType {
        match self {
            Self::Route { .. } => EventType::Route,
            Self::Recommendation { .. } => EventType::Recommendation,
            Self::Handoff { .. } => EventType::Handoff,
            Self::AgentReport { .. } => EventType::AgentReport,
            Self::Import { .. } => EventType::Import,
            Self::Change { .. } => EventType::Change,
            Self::Script { .. } => EventType::Script,
        }
    }

    /// What happened, as the words before and after the name of the skill that it happened to.
    pub fn phrase(&self) -> (String, String) {
        match self {
            Self::Route { route, .. } => match route.status {
                RouteStatus::Matched => ("Routed to".into(), String::new()),
                RouteStatus::NeedsClarification => ("Asked for clarification".into(), String::new()),
                RouteStatus::NoMatch => ("Found no skill that fits".into(), String::new()),
            },
            Self::Recommendation { skills, .. } if skills.is_empty() => ("Recommended".into(), "no skill".into()),
            Self::Recommendation { skills, .. } => {
                ("Recommended".into(), skills.iter().map(SkillId::as_str).collect::<Vec<_>>().join(", "))
            }
            Self::Handoff { revision } => ("Handed off".into(), format!("@ {}", revision.short())),
            Self::AgentReport { outcome, .. } => {
                (format!("Reported {outcome}"), "(the agent's own report, not verified)".into())
            }
            Self::Import { added, updated, .. } => {
                ("Imported".into(), format!("{}, {} of them new", count_of(added + updated, "skill"), grouped(*added)))
            }
            Self::Change { verb, object } => (verb.clone(), object.clone()),
            Self::Script { path, end, .. } => (format!("Ran {path} of"), format!("({})", end.in_words())),
        }
    }

    pub fn title(&self, skill: Option<&SkillId>) -> String {
        let (before, after) = self.phrase();
        let parts = [before.as_str(), skill.map_or("", SkillId::as_str), after.as_str()];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

/// An agent's account of using a skill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentReport {
    pub skill: SkillId,
    pub outcome: Outcome,
    pub summary: String,
    pub agent: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActivityQuery {
    pub kind: Option<EventType>,
    pub skill: Option<SkillId>,
    /// Only events older than the one with this id.
    pub before: Option<String>,
    pub limit: Option<usize>,
}

/// Events, newest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ActivityPage {
    pub events: Vec<Event>,
    /// The `before` of the next page, if there is one.
    pub next_cursor: Option<String>,
}
