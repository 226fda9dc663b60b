//! The state of a run, and the only moves that change it.
//!
//! A move returns the entries that record it: none if it repeats an earlier one. A refused move changes nothing.

mod deciding;
mod reporting;

use serde::{Deserialize, Serialize};

use super::report::check_length;
use super::{Artifact, Edge, Entry, EntryKind, Graph, Mode, Tool, Workflow};
use crate::text::word_enum;
use crate::{Error, Result, RevisionId, SkillId, limits, shorten};

word_enum! {
    StepStatus as "a step's status" {
        /// An earlier step is not over yet.
        Pending = "pending",
        NeedsConfirmation = "needs_confirmation",
        NeedsRelease = "needs_release",
        Ready = "ready",
        Running = "running",
        Completed = "completed",
        Failed = "failed",
        /// Declined, or on a branch that was not taken.
        Skipped = "skipped",
    }
}

impl StepStatus {
    pub fn is_over(self) -> bool {
        matches!(self, Self::Completed | Self::Skipped)
    }

    /// Whether someone has to act on the step.
    pub fn is_open(self) -> bool {
        !self.is_over() && self != Self::Pending
    }

    pub fn label(self) -> String {
        self.as_str().replace('_', " ")
    }

    /// A person passes the gate of their own step by finishing it, so to them it is no separate matter.
    pub fn label_for(self, tool: Tool) -> String {
        if tool == Tool::Manual && self.is_open() && self != Self::Failed {
            "your turn".to_owned()
        } else {
            self.label()
        }
    }
}

word_enum! {
    RunStatus as "a run's status" {
        Running = "running",
        /// An agent can pick a step up.
        Ready = "ready",
        /// For a person.
        Waiting = "waiting",
        /// Until the step is retried, or the run cancelled.
        Failed = "failed",
        Completed = "completed",
        Cancelled = "cancelled",
    }
}

impl RunStatus {
    pub fn is_over(self) -> bool {
        matches!(self, Self::Completed | Self::Cancelled)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor<'a> {
    /// The owner, in the website or the command line.
    Person,
    /// An MCP caller, known by its key or its folder.
    Agent(&'a str),
}

/// A step's skill, as it was when the run started.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    /// The skill's permanent key, since its id may pass to another.
    pub key: i64,
    pub id: SkillId,
    pub revision: RevisionId,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub id: String,
    pub tool: Tool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skill: Option<Pin>,
    pub status: StepStatus,
    /// Counts from 1.
    pub attempt: u32,
    /// The strictest mode among the edges that led here.
    pub gate: Mode,
    /// The agent that took this attempt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holder: Option<String>,
    /// The step whose `when` held.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// What was last said on opening its gate or retrying it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub input: String,
    /// One for each node, in the same order.
    pub steps: Vec<Step>,
    pub is_cancelled: bool,
    /// The newest few, so that a brief need not read the whole run.
    pub recent_artifacts: Vec<Artifact>,
}

impl Run {
    /// `workflow` must be valid, and `pins` has one item for each of its nodes.
    pub fn start(workflow: &Workflow, pins: Vec<Option<Pin>>, input: &str) -> Result<(Self, Entry)> {
        check_length("the input", input, limits::REPORT_CHARS)?;
        let steps = workflow.nodes.iter().zip(pins).map(|(node, skill)| Step {
            id: node.id.clone(),
            tool: node.tool,
            skill,
            status: StepStatus::Pending,
            attempt: 1,
            gate: Mode::Auto,
            holder: None,
            branch: None,
            note: String::new(),
        });
        let mut run =
            Self { input: input.to_owned(), steps: steps.collect(), is_cancelled: false, recent_artifacts: Vec::new() };
        run.settle(workflow);
        Ok((run, Entry::new(EntryKind::Started, None, input)))
    }

    pub fn status(&self) -> RunStatus {
        let any = |status| self.steps.iter().any(|step| step.status == status);
        match () {
            () if self.is_cancelled => RunStatus::Cancelled,
            () if self.steps.iter().all(|step| step.status.is_over()) => RunStatus::Completed,
            () if any(StepStatus::Failed) => RunStatus::Failed,
            () if any(StepStatus::Running) => RunStatus::Running,
            () if self.steps.iter().any(Step::is_offered) => RunStatus::Ready,
            () => RunStatus::Waiting,
        }
    }

