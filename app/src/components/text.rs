//! The library's messages, as a page shows them.

use leptos::prelude::*;

use crate::error::PageError;

const REVISION_DIGITS: usize = 64;
const SHORT_REVISION_DIGITS: usize = 7;

/// A message as a sentence, with its names and commands as code.
pub fn message(text: &str) -> Vec<AnyView> {
    with_code(&sentence(text))
}

/// Why something was refused, beside the field that it is about.
pub fn refusal(error: impl Into<PageError>) -> AnyView {
    view! { <p class="form-error" role="alert">{message(&error.into().to_string())}</p> }.into_any()
}

/// Messages put names and commands between backticks, as a terminal wants them.
pub fn with_code(text: &str) -> Vec<AnyView> {
    // Every other part lay between backticks, unless a stray one was quoted.
    let parts = if text.matches('`').count().is_multiple_of(2) { usize::MAX } else { 1 };
    let part = |(place, part): (usize, &str)| match place % 2 {
        0 => with_short_revisions(part).into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    text.splitn(parts, '`').enumerate().filter(|(_, part)| !part.is_empty()).map(part).collect()
}

/// Errors are worded for the middle of a line. One that starts with a path or an id keeps its spelling.
pub fn sentence(text: &str) -> String {
    let mut text = text.trim().to_owned();
    let first_word = text.split(' ').next().unwrap_or_default().trim_end_matches([',', ':', ';']);
    if !first_word.is_empty() && first_word.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '\'') {
        text[..1].make_ascii_uppercase();
    }
    if text.ends_with(['.', '?', '!']) { text } else { text + "." }
}

fn with_short_revisions(text: &str) -> String {
    let is_break = |letter: char| !letter.is_ascii_alphanumeric();
    let shorten = |piece: &str| {
        let word = piece.trim_end_matches(is_break);
        let is_revision = word.len() == REVISION_DIGITS && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_revision { [&word[..SHORT_REVISION_DIGITS], &piece[word.len()..]].concat() } else { piece.to_owned() }
    };
    text.split_inclusive(is_break).map(shorten).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_word_is_capitalized() {
        for (text, expected) in [
            ("there is no skill", "There is no skill."),
            ("scripts/run.sh is missing", "scripts/run.sh is missing."),
            ("plan-trip is held", "plan-trip is held."),
            ("éclair is missing.", "éclair is missing."),
        ] {
            assert_eq!(sentence(text), expected);
        }
    }

    #[test]
    fn a_revision_is_shortened() {
        let revision = "0123456789abcdef".repeat(4);
        assert_eq!(with_short_revisions(&format!("at {revision}, “now”")), "at 0123456, “now”");
    }
}
