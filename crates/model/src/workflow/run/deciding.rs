//! Opening and refusing gates, retrying and cancelling.

use super::{Actor, Run, RunStatus, Step, StepStatus, for_a_person};
use crate::workflow::{Action, Decision, Entry, EntryKind, Mode, Tool, Workflow};
use crate::{Error, Result};

impl Run {
    pub fn decide(&mut self, workflow: &Workflow, actor: Actor<'_>, decision: &Decision) -> Result<Vec<Entry>> {
        let action = decision.action;
        if action == Action::Cancel {
            return self.cancel(decision);
        }
        decision.check_size()?;
        self.check_live()?;
        let place = self.subject_of(decision)?;
        let step = &mut self.steps[place];
        if actor != Actor::Person {
            step.check_open_to_agents(decision)?;
        }
        let (status, kind) = match action {
            _ if step.awaits(action) => step.after(action),
            _ if step.has_had(action) => return Ok(Vec::new()),
            _ => return Err(step.unfit(step.after(action).1.as_str())),
        };
        step.status = status;
        if matches!(action, Action::Retry | Action::Reassign) {
            (step.attempt, step.holder) = (step.attempt.saturating_add(1), None);
        }
        if !decision.note.is_empty() {
            step.note.clone_from(&decision.note);
        }
        let entry = Entry::new(kind, Some(&step.id), &decision.note);
        self.settle(workflow);
        Ok(vec![entry])
    }

    /// Needs no workflow, so that a run whose workflow was purged can still be closed.
    pub fn cancel(&mut self, decision: &Decision) -> Result<Vec<Entry>> {
        decision.check_size()?;
        match self.status() {
            RunStatus::Cancelled => Ok(Vec::new()),
            RunStatus::Completed => Err(Error::invalid("the run is complete", "there is nothing left to cancel")),
            _ => {
                self.is_cancelled = true;
                Ok(vec![Entry::new(EntryKind::Cancelled, None, &decision.note)])
            }
        }
    }

    /// The step that a decision names, else the only one that it can mean.
    pub fn subject_of(&self, Decision { action, step, .. }: &Decision) -> Result<usize> {
        if let Some(step) = step {
            return self.place_of(step);
        }
        let awaiting: Vec<&str> =
            self.steps.iter().filter(|step| step.awaits(*action)).map(|step| step.id.as_str()).take(10).collect();
        match awaiting[..] {
            [only] => self.place_of(only),
            [] => {
                Err(Error::invalid(format!("there is no step to {action}"), "look at the run to see where it stands"))
            }
            _ => Err(Error::invalid(
                format!("there are several steps to {action}"),
                format!("name the step, such as one of: {}", awaiting.join(", ")),
            )),
        }
    }
}

impl Step {
    pub fn awaits(&self, action: Action) -> bool {
        match action {
            // A person's step may be skipped even if no gate stands before it.
            Action::Decline if self.tool == Tool::Manual && self.status == StepStatus::Ready => true,
            Action::Confirm | Action::Release | Action::Decline => {
                matches!(self.status, StepStatus::NeedsConfirmation | StepStatus::NeedsRelease)
            }
            Action::Retry => self.status == StepStatus::Failed,
            Action::Reassign => self.status == StepStatus::Running,
            Action::Cancel => false,
        }
    }

    /// How passing its gate is recorded.
    pub(super) fn passage(&self) -> EntryKind {
        if self.gate == Mode::Ask { EntryKind::Confirmed } else { EntryKind::Released }
    }

    fn after(&self, action: Action) -> (StepStatus, EntryKind) {
        match action {
            Action::Confirm | Action::Release => (StepStatus::Ready, self.passage()),
            Action::Retry => (StepStatus::Ready, EntryKind::Retried),
            Action::Reassign => (StepStatus::Ready, EntryKind::Reassigned),
            Action::Decline | Action::Cancel => (StepStatus::Skipped, EntryKind::Declined),
        }
    }

    /// Whether an action that the step does not await would only repeat what was done.
    fn has_had(&self, action: Action) -> bool {
        match action {
            Action::Confirm | Action::Release => self.gate != Mode::Auto && self.status != StepStatus::Skipped,
            Action::Decline => self.status == StepStatus::Skipped,
            Action::Retry | Action::Reassign => self.attempt > 1 && self.status == StepStatus::Ready,
            Action::Cancel => false,
        }
    }

    fn check_open_to_agents(&self, Decision { action, note, .. }: &Decision) -> Result<()> {
        match action {
            Action::Release => Err(for_a_person("release a step")),
            Action::Reassign => Err(for_a_person("reassign a step")),
            _ if self.tool == Tool::Manual => Err(for_a_person("decide about a person's step")),
            Action::Confirm | Action::Decline if self.gate == Mode::Manual => {
                Err(for_a_person("release or decline a step behind a `manual` edge"))
            }
            Action::Confirm if note.trim().is_empty() => Err(Error::invalid(
                "a confirmation needs the user's answer",
                "ask the user, then call again with their words as `note`",
            )),
            _ => Ok(()),
        }
    }
}
