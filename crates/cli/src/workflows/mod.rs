//! `skilltree workflow`.

use clap::Subcommand;
use skilltree_library::{Caller, Library};
use skilltree_model::Result;

use crate::Output;

#[derive(Debug, Subcommand)]
pub enum WorkflowCommand {}

pub async fn run(library: &Library, command: WorkflowCommand, output: Output) -> Result<()> {
    let owner = &Caller::owner();
    match command {}
}
