//! Workflows and runs as the library keeps and lists them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Entry, Layout, OpenStep, PackageText, Run, RunStatus, Step, StepStatus, Workflow};
use crate::id::checked_text;
use crate::{Base, Error, Result, RevisionId, SkillId, SkillState, SkillSummary, SyncReport, count_of, shorten};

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

/// What is kept beside a workflow, and so can change while its revision stays.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrangement {
    pub layout: Layout,
    pub project: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Save {
    pub workflow: Workflow,
    pub base: Base,
    /// The one that the edit started from. If it is given, a change to it is a conflict too.
    pub base_arrangement: Option<Arrangement>,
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
    /// Completed or skipped.
    pub steps_over: usize,
    #[serde(default)]
    pub steps_skipped: usize,
    pub steps_total: usize,
    pub open: Vec<OpenStep>,
    /// What agents need to go on, but do not get. Only the owner is told.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inactive: Vec<InactiveSkill>,
    pub updated_at: Timestamp,
}

/// A run's workflow, or the skill of one of its open steps, which is archived or held.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InactiveSkill {
    pub id: SkillId,
    pub state: SkillState,
    /// Absent for the workflow itself.
    pub step: Option<String>,
}

impl InactiveSkill {
    pub fn stops(&self, step: &str) -> bool {
        self.step.as_ref().is_none_or(|own| own == step)
    }
}

impl RunSummary {
    pub fn new(id: RunId, workflow: SkillId, run: &Run, updated_at: Timestamp) -> Self {
        Self {
            id,
            workflow,
            status: run.status(),
            input: shorten(&run.input, LISTED_INPUT_CHARS),
            steps_over: run.steps_over(),
            steps_skipped: run.steps.iter().filter(|step| step.status == StepStatus::Skipped).count(),
            steps_total: run.steps.len(),
            open: run.first_open_steps(None),
            inactive: Vec::new(),
            updated_at,
        }
    }

    /// A run that no agent can take up waits for a person.
    pub fn with_inactive(self, run: &Run, inactive: Vec<InactiveSkill>) -> Self {
        let is_stopped = |step: &Step| inactive.iter().any(|skill| skill.stops(&step.id));
        let is_stuck = self.status == RunStatus::Ready && run.steps.iter().filter(|it| it.is_offered()).all(is_stopped);
        Self { status: if is_stuck { RunStatus::Waiting } else { self.status }, inactive, ..self }
    }

    /// As in `1 of 3 steps done, 1 skipped`.
    pub fn tally(&self) -> String {
        let done = format!("{} of {} done", self.steps_over - self.steps_skipped, count_of(self.steps_total, "step"));
        match self.steps_skipped {
            0 => done,
            skipped => format!("{done}, {skipped} skipped"),
        }
    }

    /// Where it stands, in one line.
    pub fn progress(&self) -> String {
        let open = |step: &OpenStep| match self.inactive.iter().find(|skill| skill.stops(&step.id)) {
            Some(InactiveSkill { id, state, .. }) => format!(" · {}: {id} is {state}", step.id),
            None => format!(" · {}: {}", step.id, step.status.label_for(step.tool)),
        };
        self.tally() + &self.open.iter().take(3).map(open).collect::<String>()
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
