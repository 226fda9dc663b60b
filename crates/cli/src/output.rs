//! Results go to stdout, everything else to stderr.

use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::Serialize;
use skilltree_model::health::TriggerResult;
use skilltree_model::{Error, Result};

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a result as JSON or, for a person, as `render` words it.
    pub fn show<T: Serialize>(self, result: &T, render: impl FnOnce(&T) -> String) -> Result<()> {
        let mut text = match self.json {
            true => serde_json::to_string(result).expect("results are plain data with text keys"),
            false => printable(&render(result)),
        };
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        match std::io::stdout().lock().write_all(text.as_bytes()) {
            // A reader such as `head` has seen enough.
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
                Err(Error::file(Path::new("standard output"), cause))
            }
            _ => Ok(()),
        }
    }

    /// The results of a command that takes one id or several. In JSON, the result for a single id stands alone.
    pub fn show_each<T: Serialize>(self, results: &[T], render: impl Fn(&T) -> String) -> Result<()> {
        match results {
            [single] => self.show(single, render),
            _ => self.show(&results, |results| results.iter().map(render).collect::<Vec<_>>().join("\n")),
        }
    }

    /// Tells a person something that JSON would have told in the result.
    pub fn remark(self, text: &str) {
        if !self.json {
            tell(text);
        }
    }
}

/// On stderr even with `--json`, since it is no part of the result.
pub fn warn_of_test(result: &TriggerResult) {
    Output { json: false }.remark(&format!("warning: a trigger test fails: {result}"));
}

/// One line of JSON, for a client on the other end of standard output.
pub fn print_message(message: &impl Serialize) {
    Output { json: true }.show(message, |_| String::new()).inspect_err(report_error).ok();
}

pub fn report_error(error: &Error) {
    tell(&format!("error: {error}\nhint: {}", error.hint()));
}

/// Standard error may be closed, or a file on a full disk, and neither is a reason to panic.
fn tell(text: &str) {
    writeln!(std::io::stderr(), "{}", printable(text)).ok();
}

/// Skills are strangers' text, and must not be able to send commands to a terminal.
fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}
