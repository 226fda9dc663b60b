//! What agents and people tell a run, and what it records of that.

use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{Error, Result, count_of, limits};

const NOTE_CHARS: usize = 1_000;
const ARTIFACTS: usize = 20;
const PATH_CHARS: usize = 300;
const ARTIFACT_SUMMARY_CHARS: usize = 500;
/// As JSON, so that a whole report fits in one result.
const REPORT_BYTES: usize = 28_000;

word_enum! {
    StepOutcome as "a step's outcome" {
        Completed = "completed",
        Failed = "failed",
    }
}

/// Something that a step produced. Skilltree keeps where it is, and never opens it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "operations", derive(schemars::JsonSchema))]
pub struct Artifact {
    /// A file's path, or an address
    pub path: String,
    /// One line
    #[serde(default)]
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub step: String,
    /// Tells a repeated report from that of a retry. An agent that gives none means the first.
    pub attempt: Option<u32>,
    pub outcome: StepOutcome,
    /// The handoff to the next steps.
    pub summary: String,
    pub artifacts: Vec<Artifact>,
    /// The step whose `when` holds, or `none`.
    pub branch: Option<String>,
}

word_enum! {
    Action as "an action on a run" {
        Confirm = "confirm",
        Release = "release",
        /// Refuses a gate, which skips its step.
        Decline = "decline",
        Retry = "retry",
        /// Takes a running step from an agent that is gone.
        Reassign = "reassign",
        Cancel = "cancel",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub action: Action,
    /// May be left out while the action can mean only one.
    pub step: Option<String>,
    /// Goes to whoever does the step.
    pub note: String,
}

word_enum! {
    EntryKind as "a kind of event in a run" {
        Started = "started",
        Taken = "taken",
        Resumed = "resumed",
        Completed = "completed",
        Failed = "failed",
        Confirmed = "confirmed",
        Released = "released",
        Declined = "declined",
        Retried = "retried",
        Reassigned = "reassigned",
        Cancelled = "cancelled",
    }
}

impl EntryKind {
    pub fn verb(self) -> String {
        let word = if self == Self::Taken { "took" } else { self.as_str() };
        word[..1].to_ascii_uppercase() + &word[1..]
    }
}

/// One thing that happened in a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(rename = "type")]
    pub kind: EntryKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// The run's input, a report's summary or a decision's note.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub artifacts: Vec<Artifact>,
}

impl Entry {
    pub(super) fn new(kind: EntryKind, step: Option<&str>, text: &str) -> Self {
        Self { kind, step: step.map(str::to_owned), text: text.to_owned(), artifacts: Vec::new() }
    }
}

impl Report {
    pub(super) fn check_size(&self) -> Result<()> {
        check_length("the summary", &self.summary, limits::REPORT_CHARS)?;
        if self.artifacts.len() > ARTIFACTS {
            return Err(Error::too_large("the report", count_of(ARTIFACTS, "artifact")));
        }
        for Artifact { path, summary } in &self.artifacts {
            check_length("an artifact's path", path, PATH_CHARS)?;
            check_length("an artifact's summary", summary, ARTIFACT_SUMMARY_CHARS)?;
        }
        match serde_json::json!([self.summary, self.artifacts]).to_string().len() > REPORT_BYTES {
            true => Err(Error::too_large("the report", count_of(REPORT_BYTES, "byte"))),
            false => Ok(()),
        }
    }
}

impl Decision {
    pub(super) fn check_size(&self) -> Result<()> {
        check_length("the note", &self.note, NOTE_CHARS)
    }
}

pub(super) fn check_length(what: &str, text: &str, most: usize) -> Result<()> {
    text.chars().nth(most).map_or(Ok(()), |_| Err(Error::too_large(what, count_of(most, "character"))))
}
