//! The tasks around a release. `cargo xtask` runs them, in the top folder of the checkout.

mod dist;
mod fixtures;
mod notices;
mod public;

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["check-public"] => public::check(),
        ["dist", "--binary", binary, "--to", folder, "--cargo-about", about] => {
            dist::pack(Path::new(binary), Path::new(folder), Path::new(about))
        }
        ["fixtures", "--binary", binary] => fixtures::make(&std::path::absolute(binary)?),
        _ => bail!("there is no such task; `cargo xtask help` lists them"),
    }
}

/// What a program prints, if it succeeds.
fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed ({})", output.status);
    Ok(output.stdout)
}
