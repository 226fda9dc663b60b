//! How problems and limits are worded.

use skilltree_model::{Error, Problem, count_of, limits, shorten};

/// A problem that is safe to print and to store, though strangers chose the names in it.
pub(crate) fn problem(path: &str, message: &str) -> Problem {
    let printable = |text: &str| text.replace(char::is_control, "\u{fffd}");
    Problem { path: printable(path), message: printable(message) }
}

/// Reports that nothing at this path was imported, with the cause and the next step.
pub(crate) fn refusal(path: &str, error: &Error) -> Problem {
    problem(path, &format!("not imported: {error}; {}", error.hint()))
}

pub(crate) fn too_deep(path: &str) -> Error {
    Error::too_large(format!("the depth of `{}`", shorten(path, 200)), count_of(limits::FOLDER_DEPTH, "folder"))
}

pub(crate) fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", bytes >> 20)
}
