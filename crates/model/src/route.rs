//! The answer to "which skill suits this task?", with how it was reached.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{ScopeFilter, SkillId};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RouteRequest {
    pub query: String,
    pub scope: ScopeFilter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Route {
    /// The id of the event that records this route.
    pub id: String,
    pub status: RouteStatus,
    /// Who decided.
    pub provider: Provider,
    /// Null unless matched.
    pub selected_skill: Option<SkillId>,
    /// The lowest confidence along the trace.
    pub confidence: f64,
    /// From category to skill. It stops at the first level that falls below [`Route::GATE`].
    pub trace: Vec<TraceStep>,
    /// The best five, best first, under every status.
    pub candidates: Vec<Candidate>,
    /// The probability that no skill fits.
    pub none_fits: f64,
    /// The task's words that counted most for the best candidate.
    pub words: Vec<String>,
    /// Why the local router used words alone; absent when it used meaning too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub words_alone: Option<String>,
    /// Whether one of the owner's example tasks lifted the best candidate.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub followed_example: bool,
    /// Whether the best candidate was favoured because it served this caller for a similar task.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub followed_use: bool,
    /// The language of the skills, when the task is in another and matched nothing. It should be asked again in this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ask_in: Option<String>,
    pub jev: JevReport,
    pub message: String,
    pub duration_ms: f64,
}

impl Route {
    /// The confidence that each level needs.
    pub const GATE: f64 = 0.65;
    pub const CANDIDATES: usize = 5;

    /// The question in the message of an unsure route, without the directions that follow it for an agent.
    pub fn question(&self) -> &str {
        self.message.split_inclusive('?').next().unwrap_or_default()
    }

    /// What a person should know about how this route was decided, in sentences.
    pub fn remarks(&self) -> Vec<String> {
        let jev = &self.jev;
        let by_jev = |model: &String| {
            let cached = if jev.cached { ", from the cache" } else { "" };
            format!("Answered by {model}{cached}. Its confidence is a gate, not the chance of being right.")
        };
        let absence = if jev.status == JevStatus::Unavailable { "unavailable" } else { "not asked" };
        let remarks = [
            self.followed_example.then(|| "One of your example tasks is like this one.".to_owned()),
            self.followed_use.then(|| "The agent used this skill with success for a similar task.".to_owned()),
            self.words_alone.as_ref().map(|reason| format!("By words alone: {reason}.")),
            jev.reason.as_ref().filter(|_| jev.is_set_up()).map(|reason| format!("Jev {absence}: {reason}.")),
            jev.model.as_ref().map(by_jev),
        ];
        remarks.into_iter().flatten().chain(jev.notes.iter().cloned()).collect()
    }
}

word_enum! {
    RouteStatus as "a route's status" {
        Matched = "matched",
        NeedsClarification = "needs_clarification",
        NoMatch = "no_match",
    }
}

word_enum! {
    Provider as "a provider" {
        Local = "local",
        Jev = "jev",
    }
}

impl Provider {
    pub fn name(self) -> &'static str {
        match self {
            Self::Local => "the local router",
            Self::Jev => "Jev",
        }
    }
}

word_enum! {
    Level as "a level of the tree" {
        Category = "category",
        Branch = "branch",
        Skill = "skill",
    }
}

/// The choice at one level of the tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceStep {
    pub level: Level,
    /// The leading option, by its id in the tree: `build`, `build/debugging` or a skill's.
    pub id: String,
    pub confidence: f64,
    /// The leading options' shares, by id.
    pub probabilities: BTreeMap<String, f64>,
}

impl TraceStep {
    /// The options, best first.
    pub fn options(&self) -> Vec<(&str, f64)> {
        let mut options: Vec<_> = self.probabilities.iter().map(|(id, share)| (id.as_str(), *share)).collect();
        options.sort_by(|a, b| b.1.total_cmp(&a.1));
        options
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub id: SkillId,
    pub description: String,
    pub probability: f64,
    pub category: String,
    pub branch: String,
}

impl Candidate {
    pub const DESCRIPTION_CHARS: usize = 400;
}

/// What became of asking Jev.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JevReport {
    pub status: JevStatus,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The version that answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
    /// Whatever Jev was not shown whole, such as a level that was shortlisted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl JevReport {
    /// The reason where nobody has set Jev up. Programs are told it, and people are not.
    pub const NOT_SET_UP: &str = "no key is set";

    pub fn is_set_up(&self) -> bool {
        self.reason.as_deref() != Some(Self::NOT_SET_UP)
    }

    pub fn unavailable(reason: impl Into<String>) -> Self {
        Self {
            status: JevStatus::Unavailable,
            reason: Some(reason.into()),
            model: None,
            cached: false,
            notes: Vec::new(),
        }
    }

    pub fn skipped(reason: &str) -> Self {
        Self { status: JevStatus::Skipped, ..Self::unavailable(reason) }
    }
}

word_enum! {
    JevStatus as "a status of Jev" {
        Ok = "ok",
        Unavailable = "unavailable",
        Skipped = "skipped",
    }
}
