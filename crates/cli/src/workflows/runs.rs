//! The commands that follow a run, and do a person's part in it.

use clap::{Args, Subcommand};
use serde_json::json;
use skilltree_library::Caller;
use skilltree_model::operations::UpdateRun;
use skilltree_model::workflow::{
    Action, Artifact, Brief, InactiveSkill, OpenStep, Report, RunDetail, RunEvent, RunId, RunList, RunQuery,
    RunSummary, Step, StepOutcome, StepStatus, Tool,
};
use skilltree_model::{Result, SkillId, SkillState, shorten};

use crate::Output;
use crate::backend::Backend;
use crate::render::table;

#[derive(Debug, Subcommand)]
pub enum RunCommand {
    /// List runs, the latest to change first
    Runs {
        /// Only this workflow's
        name: Option<SkillId>,
        /// Leave out those that are completed or cancelled
        #[arg(long)]
        open: bool,
        /// The most to list [default: all]
        #[arg(long)]
        limit: Option<usize>,
    },
    /// Print a run's steps and events
    Run {
        /// The run's id, as `workflow runs` lists it
        run: RunId,
    },
    /// Start a run, for an agent to pick up
    Start {
        /// The workflow's name
        name: SkillId,
        /// What this run is for; every step is told
        #[arg(long, default_value = "", hide_default_value = true)]
        input: String,
    },
    /// Let a run go on past an `ask` edge
    Confirm(StepArguments),
    /// Let a run go on past a `manual` edge
    Release(StepArguments),
    /// Skip a step that waits to be confirmed or released, with all that depends on it alone
    Decline(StepArguments),
    /// Offer a failed step again
    Retry(StepArguments),
    /// Take a running step from an agent that is gone, and offer it again
    Reassign(StepArguments),
    /// End a step whose tool is `manual`
    Finish(FinishArguments),
    /// Stop a run for good
    Cancel {
        /// The run's id, as `workflow runs` lists it
        run: RunId,
        /// Why
        #[arg(long, short = 'm', default_value = "", hide_default_value = true)]
        note: String,
    },
    /// Delete a completed or cancelled run, with its reports
    DeleteRun {
        /// The run's id, as `workflow runs` lists it
        run: RunId,
    },
}

#[derive(Debug, Args)]
pub struct StepArguments {
    /// The run's id, as `workflow runs` lists it
    run: RunId,
    /// The step's id [default: the only one that it can mean]
    step: Option<String>,
    /// Told to whoever does the step
    #[arg(long, short = 'm', default_value = "", hide_default_value = true)]
    note: String,
}

#[derive(Debug, Args)]
pub struct FinishArguments {
    /// The run's id, as `workflow runs` lists it
    run: RunId,
    /// The step's id
    step: String,
    /// The handoff to the next steps
    #[arg(long, short = 'm', default_value = "", hide_default_value = true)]
    summary: String,
    /// A file or address that the step produced
    #[arg(long = "artifact", value_name = "PATH")]
    artifacts: Vec<String>,
    /// At a fork: the step whose `when` holds, or `none`
    #[arg(long, value_name = "STEP")]
    branch: Option<String>,
    /// Mark it failed instead of completed
    #[arg(long)]
    failed: bool,
}

pub async fn run(backend: &impl Backend, command: RunCommand, output: Output) -> Result<()> {
    let owner = &Caller::owner();
    // The library refuses a key whatever only a person may decide.
    let decide =
        |action, StepArguments { run, step, note }| backend.call(UpdateRun { run, action, step, note: Some(note) });
    let brief = match command {
        RunCommand::Runs { name, open, limit } => {
            if backend.local().is_err() {
                output.remark("A key sees only unfinished runs.");
            }
            return show_runs(output, backend.list_runs(RunQuery { workflow: name, only_open: open, limit }).await?);
        }
        RunCommand::Run { run } => {
            let local = backend.local()?;
            return output.show(&local.library.workflows.run_detail(&Caller::owner(), &run, None).await?, render_run);
        }
        RunCommand::DeleteRun { run } => {
            let local = backend.local()?;
            local.owner.designer.delete_run(&run).await?;
            return output.show(&json!({ "deleted": run }), |_| format!("Deleted run {run}."));
        }
        RunCommand::Start { name, input } => {
            let local = backend.local()?;
            local.library.workflows.start_run(owner, &name, &input, None).await?
        }
        RunCommand::Finish(FinishArguments { run, step, summary, artifacts, branch, failed }) => {
            let local = backend.local()?;
            let outcome = if failed { StepOutcome::Failed } else { StepOutcome::Completed };
            let artifacts = artifacts.into_iter().map(|path| Artifact { path, summary: String::new() }).collect();
            let report = Report { step, attempt: None, outcome, summary, artifacts, branch };
            local.library.workflows.report_step(owner, &run, &report).await?
        }
        RunCommand::Confirm(step) => decide(Action::Confirm, step).await?,
        RunCommand::Release(step) => decide(Action::Release, step).await?,
        RunCommand::Decline(step) => decide(Action::Decline, step).await?,
        RunCommand::Retry(step) => decide(Action::Retry, step).await?,
        RunCommand::Reassign(step) => decide(Action::Reassign, step).await?,
        RunCommand::Cancel { run, note } => decide(Action::Cancel, StepArguments { run, step: None, note }).await?,
    };
    output.show(&brief, render_brief)
}

