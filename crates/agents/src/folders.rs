//! Where agents keep their skills.

use std::path::{Path, PathBuf};

use skilltree_bundle::Source;

use crate::machine::Machine;

/// Many agents read `.agents/skills`, so it belongs to none.
const SHARED: &str = "Codex and others";

const IN_HOME: &[(&str, &str)] = &[
    (SHARED, ".agents/skills"),
    ("Cursor", ".cursor/skills"),
    ("Antigravity", ".gemini/antigravity/skills"),
    ("Droid", ".factory/skills"),
    ("Windsurf", ".codeium/windsurf/skills"),
    ("Roo Code", ".roo/skills"),
    ("Junie", ".junie/skills"),
    ("Hermes", ".hermes/skills"),
    ("Kiro", ".kiro/skills"),
    ("OpenClaw", ".openclaw/skills"),
];
const IN_CLAUDE: &[(&str, &str)] = &[("Claude Code", "skills"), ("Claude Code", "commands")];
const IN_CLAUDE_PLUGINS: &[(&str, &str)] = &[("Claude Code", "cache")];
const IN_GEMINI_HOME: &[(&str, &str)] = &[("Gemini CLI", ".gemini/skills"), (SHARED, ".agents/skills")];
const IN_COPILOT: &[(&str, &str)] = &[("GitHub Copilot", "skills")];
const IN_CODEX: &[(&str, &str)] = &[("Codex", "skills")];
const IN_CONFIG: &[(&str, &str)] =
    &[("OpenCode", "opencode/skills"), ("Amp", "agents/skills"), ("Goose", "goose/skills")];
const IN_PROJECT: &[(&str, &str)] = &[
    ("Claude Code", ".claude/skills"),
    ("Claude Code", ".claude/commands"),
    (SHARED, ".agents/skills"),
    ("Codex", ".codex/skills"),
    ("Cursor", ".cursor/skills"),
    ("Gemini CLI", ".gemini/skills"),
    ("GitHub Copilot", ".github/skills"),
    ("Windsurf", ".windsurf/skills"),
    ("Goose", ".goose/skills"),
    ("Roo Code", ".roo/skills"),
    ("Junie", ".junie/skills"),
    ("Hermes", ".hermes/skills"),
    ("Kiro", ".kiro/skills"),
    ("OpenClaw", "skills"),
];

#[derive(Clone, Debug)]
pub struct AgentFolder {
    pub agent: &'static str,
    pub path: PathBuf,
    pub project: Option<PathBuf>,
}

impl Machine {
    /// The global folders that exist, and then a project's, which is given by its real path.
    pub fn folders(&self, project: Option<&Path>) -> Vec<AgentFolder> {
        let global = [
            (self.claude(), IN_CLAUDE),
            (self.claude_plugins(), IN_CLAUDE_PLUGINS),
            (self.codex(), IN_CODEX),
            (self.home.clone(), IN_HOME),
            (self.gemini_home(), IN_GEMINI_HOME),
            (self.copilot(), IN_COPILOT),
            (self.config(), IN_CONFIG),
        ];
        let global = global.into_iter().flat_map(|(root, places)| existing(&root, places, None));
        let project = project.filter(|project| self.home.canonicalize().ok().as_deref() != Some(project));
        global.chain(project.into_iter().flat_map(|project| existing(project, IN_PROJECT, Some(project)))).collect()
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

fn existing(root: &Path, places: &[(&'static str, &str)], project: Option<&Path>) -> Vec<AgentFolder> {
    let folder = |&(agent, place): &(&'static str, &str)| AgentFolder {
        agent,
        path: root.join(place),
        project: project.map(Path::to_owned),
    };
    places.iter().map(folder).filter(|folder| folder.path.is_dir()).collect()
}
