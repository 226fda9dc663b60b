//! The commands that set agents up and install skills in their folders.

mod connect;
mod hook;
mod sync;

use clap::Subcommand;
use skilltree_library::Library;
use skilltree_model::Result;

pub use self::sync::render as render_sync;
use crate::Output;

#[derive(Debug, Subcommand)]
pub enum AgentCommand {
    /// Set an agent up to use this library, keeping the rest of its configuration
    Connect(connect::ConnectArguments),
    /// Install skills in agents' own folders, at the revisions in a lock file
    Sync(sync::SyncArguments),
    /// Suggest a skill for the prompt on standard input; `connect --hook` has Claude Code run this
    #[command(hide = true)]
    PromptHook(hook::HookArguments),
}

pub async fn run(library: &Library, command: AgentCommand, output: Output) -> Result<()> {
    match command {
        AgentCommand::Connect(arguments) => connect::run(library, arguments, output).await,
        AgentCommand::Sync(arguments) => sync::run(library, arguments, output).await,
        AgentCommand::PromptHook(arguments) => {
            hook::suggest(library, &arguments).await;
            Ok(())
        }
    }
}
