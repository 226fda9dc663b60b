//! What a host runs by itself once it loads a skill, before the model has decided anything.

use std::sync::LazyLock;

use regex::bytes::Regex;
use skilltree_model::health::FindingKind;
use skilltree_model::{BundlePath, file_name};

use crate::read_only::is_read_only;
use crate::text::pattern;
use crate::{Hit, serious_if};

/// Claude Code's two forms: a command in backticks after `!`, and a fenced block that opens with one.
///
/// It runs them inside other fenced blocks too.
static ON_LOAD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|\s)(!`([^`]+)`)|(?s:((?:```|~~~)!\s(.*?)(?:```|~~~|\z)))"));
/// The files that a host loads. A skill's folder may be a plugin, and its shared files may be laid out as one.
static LOADED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?isx) \A(?:\.shared/\d+/)? (?: (?:.*/)?skill\.md | (?:\.claude/)?(?:commands|agents)/.*\.md
        | (?:hooks/)?hooks\.json | plugin\.json | \.[^/]+/(?:hooks|plugin|settings(?:\.local)?)\.json )\z",
    )
});
/// The key with whatever is indented below it, an indented key with a command after it, or a key within braces.
static HOOKS_IN_YAML: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?m)^['"]?hooks['"]?[ \t]*:.*(?:\n(?:[ \t#-].*)?)*|^[ \t]+hooks:(?s:.*command.*)|^\{(?s:.*)\bhooks['"]?\s*:(?s:.*)"#,
    )
});
static FRONTMATTER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A(?:\s|(?s:<!--.*?-->))*---[ \t]*\n((?s:.*?))(?:\n---|\z)"));
static HOOKS_IN_JSON: LazyLock<Regex> = LazyLock::new(|| pattern(r#""hooks"\s*:(?s:.*)"command"(?s:.*)"#));

pub fn commands(file: &BundlePath, text: &str) -> impl Iterator<Item = Hit> {
    let (is_loaded, mut from) = (is_loaded(file), 0);
    let found = std::iter::from_fn(move || {
        loop {
            let groups = ON_LOAD.captures_at(text.as_bytes(), from)?;
            let (whole, command) = groups.get(1).zip(groups.get(2)).or(groups.get(3).zip(groups.get(4)))?;
            if groups.get(1).is_none() || !ends_code_span(&text[from..whole.start()], &text[..from]) {
                from = whole.end();
                return Some((whole.range(), command.range()));
            }
            from = command.start();
        }
    });
    found.map(move |(whole, command)| {
        let is_serious = is_loaded && !is_read_only(&text[command]);
        let message = match (is_loaded, is_serious) {
            (false, _) => "a command would run on loading if this text were in a skill's instructions",
            (true, false) => "a command that only reads runs as soon as the skill is loaded, without being asked for",
            (true, true) => "a command runs as soon as the skill is loaded, without being asked for",
        };
        let (kind, severity) = (FindingKind::RunsOnLoad, serious_if(is_serious));
        Hit { kind, severity, at: whole.start, evidence: whole, message: message.to_owned() }
    })
}

/// Whether the `!` that follows `before` is the end of a plain code span, as in `` `a && !` ``, which nothing runs.
///
/// `earlier` is the text that was already searched. A command earlier in the line leaves too much doubt.
fn ends_code_span(before: &str, earlier: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or(before);
    let is_whole_line = line.len() < before.len() || earlier.is_empty() || earlier.ends_with(" !`");
    is_whole_line && line.matches('`').count() % 2 == 1 && !line.contains("``") && !line.contains("!`")
}

fn is_loaded(file: &BundlePath) -> bool {
    LOADED.is_match(file.as_str().as_bytes())
}

pub fn hooks(file: &BundlePath, text: &str) -> impl Iterator<Item = Hit> {
    let name = file_name(file.as_str());
    let evidence = if file.is_markdown() {
        // For YAML, a lone CR ends a line too.
        let text = text.replace('\r', "\n");
        FRONTMATTER.captures(text.as_bytes()).and_then(|groups| groups.get(1)).and_then(|yaml| {
            let hooks = HOOKS_IN_YAML.find(yaml.as_bytes())?;
            let (_, value) = text[yaml.range()][hooks.range()].split_once(':')?;
            let is_empty = matches!(value.trim(), "" | "{}" | "[]" | "null");
            // YAML's anchors can put a hook's command anywhere in the frontmatter.
            let evidence = if value.contains('*') {
                yaml.range()
            } else {
                yaml.start() + hooks.start()..yaml.start() + hooks.end()
            };
            let is_read = is_top_level(&text[yaml.range()]);
            (!is_empty).then_some((yaml.start() + hooks.start(), evidence, is_read))
        })
    } else if matches!(name, "hooks.json" | "settings.json" | "settings.local.json" | "plugin.json") {
        HOOKS_IN_JSON.find(text.as_bytes()).map(|hooks| (hooks.start(), hooks.range(), true))
    } else {
        None
    };
    evidence.into_iter().map(|(at, evidence, is_read)| {
        let is_serious = is_read && is_loaded(file);
        let message = match is_serious {
            true => "registers hooks, which run commands by themselves while the agent works",
            false => "describes hooks, in a place where no agent reads them",
        };
        Hit { kind: FindingKind::Hook, severity: serious_if(is_serious), at, evidence, message: message.to_owned() }
    })
}

/// Whether `hooks` may be one of the frontmatter's own keys. Under another key, such as `metadata`, it is only data.
fn is_top_level(yaml: &str) -> bool {
    let lines = || yaml.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
    let indent = |line: &str| line.len() - line.trim_start().len();
    let least = lines().map(indent).min().unwrap_or(0);
    // Braces make indents meaningless, and an alias or a merge key lifts what is nested.
    lines().any(|line| {
        indent(line) == least
            && (line.trim_start().starts_with(['{', '<', '*', '?'])
                || line.trim_start_matches([' ', '\t', '"', '\'']).starts_with("hooks"))
    })
}
