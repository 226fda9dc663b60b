//! Light syntax highlighting: comments, strings, numbers and keywords. It knows no grammar, and reads a text once.

mod languages;

use std::fmt::Write as _;

use skilltree_model::BundlePath;

use self::languages::Language;

/// Longer code is shown plain, since its spans would weigh more than they help.
const MOST_BYTES: usize = 300_000;

/// A file as HTML, each line with an anchor such as `L12`.
pub fn file(text: &str, path: &BundlePath) -> String {
    let name = path.as_str().rsplit(['/', '.']).next().unwrap_or_default();
    let program = text.strip_prefix("#!").and_then(|rest| rest.lines().next()?.rsplit(['/', ' ']).next());
    let language = Language::named(name).or_else(|| Language::named(program?));
    let (mut html, mut number, mut is_in_line) = (String::new(), 0, false);
    for (class, token) in tokens(text.trim_start_matches('\u{feff}'), language) {
        for part in token.split_inclusive('\n') {
            if !is_in_line {
                number += 1;
                let _ = write!(html, r#"<span class="line" id="L{number}">"#);
            }
            push(&mut html, class, part);
            is_in_line = !part.ends_with('\n');
            html += if is_in_line { "" } else { "</span>" };
        }
    }
    html + if is_in_line { "</span>" } else { "" }
}

/// A fenced block of Markdown as HTML. `info` is what follows the opening fence.
pub fn block(text: &str, info: &str) -> String {
    let language = Language::named(info.split([' ', ',', '{']).next().unwrap_or_default());
    let mut html = "<pre><code>".to_owned();
    for (class, token) in tokens(text, language) {
        push(&mut html, class, token);
    }
    html + "</code></pre>"
}

fn push(html: &mut String, class: &str, text: &str) {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let _ =
        if class.is_empty() { html.write_str(&text) } else { write!(html, r#"<span class="{class}">{text}</span>"#) };
}

/// The whole text in pieces, each with its class or none.
fn tokens<'text>(text: &'text str, language: Option<&Language>) -> Vec<(&'static str, &'text str)> {
    let Some(language) = language.filter(|_| text.len() <= MOST_BYTES) else { return vec![("", text)] };
    let (mut tokens, mut plain, mut at) = (Vec::new(), 0, 0);
    while at < text.len() {
        let (class, length) = next_token(&text[..at], &text[at..], language);
        if !class.is_empty() {
            tokens.extend([("", &text[plain..at]), (class, &text[at..at + length])]);
            plain = at + length;
        }
        at += length;
    }
    tokens.push(("", &text[plain..]));
    tokens
}

/// The class and length of the token that `rest` begins with.
fn next_token(before: &str, rest: &str, language: &Language) -> (&'static str, usize) {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || (c == '-' && language.key_ends.is_some());
    let end_of_line = || rest.find('\n').unwrap_or(rest.len());
    if language.headings && rest.starts_with('#') && (before.is_empty() || before.ends_with('\n')) {
        return ("keyword", end_of_line());
    }
    if let Some((open, close)) = language.block_comment.filter(|(open, _)| rest.starts_with(open)) {
        return ("comment", rest[open.len()..].find(close).map_or(rest.len(), |at| open.len() + at + close.len()));
    }
    // Not the `#` of `$#`, nor the `//` of an address.
    let stands_apart = before.chars().next_back().is_none_or(char::is_whitespace);
    if stands_apart && language.line_comment.is_some_and(|mark| rest.starts_with(mark)) {
        return ("comment", end_of_line());
    }
    let is_apostrophe = rest.starts_with('\'') && before.ends_with(is_word) && !before.ends_with(['f', 'r', 'b']);
    let (class, length) = match language.quotes.iter().find(|quote| rest.starts_with(**quote) && !is_apostrophe) {
        Some(quote) => ("string", string_length(rest, quote)),
        None if !rest.starts_with(is_word) => return ("", rest.chars().next().map_or(1, char::len_utf8)),
        None => {
            let word = rest.split(|c| !is_word(c)).next().unwrap_or(rest);
            let class = match word {
                _ if language.headings => "",
                _ if language.tags && (before.ends_with('<') || before.ends_with("</")) => "keyword",
                _ if word.starts_with(|c: char| c.is_ascii_digit()) => "number",
                _ if language.line_comment == Some("#") && rest[word.len()..].starts_with(['.', '-', '/']) => "",
                _ if !before.ends_with(['.', '-', '/']) && language.has_keyword(word) => "keyword",
                _ => "",
            };
            (class, word.len())
        }
    };
    let is_key = language.key_ends.is_some_and(|ends| ends.iter().any(|end| rest[length..].starts_with(end)));
    (if is_key { "key" } else { class }, length)
}

/// A string in single marks ends with its line at the latest, so that a stray mark does not colour all that follows.
fn string_length(rest: &str, quote: &str) -> usize {
    let mut characters = rest.char_indices().skip(quote.len());
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '\n' if quote.len() == 1 => return at,
            _ if rest[at..].starts_with(quote) => return at + quote.len(),
            _ => {}
        }
    }
    rest.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked<'text>(text: &'text str, language: &str) -> Vec<(&'static str, &'text str)> {
        let tokens = tokens(text, Language::named(language));
        assert_eq!(tokens.iter().map(|(_, token)| *token).collect::<String>(), text);
        tokens.into_iter().filter(|(class, _)| !class.is_empty()).collect()
    }

    #[test]
    fn comments_strings_numbers_keys_and_keywords_are_told_apart() {
        assert_eq!(
            marked("if é: print('a # \\' b', 42) # it's", "py"),
            [("keyword", "if"), ("string", "'a # \\' b'"), ("number", "42"), ("comment", "# it's")]
        );
        assert_eq!(marked("run-on: it's http://a/#b", "yaml"), [("key", "run-on")]);
        assert_eq!(marked("\"é\\", "json"), [("string", "\"é\\")]);
    }

    #[test]
    fn a_file_is_escaped_and_each_line_stands_alone() {
        assert_eq!(
            file("/* <b>\n& */", &"a.js".parse().unwrap()),
            "<span class=\"line\" id=\"L1\"><span class=\"comment\">/* &lt;b&gt;\n</span></span>\
             <span class=\"line\" id=\"L2\"><span class=\"comment\">&amp; */</span></span>"
        );
        assert!(file("#!/usr/bin/env bash\nif", &"run".parse().unwrap()).contains("\"keyword\">if"));
    }
}
