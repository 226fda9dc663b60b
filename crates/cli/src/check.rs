//! Commands.

use clap::Subcommand;
use skilltree_library::Library;
use skilltree_model::Result;

use crate::Output;

#[derive(Debug, Subcommand)]
pub enum CheckCommand {}

pub async fn run(_library: &Library, command: CheckCommand, _output: Output) -> Result<()> {
    match command {}
}
