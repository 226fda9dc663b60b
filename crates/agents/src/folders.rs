//! The folders in which agents have skills now.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use skilltree_bundle::Source;

use crate::machine::Machine;

/// Many agents read `.agents/skills`, so it belongs to none.
const SHARED: &str = "Codex and others";
/// Some agents read folders with ordinary names, which prove nothing about who put skills there.
const PLAIN: &str = "This project";

/// These come before the folders of `agents.tsv`. Most are folders that an agent also reads, or used to.
const GLOBAL: &[(&str, &str)] = &[
    ("Claude Code", "$CLAUDE_CONFIG_DIR/skills"),
    ("Claude Code", "$CLAUDE_CONFIG_DIR/commands"),
    ("Claude Code", "$CLAUDE_CODE_PLUGIN_CACHE_DIR/cache"),
    ("Codex", "$CODEX_HOME/skills"),
    (SHARED, "~/.agents/skills"),
    (SHARED, "$GEMINI_CLI_HOME/.agents/skills"),
    ("Kilo", "~/.kilocode/skills"),
    ("OpenClaw", "~/.clawdbot/skills"),
    ("OpenClaw", "~/.moltbot/skills"),
];
const IN_PROJECT: &[(&str, &str)] = &[
    ("Claude Code", ".claude/skills"),
    ("Claude Code", ".claude/commands"),
    (SHARED, ".agents/skills"),
    ("Codex", ".codex/skills"),
    ("Cursor", ".cursor/skills"),
    ("Gemini CLI", ".gemini/skills"),
    ("GitHub Copilot", ".github/skills"),
];

#[derive(Clone, Debug)]
pub struct AgentFolder {
    pub agent: String,
    pub path: PathBuf,
    pub project: Option<PathBuf>,
}

impl Machine {
    /// The global folders that exist, and then a project's, which is given by its real path.
    pub fn folders(&self, project: Option<&Path>) -> Vec<AgentFolder> {
        // A damaged file of the user's own agents is reported by whatever installs for them.
        let agents = self.directory().unwrap_or_else(|_| self.built_in_agents().collect());
        let folder = |agent: &str, path, project: Option<&Path>| AgentFolder {
            agent: agent.to_owned(),
            path,
            project: project.map(Path::to_owned),
        };
        let mut folders: Vec<_> =
            GLOBAL.iter().filter_map(|(agent, path)| Some(folder(agent, self.expand(path)?, None))).collect();
        folders.extend(agents.iter().filter_map(|it| Some(folder(&it.label, it.global.clone()?, None))));
        if let Some(root) = project.filter(|project| self.home.canonicalize().ok().as_deref() != Some(project)) {
            folders.extend(IN_PROJECT.iter().map(|(agent, path)| folder(agent, root.join(path), project)));
            for (label, path) in agents.iter().filter_map(|it| Some((&it.label, it.project.as_ref()?))) {
                let is_plain = !path.to_string_lossy().starts_with('.');
                folders.push(folder(if is_plain { PLAIN } else { label }, root.join(path), project));
            }
        }
        let mut seen = HashSet::new();
        folders.retain(|folder| seen.insert(folder.path.clone()) && folder.path.is_dir());
        folders
    }
}

impl AgentFolder {
    pub fn source(&self) -> Source {
        if self.path.ends_with("commands") {
            Source::Commands(self.path.clone())
        } else {
            Source::Path(self.path.clone())
        }
    }
}

/// The repository that holds a folder, else the folder itself. A home folder under version control is no project.
pub fn project_around(folder: &Path) -> &Path {
    let home = std::env::home_dir();
    let mut below_home = folder.ancestors().take_while(|ancestor| Some(*ancestor) != home.as_deref());
    below_home.find(|ancestor| ancestor.join(".git").exists()).unwrap_or(folder)
}
