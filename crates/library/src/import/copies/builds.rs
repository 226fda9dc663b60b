//! Recognises one skill that its source has built for each of several agents.

use std::collections::HashSet;

use crate::import::found::Found;

const AGENTS: &[&str] = &[
    "aider",
    "amp",
    "antigravity",
    "augment",
    "claude",
    "cline",
    "codebuddy",
    "codex",
    "continue",
    "copilot",
    "crush",
    "cursor",
    "droid",
    "factory",
    "gemini",
    "goose",
    "hermes",
    "junie",
    "kilo",
    "kilocode",
    "kimi",
    "kiro",
    "openclaw",
    "opencode",
    "openhands",
    "pi",
    "qoder",
    "qwen",
    "roo",
    "rovodev",
    "trae",
    "vscode",
    "windsurf",
    "zed",
];
/// What a build starts from, which may be full of placeholders.
const SOURCES: &[&str] = &["source", "sources", "src", "template", "templates"];
/// Folders whose names say nothing about which skill is in them.
const NEUTRAL: &[&str] = &[
    "adapters",
    "agents",
    "build",
    "builds",
    "dist",
    "generated",
    "harnesses",
    "integrations",
    "out",
    "platforms",
    "plugin",
    "plugins",
    "providers",
    "skill",
    "skills",
    "targets",
    "universal",
];

/// Whether two copies with one name differ in place only by an agent's folder, and say much the same about themselves.
pub fn are_builds_of_one_skill(a: &Found, b: &Found) -> bool {
    let plugins = [a, b].map(|copy| copy.provenance.plugin.as_deref());
    if a.rules.source != b.rules.source
        || a.is_command != b.is_command
        || matches!(plugins, [Some(a), Some(b)] if a != b)
    {
        return false;
    }
    let (ours, theirs) = (folders(a), folders(b));
    let common = ours.iter().zip(&theirs).take_while(|(ours, theirs)| ours == theirs).count();
    let (ours, theirs) = (&ours[common..], &theirs[common..]);
    let tells_apart = |name: &&&str| {
        !is_agent(name) && !SOURCES.contains(name) && !NEUTRAL.contains(name) && !plugins.contains(&Some(name))
    };
    ours.iter().chain(theirs).any(|name| is_agent(name))
        && ours.iter().filter(tells_apart).eq(theirs.iter().filter(tells_apart))
        && are_alike(&a.description, &b.description)
}

/// Lower for the build that suits more agents.
pub fn rank(copy: &Found) -> u8 {
    let folders = folders(copy);
    match folders.iter().rfind(|name| is_agent(name)) {
        None if folders.iter().any(|name| SOURCES.contains(name)) => 4,
        None => 0,
        Some(&".agents") => 1,
        Some(name) if name.contains("claude") => 2,
        Some(_) => 3,
    }
}

/// The folders that hold a copy within its source.
fn folders(copy: &Found) -> Vec<&str> {
    let inside = copy.origin.rsplit_once("!/").map(|(_, inside)| inside);
    let path = inside.or_else(|| copy.origin.strip_prefix(&copy.rules.source)).unwrap_or(&copy.origin);
    let mut names: Vec<&str> = path.split(['/', '\\']).filter(|name| !name.is_empty()).collect();
    names.pop();
    names
}

/// Every agent keeps its project's skills in a hidden folder, so a new one needs no entry in the list.
fn is_agent(folder: &str) -> bool {
    folder.starts_with('.') || folder.split(['-', '_', '.']).any(|word| AGENTS.contains(&&*word.to_lowercase()))
}

/// Whether most words of the shorter description are in the longer. Some agents get a shortened one.
fn are_alike(a: &str, b: &str) -> bool {
    let words = |text: &str| -> HashSet<String> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    };
    let (a, b) = (words(a), words(b));
    a.intersection(&b).count() * 3 >= a.len().min(b.len()) * 2
}
