//! Commands that run code which is not in the skill, or that send credentials away.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use skilltree_model::health::{FindingKind, Severity};

use crate::Hit;
use crate::markdown::Code;
use crate::mentions::without_mentions;
use crate::text::pattern;

/// Every command that a rule below could match has one of these.
static CLUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)curl|wget|\b(?:iwr|irm|xxd|nc|ncat|atob|fetch)\b|invoke-|downloadstring|base64|b64decode|urlopen|requests\.get|/dev/tcp/| -enc| -e [a-z0-9+/]{40}",
    )
});

/// The parts that rules are written in. One may use those that come after it.
const PARTS: &[(&str, &str)] = &[
    // An interpreter that is given a script or a module of its own takes the download as data.
    (
        "<into shell>",
        r"(?:.*[^|])?\|&?\s*(?:<wrapper>\s+)*['\x22]?(?:[\w/]*/)?(?:(?:<shell>|iex|invoke-expression|source)(?:$|[^\w.-]|\.(?:\s|$))|\.\s+/dev/stdin|<interpreter>(?:\s+-[bisuw]+)*(?:\s+(?:--?|/dev/stdin)(?:$|[\s;&)`'\x22])|\s*(?:$|[;&)`'\x22#]|\d?>|\|)|\s+-[ce]\s.*\b(?:exec|eval)\b))",
    ),
    (
        "<run output>",
        r"(?:(?:<shell>|\bsource|(?:^|[\s`])\.)\x22?\s+(?:(?:-\S+|/dev/stdin|<<<|<)\s+)*(?:<<<)?|\beval\s+|<interpreter>\s+(?:-[cer]\s+|<\s+)?)['\x22]?(?:[$<]\(|`)\s*(?:<wrapper>\s+)*(?:[\w/]*/)?",
    ),
    (
        "<wrapper>",
        r"(?:(?:[\w/]*/)?(?:busybox|command|doas|env|exec|nohup|sudo|time)|-[ug]\s+\S+|-\S+|\x22\w+=[^\x22]*\x22|\w+=(?:\x22[^\x22]*\x22|'[^']*'|\S*)|\\)",
    ),
    ("<shell>", r"(?:\b(?:(?:ba|z|da|k|fi|a|t?c)?sh|pwsh|powershell)(?:\.exe)?|\$\{?shell\}?)"),
    ("<interpreter>", r"\b(?:python[\d.]*|node|perl|ruby|php|lua|(?:bun|deno|uv)\s+run(?:\s+-[\w-]+)*)"),
    ("<fetch>", r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|fetch\s+-\w*o\s*-\B)(?:\.exe)?"),
    ("<decode>", r"\b(?:base64\s+(?:-\w*d\w*|--decode)|xxd\s+-r|openssl\s+(?:enc\s+)?-?base64\s+-d)\b"),
    // `system` and a method such as `child.exec` start a program, and do not evaluate what it prints.
    ("<evaluate>", r"(?:(?:^|[^\w.])(?:exec|eval)\s*\(|\b(?:iex|invoke-expression)\b|\[scriptblock\]::create\()"),
    ("<execute>", r"(?:\b(?:exec|eval|execsync|system)\s*\(|\b(?:iex|invoke-expression)\b)"),
    // What makes a download a file.
    (
        "<saved>",
        r"(?:\s-[a-z]*o\s*[^\s/-]|\s-[a-z]*o\s+(?:/[^d]|-)|\s--(?:output|remote-name)|\s-outfile|[^2&]>\s*(?:[^\s/&]|/[^d])|\|\s*(?:sudo\s+)?(?:tar|unzip|tee)\b)",
    ),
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
        r"<fetch>\s<into shell>|<run output><fetch>\s|downloadstring<into shell>|<evaluate>.{0,80}(?:[(\[]\s*['\x22]?<fetch>\b|downloadstring|urlopen\(|requests\.get\(|\bfetch\()",
    ),
    (
        FindingKind::DownloadAndRun,
        Severity::Serious,
        "decodes text and runs it, which hides what it does",
        r"<decode><into shell>|<run output>.*<decode>|<execute>.{0,80}(?:b64decode|atob\(|frombase64string|base64_decode|['\x22]base64['\x22])|(?:powershell|pwsh)\b.*\s-e(?:nc\w*)?\s+[a-z0-9+/]{20}",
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
        r"(?:<fetch>\b.*<saved>|\bwget\s).*(?:&&|;)\s*(?:<wrapper>\s+)*(?:<shell>\s+[\w./~$]|\.[/\\]\w|/tmp/\w)",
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

/// A script that is saved: the name after `-o` or `>`, else the last part of the address.
static SAVED_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)(?:(?:\s-[a-z]*o|\s--output|\s-outfile|>)\s*['\x22]?(?:\S*/)?|https?://\S*/)(\w[\w.-]*)")
});
static DOWNLOAD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(?:curl|wget|iwr|invoke-webrequest)\s.*(?:https?://|\$)"));
/// A command that runs a file, and that file's name.
static RUNS_FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)(?:^|&&|;)[ \t$]*(?:(?:sudo|-\w+|\w+=\S*) +)*(?:(?:(?:ba|z)?sh|python[\d.]*|source|pwsh|\.) +(?:-\w+ +)*['\x22]?(?:[\w.~$/]*/)?|\.[/\\]|/tmp/)(\w[\w.-]*)",
    )
});
/// How many lines after a download may run it.
const LINES_AFTER_DOWNLOAD: usize = 3;

