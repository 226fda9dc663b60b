//! Shell commands that only look at the project.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::text::pattern;

/// Output that is thrown away, or joined to the other stream.
static HARMLESS_REDIRECT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\s[12&])?(?:>>?\s*/dev/null|>&[12-]|<\s*/dev/null)(\s|$|[;|&)])"));
/// What Claude Code fills in before the shell starts, and the output of a plain git command.
static FILLED_IN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\$(?:ARGUMENTS(?:\[\d+\])?|\d|\{CLAUDE_[A-Z_]+_(?:DIR|ROOT|ID)\}|\(git (?:merge-base|rev-parse|branch --show-current)[\w ./-]*\))",
    )
});
/// A word, in which nothing is expanded or redirected, or what joins two commands.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"\A[ \t]*(?:(&&|\|\||[|;\n])|((?:[\w./=%+:~^,@*-]|@?\{[\w-]+\}|'[^']*'|"[^"$`\\]*")+|\[ |\]))"#)
});
static LOOKS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?sx) \A(?:
          (?: git\ (?:--no-pager\ )? (?: blame|describe|diff|log|ls-files|merge-base|rev-list|rev-parse|shortlog|show|status
                | (?:stash|worktree)\ list | remote\ get-url | tag\ (?:-l|--list) | branch\ --list )
            | gh\ (?: (?:pr|issue|repo|run|release)\ (?:view|diff|list|checks|status) )
            | \[|basename|cat|command\ -v|cut|date|dirname|echo|find|grep|head|jq|ls|pwd|tail|test|tr|true|uname|wc|which|whoami
          ) (?:\ .*)?
        | git\ (?: branch (?:\ (?:--show-current|--all|-[arv]+))* | remote(?:\ -v)? | tag(?:\ --sort=\S+)? | config\ (?:--get\ )?user\.\w+ )
        | (?:sort|uniq) (?:\ -[cdhnruV]+)*
        | \w+\ --version | (?:node|npm)\ -v
        )\z",
    )
});
/// Options with which some of those commands write or run something.
static ACTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r" --(?:output|ext-diff|web)|\Adate .*(?:-s|--set)\b|\Afind .*-(?:delete|exec|fls|fprint|ok)")
});
/// Reading these would put what is private in front of the model.
static PRIVATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?sx) \A(?:cat|cut|grep|head|jq|tail|git\ (?:blame|diff|show))\b.*
            (?: [\ =][~/] | \.\./ | (?i:\.env|\.git/|\.(?:net|npm)rc|\.pem|\.key|credential|id_(?:rsa|ed|ec)|secret) )
        | \A(?:cat|cut|grep|head|jq|tail)\b.* (?: \* | \b(?:env|ENV)\b )
        | \Agrep\b.* (?: \ -[a-zA-Z]*[rR] | --recursive )",
    )
});

/// Whether every command of a script only reads, and reads nothing private. Whatever is not understood counts against it.
pub fn is_read_only(script: &str) -> bool {
    let script = HARMLESS_REDIRECT.replace_all(script.trim().as_bytes(), b"$1");
    let script = FILLED_IN.replace_all(&script, b"x");
    let (mut rest, mut commands) = (script.trim_ascii(), vec![Vec::new()]);
    while !rest.is_empty() {
        let Some(token) = TOKEN.captures(rest) else { return false };
        match (token.get(2), commands.last_mut()) {
            (Some(word), Some(command)) => {
                command.extend(word.as_bytes().iter().filter(|byte| !b"'\"".contains(byte)).chain(b" "));
            }
            _ => commands.push(Vec::new()),
        }
        rest = &rest[token[0].len()..];
        rest = rest.strip_prefix(b"\r").unwrap_or(rest);
    }
    let mut commands = commands.iter().map(|command| command.trim_ascii()).filter(|command| !command.is_empty());
    commands.all(|command| LOOKS.is_match(command) && !ACTS.is_match(command) && !PRIVATE.is_match(command))
}
