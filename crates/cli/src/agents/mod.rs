//! Commands.

use clap::Subcommand;
use skilltree_library::Library;
use skilltree_model::Result;

use crate::Output;

#[derive(Debug, Subcommand)]
pub enum AgentCommand {}

pub async fn run(_library: &Library, command: AgentCommand, _output: Output) -> Result<()> {
    match command {}
}
