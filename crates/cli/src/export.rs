//! `skilltree export`.

use std::path::PathBuf;

use clap::Args;
use skilltree_library::{Exported, ExportedMarketplace};
use skilltree_model::{Error, Name, Problem, Result, count_of};

use crate::Output;
use crate::backend::Local;
use crate::progress::Progress;
use crate::render::{indented, some_of, table};

#[derive(Debug, Args)]
pub struct ExportArguments {
    /// A new or empty folder. A marketplace is also updated in place
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write a plugin marketplace for Claude Code and Codex, with a plugin for each bundle or category
    #[arg(long)]
    marketplace: bool,
    /// With --marketplace: only this profile's skills
    #[arg(long, value_name = "NAME", requires = "marketplace")]
    profile: Option<Name>,
}

pub async fn run(local: &Local, arguments: ExportArguments, output: Output) -> Result<()> {
    let ExportArguments { folder, marketplace, profile } = arguments;
    if marketplace {
        let exported = local.host.installs.export_marketplace(&folder, profile.as_ref()).await?;
        output.show(&exported, render_marketplace)?;
        return failure(&exported.problems, "the rest was written; move or delete what is listed, and export again");
    }
    let progress = Progress::new();
    let exported = local.host.exports.export(&folder, &|step| progress.update(step)).await?;
    drop(progress);
    output.show(&exported, render)?;
    failure(&exported.problems, "the rest was written; `skilltree doctor` checks the library")
}

fn failure(problems: &[Problem], hint: &str) -> Result<()> {
    match problems.len() {
        0 => Ok(()),
        count => Err(Error::invalid(format!("the export has {}", count_of(count, "problem")), hint)),
    }
}

fn render_marketplace(ExportedMarketplace { folder, name, plugins, held, problems }: &ExportedMarketplace) -> String {
    let rows = plugins.iter().map(|(plugin, skills)| [format!("{plugin}@{name}"), count_of(skills.len(), "skill")]);
    let mut lines = vec![format!("The marketplace in {folder} has {}.", count_of(plugins.len(), "plugin"))];
    lines.extend((!plugins.is_empty()).then(|| indented(&table(rows))));
    lines.extend((!held.is_empty()).then(|| format!("Left out, since they are held for review: {}.", some_of(held))));
    lines.extend(problems.iter().map(|problem| format!("problem: {problem}")));
    lines.join("\n")
}

fn render(exported: &Exported) -> String {
    let Exported { folder, skills, held, workflows, archived, left_out, problems } = exported;
    let (skills, workflows) = (count_of(skills.len(), "skill"), count_of(workflows.len(), "workflow"));
    let mut lines = vec![format!("Wrote {skills} and {workflows} to {folder}. `skilltree import` takes that folder.")];
    if !held.is_empty() {
        lines.push(format!("Not reviewed yet, and so in held-for-review: {}.", count_of(held.len(), "skill")));
    }
    let archived = count_of(archived.len(), "archived skill");
    lines.push(format!("Left out: {archived}, {left_out}. `skilltree backup create` keeps those too."));
    lines.extend(problems.iter().map(|problem| format!("problem: {problem}")));
    lines.join("\n")
}
