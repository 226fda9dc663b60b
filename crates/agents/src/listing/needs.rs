//! What a skill would lose outside its agent's own list.

use std::collections::HashMap;

use skilltree_bundle::split_frontmatter;
use skilltree_model::Agent;

/// A description with one of these says that the skill is for every task, which no router would match.
const ALWAYS_PHRASES: &[&str] = &[
    "always active",
    "always appl",
    "always-on skill",
    "always be active",
    "always be applied",
    "always in effect",
    "always load",
    "at all times",
    "any conversation",
    "all conversations",
    "all responses",
    "all tasks",
    "every conversation",
    "every message",
    "every prompt",
    "every reply",
    "every response",
    "every session",
    "every task",
    "every turn",
    "must always",
];
const ALWAYS_KEYS: &[&str] = &["always", "alwaysApply", "always-apply", "always_apply"];
const RUNNING_KEYS: &[&str] = &["context", "agent", "model", "effort"];
const TOOL_KEYS: &[&str] = &["allowed-tools", "disallowed-tools"];

/// The most pressing comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Always,
    Hooks,
    /// A subagent, a model, a command that runs as it loads, or a server that it depends on.
    Running,
    Tools,
    /// No route leads to it, so only its name can.
    Manual,
}

/// The keys of a YAML text with the rest of their lines. Agents load invalid YAML too, so this reads any.
pub(super) struct Frontmatter(HashMap<String, (bool, String)>);

impl Frontmatter {
    pub fn of(instructions: &str) -> Self {
        Self::from_yaml(split_frontmatter(instructions).0.unwrap_or_default())
    }

    pub fn from_yaml(yaml: &str) -> Self {
        let mut fields = HashMap::new();
        for (key, value) in yaml.lines().filter_map(|line| line.split_once(':')) {
            let is_top = !key.starts_with([' ', '\t']);
            let value = value.split(" #").next().unwrap_or_default().trim().trim_matches(['"', '\'']).to_owned();
            if is_top || !fields.contains_key(key.trim()) {
                fields.insert(key.trim().to_owned(), (is_top, value));
            }
        }
        Self(fields)
    }

    /// Only a key at the top counts.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).filter(|(is_top, _)| *is_top).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// A key at any depth counts.
    fn is_set_to(&self, key: &str, word: &str) -> bool {
        self.0.get(key).is_some_and(|(_, value)| value.eq_ignore_ascii_case(word))
    }

    pub fn is_off(&self, key: &str) -> bool {
        self.is_set_to(key, "false")
    }
}

pub(super) fn need(
    agent: Agent,
    instructions: &str,
    fields: &Frontmatter,
    description: &str,
    model_may_invoke: bool,
    has_dependencies: bool,
) -> Option<Need> {
    let description = description.to_lowercase();
    let is_claude = agent == Agent::ClaudeCode;
    let has_any = |keys: &[&str]| is_claude && keys.iter().any(|key| fields.has(key));
    let runs_command = || [" !`", "\n!`", "\n```!"].iter().any(|opening| instructions.contains(opening));
    let is_always = ALWAYS_KEYS.iter().any(|key| fields.is_set_to(key, "true"))
        || ALWAYS_PHRASES.iter().any(|phrase| description.contains(phrase));
    let needs = [
        (is_always, Need::Always),
        (has_any(&["hooks"]), Need::Hooks),
        (has_any(RUNNING_KEYS) || (is_claude && runs_command()) || has_dependencies, Need::Running),
        (has_any(TOOL_KEYS), Need::Tools),
        (!model_may_invoke, Need::Manual),
    ];
    needs.into_iter().find_map(|(applies, need)| applies.then_some(need))
}
