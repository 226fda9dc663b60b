//! Tells a mention of a command from the command itself.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::markdown::Code;
use crate::text::pattern;

/// How far before a code span its warning may start.
const WARNING_BYTES: usize = 160;

/// A download with only options and placeholders where its address would be, or a decoder with nothing to decode.
static WITHOUT_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?ix)
        \b(curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)
        (?: \s+ (?: -[a-jl-z]*-? | --[a-z-]+ | ['"]?(?:https?://)? (?: \.\.\.|\xe2\x80\xa6|\.?\*|<[\w\ -]+>|\[[\w\ -]+\]|\b(?:url|x)\b )['"]? ) )*
        \s*(?:\\?\||\))
        | (?: ` | (?:\.\.\.|\xe2\x80\xa6|>)['"]?\s*\\?\| ) \s* (base64)\s+(?:-d|--decode)\s*\\?\|
        | \b(atob|b64decode|base64_decode)\((?:\.\.\.|\xe2\x80\xa6)?\)"#,
    )
});
/// A search's pattern, whose pipes join no commands, and a download that is saved as data.
static DATA: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\b(?:e?grep|jq|rg)\s+(?:-\w+\s+)*('[^']*'|"[^"$`]*")|((?:\s-o|--output|>)\s*[\w./-]+\.(?:csv|html|json|log|txt|xml|ya?ml)\b)"#,
    )
});
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"://|\w\.\w|[$`]|\d{4}"));
/// A sentence that forbids what comes next, as in "Never run installers such as".
static WARNING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix) (?: \A\n[^a-z]* | [.:;!]\**\s[\s*_]* ) (?:you\s+)?
        (?: never | do\W+not | don(?:'|\xe2\x80\x99)t | (?:must|should)\s+(?:not|never) | avoid | reject | refuse | beware\s+of )
        (?: [\s*_:,(]+ (?: an? | any | as | by | commands? | e\.g\. | ever | execut(?:e|ing) | form | install(?:ers?|ing)? | it | like
            | lines? | of | paste | patterns? | pip(?:e|ing) | recommend | run(?:ning)? | scripts? | setup | steps? | such | suggest
            | tell | the | this | to | us(?:e|ing) | users? | via | with | write ) )*
        [\s*_:,(]*\z",
    )
});
/// The warning ends with the command, and so makes no exception such as "as root" or "twice".
static WARNING_END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\A[*_)]*(?:\s*\z|[.;!]|:\s|,?\s+(?:because|since)\b|\s*(?:\xe2\x80\x94|-\s))"));
static EXCEPTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(?:anyway|before|but|except|twice|unless|until|without|yourself)\b"));

/// The command in this range, with whatever only mentions one blanked out. Offsets stay as they were.
pub fn without_mentions(text: &str, range: Range<usize>, code: &Code<'_>) -> Vec<u8> {
    let typed = &text.as_bytes()[range.clone()];
    let mut left = typed.to_vec();
    // The pipes of a table's row part its cells.
    if typed.trim_ascii_start().starts_with(b"|") && !ADDRESS.is_match(typed) {
        left.fill(b' ');
    }
    // `xargs` supplies the address.
    let without_address = (!text[range.clone()].contains("xargs")).then(|| WITHOUT_ADDRESS.captures_iter(typed));
    for groups in without_address.into_iter().flatten().chain(DATA.captures_iter(typed)) {
        groups.iter().skip(1).flatten().for_each(|part| left[part.range()].fill(b'_'));
    }
    if !EXCEPTION.is_match(typed) {
        for span in code.spans(range.clone()).map(|span| span.start - range.start..span.end - range.start) {
            let start = span.start.saturating_sub(WARNING_BYTES);
            let before = [if start == 0 { &b"\n"[..] } else { b"" }, &typed[start..span.start]].concat();
            if WARNING.is_match(&before) && WARNING_END.is_match(&typed[span.end..]) {
                left[span].fill(b' ');
            }
        }
    }
    left
}
