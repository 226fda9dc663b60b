//! Finds skills as each agent does. Only its folders and settings are read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;
use skilltree_bundle::package::read_header;
use skilltree_bundle::{decode, hash_bytes, read_up_to};
use skilltree_model::{Agent, limits};
use walkdir::WalkDir;

use super::needs::{Frontmatter, need};
use super::{AgentList, Kind, ListedSkill, Shown, Switch};
use crate::config::entries;
use crate::edits::read_setting;
use crate::files::real_path;
use crate::hiding::SkillSettings;
use crate::ledger::Ledger;
use crate::machine::Machine;

/// How many folders down Codex looks for skills, and Claude Code for commands.
const DEEPEST: usize = 6;
const CLAUDE_DESCRIPTION_BYTES: usize = 1_536;
const CLAUDE_BUILT_IN: &[&str] = &[
    "claude-api",
    "code-review",
    "dataviz",
    "fewer-permission-prompts",
    "init",
    "keybindings-help",
    "loop",
    "plugin-authoring",
    "run",
    "security-review",
    "simplify",
    "update-config",
    "workflow-authoring",
];
const GEMINI_BUILT_IN: &[&str] = &["antigravity-support", "skill-creator"];

/// A file of instructions in one of the agent's folders.
struct Found {
    path: PathBuf,
    /// The names of the folders on the way to it or, for a command, those and its own.
    names: Vec<String>,
    is_command: bool,
    plugin: Option<String>,
}

impl AgentList {
    pub fn read(machine: &Machine, ledger: &Ledger, agent: Agent) -> Self {
        let folders = machine.skill_folders(agent).into_iter().map(|folder| (folder, None));
        let plugins = if agent == Agent::ClaudeCode { claude_plugin_folders(machine) } else { Vec::new() };
        let found: Vec<Found> =
            folders.chain(plugins).flat_map(|(folder, plugin)| find(agent, &folder, plugin)).collect();
        let settings = SkillSettings::read(machine, ledger, agent);
        let uses = match agent {
            Agent::ClaudeCode => read_setting(&(machine.claude_state(), &["skillUsage"])).unwrap_or_default(),
            _ => Value::Null,
        };
        let mut skills: Vec<_> =
            found.par_iter().filter_map(|it| describe(agent, it, ledger, &settings, &uses)).collect();
        let (mut origins, mut names, mut twice) = (HashSet::new(), HashSet::new(), Vec::new());
        skills.retain(|skill| origins.insert(skill.origin.clone()));
        skills.retain(|skill| {
            let is_first = names.insert(skill.name.clone());
            twice.extend((!is_first && skill.shown == Shown::Whole).then(|| skill.name.clone()));
            // Codex lists both of two namesakes, and the others only one.
            is_first || agent == Agent::Codex
        });
        Self { agent, skills, twice }
    }
}

fn find(agent: Agent, folder: &Path, plugin: Option<String>) -> Vec<Found> {
    let is_command = folder.ends_with("commands");
    let depth = if is_command || agent == Agent::Codex { DEEPEST + 1 } else { 2 };
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
    let is_searched = |name: &str| !name.starts_with('.') && name != "node_modules";
    let files = walk.filter_entry(|entry| is_searched(&entry.file_name().to_string_lossy())).flatten();
    let instructions = files.filter(|entry| entry.file_type().is_file()).filter_map(|entry| {
        let inside = entry.path().strip_prefix(folder).ok()?;
        let named = match is_command {
            true => inside
                .with_extension("")
                .into_os_string()
                .into_string()
                .ok()
                .filter(|_| inside.extension().is_some_and(|it| it == "md")),
            false => {
                inside.parent()?.to_str().map(str::to_owned).filter(|it| !it.is_empty() && inside.ends_with("SKILL.md"))
            }
        };
        let names = named?.split(std::path::MAIN_SEPARATOR).map(str::to_owned).collect();
        Some(Found { path: entry.into_path(), names, is_command, plugin: plugin.clone() })
    });
    instructions.collect()
}