    pub fn place_of(&self, step: &str) -> Result<usize> {
        self.steps.iter().position(|known| known.id == step).ok_or_else(|| {
            Error::not_found(format!("step `{}` in this run", shorten(step, 80)), "use the `id` of one of its steps")
        })
    }

    /// The steps that an agent may take now. It has one at a time, and gets that one again only by resuming.
    pub fn offers(&self, agent: &str, tool: Tool, is_resuming: bool) -> Vec<usize> {
        if self.is_cancelled || tool == Tool::Manual {
            return Vec::new();
        }
        let own = (0..self.steps.len()).filter(|place| self.steps[*place].tool == tool);
        let is_held = |step: &Step| step.status == StepStatus::Running && step.holder.as_deref() == Some(agent);
        match own.clone().find(|place| is_held(&self.steps[*place])) {
            Some(held) => is_resuming.then_some(held).into_iter().collect(),
            None => own.filter(|place| self.steps[*place].status == StepStatus::Ready).collect(),
        }
    }

    /// Gives an agent one of its [`offers`](Self::offers).
    pub fn take(&mut self, place: usize, agent: &str) -> Entry {
        let step = &mut self.steps[place];
        let kind = if step.status == StepStatus::Running { EntryKind::Resumed } else { EntryKind::Taken };
        (step.status, step.holder) = (StepStatus::Running, Some(agent.to_owned()));
        Entry::new(kind, Some(&step.id), "")
    }

    /// The steps that led to this one.
    pub fn sources(&self, workflow: &Workflow, place: usize) -> Vec<&str> {
        let incoming = Graph::new(workflow).incoming.swap_remove(place).into_iter();
        let followed = incoming.filter(|(edge, from)| self.steps[*from].follows(&workflow.edges[*edge]));
        followed.map(|(_, from)| self.steps[from].id.as_str()).collect()
    }

    /// Opens or skips each step whose earlier steps are all over.
    fn settle(&mut self, workflow: &Workflow) {
        let graph = Graph::new(workflow);
        for &place in &graph.order {
            let incoming =
                graph.incoming[place].iter().map(|(edge, from)| (&workflow.edges[*edge], &self.steps[*from]));
            let is_due = incoming.clone().all(|(_, from)| from.status.is_over());
            if self.steps[place].status != StepStatus::Pending || !is_due {
                continue;
            }
            let gate = incoming.filter(|(edge, from)| from.follows(edge)).map(|(edge, _)| edge.mode).max();
            let step = &mut self.steps[place];
            step.gate = gate.unwrap_or_default();
            step.status = match gate {
                None if place != graph.start => StepStatus::Skipped,
                None | Some(Mode::Auto) => StepStatus::Ready,
                Some(Mode::Ask) => StepStatus::NeedsConfirmation,
                Some(Mode::Manual) => StepStatus::NeedsRelease,
            };
        }
    }

    fn check_live(&self) -> Result<()> {
        match self.is_cancelled {
            true => Err(Error::invalid("the run was cancelled", "stop working on it; a new run starts afresh")),
            false => Ok(()),
        }
    }
}

impl Step {
    /// Whether it waits for an agent to take it.
    pub fn is_offered(&self) -> bool {
        self.status == StepStatus::Ready && self.tool != Tool::Manual
    }

    /// Whether the run went along an edge that leaves this step.
    pub fn follows(&self, edge: &Edge) -> bool {
        self.status == StepStatus::Completed && (!edge.is_conditional() || self.branch.as_ref() == Some(&edge.to))
    }

    /// Refuses a move that does not suit the step's status.
    fn unfit(&self, verb: &str) -> Error {
        let hint = match self.status {
            StepStatus::Pending => "the steps before it come first",
            StepStatus::NeedsConfirmation => "the user must confirm it first",
            StepStatus::NeedsRelease => "a person must release it first, in the website or the command line",
            StepStatus::Ready => "an agent takes it with get_run_step",
            StepStatus::Running => "wait for its report; if its agent is gone, the owner can reassign it",
            StepStatus::Failed => "retry it, or cancel the run",
            StepStatus::Completed | StepStatus::Skipped => "a step that is over stays so; a new run starts afresh",
        };
        Error::invalid(format!("step `{}` cannot be {verb}: its status is {}", self.id, self.status), hint)
    }
}

fn for_a_person(action: &str) -> Error {
    Error::OwnerOnly { action: action.to_owned() }
}