fn show_runs(output: Output, RunList { runs, has_more }: RunList) -> Result<()> {
    let row = |run: &RunSummary| {
        let input = shorten(&run.input.replace(char::is_control, " "), 50);
        [run.id.to_string(), run.workflow.to_string(), run.status.to_string(), run.progress(), input]
    };
    output.show(&runs, |runs| table(runs.iter().map(row)))?;
    if runs.is_empty() {
        output.remark("No run yet. Ask an agent to start a workflow, or run `skilltree workflow start NAME`.");
    } else if has_more {
        output.remark("There are older runs too.");
    }
    Ok(())
}

fn render_brief(brief: &Brief) -> String {
    format!("Run {} of {}: {}.{}", brief.run, brief.workflow, brief.status, next_moves(&brief.run, &brief.open, &[]))
}

/// For each open step, a line on what a person does about it.
fn next_moves(run: &RunId, open: &[OpenStep], inactive: &[InactiveSkill]) -> String {
    let line = |OpenStep { id, tool, status }: &OpenStep| {
        let command = |verb: &str| format!("skilltree workflow {verb} {run} {id}");
        if let Some(skill) = inactive.iter().find(|skill| skill.stops(id) && *tool != Tool::Manual) {
            let verb = if skill.state == SkillState::Held { "approve" } else { "unarchive" };
            return format!("\n  {id} ({} is {}): skilltree {verb} {}", skill.id, skill.state, skill.id);
        }
        let advice = match status {
            StepStatus::Failed => command("retry"),
            _ if *tool == Tool::Manual => command("finish"),
            StepStatus::NeedsRelease => command("release"),
            StepStatus::NeedsConfirmation => command("confirm"),
            StepStatus::Running => format!("{} has it", tool.label()),
            _ => format!("tell {} to continue Skilltree run {run}", tool.label()),
        };
        format!("\n  {id} ({}): {advice}", status.label())
    };
    open.iter().map(line).collect()
}

fn render_run(RunDetail { summary, revision, steps, events, .. }: &RunDetail) -> String {
    let step = |step: &Step| {
        let skill = step.skill.as_ref().map(|pin| format!("{}@{}", pin.id, pin.revision.short()));
        let attempt = if step.attempt > 1 { format!("attempt {}", step.attempt) } else { String::new() };
        [step.id.clone(), step.status.label(), step.tool.to_string(), skill.unwrap_or_default(), attempt]
    };
    let event = |RunEvent { at, actor, entry, .. }: &RunEvent| {
        let artifacts = entry.artifacts.iter().map(|it| format!("artifact {} {}", it.path, it.summary));
        let details = entry.text.lines().map(str::to_owned).chain(artifacts);
        let details: String = details.map(|line| format!("\n    {}", line.trim_end())).collect();
        format!("\n{at:.0}  {actor}: {} {}{details}", entry.kind.verb(), entry.step.as_deref().unwrap_or("the run"))
    };
    format!(
        "Run {} of {}@{}: {}.{}\n\n{}\n{}",
        summary.id,
        summary.workflow,
        revision.short(),
        summary.status,
        next_moves(&summary.id, &summary.open, &summary.inactive),
        table(steps.iter().map(step)),
        events.iter().map(event).collect::<String>()
    )
}
