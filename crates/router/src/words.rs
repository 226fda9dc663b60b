//! Splits text into words, folded so that case and accents do not matter.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// In bytes. Longer runs are hashes and encoded data.
const LONGEST_WORD: usize = 64;

/// Calls `visit` with each word, folded and as typed. Scripts written without spaces give pairs of characters.
pub fn for_each_word(text: &str, mut visit: impl FnMut(&str, &str)) {
    let may_be_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    let mut folded = String::new();
    let mut rest = text;
    while let Some(start) = rest.as_bytes().iter().position(may_be_in_word) {
        let tail = &rest.as_bytes()[start..];
        let plain = tail.iter().position(|byte| !matches!(byte, b'a'..=b'z' | b'0'..=b'9')).unwrap_or(tail.len());
        let length = plain + tail[plain..].iter().take_while(|byte| may_be_in_word(byte)).count();
        let (run, after) = rest[start..].split_at(length);
        rest = after;
        if let Some((language, typed)) = language_named(run, after) {
            visit(language, typed);
        } else if plain < length && !run.is_ascii() {
            split_by_script(run, &mut visit);
        } else if length > LONGEST_WORD {
            continue;
        } else if plain == length {
            visit(run, run);
        } else {
            folded.clear();
            folded.push_str(run);
            folded.make_ascii_lowercase();
            visit(&folded, run);
        }
    }
}

/// Without their signs, these would all be a single letter.
fn language_named(run: &str, after: &str) -> Option<(&'static str, &'static str)> {
    match run {
        "c" | "C" if after.starts_with('#') => Some(("csharp", "C#")),
        "c" | "C" if after.starts_with("++") => Some(("cpp", "C++")),
        "f" | "F" if after.starts_with('#') => Some(("fsharp", "F#")),
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Spaced,
    Unspaced,
    Punctuation,
}

impl Script {
    fn of(c: char) -> Self {
        match c {
            _ if !c.is_alphanumeric() => Self::Punctuation,
            '\u{0E00}'..='\u{0EFF}' // Thai, Lao
            | '\u{1000}'..='\u{109F}' // Burmese
            | '\u{1100}'..='\u{11FF}' | '\u{AC00}'..='\u{D7FF}' // Hangul, whose words carry their particles
            | '\u{1780}'..='\u{17FF}' // Khmer
            | '\u{3005}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}' // Kana, Han
            | '\u{FF66}'..='\u{FF9F}' => Self::Unspaced, // Half-width kana
            _ => Self::Spaced,
        }
    }
}

fn split_by_script(mut text: &str, visit: &mut impl FnMut(&str, &str)) {
    while let Some(script) = text.chars().next().map(Script::of) {
        let end = text.find(|c| Script::of(c) != script && !is_combining_mark(c)).unwrap_or(text.len());
        let (run, rest) = text.split_at(end);
        text = rest;
        match script {
            Script::Spaced => {
                let folded = fold(run);
                if (1..=LONGEST_WORD).contains(&folded.len()) {
                    visit(&folded, run);
                }
            }
            Script::Unspaced => character_pairs(run, visit),
            Script::Punctuation => {}
        }
    }
}

fn character_pairs(run: &str, visit: &mut impl FnMut(&str, &str)) {
    let run: String = run.nfkc().collect();
    let bounds: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
    if bounds.len() == 2 {
        visit(&run, &run);
    }
    for window in bounds.windows(3) {
        let pair = &run[window[0]..window[2]];
        visit(pair, pair);
    }
}

fn fold(word: &str) -> String {
    let mut folded = String::with_capacity(word.len());
    for c in word.nfkd().flat_map(char::to_lowercase) {
        match c {
            '\u{0300}'..='\u{036F}' | '\u{FE00}'..='\u{FE0F}' => {}
            // Unicode does not decompose these, but people type them plainly.
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_folded_in_every_script() {
        for (text, expected) in [
            ("Fix the CI/CD build_step, v2!", "fix the ci cd build step v2"),
            ("C, c# or C++17; F#, i++", "c csharp or cpp 17 fsharp i"),
            ("Résumé re\u{301}sume\u{301} Straße Łódź", "resume resume strasse lodz"),
            ("yesterday’s—merge ✔️ ＰＤＦ", "yesterday s merge pdf"),
            ("用Rust写周报。", "用 rust 写周 周报"),
            ("ﾃﾞｰﾀ データ", "デー ータ デー ータ"),
            ("회의록을", "회의 의록 록을"),
            ("ข้าว", "ข้ ้า าว"),
            (&format!("key {}", "a".repeat(65)), "key"),
        ] {
            let mut words = Vec::new();
            for_each_word(text, |word, _| words.push(word.to_owned()));
            assert_eq!(words.join(" "), expected);
        }
    }
}