/// The folders of skills and commands in the plugins that are installed and switched on, each with its plugin's name.
fn claude_plugin_folders(machine: &Machine) -> Vec<(PathBuf, Option<String>)> {
    let installed =
        read_setting(&(machine.claude_plugins().join("installed_plugins.json"), &["plugins"])).unwrap_or_default();
    let enabled = read_setting(&(machine.settings_file(Agent::ClaudeCode), &["enabledPlugins"])).unwrap_or_default();
    let folders = entries(&enabled).into_iter().filter(|(_, is_on)| **is_on == true).filter_map(|(key, _)| {
        let root = Path::new(installed[key?][0]["installPath"].as_str()?);
        let name = key?.split('@').next().map(str::to_owned);
        Some(["skills", "commands"].map(|folder| (root.join(folder), name.clone())))
    });
    folders.flatten().collect()
}

/// Nothing for the bootstrap skill, and for a file that the agent would not load.
fn describe(
    agent: Agent,
    found: &Found,
    ledger: &Ledger,
    settings: &SkillSettings,
    uses: &Value,
) -> Option<ListedSkill> {
    let bytes = read_up_to(std::fs::File::open(&found.path).ok()?, limits::SKILL_MD_BYTES).ok()?;
    let (text, (id, header)) = (decode(&bytes).ok()?, read_header(&bytes, found.names.last()?).ok()?);
    let (fields, folder) = (Frontmatter::of(&text), found.path.parent()?);
    let (file, origin) = (real_path(&found.path), real_path(if found.is_command { &found.path } else { folder }));
    let escaped = |text: &str| Value::from(text).to_string().len() - 2;
    let (name, entry_bytes) = match agent {
        Agent::ClaudeCode => {
            let name = found.plugin.iter().chain(&found.names).cloned().collect::<Vec<_>>().join(":");
            let said = escaped(&header.description) + fields.get("when_to_use").map_or(0, |when| when.len() + 3);
            let is_listed = header.model_may_invoke && !fields.has("paths");
            let bytes = if is_listed { name.len() + said.min(CLAUDE_DESCRIPTION_BYTES) + r"- : \n".len() } else { 0 };
            (name, bytes)
        }
        _ if !fields.has("description") || (agent == Agent::Gemini && !fields.has("name")) => return None,
        Agent::Codex if codex_settings(folder).is_some_and(|it| it.is_off("allow_implicit_invocation")) => {
            (header.title, 0)
        }
        Agent::Codex => {
            let bytes = header.title.len() + found.names.join("/").len() + r"- : (file: r0//SKILL.md)\n".len();
            (header.title, bytes)
        }
        _ => {
            let tags = r"  <skill>\n    <name></name>\n    <description></description>\n    <location></location>\n  </skill>\n";
            let bytes = header.title.len() + escaped(&header.description) + found.path.as_os_str().len() + tags.len();
            (header.title, bytes)
        }
    };
    let built_in = match agent {
        Agent::ClaudeCode => CLAUDE_BUILT_IN,
        Agent::Gemini => GEMINI_BUILT_IN,
        _ => &[],
    };
    let kind = match ledger.copies.get(&origin) {
        Some(copy) => Kind::Copy(copy.skill.clone()?),
        None if found.plugin.is_some() => Kind::Plugin,
        None if built_in.contains(&name.as_str()) => Kind::BuiltInName,
        None => Kind::Original,
    };
    let (shown, switch) =
        if kind == Kind::Plugin { (Shown::Whole, Switch::Unset) } else { settings.of(agent, &name, &file) };
    let has_dependencies = agent == Agent::Codex && codex_settings(folder).is_some_and(|it| it.has("dependencies"));
    Some(ListedSkill {
        need: need(agent, &text, &fields, &header.description, header.model_may_invoke, has_dependencies),
        uses: uses[&name]["usageCount"].as_u64().unwrap_or_default() as usize,
        sha256: hash_bytes(&bytes),
        bytes: entry_bytes,
        name,
        id,
        origin,
        file,
        kind,
        shown,
        switch,
    })
}

fn codex_settings(folder: &Path) -> Option<Frontmatter> {
    std::fs::read_to_string(folder.join("agents/openai.yaml")).ok().map(|yaml| Frontmatter::from_yaml(&yaml))
}
