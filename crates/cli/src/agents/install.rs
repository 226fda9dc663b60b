//! `install` and `uninstall`.

use std::path::{Path, PathBuf};

use clap::Args;
use skilltree_library::{ImportOptions, Machine, Place};
use skilltree_model::operations::ListSkills;
use skilltree_model::{
    Agent, Availability, CopyState, Error, InstallReport, InstallRequest, MovedOriginal, Result, SkillRef, SkillState,
    count_of,
};

use super::connect::parse_any_agent;
use super::sync::render_copies;
use crate::Output;
use crate::backend::Backend;
use crate::progress::Progress;
use crate::question::{can_ask, confirm};
use crate::render::{some_of, table};
use crate::revisions::history;
use crate::sources::SkillChoice;

#[derive(Debug, Args)]
pub struct InstallArguments {
    /// Skills' ids, each with a revision if you like. For install, also anything that `import` takes
    #[arg(value_name = "ID[@REV]|SOURCE", required_unless_present_any = ["all", "category"])]
    skills: Vec<String>,
    #[command(flatten)]
    choice: SkillChoice,
    /// Every skill in the library
    #[arg(long, conflicts_with = "category")]
    all: bool,
    /// Every skill in this category
    #[arg(long)]
    category: Option<String>,
    /// claude-code, codex, or any other that `agents --all` lists [default: those on this machine]
    #[arg(long = "agent", value_name = "AGENT", value_parser = parse_any_agent, value_delimiter = ',')]
    agents: Vec<Agent>,
    /// Use this project's folders and its skilltree.lock [default: the global ones]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,
    /// Only say what would change
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(backend: &impl Backend, arguments: InstallArguments, to: Availability, output: Output) -> Result<()> {
    let (local, machine) = (backend.own().await?, Machine::from_environment()?);
    let place = arguments.project.as_ref().map_or(Ok(Place::global(&machine)), |it| Place::project(&machine, it))?;
    let skills = chosen(backend, &arguments, &place, to, output).await?;
    let mut request = InstallRequest { skills, agents: arguments.agents, dry_run: true };
    if arguments.dry_run || (!arguments.yes && can_ask(output)) {
        let plan = local.host.installs.move_skills(&place, &request, to).await?;
        if arguments.dry_run {
            output.show(&plan, render)?;
            output.remark("This was a dry run: nothing was changed.");
            return Ok(());
        }
        if changes_something(&plan) {
            output.show(&plan, render)?;
            if !confirm("Go ahead?")? {
                return Ok(());
            }
        }
    }
    request.dry_run = false;
    let report = local.host.installs.move_skills(&place, &request, to).await?;
    output.show(&report, render)?;
    output.remark(match changes_something(&report) {
        true => "Agents see this when they next start.",
        false => "Nothing was changed.",
    });
    let stuck = report.originals.iter().filter(|it| it.advice.is_some()).count()
        + report.copies.iter().filter(|copy| copy.state.is_drift()).count();
    match stuck {
        0 => Ok(()),
        _ => Err(Error::invalid(
            format!("{} could not be changed", count_of(stuck, "folder")),
            "follow the advice above",
        )),
    }
}

/// Whatever is no skill's id is taken for a source, and imported.
async fn chosen(
    backend: &impl Backend,
    arguments: &InstallArguments,
    place: &Place,
    to: Availability,
    output: Output,
) -> Result<Vec<SkillRef>> {
    let (local, mut skills, mut sources) = (backend.own().await?, Vec::new(), Vec::new());
    for typed in &arguments.skills {
        match typed.parse::<SkillRef>() {
            named if to == Availability::OnDemand => skills.push(named?),
            Ok(skill) if !Path::new(typed).exists() || history(backend, skill.id.clone()).await.is_ok() => {
                skills.push(skill)
            }
            _ => sources.push(PathBuf::from(typed)),
        }
    }
    if sources.is_empty() && arguments.choice.is_given() {
        return Err(Error::invalid("`--skill` chooses among the skills of a source", "give a skill's id without it"));
    }
    if !sources.is_empty() {
        backend.local()?;
        let options = ImportOptions { dry_run: arguments.dry_run, ..ImportOptions::default() };
        let (options, bar) = (arguments.choice.apply(options, !arguments.yes, output), Progress::new());
        let report = local.host.imports.import(&sources, &options, &|progress| bar.update(progress)).await?;
        drop(bar);
        report
            .problems
            .iter()
            .chain(&report.findings)
            .for_each(|problem| output.remark(&format!("problem: {problem}")));
        if report.skill_count() == 0 {
            return Err(Error::invalid("nothing could be imported", "fix what is listed, and try again"));
        }
        output.remark(&format!(
            "{} {}.",
            if report.applied { "Imported" } else { "Would import and install" },
            report.tally()
        ));
        let held: Vec<_> = local.owner.review.held().await?.into_iter().map(|skill| skill.id).collect();
        let known = report.changed().filter(|_| report.applied).chain(&report.unchanged).chain(&report.conflicts);
        let (held, free): (Vec<_>, Vec<_>) = known.cloned().partition(|id| held.contains(id));
        if !held.is_empty() {
            output.remark(&format!("Not installed until you `skilltree approve` them: {}.", some_of(&held)));
        }
        skills.extend(free.into_iter().map(SkillRef::from));
    }
    if arguments.all || arguments.category.is_some() {
        let query = ListSkills { category: arguments.category.clone(), ..Default::default() };
        let belongs = |project: &String| place.project.as_ref().is_some_and(|here| here.starts_with(project));
        let listed = backend.call(query).await?.skills.into_iter();
        let listed = listed.filter(|skill| backend.server().is_none() || !skill.is_workflow);
        let usable = listed.filter(|it| it.state == SkillState::Active && it.project.as_ref().is_none_or(belongs));
        skills.extend(usable.map(|skill| SkillRef::from(skill.id)));
    }
    Ok(skills)
}

fn changes_something(report: &InstallReport) -> bool {
    let is_left =
        |state| matches!(state, CopyState::Current | CopyState::Edited | CopyState::Blocked | CopyState::Unavailable);
    report.originals.iter().any(|it| it.changed) || report.copies.iter().any(|copy| !is_left(copy.state))
}

fn render(report: &InstallReport) -> String {
    let original = |MovedOriginal { id, agent, state, changed, advice, .. }: &MovedOriginal| {
        let how = match advice {
            Some(advice) => format!("in {}: {advice}", agent.label()),
            None if *changed => format!("in {}, by its settings", agent.label()),
            None => format!("in {} already", agent.label()),
        };
        [state.to_string(), id.to_string(), how]
    };
    [table(report.originals.iter().map(original)), render_copies(&report.copies)].join("\n").trim().to_owned()
}
