//! `connect`.

use clap::Args;
use skilltree_library::Machine;
use skilltree_model::{Agent, ConnectRequest, Name, ProfileChoice, Result, SetupChange, SetupStep};

use crate::Output;
use crate::backend::Local;
use crate::render::table;

#[derive(Debug, Args)]
pub struct ConnectArguments {
    /// claude-code, claude-desktop, codex, cursor, vscode or gemini
    #[arg(value_parser = parse_agent)]
    agent: Agent,
    /// Claude Code, Codex or Gemini CLI: also suggest skills with each prompt. With --undo, remove only that
    #[arg(long)]
    hook: bool,
    #[command(flatten)]
    profile: ProfileFlags,
    /// Remove what this command wrote, unless it was edited since
    #[arg(long)]
    undo: bool,
    /// Only say what would change
    #[arg(long)]
    dry_run: bool,
}

impl ConnectArguments {
    pub fn connects(&self) -> bool {
        !self.undo && !self.dry_run
    }
}

#[derive(Debug, Args)]
pub struct ProfileFlags {
    /// The agent gets this profile's skills and permissions [default: the one that it has, else every skill]
    #[arg(long, value_name = "NAME", conflicts_with = "undo")]
    profile: Option<Name>,
    /// The agent no longer keeps to a profile
    #[arg(long, conflicts_with_all = ["undo", "profile"])]
    no_profile: bool,
}

impl From<ProfileFlags> for ProfileChoice {
    fn from(ProfileFlags { profile, no_profile }: ProfileFlags) -> Self {
        profile.map_or(if no_profile { Self::Drop } else { Self::Keep }, Self::Use)
    }
}

pub fn parse_agent(name: &str) -> Result<Agent, String> {
    Agent::named(name).map_err(|error| error.with_hint())
}

pub fn parse_any_agent(name: &str) -> Result<Agent, String> {
    Agent::any(name).map_err(|error| error.with_hint())
}

pub async fn run(local: &Local, arguments: ConnectArguments, output: Output) -> Result<()> {
    let ConnectArguments { agent, hook, profile, undo, dry_run } = arguments;
    let request = ConnectRequest { agent, profile: profile.into(), hook, undo, dry_run };
    let report = local.host.installs.connect(&Machine::from_environment()?, &request).await?;
    output.show(&report, |report| render_steps(&report.steps))?;
    let changed = report.steps.iter().any(SetupStep::changes_something);
    let agent = agent.label();
    output.remark(&match (changed, undo) {
        (true, _) if dry_run => "This was a dry run: nothing was changed.".to_owned(),
        (true, true) => format!("Restart {agent} for this to take effect."),
        (true, false) => format!("{agent} is set up. Restart it to use the library; `--undo` takes this back."),
        (false, true) => format!("There was nothing to remove from {agent}."),
        (false, false) => format!("{agent} was set up already."),
    });
    report.notes.iter().for_each(|note| output.remark(note));
    Ok(())
}

pub fn render_steps(steps: &[SetupStep]) -> String {
    table(steps.iter().map(|SetupStep { part, change, path }| {
        let reason = if *change == SetupChange::Kept { " (someone else wrote or edited it)" } else { "" };
        [change.to_string(), part.label().to_owned(), format!("{path}{reason}")]
    }))
}
