//! Where each agent keeps its settings on this machine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use skilltree_model::{Agent, Error, Result};

use crate::files::below;

/// The variables that move an agent's folders, each with the folder below home that it stands for otherwise.
const VARIABLES: [(&str, &str); 14] = [
    ("CLAUDE_CONFIG_DIR", ".claude"),
    ("CLAUDE_CODE_PLUGIN_CACHE_DIR", ".claude/plugins"),
    ("CODEX_HOME", ".codex"),
    ("GEMINI_CLI_HOME", ""),
    ("COPILOT_HOME", ".copilot"),
    ("VIBE_HOME", ".vibe"),
    ("HERMES_HOME", ".hermes"),
    ("AUTOHAND_HOME", ".autohand"),
    ("GROK_HOME", ".grok"),
    ("SARVAM_HOME", ".sarvam"),
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_STATE_HOME", ".local/state"),
    ("APPDATA", "AppData/Roaming"),
    ("LOCALAPPDATA", "AppData/Local"),
];

/// The folders below which agents keep what is the user's everywhere.
#[derive(Clone, Debug)]
pub struct Machine {
    pub home: PathBuf,
    moved: HashMap<&'static str, PathBuf>,
}

impl Machine {
    /// This user's folders, as each agent's own variables move them.
    pub fn from_environment() -> Result<Self> {
        let home = std::env::home_dir().ok_or_else(|| Error::not_found("home folder to look in", "set HOME"))?;
        let set = |(name, _)| Some((name, std::env::var_os(name).filter(|value| !value.is_empty())?.into()));
        Ok(Self { home, moved: VARIABLES.into_iter().filter_map(set).collect() })
    }

    /// A home in which no folder is moved.
    pub fn at(home: &Path) -> Self {
        Self { home: home.to_owned(), moved: HashMap::new() }
    }

    /// The agents that have been used here.
    pub fn agents(&self) -> Vec<Agent> {
        let is_used = |agent: &Agent| match agent {
            Agent::ClaudeCode => self.claude().is_dir() || self.claude_state().exists(),
            _ => self.servers_file(*agent).parent().is_some_and(Path::is_dir),
        };
        Agent::ALL.iter().copied().filter(is_used).collect()
    }

    /// The global folders whose skills an agent lists. Claude Code's plugins are not among them.
    pub fn skill_folders(&self, agent: Agent) -> Vec<PathBuf> {
        let shared = below(&self.home, ".agents/skills");
        match agent {
            Agent::ClaudeCode => vec![self.claude().join("skills"), self.claude().join("commands")],
            Agent::ClaudeDesktop | Agent::Other(_) => Vec::new(),
            Agent::Codex => vec![shared, self.codex().join("skills")],
            Agent::Cursor => vec![below(&self.home, ".cursor/skills"), shared],
            Agent::VsCode => vec![self.copilot().join("skills"), shared],
            Agent::Gemini => vec![below(&self.gemini_home(), ".agents/skills"), self.gemini().join("skills")],
        }
    }

    /// The file that lists an agent's MCP servers for all of the user's projects.
    pub(crate) fn servers_file(&self, agent: Agent) -> PathBuf {
        match agent {
            Agent::ClaudeCode => self.claude_state(),
            Agent::ClaudeDesktop => self.claude_desktop().join("claude_desktop_config.json"),
            Agent::Codex => self.codex().join("config.toml"),
            Agent::Cursor => below(&self.home, ".cursor/mcp.json"),
            Agent::VsCode => below(&self.applications(), "Code/User/mcp.json"),
            Agent::Gemini => self.gemini().join("settings.json"),
            Agent::Other(name) => unreachable!("{name} is refused before anything is set up"),
        }
    }

    /// The file with an agent's other settings.
    pub(crate) fn settings_file(&self, agent: Agent) -> PathBuf {
        if agent == Agent::ClaudeCode { self.claude().join("settings.json") } else { self.servers_file(agent) }
    }

    pub(crate) fn claude(&self) -> PathBuf {
        self.folder("CLAUDE_CONFIG_DIR")
    }

