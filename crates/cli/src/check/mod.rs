//! `skilltree check`, and the commands that act on what it finds.

mod report;
mod triggers;
mod usage;
mod why;

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;
use skilltree_library::Machine;
use skilltree_model::health::REVIEW_AID;
use skilltree_model::operations::CheckSkills;
use skilltree_model::{Error, Result, SkillCheck, SkillId, SkillRef, SkillSummary, count_of};

use self::triggers::TriggerCommand;
use self::why::WhyArguments;
use crate::Output;
use crate::backend::{Backend, Local};
use crate::flags::SomeSkills;
use crate::output::warn_of_test;
use crate::progress::Progress;

#[derive(Debug, Subcommand)]
pub enum CheckCommand {
    /// Find what is wrong with a skill, a folder or the library, and what to read before trusting it
    ///
    /// Exits 1 on an invalid skill, a broken link, a serious finding or a failing trigger test. Advice, minor findings,
    /// overlap and unfitness for the MCP skills extension are only reported.
    Check {
        /// Skills' ids, or folders of one or more skills [default: the whole library]
        #[arg(value_name = "ID|DIR")]
        targets: Vec<PathBuf>,
        /// Instead, show the tasks that nothing fits, the unused and failing skills, and the cost in context
        #[arg(long, conflicts_with = "targets")]
        usage: bool,
    },
    /// Let agents have skills that are held for review; read them with `check` and `show` first
    Approve(SomeSkills),
    /// Take skills away from agents until you approve them again
    Hold(SomeSkills),
    /// Stop refusing what was purged with a revision, if it is no secret; nothing erased comes back
    AllowPurged {
        /// The purged revision that a refusal names, or its first four or more digits
        #[arg(value_name = "REV")]
        revision: String,
    },
    /// Keep two overlapping skills, and stop reporting the pair
    KeepBoth {
        /// One skill's id
        first: SkillId,
        /// The other's
        second: SkillId,
        /// Report the pair again
        #[arg(long)]
        undo: bool,
    },
    /// Test which tasks should, and should not, go to a skill
    #[command(subcommand)]
    Trigger(TriggerCommand),
    /// Explain why a task does or does not go to a skill; nothing is recorded
    Why(WhyArguments),
}

pub async fn run(backend: &impl Backend, command: CheckCommand, output: Output) -> Result<()> {
    match command {
        CheckCommand::Check { usage: false, targets } => check(backend, &targets, output).await,
        command => run_as_owner(backend.local()?, command, output).await,
    }
}

async fn run_as_owner(local: &Local, command: CheckCommand, output: Output) -> Result<()> {
    match command {
        CheckCommand::Check { .. } => {
            let native = crate::usage::native_use(local).await?;
            let mut figures = local.owner.health.library_use(skilltree_mcp::context_bytes(), &native).await?;
            if let Ok(machine) = Machine::from_environment() {
                figures.context.add_agents(local.host.installs.agent_statuses(&machine).await?);
            }
            output.show(&figures, usage::render)
        }
        CheckCommand::Approve(skills) => {
            let ids = skills.ids.clone();
            let render = |it: &SkillSummary| format!("Approved {}@{}: agents get it now.", it.id, it.revision.short());
            skills.change_each(output, async |id, base| local.owner.review.approve(&id, base).await, render).await?;
            local.owner.triggers.tests_broken_by(ids.iter().collect()).await.iter().for_each(warn_of_test);
            Ok(())
        }
        CheckCommand::Hold(skills) => {
            let render = |SkillSummary { id, revision, .. }: &SkillSummary| {
                format!("Held {id}@{}: agents do not get it until you run `skilltree approve {id}`.", revision.short())
            };
            skills.change_each(output, async |id, base| local.owner.review.hold(&id, base).await, render).await
        }
        CheckCommand::AllowPurged { revision } => {
            let revision = local.owner.purging.allow_purged(&revision).await?;
            output.show(&json!({ "revision": revision }), |_| {
                format!("What was purged with {} can be imported and published again.", revision.short())
            })
        }
        CheckCommand::KeepBoth { first, second, undo } => {
            let pair = [first, second];
            local.owner.health.keep_both(&pair, !undo).await?;
            let verdict = if undo { "are reported again if they overlap" } else { "are no longer reported as a pair" };
            output
                .show(&json!({ "skills": pair, "kept": !undo }), |_| format!("{} and {} {verdict}.", pair[0], pair[1]))
        }
        CheckCommand::Trigger(command) => triggers::run(local, command, output).await,
        CheckCommand::Why(arguments) => why::run(local, arguments, output).await,
    }
}

/// One skill, or all. Only the owner hears of overlaps, which may be with any skill.
async fn check_stored(backend: &impl Backend, skill: Option<SkillRef>) -> Result<Vec<SkillCheck>> {
    let Ok(local) = backend.local() else { return backend.call(CheckSkills { skill }).await };
    local.owner.embedding.embed_if_quick().await?;
    let Some(skill) = skill else {
        let bar = Progress::new();
        local.owner.health.whole_survey(&|progress| bar.update(progress)).await?;
        return local.owner.health.check_all().await;
    };
    let mut check = local.owner.health.check(&skill).await?;
    if skill.revision.is_none() {
        check.overlaps = local.owner.health.overlaps_of(&skill.id).await?;
    }
    Ok(vec![check])
}

async fn check(backend: &impl Backend, targets: &[PathBuf], output: Output) -> Result<()> {
    let mut checks = if targets.is_empty() { check_stored(backend, None).await? } else { Vec::new() };
    for target in targets {
        checks.extend(match target.to_string_lossy().parse::<SkillRef>() {
            Ok(skill) if !target.is_dir() => check_stored(backend, Some(skill)).await?,
            _ => backend.own().await?.host.folders.check_path(target).await?,
        });
    }
    output.show(&checks, |checks| report::render(checks))?;
    if checks.iter().any(|check| !check.findings.is_empty()) {
        output.remark(REVIEW_AID);
    }
    let failed: Vec<&SkillCheck> = checks.iter().filter(|check| !check.passes()).collect();
    let hint = if failed.iter().any(|check| !check.valid || !check.broken_links.is_empty()) {
        "correct what is invalid or broken, and check again"
    } else if failed.iter().any(|check| check.is_serious()) {
        "read each serious finding in its file, and remove what the skill does not need"
    } else {
        triggers::HINT
    };
    match failed.len() {
        0 => Ok(()),
        count => Err(Error::invalid(format!("{} failed the check", count_of(count, "skill")), hint)),
    }
}
