//! A `SKILL.md` as text: its encoding, and where its frontmatter ends.

use std::borrow::Cow;

use skilltree_model::{Error, Result};

/// A `SKILL.md` as text. UTF-8 comes back unchanged, and a UTF-16 byte order mark is honoured.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Ok(Cow::Borrowed(text));
    }
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, _, true) => Err(wrong_encoding()),
    }
}

pub(crate) fn wrong_encoding() -> Error {
    Error::invalid("the encoding of SKILL.md is not UTF-8", "save it as UTF-8")
}

/// The frontmatter without its `---` lines, and the body after it.
///
/// A byte order mark, blank lines and HTML comments may come first. Without frontmatter, the whole text is the body.
pub fn split_frontmatter(text: &str) -> (Option<&str>, &str) {
    match after_opening(text).and_then(|rest| split_at_line(rest, |line| matches!(line, "---" | "..."))) {
        Some((frontmatter, body)) => (Some(frontmatter), body),
        None => (None, text),
    }
}

/// Frontmatter whose closing line was forgotten, taken to end at the first blank line, and the body after it.
pub(crate) fn split_unclosed(text: &str) -> Option<(&str, &str)> {
    let rest = after_opening(text)?;
    Some(split_at_line(rest, str::is_empty).unwrap_or((rest, "")))
}

/// The first paragraph of prose, passing over headings, rules, comments and code.
pub(crate) fn first_paragraph(body: &str) -> String {
    let mut paragraph = Vec::new();
    let mut in_code = false;
    for line in lines(after_banner(body)).map(str::trim) {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        in_code ^= is_fence;
        if !(in_code || is_fence || line.starts_with(['#', '<'])) && line.contains(char::is_alphanumeric) {
            paragraph.push(line);
        } else if !paragraph.is_empty() {
            break;
        }
    }
    paragraph.join(" ")
}

/// Lines with their endings, which may be LF, CR LF or CR, as in YAML and Markdown.
pub(crate) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = match text.find(['\n', '\r']) {
            Some(end) if text[end..].starts_with("\r\n") => end + 2,
            Some(end) => end + 1,
            None => text.len(),
        };
        let (line, rest) = text.split_at(length);
        text = rest;
        (!line.is_empty()).then_some(line)
    })
}

fn after_opening(text: &str) -> Option<&str> {
    let text = after_banner(text);
    let opening = lines(text).next()?;
    (opening.trim_end() == "---").then(|| &text[opening.len()..])
}

fn after_banner(text: &str) -> &str {
    let mut text = text.trim_start_matches('\u{feff}').trim_start();
    while let Some((_, rest)) = text.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
        text = rest.trim_start();
    }
    text
}

fn split_at_line(text: &str, is_divider: impl Fn(&str) -> bool) -> Option<(&str, &str)> {
    let mut start = 0;
    for line in lines(text) {
        if is_divider(line.trim_end()) {
            return Some((&text[..start], &text[start + line.len()..]));
        }
        start += line.len();
    }
    None
}
