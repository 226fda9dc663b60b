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
/// How the heading of a section that is all disclaimer starts.
const HEADINGS: &[&str] = &[
    "do not use for",
    "do not use this",
    "do not use when",
    "don't use for",
    "don't use this",
    "don't use when",
    "not for ",
    "out of scope",
    "when not to use",
];
/// In bytes.
const BODY_LEAD: usize = 600;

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

/// A skill's body without the disclaimers at its start, and without sections such as "When not to use".
///
/// Further down, "do not use" is advice about the skill's own subject.
pub fn body_without_disclaimers(body: &str) -> String {
    let mut kept = String::with_capacity(body.len());
    let (mut skipped_level, mut is_in_code) = (None, false);
    for line in body.split_inclusive('\n') {
        let trimmed = line.trim_start();
        is_in_code ^= trimmed.starts_with("```") || trimmed.starts_with("~~~");
        let title = trimmed.trim_start_matches('#');
        let level = trimmed.len() - title.len();
        if level > 0 && title.starts_with(' ') && !is_in_code && skipped_level.is_none_or(|skipped| level <= skipped) {
            let title = title.trim_start_matches(|c: char| !c.is_alphabetic()).to_ascii_lowercase();
            skipped_level = HEADINGS.iter().any(|heading| title.starts_with(heading)).then_some(level);
        }
        match skipped_level {
            None if kept.len() < BODY_LEAD => kept += &without_disclaimers(line),
            None => kept += line,
            Some(_) => {}
        }
    }
    kept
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

    #[test]
    fn a_body_loses_the_section_on_what_it_is_not_for() {
        let body = "Cuts video. Not for speech.\n## When NOT to use\n- Subtitles\n### Audio\nNo.\n## Steps\nCut.\n";
        assert_eq!(body_without_disclaimers(body), "Cuts video. \n## Steps\nCut.\n");
    }
}
