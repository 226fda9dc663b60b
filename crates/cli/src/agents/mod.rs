//! The commands that set agents up and install skills in their folders.

mod connect;
mod conversation;
mod directory;
mod hook;
mod install;
mod setup;
mod status;
mod sync;
mod team_status;

use clap::Subcommand;
use skilltree_model::{Availability, Result};

pub use self::hook::answer_prompt_hook;
pub use self::setup::SetupArguments;
pub use self::status::render_context;
pub use self::sync::{render as render_sync, render_copies};
use crate::Output;
use crate::backend::Backend;

#[derive(Debug, Subcommand)]
pub enum AgentCommand {
    /// Show each agent's connection, skills and context, and what waits for you
    Status,
    /// Put skills in agents' own lists, importing a source first
    #[command(alias = "add")]
    Install(install::InstallArguments),
    /// Take skills out of agents' own lists, so that they are on demand
    Uninstall(install::InstallArguments),
    /// Connect one agent to this library, and leave its skills as they are
    Connect(connect::ConnectArguments),
    /// Install skills in agents' own folders, at the revisions in a lock file
    Sync(sync::SyncArguments),
    /// List the agents that skills can be installed for, or name another folder
    Agents(directory::DirectoryArguments),
    /// Suggest skills for the prompt on standard input; `setup` has the agents run this
    #[command(hide = true)]
    PromptHook(hook::HookArguments),
}

pub async fn run(backend: &impl Backend, command: AgentCommand, output: Output) -> Result<()> {
    match command {
        AgentCommand::Status => status::run(backend, output).await,
        AgentCommand::Install(arguments) => install::run(backend, arguments, Availability::Installed, output).await,
        AgentCommand::Uninstall(arguments) => install::run(backend, arguments, Availability::OnDemand, output).await,
        AgentCommand::Connect(arguments) => connect::run(backend.own().await?, arguments, output).await,
        AgentCommand::Sync(arguments) => sync::run(backend.own().await?, arguments, output).await,
        AgentCommand::Agents(arguments) => directory::run(arguments, output),
        AgentCommand::PromptHook(_) => unreachable!("the hook is answered before any library is opened"),
    }
}
