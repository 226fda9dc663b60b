//! `connect`.

use clap::Args;
use skilltree_library::{Caller, Library, Machine};
use skilltree_model::{Agent, ConnectReport, ConnectRequest, Name, Result, SetupChange, SetupPart, SetupStep};

use crate::Output;
use crate::render::table;

#[derive(Debug, Args)]
pub struct ConnectArguments {
    /// claude-code, claude-desktop, codex, cursor, vscode or gemini
    #[arg(value_parser = parse_agent)]
    agent: Agent,
    /// Claude Code: also suggest the matching skill with each prompt. With --undo, remove only that
    #[arg(long)]
    hook: bool,
    /// The agent gets this profile's skills and permissions [default: read every skill]
    #[arg(long, value_name = "NAME", conflicts_with = "undo")]
    profile: Option<Name>,
    /// Remove what this command wrote, unless it was edited since
    #[arg(long)]
    undo: bool,
    /// Only say what would change
    #[arg(long)]
    dry_run: bool,
}

pub fn parse_agent(name: &str) -> Result<Agent, String> {
    Agent::named(name).map_err(|error| error.with_hint())
}

pub async fn run(library: &Library, arguments: ConnectArguments, output: Output) -> Result<()> {
    let ConnectArguments { agent, hook, profile, undo, dry_run } = arguments;
    let request = ConnectRequest { agent, profile, hook, undo, dry_run };
    let report = library.connect(&Caller::owner(), &Machine::from_environment()?, &request).await?;
    output.show(&report, render)?;
    let changed = report.steps.iter().any(|step| !matches!(step.change, SetupChange::Unchanged | SetupChange::Kept));
    let agent = agent.label();
    output.remark(&match (changed, undo) {
        (true, _) if dry_run => "This was a dry run: nothing was changed.".to_owned(),
        (true, true) => format!("Restart {agent} for this to take effect."),
        (true, false) => format!("{agent} is set up. Restart it to use the library; `--undo` takes this back."),
        (false, true) => format!("There was nothing to remove from {agent}."),
        (false, false) => format!("{agent} was set up already."),
    });
    if !undo && std::env::var_os("SKILL_TREE_DATABASE_URL").is_some() {
        output.remark("Put SKILL_TREE_DATABASE_URL in the data folder's .env too, or the agent may not get it.");
    }
    Ok(())
}

fn render(report: &ConnectReport) -> String {
    table(report.steps.iter().map(|SetupStep { part, change, path }| {
        let part = match part {
            SetupPart::Server => "MCP server",
            SetupPart::Skill => "bootstrap skill",
            SetupPart::Hook => "prompt hook",
        };
        let reason = if *change == SetupChange::Kept { " (someone else wrote or edited it)" } else { "" };
        [change.to_string(), part.to_owned(), format!("{path}{reason}")]
    }))
}
