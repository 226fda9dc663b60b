//! Ending a step.

use super::{Actor, Run, Step, StepStatus, for_a_person};
use crate::workflow::{Branch, Entry, EntryKind, Handoff, Report, StepOutcome, Tool, Workflow};
use crate::{Error, Result};

const NO_BRANCH: &str = "none";

impl Run {
    /// The first report of an attempt stands.
    pub fn report(&mut self, workflow: &Workflow, actor: Actor<'_>, report: &Report) -> Result<Vec<Entry>> {
        report.check_size()?;
        let place = self.place_of(&report.step)?;
        let step = &self.steps[place];
        step.check_reporter(actor)?;
        let attempt = report.attempt.unwrap_or(if actor == Actor::Person { step.attempt } else { 1 });
        if attempt == 0 || attempt > step.attempt {
            let hint = format!("send the `attempt` that came with the step; the latest is {}", step.attempt);
            return Err(Error::invalid(format!("step `{}` has had no attempt {attempt}", step.id), hint));
        }
        if attempt < step.attempt || matches!(step.status, StepStatus::Completed | StepStatus::Failed) {
            return Ok(Vec::new());
        }
        self.check_live()?;
        let mut entries = Vec::new();
        match (actor, step.status) {
            (Actor::Agent(agent), StepStatus::Running) if step.holder.as_deref() != Some(agent) => {
                let hint = "only the agent that took a step reports it; the owner can reassign it";
                return Err(Error::invalid(format!("step `{}` was taken by another agent", step.id), hint));
            }
            (Actor::Agent(_), StepStatus::Running) | (Actor::Person, StepStatus::Ready) => {}
            // The person whom the gate waits for is the one who is acting.
            (Actor::Person, StepStatus::NeedsRelease | StepStatus::NeedsConfirmation) => {
                entries.push(Entry::new(step.passage(), Some(&step.id), ""));
            }
            _ => return Err(step.unfit("reported")),
        }

        let (status, kind, branch) = match report.outcome {
            StepOutcome::Completed => (StepStatus::Completed, EntryKind::Completed, chosen_branch(workflow, report)?),
            StepOutcome::Failed => (StepStatus::Failed, EntryKind::Failed, None),
        };
        (self.steps[place].status, self.steps[place].branch) = (status, branch);
        if status == StepStatus::Completed {
            self.recent_artifacts.splice(..0, report.artifacts.iter().cloned());
            self.recent_artifacts.truncate(Handoff::ARTIFACTS + 1);
        }
        self.settle(workflow);
        let artifacts = report.artifacts.clone();
        entries.push(Entry { artifacts, ..Entry::new(kind, Some(&report.step), &report.summary) });
        Ok(entries)
    }
}

impl Step {
    fn check_reporter(&self, actor: Actor<'_>) -> Result<()> {
        match (actor, self.tool) {
            (Actor::Agent(_), Tool::Manual) => Err(for_a_person("finish a person's step")),
            (Actor::Person, tool) if tool != Tool::Manual => Err(Error::invalid(
                format!("step `{}` is for {}", self.id, tool.label()),
                "its agent reports it; a person finishes only steps whose tool is `manual`",
            )),
            _ => Ok(()),
        }
    }
}

fn chosen_branch(workflow: &Workflow, report: &Report) -> Result<Option<String>> {
    let branches = Branch::all_from(workflow, &report.step);
    let is_next = |chosen: &str| workflow.edges.iter().any(|edge| edge.from == report.step && edge.to == chosen);
    match report.branch.as_deref() {
        Some(chosen) if branches.iter().any(|branch| branch.to == chosen) => Ok(Some(chosen.to_owned())),
        Some(NO_BRANCH) => Ok(None),
        chosen if branches.is_empty() && chosen.is_none_or(is_next) => Ok(None),
        _ => {
            let choices: String = branches.iter().map(|Branch { to, when }| format!("`{to}` if {when}; ")).collect();
            Err(Error::invalid(
                format!("the report of step `{}` names none of its branches", report.step),
                format!("report it again with `branch`: {choices}`{NO_BRANCH}` if no condition holds"),
            ))
        }
    }
}
