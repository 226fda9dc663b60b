//! The parts of a description that say what its skill is not for. Their words must not attract a task.

use std::borrow::Cow;

/// Each starts a disclaimer where it starts a clause.
const OPENINGS: &[&str] = &[
    "avoid for",
    "avoid using",
    "do not activate",
    "do not invoke",
    "do not load",
    "do not trigger",
    "do not use",
    "does not apply",
    "does not cover",
    "does not handle",
    "don't trigger",
    "don't use",
    "don’t trigger",
    "don’t use",
    "never use",
    "not designed for",
    "not for",
    "not intended",
    "not meant for",
    "not suitable",
    "not to be used",
    "not when",
    "out of scope",
    "should not be used",
    "should not trigger",
    "skip for",
    "skip if",
    "skip when",
    "when not to use",
];
/// These need no clause of their own, since Chinese has no spaces to tell one by.
const CHINESE_OPENINGS: &[&str] = &["不适用于", "不用于", "不要用于"];
/// What may stand between the start of a clause and an opening.
const LEAD_INS: &[&str] = &["but", "and", "it is", "it", "this is", "this skill is", "this skill"];
/// After a semicolon, these go back to what the skill is for.
const RESUMPTIONS: &[&str] = &["use for", "use it", "use this", "use when", "trigger"];

/// The text without its disclaimers, each of which runs to the end of its sentence.
pub fn without_disclaimers(text: &str) -> Cow<'_, str> {
    let lower = text.to_ascii_lowercase();
    let (mut kept, mut from) = (String::new(), 0);
    while let Some(start) = next_opening(&lower, from) {
        kept += &text[from..start];
        let is_aside = text[..start].trim_end().ends_with('(');
        from = end_of_disclaimer(text, &lower, start, is_aside);
    }
    if from == 0 { Cow::Borrowed(text) } else { Cow::Owned(kept + &text[from..]) }
}

fn next_opening(lower: &str, from: usize) -> Option<usize> {
    let starts_clause = |at: usize| {
        let ends_clause = |before: &str| !before.trim_end().ends_with(char::is_alphanumeric);
        let before = lower[..at].trim_end();
        let is_led_in =
            |lead: &&str| before.strip_suffix(*lead).is_some_and(|rest| ends_clause(rest) || *lead == "but");
        ends_clause(before) || (before.len() < at && LEAD_INS.iter().any(is_led_in))
    };
    let opens = |at: usize, opening: &&str| {
        lower[at..].strip_prefix(*opening).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    lower[from..].char_indices().map(|(offset, first)| (from + offset, first)).find_map(|(at, first)| {
        let is_opening = match first {
            '不' => CHINESE_OPENINGS.iter().any(|opening| lower[at..].starts_with(opening)),
            _ => first.is_ascii_alphabetic() && starts_clause(at) && OPENINGS.iter().any(|opening| opens(at, opening)),
        };
        is_opening.then_some(at)
    })
}

fn end_of_disclaimer(text: &str, lower: &str, start: usize, is_aside: bool) -> usize {
    let ends = text[start..].char_indices().map(|(offset, mark)| (start + offset, mark)).find(|&(at, mark)| {
        let after = &lower[at + mark.len_utf8()..];
        match mark {
            '.' => after.starts_with(' ') && !["e.g", "i.e", " vs"].iter().any(|short| lower[..at].ends_with(short)),
            ';' => RESUMPTIONS.iter().any(|words| after.trim_start().starts_with(words)),
            ')' => is_aside,
            mark => matches!(mark, '。' | '\n'),
        }
    });
    ends.map_or(text.len(), |(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disclaimer_runs_from_its_clause_to_the_end_of_its_sentence() {
        for (text, kept) in [
            ("Cuts video. Not for speech, e.g. subtitles. Fast.", "Cuts video. . Fast."),
            ("Cuts video. DO NOT USE FOR: .NET apps; audio (use mixer).", "Cuts video. "),
            ("Cuts video (not for audio) and joins it", "Cuts video () and joins it"),
            ("Don't use when live; use for files", "; use for files"),
            ("Good for video but not for audio", "Good for video but "),
            ("剪辑视频，不适用于音频。很快", "剪辑视频，。很快"),
        ] {
            assert_eq!(without_disclaimers(text), kept);
        }
        for text in ["Finds teams that do not use linters.", "Not formatted? Fix it.", "Ties a knot for sailing."] {
            assert_eq!(without_disclaimers(text), text);
        }
    }
}
