//! Running one of a skill's scripts.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{BundlePath, Error, Result, count_of, limits};

/// How much of each of a script's two streams is kept, so that both fit on one page.
pub const SCRIPT_OUTPUT_BYTES: usize = 10_000;
pub const SCRIPT_DEFAULT_SECONDS: u64 = 30;
pub const SCRIPT_MOST_SECONDS: u64 = 300;
const MOST_ARGUMENTS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptCall {
    pub path: BundlePath,
    pub arguments: Vec<String>,
    /// Its standard input.
    pub input: String,
    pub time_limit: Duration,
}

impl ScriptCall {
    pub fn check(&self) -> Result<()> {
        if !(1..=SCRIPT_MOST_SECONDS).contains(&self.time_limit.as_secs()) {
            let cause = format!("a script cannot be given {} seconds", self.time_limit.as_secs());
            return Err(Error::invalid(cause, format!("give it 1 to {SCRIPT_MOST_SECONDS}")));
        }
        if self.arguments.len() > MOST_ARGUMENTS {
            return Err(Error::too_large("the list of arguments", count_of(MOST_ARGUMENTS, "argument")));
        }
        if self.arguments.iter().flat_map(|argument| argument.chars()).nth(limits::TASK_CHARS).is_some() {
            return Err(Error::too_large("the list of arguments", count_of(limits::TASK_CHARS, "character")));
        }
        if self.arguments.iter().any(|argument| argument.contains('\0')) {
            return Err(Error::invalid("an argument holds a NUL character", "send such data as standard input"));
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ScriptRun {
    #[serde(flatten)]
    pub end: ScriptEnd,
    pub stdout: String,
    pub stderr: String,
    /// Whether either stream was cut.
    pub truncated: bool,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScriptEnd {
    /// None if a signal or the time limit ended it.
    pub exit_code: Option<i32>,
    pub timed_out: bool,
    pub sandboxed: bool,
    pub duration_ms: u64,
}

impl ScriptEnd {
    pub fn in_words(&self) -> String {
        let end = match self.exit_code {
            Some(code) => format!("exit {code}"),
            None if self.timed_out => "out of time".to_owned(),
            None => "ended by a signal".to_owned(),
        };
        if self.sandboxed { end } else { format!("{end}, with no sandbox") }
    }
}
