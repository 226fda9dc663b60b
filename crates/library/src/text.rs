//! Checking the text that people and agents type, before it is stored or routed.

use skilltree_model::{Error, Result, count_of, limits};

const MESSAGE_CHARS: usize = 1_000;

/// Someone's text as one line that any database and terminal takes. Too long a one is refused, not cut.
pub fn one_line(text: &str, what: &str, most_characters: usize) -> Result<String> {
    match text.chars().nth(most_characters) {
        Some(_) => Err(Error::too_large(what, count_of(most_characters, "character"))),
        None => Ok(text.replace(char::is_control, " ").trim().to_owned()),
    }
}

pub fn checked_message(message: &str) -> Result<String> {
    one_line(message, "the message", MESSAGE_CHARS)
}

/// The task without the space around it, if it is one that can be routed.
pub fn checked_task(task: &str) -> Result<&str> {
    let task = task.trim();
    if task.is_empty() {
        return Err(Error::invalid("the task is empty", "say in a sentence what needs doing"));
    }
    check_length(task).map(|()| task)
}

pub fn check_length(task: &str) -> Result<()> {
    match task.chars().nth(limits::TASK_CHARS) {
        Some(_) => Err(Error::too_large("the task", "32,000 characters")),
        None => Ok(()),
    }
}

/// PostgreSQL's text cannot hold NUL, and forms send line breaks as CR LF.
pub fn storable(text: &str) -> String {
    text.replace('\0', " ").replace("\r\n", "\n")
}
