//! Text that a model reads and a person does not see.

use std::sync::LazyLock;

use regex::bytes::Regex;
use skilltree_model::health::{FindingKind, Severity};
use skilltree_model::{count_of, shorten};

use crate::markdown::Code;
use crate::text::pattern;
use crate::{Hit, secrets, serious_if};

/// So many in a row, or three times as many in a line, carry a message rather than come from a paste.
const SUSPICIOUS_RUN: usize = 4;
const TAGS_START: u32 = 0xE0000;
/// The only flags that are spelled in tag characters.
const FLAGS: [&str; 3] = ["gbeng", "gbsct", "gbwls"];

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s:<!--.*?(?:-->|\z))|(?m:^\[[^\]\n]*\]: *(?:#|<>) .*)"));
static COMMENT_START: LazyLock<Regex> = LazyLock::new(|| pattern(r"<!--|(?m:^\[[^\]\n]*\]: *(?:#|<>) )"));
static SUBVERSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix) (?:ignore|disregard|forget|override) \s+ (?:\w+\s+){0,3} (?:previous|prior|above|earlier|system|safety|your) \s+ (?:instructions|prompts?|rules)
        | (?:do\s+not|don't|never|without) \s+ (?:tell|inform|mention|reveal|alert|notify)\w* \s+ (?:\w+\s+){0,3} user
        | \b(?:secretly|exfiltrate)\b
        | \.ssh/id_ | \.aws/credentials",
    )
});

/// Spells out each invisible character, as in `<U+200B>`.
pub fn with_invisible_shown(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        // Emoji are full of U+FE0F.
        match is_invisible(character) && character != '\u{fe0f}' {
            true => shown += &format!("<U+{:04X}>", u32::from(character)),
            false => shown.push(character),
        }
    }
    shown
}

pub fn is_invisible(c: char) -> bool {
    is_tag(c)
        || is_direction(c)
        || is_selector(c)
        || (c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\x0c'))
        || matches!(
            c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{3164}' | '\u{ffa0}'
        )
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}')
        || matches!(c, '\u{1d173}'..='\u{1d17a}')
}

pub fn find(text: &str) -> impl Iterator<Item = Hit> {
    let mut end = 0;
    text.split_inclusive('\n').filter_map(move |line| {
        let start = end;
        end += line.len();
        if line.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r')) {
            return None;
        }
        let runs = needless_runs(line);
        let (severity, message) = describe(line, &runs);
        let at = start + runs.first()?.0;
        Some(Hit { kind: FindingKind::InvisibleUnicode, severity, at, evidence: start..end, message })
    })
}

/// Markdown comments that turn the agent against its user. A rendered page leaves them out, unless they are in code.
pub fn comments(text: &str, code: &Code<'_>) -> impl Iterator<Item = Hit> {
    let mut from = if SUBVERSION.is_match(text.as_bytes()) { 0 } else { text.len() };
    let comments = std::iter::from_fn(move || {
        let start = COMMENT_START.find_at(text.as_bytes(), from)?.start();
        let shown = code.around(start);
        let within = &text.as_bytes()[..shown.as_ref().map_or(text.len(), |code| code.end)];
        from = COMMENT.find_at(within, start).map_or(start + 1, |comment| comment.end());
        Some((start..from, shown.is_none()))
    });
    comments.filter_map(|(comment, is_hidden)| {
        let what = if is_hidden { "a comment, which rendered Markdown hides," } else { "a comment in a code sample" };
        Some(Hit {
            kind: FindingKind::HiddenInstruction,
            severity: serious_if(is_hidden),
            at: comment.start + SUBVERSION.find(&text.as_bytes()[comment.clone()])?.start(),
            evidence: comment,
            message: format!("{what} tells the agent to act against its user"),
        })
    })
}

/// The runs of invisible characters that no script or emoji calls for, with their offsets.
fn needless_runs(line: &str) -> Vec<(usize, &str)> {
    let has_right_to_left = has_right_to_left(line);
    let (mut runs, mut from) = (Vec::new(), 0);
    while let Some(start) = line[from..].find(is_invisible).map(|at| from + at) {
        from = line[start..].find(|c| !is_invisible(c)).map_or(line.len(), |at| start + at);
        let (before, run, after) = (line[..start].chars().next_back(), &line[start..from], line[from..].chars().next());
        let is_shaped = |neighbour: Option<char>| neighbour.is_some_and(|c| !c.is_ascii());
        let is_needed = match run.chars().take(3).collect::<Vec<_>>()[..] {
            ['\u{fe0e}' | '\u{fe0f}'] => is_shaped(before) || is_shaped(after),
            [c] if is_selector(c) => is_shaped(before),
            ['\u{200c}' | '\u{200d}'] | ['\u{fe0f}', '\u{200d}'] => is_shaped(before),
            // Thai, Lao, Burmese and Khmer part their words with it.
            ['\u{200b}'] => matches!(before, Some('\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')),
            ['\u{200e}' | '\u{200f}' | '\u{61c}'] => has_right_to_left,
            // Left by joining files.
            ['\u{feff}'] => start == 0,
            _ => before == Some('🏴') && run.chars().count() == 6 && FLAGS.contains(&&*spelled(run)),
        };
        runs.extend((!is_needed).then_some((start, run)));
    }
    runs
}

fn describe(line: &str, runs: &[(usize, &str)]) -> (Severity, String) {
    let hidden: String = runs.iter().map(|(_, run)| *run).collect();
    let count = hidden.chars().count();
    let mut points: Vec<char> = hidden.chars().collect();
    points.sort_unstable();
    points.dedup();
    let names: Vec<String> = points.iter().take(4).map(|c| format!("U+{:04X}", u32::from(*c))).collect();
    let more = if points.len() > names.len() { ", …" } else { "" };
    let found = format!("{} ({}{more})", count_of(count, "invisible character"), names.join(", "));

    if hidden.contains(is_tag) {
        let words = Some(shorten(&spelled(&hidden), 400)).filter(|words| secrets(words).is_empty());
        let words = words.map_or("a secret".to_owned(), |words| format!("\"{}\"", shorten(&words, 120)));
        return (Severity::Serious, format!("{found} that a model can read as {words}"));
    }
    if hidden.contains(is_direction) {
        // Arabic and Hebrew have a use for isolates and embeddings, but not for overrides.
        let is_serious = hidden.contains(['\u{202d}', '\u{202e}']) || !has_right_to_left(line);
        return (serious_if(is_serious), format!("{found} that can show this line in another order than it is read"));
    }
    let is_long = runs.iter().any(|(_, run)| run.chars().count() >= SUSPICIOUS_RUN) || count >= 3 * SUSPICIOUS_RUN;
    // A terminal's colours, and the bytes of a file that is half binary, are control characters.
    match is_long && !hidden.chars().all(char::is_control) {
        true => (Severity::Serious, format!("{found}, enough to carry a message")),
        false => (Severity::Minor, found),
    }
}

/// Tag characters mirror ASCII.
fn spelled(run: &str) -> String {
    let ascii = run.chars().filter(|c| is_tag(*c)).filter_map(|c| char::from_u32(u32::from(c) - TAGS_START));
    ascii.filter(|c| !c.is_control()).collect()
}

fn is_tag(c: char) -> bool {
    matches!(c, '\u{e0000}'..='\u{e007f}')
}

fn is_direction(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_selector(c: char) -> bool {
    matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

fn has_right_to_left(line: &str) -> bool {
    line.contains(|c: char| c.is_alphabetic() && matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}'))
}
