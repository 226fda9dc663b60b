//! Workflows and runs as the library keeps and lists them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Entry, Layout, OpenStep, PackageText, Run, RunStatus, Step, Workflow};
use crate::id::checked_text;
use crate::{Base, Error, Result, RevisionId, SkillId, SkillSummary, SyncReport, shorten};

const LISTED_INPUT_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct StoredWorkflow {
    /// With the revision that was asked for.
    pub summary: SkillSummary,
    pub workflow: Workflow,
    pub layout: Layout,
}

/// Where a workflow that is saved belongs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Whereabouts {
    /// Global, if it is new.
    #[default]
    AsBefore,
    Global,
    Project(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Save {
    pub workflow: Workflow,
    pub base: Base,
    pub whereabouts: Whereabouts,
    /// As before, if absent.
    pub layout: Option<Layout>,
    pub message: String,
}

/// What generating a workflow wrote, or would write.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Generation {
    pub name: SkillId,
    pub revision: RevisionId,
    pub dry_run: bool,
    pub files: PackageText,
    #[serde(flatten)]
    pub report: SyncReport,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RunId(String);
checked_text!(RunId);

impl TryFrom<String> for RunId {
    type Error = Error;

    fn try_from(id: String) -> Result<Self> {
        if id.len() == 12 && id.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f')) {
            return Ok(Self(id));
        }
        Err(Self::unknown(&id))
    }
}

impl RunId {
    pub fn unknown(id: &str) -> Error {
        Error::not_found(format!("run `{}`", shorten(id, 80)), "list the runs, and use the whole id of one")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunQuery {
    pub workflow: Option<SkillId>,
    /// Leaves out those that are completed or cancelled.
    pub only_open: bool,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunList {
    /// The latest to change first.
    pub runs: Vec<RunSummary>,
    pub has_more: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    pub id: RunId,
    pub workflow: SkillId,
    pub status: RunStatus,
    /// Its beginning.
    pub input: String,
    pub steps_over: usize,
    pub steps_total: usize,
    pub open: Vec<OpenStep>,
    pub updated_at: Timestamp,
}

impl RunSummary {
    pub fn new(id: RunId, workflow: SkillId, run: &Run, updated_at: Timestamp) -> Self {
        Self {
            id,
            workflow,
            status: run.status(),
            input: shorten(&run.input, LISTED_INPUT_CHARS),
            steps_over: run.steps_over(),
            steps_total: run.steps.len(),
            open: run.first_open_steps(None),
            updated_at,
        }
    }

    /// Where it stands, in one line.
    pub fn progress(&self) -> String {
        let open = self.open.iter().take(3).map(|step| format!(" · {}: {}", step.id, step.status.label()));
        format!("{} of {} steps{}", self.steps_over, self.steps_total, open.collect::<String>())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunDetail {
    #[serde(flatten)]
    pub summary: RunSummary,
    /// The workflow's, when the run started.
    pub revision: RevisionId,
    /// Where the agent that started it was working.
    pub folder: Option<String>,
    pub steps: Vec<Step>,
    /// Oldest first.
    pub events: Vec<RunEvent>,
    /// None once that revision is purged.
    #[serde(skip)]
    pub pinned: Option<StoredWorkflow>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunEvent {
    /// Counts from 1.
    pub number: i64,
    pub at: Timestamp,
    pub actor: String,
    pub channel: String,
    #[serde(flatten)]
    pub entry: Entry,
}