    /// Claude Code's servers and its counts of use. Naming its folder moves this file into it.
    pub(crate) fn claude_state(&self) -> PathBuf {
        self.moved.get("CLAUDE_CONFIG_DIR").unwrap_or(&self.home).join(".claude.json")
    }

    pub fn claude_plugins(&self) -> PathBuf {
        self.moved.get("CLAUDE_CODE_PLUGIN_CACHE_DIR").cloned().unwrap_or_else(|| self.claude().join("plugins"))
    }

    pub(crate) fn codex(&self) -> PathBuf {
        self.folder("CODEX_HOME")
    }

    /// What Gemini CLI takes for the home folder.
    pub(crate) fn gemini_home(&self) -> PathBuf {
        self.folder("GEMINI_CLI_HOME")
    }

    pub(crate) fn gemini(&self) -> PathBuf {
        self.gemini_home().join(".gemini")
    }

    pub(crate) fn copilot(&self) -> PathBuf {
        self.folder("COPILOT_HOME")
    }

    pub(crate) fn config(&self) -> PathBuf {
        self.folder("XDG_CONFIG_HOME")
    }

    /// Not among the settings, which people copy from machine to machine.
    pub(crate) fn ledger_file(&self) -> PathBuf {
        below(&self.home, ".local/state/skilltree/installs.json")
    }

    /// Where desktop applications keep their settings.
    fn applications(&self) -> PathBuf {
        match std::env::consts::OS {
            "macos" => below(&self.home, "Library/Application Support"),
            "windows" => self.folder("APPDATA"),
            _ => self.config(),
        }
    }

    /// The standard install on Windows is a package, which sees its own copy of the settings folder.
    fn claude_desktop(&self) -> PathBuf {
        let packages = std::fs::read_dir(self.folder("LOCALAPPDATA").join("Packages"));
        match packages
            .into_iter()
            .flatten()
            .flatten()
            .find(|it| it.file_name().to_string_lossy().starts_with("Claude_"))
        {
            Some(package) => below(&package.path(), "LocalCache/Roaming/Claude"),
            None => self.applications().join("Claude"),
        }
    }

    /// A path that starts with `~` or a variable, as the table of agents writes it. None for `-`.
    pub(crate) fn expand(&self, path: &str) -> Option<PathBuf> {
        let (root, rest) = path.split_once('/').unwrap_or((path, ""));
        let root = match root {
            "~" => self.home.clone(),
            "$CLAUDE_CODE_PLUGIN_CACHE_DIR" => self.claude_plugins(),
            root => self.folder(root.strip_prefix('$')?),
        };
        Some(below(&root, rest))
    }

    fn folder(&self, variable: &str) -> PathBuf {
        let usual = || VARIABLES.iter().find(|(name, _)| *name == variable).map_or("", |(_, usual)| usual);
        self.moved.get(variable).cloned().unwrap_or_else(|| below(&self.home, usual()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agents_variable_moves_its_files() {
        let machine = Machine {
            home: "/home".into(),
            moved: VARIABLES.map(|(name, _)| (name, Path::new("/").join(name))).into(),
        };
        assert_eq!(machine.servers_file(Agent::ClaudeCode), Path::new("/CLAUDE_CONFIG_DIR/.claude.json"));
        assert_eq!(machine.servers_file(Agent::Gemini), Path::new("/GEMINI_CLI_HOME/.gemini/settings.json"));
        assert_eq!(machine.skill_folders(Agent::VsCode)[0], Path::new("/COPILOT_HOME/skills"));
        assert_eq!(machine.claude_plugins(), Path::new("/CLAUDE_CODE_PLUGIN_CACHE_DIR"));
    }

    #[test]
    fn a_packaged_claude_desktop_has_its_own_settings() {
        let home = tempfile::tempdir().unwrap();
        let machine = Machine::at(home.path());
        assert!(machine.servers_file(Agent::ClaudeDesktop).starts_with(machine.applications()));
        std::fs::create_dir_all(home.path().join("AppData/Local/Packages/Claude_abc")).unwrap();
        let packaged = "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json";
        assert_eq!(machine.servers_file(Agent::ClaudeDesktop), home.path().join(packaged));
    }
}
