//! The tasks around a release. `cargo xtask` runs them, in the top folder of the checkout.

mod dist;
mod fixtures;
mod notices;
mod public;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
enum Task {
    CheckPublic,
    Dist(dist::Arguments),
    Fixtures {
        #[arg(long)]
        binary: PathBuf,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::CheckPublic => public::check(),
        Task::Dist(arguments) => dist::pack(arguments),
        Task::Fixtures { binary } => fixtures::make(&std::path::absolute(binary)?),
    }
}

/// What a program prints, if it succeeds.
fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed ({})", output.status);
    Ok(output.stdout)
}