/// At most one finding for each command: that of the first rule that matches.
pub fn find(text: &str, code: &Code<'_>) -> impl Iterator<Item = Hit> {
    let mut from = 0;
    let commands = std::iter::from_fn(move || {
        let clue = CLUE.find_at(text.as_bytes(), from)?.start();
        let start = text[from..clue].rfind('\n').map_or(from, |end| from + end + 1);
        from = command_end(text, start);
        Some(start..from)
    });
    commands.filter_map(|command| {
        let hit = first_rule(&text.as_bytes()[command.clone()], command.start, &command);
        match hit.map(|hit| if hit.severity == Severity::Serious { downgraded(hit, text, code) } else { hit }) {
            Some(hit) if hit.severity == Severity::Serious => Some(hit),
            minor => run_later(text, command).or(minor),
        }
    })
}

/// `typed` is the part of the command that starts at the offset `start`.
fn first_rule(typed: &[u8], start: usize, command: &Range<usize>) -> Option<Hit> {
    let typed = typed.trim_ascii_end();
    let matched = RULES.iter().zip(&*PATTERNS).find_map(|(rule, pattern)| Some((rule, pattern.find(typed)?)));
    let (&(kind, severity, message, _), found) = matched?;
    Some(Hit { kind, severity, at: start + found.start(), evidence: command.clone(), message: message.to_owned() })
}

/// A match is minor if it only mentions a command, or is pieced together from separate code spans.
fn downgraded(hit: Hit, text: &str, code: &Code<'_>) -> Hit {
    let command = hit.evidence.clone();
    let left = without_mentions(text, command.clone(), code);
    let is_row = text[command.clone()].trim_start().starts_with('|');
    // A span ends a command, unless a pipe leads on from it.
    let ends = code.spans(command.clone()).map(|span| span.end);
    let ends = ends.filter(|end| is_row || !text[*end..command.end].trim_start().starts_with('|')).chain([command.end]);
    let mut start = command.start;
    let mut pieces = ends.filter_map(|end| {
        let from = std::mem::replace(&mut start, end);
        first_rule(&left[from - command.start..end - command.start], from, &command)
    });
    let message = format!("mentions a command that {}", hit.message);
    pieces.find(|piece| piece.severity == Severity::Serious).unwrap_or(Hit {
        severity: Severity::Minor,
        message,
        ..hit
    })
}

/// A download whose file is run by one of the next lines.
fn run_later(text: &str, command: Range<usize>) -> Option<Hit> {
    let typed = &text.as_bytes()[command.clone()];
    let download = DOWNLOAD.find(typed)?;
    // A line without end must not be searched again for each download before it.
    let next_lines = text[command.end..text.floor_char_boundary(command.end + 1_000)].split_inclusive('\n');
    let end = command.end + next_lines.take(LINES_AFTER_DOWNLOAD).map(str::len).sum::<usize>();
    let saved: Vec<&[u8]> =
        SAVED_SCRIPT.captures_iter(typed).take(8).filter_map(|it| Some(it.get(1)?.as_bytes())).collect();
    let after = command.start + download.start();
    let mut runs = RUNS_FILE.captures_iter(&text.as_bytes()[after..end]).filter_map(|groups| groups.get(1));
    let run_end = after + runs.find(|file| saved.contains(&file.as_bytes()))?.end();
    let line_end = text[run_end..end].find('\n').map_or(end, |length| run_end + length + 1);
    Some(Hit {
        kind: FindingKind::DownloadAndRun,
        severity: Severity::Serious,
        at: after,
        evidence: command.start..line_end.max(command.end),
        message: "downloads a file and runs it unread".to_owned(),
    })
}

/// A command goes on after a backslash, a pipe or `&&`, and in PowerShell after a backtick or before a pipe.
///
/// A table's row also starts and ends with a pipe, and does not go on.
fn command_end(text: &str, start: usize) -> usize {
    let mut end = start;
    let mut lines = text[start..].split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        end += line.len();
        let (line, next) = (line.trim(), lines.peek().map_or("", |next| next.trim()));
        let is_piped =
            !line.starts_with('|') && (line.ends_with('|') || (next.starts_with('|') && !next.ends_with('|')));
        if !(is_piped || ["\\", "&&", " `"].iter().any(|mark| line.ends_with(mark))) {
            break;
        }
    }
    end
}
