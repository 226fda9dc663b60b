//! What a host runs by itself once it loads a skill, before the model has decided anything.

use std::sync::LazyLock;

use regex::bytes::Regex;
use skilltree_model::BundlePath;
use skilltree_model::health::{FindingKind, Severity};

use crate::text::pattern;
use crate::{Hit, serious_if};

/// Claude Code's two forms: a command in backticks after `!`, and a fenced block that opens with one.
static ON_LOAD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|\s)(!`([^`]+)`)|(?s:((?:```|~~~)!\s(.*?)(?:```|~~~|\z)))"));
/// Commands that only look at the project, with no way to chain another or to write a file.
static ONLY_LOOKS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:(?:git (?:status|diff|log|show|rev-parse|describe|ls-files)|gh (?:pr|issue) (?:view|diff|list)|ls|date|pwd)(?: [\w ./=%+:~^,-]*)?|git branch(?: --show-current)?|\w+ --version)$",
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

pub fn commands(text: &str) -> impl Iterator<Item = Hit> {
    ON_LOAD.captures_iter(text.as_bytes()).filter_map(|groups| {
        let (whole, command) = groups.get(1).zip(groups.get(2)).or(groups.get(3).zip(groups.get(4)))?;
        let only_looks = |line: &str| ONLY_LOOKS.is_match(line.trim().as_bytes()) && !line.contains("--output");
        let is_serious = !text[command.range()].trim().lines().all(only_looks);
        let what = if is_serious { "a command" } else { "a command that only reads" };
        Some(Hit {
            kind: FindingKind::RunsOnLoad,
            severity: serious_if(is_serious),
            at: whole.start(),
            evidence: whole.range(),
            message: format!("{what} runs as soon as the skill is loaded, without being asked for"),
        })
    })
}

pub fn hooks(file: &BundlePath, text: &str) -> impl Iterator<Item = Hit> {
    let name = file.as_str().rsplit('/').next().unwrap_or_default();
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
            (!is_empty).then_some((yaml.start() + hooks.start(), evidence))
        })
    } else if matches!(name, "hooks.json" | "settings.json" | "settings.local.json" | "plugin.json") {
        HOOKS_IN_JSON.find(text.as_bytes()).map(|hooks| (hooks.start(), hooks.range()))
    } else {
        None
    };
    evidence.into_iter().map(|(at, evidence)| Hit {
        kind: FindingKind::Hook,
        severity: Severity::Serious,
        at,
        evidence,
        message: "registers hooks, which run commands by themselves while the agent works".to_owned(),
    })
}
