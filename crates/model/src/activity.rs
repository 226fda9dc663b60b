//! What happened in the library, and who did it.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{
    BundlePath, Error, Provider, Result, RevisionId, Route, RouteStatus, ScopeFilter, ScriptEnd, SkillId, count_of,
    grouped, shorten,
};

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
        /// The one that the agent was last handed, or else the current one. Older reports have none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        revision: Option<RevisionId>,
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

    /// The task, or what an agent wrote about it. It is empty once it was cleared.
    pub fn task_text(&self) -> Option<&str> {
        match self {
            Self::Route { query: text, .. }
            | Self::Recommendation { query: text, .. }
            | Self::AgentReport { summary: text, .. }
            | Self::Script { arguments: text, .. } => Some(text),
            Self::Handoff { .. } | Self::Import { .. } | Self::Change { .. } => None,
        }
    }

    /// Removes the task and whatever may quote it, and says whether there was any.
    pub fn clear_task_text(&mut self) -> bool {
        let text = match self {
            Self::Route { query, route, .. } => {
                route.words.clear();
                query
            }
            Self::Recommendation { query: text, .. }
            | Self::AgentReport { summary: text, .. }
            | Self::Script { arguments: text, .. } => text,
            Self::Handoff { .. } | Self::Import { .. } | Self::Change { .. } => return false,
        };
        !std::mem::take(text).is_empty()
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

// An operation: agents read these doc comments.
/// Tell the user's library how using a skill went. Recorded as your own report, not as verified.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "operations", derive(schemars::JsonSchema))]
pub struct AgentReport {
    /// The skill's id
    #[serde(rename = "skillId")]
    pub skill: SkillId,
    pub outcome: Outcome,
    /// What happened, in a sentence or two
    pub summary: String,
    /// Your name, such as claude-code
    #[serde(default)]
    #[cfg_attr(feature = "operations", schemars(extend("listedAsRequired" = true)))]
    pub agent: String,
}

// An operation: agents read these doc comments.
/// Your recent routes, handoffs and reports, newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "operations", derive(schemars::JsonSchema))]
pub struct ActivityQuery {
    #[cfg_attr(feature = "operations", schemars(range(min = 1)))]
    pub limit: Option<usize>,
    #[serde(rename = "type")]
    pub kind: Option<EventType>,
    /// The skill's id
    #[serde(rename = "skillId")]
    pub skill: Option<SkillId>,
    // Only events older than the one with this id.
    /// The last `nextCursor`
    #[serde(rename = "cursor")]
    pub before: Option<String>,
}

/// A query that is narrowed further, by who acted and when.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ActivitySearch {
    pub query: ActivityQuery,
    /// `owner`, or the name that an agent gives itself.
    pub agent: Option<String>,
    pub since: Option<Period>,
    pub until: Option<Period>,
}

/// A whole day in UTC, as in `2027-01-31`, or one moment, as in `2027-01-31T09:00:00+01:00`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub first: Timestamp,
    pub last: Timestamp,
}

impl std::str::FromStr for Period {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let moment = || text.parse().ok().map(|moment| Self { first: moment, last: moment });
        let day = || {
            // A date with a time but no offset parses too, and would lose its time.
            let date = text.parse::<Date>().ok().filter(|_| text.len() <= "2027-01-31".len())?;
            let first = TimeZone::UTC.to_timestamp(date.into()).ok()?;
            let length = SignedDuration::from_hours(24) - SignedDuration::from_millis(1);
            Some(Self { first, last: first.checked_add(length).ok()? })
        };
        moment().or_else(day).ok_or_else(|| {
            let hint = "write a day in UTC, as in 2027-01-31, or a moment, as in 2027-01-31T09:00:00+01:00";
            Error::invalid(format!("`{}` is not a date", shorten(text, 40)), hint)
        })
    }
}

/// How long events are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retention {
    /// For ever if absent.
    pub days: Option<u16>,
}

impl std::str::FromStr for Retention {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text.trim(), text.trim().trim_end_matches('d').parse()) {
            ("forever", _) => Ok(Self { days: None }),
            (_, Ok(days @ 1..=36_500)) => Ok(Self { days: Some(days) }),
            _ => Err(Error::invalid(
                format!("`{}` is not a time to keep the activity for", shorten(text, 40)),
                "give a number of days from 1 to 36500, or `forever`",
            )),
        }
    }
}

impl std::fmt::Display for Retention {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.days {
            Some(days) => write!(formatter, "for {}", count_of(days.into(), "day")),
            None => formatter.write_str("for ever"),
        }
    }
}

/// Events, newest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ActivityPage {
    pub events: Vec<Event>,
    /// The `before` of the next page, if there is one.
    pub next_cursor: Option<String>,
}

/// A page of events, in which a route, its handoff and the agent's reports stand together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threads {
    /// The thread with the newest event comes first. Within a thread, the oldest event does.
    pub threads: Vec<Vec<Event>>,
    pub next_cursor: Option<String>,
}

/// How much one skill was used on one day, in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DayOfUse {
    pub start: Timestamp,
    pub routes: usize,
    pub handoffs: usize,
    /// How often an agent loaded it by itself.
    pub native: usize,
}

/// Which of the steps from the examples to a connected agent are behind the owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FirstSteps {
    pub has_routed: bool,
    pub has_own_skills: bool,
    pub has_agent: bool,
}
