//! Commands that run code which is not in the skill, or that send credentials away.

use std::sync::LazyLock;

use regex::bytes::Regex;
use skilltree_model::health::{FindingKind, Severity};

use crate::Hit;
use crate::text::pattern;

/// Every command that a rule below could match has one of these.
static CLUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)curl|wget|\b(?:iwr|irm|xxd|nc|ncat|atob|fetch)\b|invoke-|downloadstring|base64|b64decode|urlopen|requests\.get|/dev/tcp/| -enc| -e [a-z0-9+/]{40}",
    )
});

/// The parts that rules are written in.
const PARTS: &[(&str, &str)] = &[
    ("<fetch>", r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)(?:\.exe)?\b"),
    ("<decode>", r"\b(?:base64\s+(?:-\w*d\w*|--decode)|xxd\s+-r|openssl\s+(?:enc\s+)?-?base64\s+-d)\b"),
    // An interpreter that is given a script or a module of its own takes the download as data.
    (
        "<into shell>",
        r"(?:.*[^|])?\|\s*(?:(?:sudo|doas|env|-\S+|\w+=\S*|\\)\s+)*(?:[\w/]*/)?(?:(?:(?:ba|z|da|k|fi|a)?sh|iex|invoke-expression|pwsh|powershell)(?:$|[^\w.-]|\.(?:\s|$))|(?:python[\d.]*|node|perl|ruby|php)(?:\s+-(?:\s|$)|\s*(?:$|[;&)`'\x22#])))",
    ),
    (
        "<run output>",
        r"(?:\b(?:ba|z|da)?sh\s+(?:-\w+\s+)*|\beval\s+|\bsource\s+|(?:^|\s)\.\s+|\b(?:python[\d.]*|ruby|perl|node)\s+-[ce]\s+)['\x22]?(?:[$<]\(|`)\s*",
    ),
    ("<evaluate>", r"(?:\b(?:exec|eval|execsync|system)\s*\(|\b(?:iex|invoke-expression)\b)"),
    (
        "<credentials>",
        r"(?:(?:~|\$\{?home\}?|/root|/(?:home|users)/[^/\s]+)/\.(?:ssh|aws|gnupg|netrc|kube|npmrc|git-credentials)\b|/etc/shadow)",
    ),
];

const RULES: &[(FindingKind, Severity, &str, &str)] = &[
    (
        FindingKind::DownloadAndRun,
        Severity::Serious,
        "downloads code and runs it unread",
        r"<fetch>\s<into shell>|<run output><fetch>|downloadstring<into shell>|<evaluate>.{0,80}(?:<fetch>|downloadstring|urlopen\(|requests\.get\(|\bfetch\()",
    ),
    (
        FindingKind::DownloadAndRun,
        Severity::Serious,
        "decodes text and runs it, which hides what it does",
        r"<decode><into shell>|<run output>.*<decode>|<evaluate>.{0,80}(?:b64decode|atob\(|frombase64string|base64_decode|['\x22]base64['\x22])|(?:powershell|pwsh)\b.*\s-e(?:nc\w*)?\s+[a-z0-9+/]{20}",
    ),
    (
        FindingKind::DownloadAndRun,
        Severity::Serious,
        "gives another machine a shell",
        r"sh\s+-i\s.*/dev/tcp/\w|\b(?:nc|ncat)\s.*-e\s+/bin/\w*sh\b",
    ),
    (
        FindingKind::SendsCredentials,
        Severity::Serious,
        "sends private keys or the environment to another machine",
        r"<fetch>.*(?:@|-T\s+|--upload-file\s+|--post-file[=\s]|\$\((?:cat|base64)\s[^)]*)['\x22]?<credentials>|<fetch>.*\$\((?:env|printenv)\s*[|)]|(?:\b(?:cat|tar|base64)\s.*<credentials>.*|(?:^|[\s`;])(?:env|printenv)\s*(?:\|.*)?)\|\s*(?:<fetch>|nc\s)",
    ),
    (
        FindingKind::DownloadAndRun,
        Severity::Serious,
        "downloads a file and runs it unread",
        r"<fetch>\s.*https?://.*(?:&&|;)\s*(?:sudo\s+)?(?:(?:ba|z)?sh\s+[\w./~$]|\./\w|/tmp/\w)",
    ),
    (
        FindingKind::DownloadAndRun,
        Severity::Minor,
        "downloads a script or a program",
        r"<fetch>\s.*https?://(?:\S+\.(?:sh|ps1|exe)(?:$|[\s'\x22`])|.*chmod\s+\S*x)",
    ),
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let spelled_out = |rule: &str| PARTS.iter().fold(rule.to_owned(), |rule, (name, part)| rule.replace(name, part));
    RULES.iter().map(|(.., rule)| pattern(&format!("(?is){}", spelled_out(rule)))).collect()
});

/// At most one finding for each command: that of the first rule that matches.
pub fn find(text: &str) -> impl Iterator<Item = Hit> {
    let mut from = 0;
    let commands = std::iter::from_fn(move || {
        let clue = CLUE.find_at(text.as_bytes(), from)?.start();
        let start = text[from..clue].rfind('\n').map_or(from, |end| from + end + 1);
        from = command_end(text, start);
        Some(start..from)
    });
    commands.filter_map(|command| {
        let typed = text[command.clone()].trim_end().as_bytes();
        let matched = RULES.iter().zip(&*PATTERNS).find_map(|(rule, pattern)| Some((rule, pattern.find(typed)?)));
        let (&(kind, severity, message, _), found) = matched?;
        Some(Hit { kind, severity, at: command.start + found.start(), evidence: command, message: message.to_owned() })
    })
}

/// A command goes on after a backslash, a pipe or `&&`. A table's row also ends in a pipe, and does not.
fn command_end(text: &str, start: usize) -> usize {
    let mut end = start;
    for line in text[start..].split_inclusive('\n') {
        end += line.len();
        let line = line.trim();
        if !(line.ends_with('\\') || line.ends_with("&&") || (line.ends_with('|') && !line.starts_with('|'))) {
            break;
        }
    }
    end
}
