//! Asks a person at a terminal before going ahead.

use std::io::{IsTerminal, stderr, stdin, stdout};
use std::path::Path;

use skilltree_model::{Error, Result};

use crate::Output;

pub fn can_ask(output: Output) -> bool {
    !output.json && stdin().is_terminal() && stdout().is_terminal() && stderr().is_terminal()
}

/// Anything but a yes is a no.
pub fn confirm(question: &str) -> Result<bool> {
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    stdin().read_line(&mut answer).map_err(|cause| Error::file(Path::new("standard input"), cause))?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
