//! Each agent's own setting for keeping a skill out of its list. The skill's files are never touched.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde_json::{Value, json};
use skilltree_model::{Agent, Result, SetupPart, SetupStep};

use crate::config::{container, entries};
use crate::edits::{Edits, Setting, read_setting};
use crate::files::real_path;
use crate::ledger::Ledger;
use crate::listing::{AgentList, ListedSkill, Shown, Switch};
use crate::machine::Machine;
use crate::permission::{GEMINI_PRIORITY, gemini_policy};
use crate::server::NAME;

/// Gemini CLI sends every tool whole with each request. No task needs these, so they go when skills go on demand.
const RARE_TOOLS: [&str; 4] = ["get_skill_tree", "get_activity", "get_skill_history", "diff_skill"];

/// Every setting that [`apply`] writes to.
pub(crate) fn settings(machine: &Machine, agent: Agent) -> impl Iterator<Item = Setting> {
    setting(machine, agent).into_iter().chain((agent == Agent::Gemini).then(|| gemini_policy(machine)))
}

/// Nothing for an agent that has no such setting.
fn setting(machine: &Machine, agent: Agent) -> Option<Setting> {
    let path: &[&str] = match agent {
        Agent::ClaudeCode => &["skillOverrides"],
        Agent::Codex => &["skills", "config"],
        Agent::Gemini => &["skills", "disabled"],
        _ => return None,
    };
    Some((machine.settings_file(agent), path))
}

/// What an agent's settings say now, by a skill's name or by the real path of its `SKILL.md`.
pub(crate) struct SkillSettings(HashMap<String, (Shown, Switch)>);

impl SkillSettings {
    pub fn read(machine: &Machine, ledger: &Ledger, agent: Agent) -> Self {
        let Some(setting) = setting(machine, agent) else { return Self(HashMap::new()) };
        let there = read_setting(&setting).unwrap_or_default();
        let ours = ledger.written(&setting.0, agent, SetupPart::OnDemand).map(|written| entries(&written.entries));
        let ours: HashSet<_> = ours.into_iter().flatten().collect();
        // Of two entries for one skill, the later wins.
        let read = entries(&there).into_iter().filter_map(|entry| {
            let switch = if ours.contains(&entry) { Switch::Ours } else { Switch::Users };
            let (key, shown) = match entry {
                (Some(name), state) => (name.to_owned(), claude_state(state.as_str()?)),
                (None, Value::String(name)) => (name.to_lowercase(), Shown::Off),
                (None, rule) => {
                    let path = rule["path"].as_str().map(|path| real_path(Path::new(path)).display().to_string());
                    let shown = if rule["enabled"] == false { Shown::Off } else { Shown::Whole };
                    (path.or(rule["name"].as_str().map(str::to_owned))?, shown)
                }
            };
            Some((key, (shown, switch)))
        });
        Self(read.collect())
    }

    pub fn of(&self, agent: Agent, name: &str, file: &Path) -> (Shown, Switch) {
        let name = if agent == Agent::Gemini { name.to_lowercase() } else { name.to_owned() };
        let said = [name, file.display().to_string()].into_iter().filter_map(|key| self.0.get(&key).copied());
        said.max_by_key(|(_, switch)| *switch == Switch::Users).unwrap_or((Shown::Whole, Switch::Unset))
    }
}

impl Ledger {
    /// Gives an agent's skills the places in its list that `shown` says.
    pub fn show(&mut self, machine: &Machine, list: &AgentList, shown: &[Shown]) -> Result<Vec<SetupStep>> {
        let steps = self.edit(list.agent, false, |edits| apply(edits, machine, list, shown))?;
        self.save().map(|()| steps)
    }
}

pub(crate) fn apply(edits: &mut Edits<'_>, machine: &Machine, list: &AgentList, shown: &[Shown]) -> Result<()> {
    let Some(setting) = setting(machine, list.agent) else { return Ok(()) };
    let hidden = list.skills.iter().zip(shown).filter(|(skill, shown)| skill.can_hide() && **shown != Shown::Whole);
    let hiding_entries: Vec<_> = hidden.map(|(skill, shown)| hiding_entry(list.agent, skill, *shown)).collect();
    edits.set(&setting, SetupPart::OnDemand, &container(hiding_entries.iter().map(|(key, value)| (*key, value))))?;
    if list.agent != Agent::Gemini {
        return Ok(());
    }
    let rule = json!({ "mcpName": NAME, "toolName": RARE_TOOLS, "decision": "deny", "priority": GEMINI_PRIORITY + 1 });
    edits.set(
        &gemini_policy(machine),
        SetupPart::OnDemand,
        &if hiding_entries.is_empty() { Value::Null } else { json!([rule]) },
    )
}

fn hiding_entry(agent: Agent, skill: &ListedSkill, shown: Shown) -> (Option<&str>, Value) {
    match (agent, shown) {
        (Agent::ClaudeCode, Shown::Name) => (Some(&skill.name), json!("name-only")),
        (Agent::ClaudeCode, Shown::Off) => (Some(&skill.name), json!("off")),
        (Agent::ClaudeCode, _) => (Some(&skill.name), json!("user-invocable-only")),
        // By path, so that a project's skill of the same name stays.
        (Agent::Codex, _) => (None, json!({ "path": skill.file.to_string_lossy(), "enabled": false })),
        _ => (None, json!(skill.name)),
    }
}

fn claude_state(state: &str) -> Shown {
    match state {
        "name-only" => Shown::Name,
        "user-invocable-only" => Shown::Unlisted,
        "off" => Shown::Off,
        _ => Shown::Whole,
    }
}
