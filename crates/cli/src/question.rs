//! Asks a person at a terminal before going ahead.

use std::io::{IsTerminal, stderr, stdin, stdout};
use std::path::Path;

use clap::Args;
use skilltree_model::{Error, Result};

use crate::Output;

/// The flags of a command that shows its plan, and asks before it carries that out.
#[derive(Clone, Copy, Debug, Args)]
pub struct Consent {
    /// Go ahead without asking
    #[arg(long, short)]
    pub yes: bool,
    /// Only show the plan
    #[arg(long)]
    pub dry_run: bool,
}

impl Consent {
    pub fn needs_plan(self) -> bool {
        self.dry_run || !self.yes
    }

    /// Whether to carry out the plan that has just been shown.
    pub fn is_given(self, question: &str, output: Output) -> Result<bool> {
        match (self.dry_run, can_ask(output)) {
            (true, _) => {
                output.remark("\nThis was a dry run: nothing was changed.");
                Ok(false)
            }
            (false, true) => confirm(question),
            (false, false) => Err(Error::invalid(
                "there is no terminal to ask in, so nothing was changed",
                "run it again with `--yes` to carry this plan out",
            )),
        }
    }
}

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
