//! `sync`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use skilltree_library::{Machine, Place, project_around};
use skilltree_model::{Agent, Error, Name, Result, SkillId, SkillRef, SyncReport, SyncRequest, SyncedCopy, count_of};

use super::connect::parse_any_agent;
use crate::Output;
use crate::backend::Local;
use crate::render::table;

#[derive(Debug, Args)]
pub struct SyncArguments {
    /// claude-code, codex, or any other that `agents --all` lists [default: those in the lock file, else those on this machine]
    #[arg(long = "agent", value_name = "AGENT", value_parser = parse_any_agent, value_delimiter = ',')]
    agents: Vec<Agent>,
    /// Use this project's folders and its skilltree.lock [default: the global ones]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Lock this skill, at its current revision or the given one
    #[arg(long = "skill", value_name = "ID[@REV]", value_delimiter = ',')]
    skills: Vec<SkillRef>,
    /// Lock this profile's skills as they are now, and drop those that it no longer has
    #[arg(long, value_name = "NAME")]
    profile: Option<Name>,
    /// Move every locked skill to its current revision
    #[arg(long)]
    update: bool,
    /// Take this skill out of the lock file, and remove its unedited copies
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    remove: Vec<SkillId>,
    /// Write nothing, and exit 1 if anything would change or has drifted
    #[arg(long)]
    check: bool,
}

pub async fn run(local: &Local, arguments: SyncArguments, output: Output) -> Result<()> {
    let SyncArguments { agents, project, skills, profile, update, remove, check } = arguments;
    let machine = Machine::from_environment()?;
    let place = match project {
        Some(project) => Place::project(&machine, &project)?,
        None => {
            mention_project(&machine, output);
            Place::global(&machine)
        }
    };
    let request = SyncRequest { agents, skills, profile, remove, update, check };
    let report = local.host.installs.sync(&place, &request).await?;
    if let Some(restored) = &report.restored {
        restored.problems.iter().chain(&restored.findings).for_each(|it| output.remark(&format!("problem: {it}")));
        let count = count_of(restored.skill_count(), "locked revision");
        output.remark(&format!("Fetched {count} from the sources in the lock file."));
    }
    output.show(&report, render)?;

    let behind: BTreeSet<_> = report.copies.iter().filter(|copy| copy.newer.is_some()).map(|copy| &copy.id).collect();
    if !behind.is_empty() {
        output.remark(&format!(
            "There is a newer revision of {}. Add `--update` to get it.",
            count_of(behind.len(), "skill")
        ));
    }
    if report.lock_changed && !check {
        output.remark(&format!("Wrote {}.", report.lock_file));
    } else if report.copies.is_empty() {
        output.remark(&format!("{} lists no skill.", report.lock_file));
    }
    let hint = match check {
        true => "run it without `--check`, and follow any advice above",
        false => "follow the advice above; the rest is in sync",
    };
    match report.drifted() {
        0 if check && report.lock_changed => Err(Error::invalid(format!("{} would change", report.lock_file), hint)),
        0 => Ok(()),
        drifted => Err(Error::invalid(format!("{} out of sync", count_of(drifted, "folder")), hint)),
    }
}

/// A project's lock file is used only when asked for, since the project may be a stranger's.
fn mention_project(machine: &Machine, output: Output) {
    let here = std::env::current_dir().ok().and_then(|folder| Place::project(machine, project_around(&folder)).ok());
    if let Some(project) = here.filter(|place| place.lock_file().exists()).and_then(|place| place.project) {
        output.remark(&format!("Using the global folders. For this project's, add `--project {}`.", project.display()));
    }
}

pub fn render(report: &SyncReport) -> String {
    render_copies(&report.copies)
}

pub fn render_copies(copies: &[SyncedCopy]) -> String {
    let name = |copy: &SyncedCopy| format!("{}@{}", copy.id, copy.revision.short());
    let row = |copy: &SyncedCopy| [copy.state.to_string(), name(copy), copy.path.clone().unwrap_or_default()];
    let advice = copies.iter().filter_map(|copy| {
        let command = copy.command.as_ref().map(|command| format!("\n  {command}")).unwrap_or_default();
        Some(format!("\n\n{}: {}{command}", copy.path.clone().unwrap_or_else(|| name(copy)), copy.advice.as_ref()?))
    });
    table(copies.iter().map(row)) + &advice.collect::<String>()
}
