//! `workflow generate`.

use std::path::PathBuf;

use clap::Args;
use skilltree_library::{Caller, GenerateRequest, Machine, Place};
use skilltree_model::workflow::{Generation, Tool};
use skilltree_model::{Error, Result, SkillId, count_of};

use crate::Output;
use crate::agents::render_sync;
use crate::backend::Local;

#[derive(Debug, Args)]
pub struct GenerateArguments {
    /// The workflow's name
    name: SkillId,
    /// Write to this project's folders [default: the workflow's own project, else the global folders]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// claude, codex or cursor [default: each that has a step]
    #[arg(long = "tool", value_name = "TOOL", value_parser = parse_tool, value_delimiter = ',')]
    tools: Vec<Tool>,
    /// Print the files and where they would go, and write nothing
    #[arg(long, visible_alias = "preview")]
    dry_run: bool,
}

pub async fn run(local: &Local, arguments: GenerateArguments, output: Output) -> Result<()> {
    let GenerateArguments { name, project, tools, dry_run } = arguments;
    let (owner, machine) = (&Caller::owner(), Machine::from_environment()?);
    let own_project = local.library.workflows.workflow(owner, &name.clone().into()).await?.summary.project;
    let place = match project.or(own_project.map(PathBuf::from)) {
        Some(project) => Place::project(&machine, &project)?,
        None => Place::global(&machine),
    };
    let request = GenerateRequest { name, tools, base: None, dry_run };
    let generation = local.host.installs.generate_workflow(&place, &request).await?;
    output.show(&generation, render)?;
    if dry_run {
        output.remark("Nothing was written.");
        return Ok(());
    }
    match generation.report.drifted() {
        0 => Ok(()),
        kept => Err(Error::invalid(
            format!("{} could not be written", count_of(kept, "folder")),
            "follow the advice above, then generate again; the rest is in place",
        )),
    }
}

fn parse_tool(name: &str) -> Result<Tool, String> {
    Tool::of_agent(name).map_err(|_| "use one of: claude, codex, cursor".to_owned())
}

fn render(Generation { files, report, dry_run, .. }: &Generation) -> String {
    match dry_run {
        true => {
            format!("==> SKILL.md\n{}\n==> workflow.json\n{}\n{}", files.instructions, files.json, render_sync(report))
        }
        false => render_sync(report),
    }
}
