//! `agents`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;
use skilltree_library::Machine;
use skilltree_model::{Agent, AgentFolders, Result};

use super::connect::parse_any_agent;
use crate::Output;
use crate::render::table;

#[derive(Debug, Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct DirectoryArguments {
    /// Also list the agents that are not on this machine
    #[arg(long)]
    all: bool,
    #[command(subcommand)]
    change: Option<Change>,
}

#[derive(Debug, Subcommand)]
enum Change {
    /// Give a name to any other folder of skills, for `install --agent`, `sync` and `scan`
    Add {
        /// Lowercase letters, digits and hyphens
        #[arg(value_parser = parse_any_agent)]
        name: Agent,
        /// The folder in which it looks for your skills
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Where it looks within a project, such as .my-agent/skills
        #[arg(long, value_name = "PATH")]
        in_project: Option<PathBuf>,
    },
    /// Forget a name that you gave; its folder stays as it is
    Remove {
        /// The name
        #[arg(value_parser = parse_any_agent)]
        name: Agent,
    },
}

pub fn run(DirectoryArguments { all, change }: DirectoryArguments, output: Output) -> Result<()> {
    let machine = Machine::from_environment()?;
    match change {
        Some(Change::Add { name, folder, in_project }) => {
            machine.add_agent(name, &folder, in_project.as_deref())?;
            output.show(&json!({ "agent": name }), |_| {
                format!("`skilltree install ID --agent {name}` now installs there.")
            })
        }
        Some(Change::Remove { name }) => {
            machine.remove_agent(name)?;
            output.show(&json!({ "agent": name }), |_| format!("Forgot {name}."))
        }
        None => {
            let (used, mut agents) = (machine.agents(), machine.directory()?);
            agents.iter_mut().for_each(|it| it.found |= used.contains(&it.agent));
            let known = agents.len();
            agents.retain(|it| all || it.found);
            output.show(&agents, |agents| table(agents.iter().map(row)))?;
            if !all {
                output.remark(&format!(
                    "{} of {known} known agents are on this machine. `--all` lists the others.",
                    agents.len()
                ));
            }
            Ok(())
        }
    }
}

fn row(folders: &AgentFolders) -> [String; 3] {
    let shown = |path: &Option<PathBuf>| path.as_ref().map_or("none".to_owned(), |path| path.display().to_string());
    [folders.agent.to_string(), shown(&folders.global), format!("in a project: {}", shown(&folders.project))]
}
