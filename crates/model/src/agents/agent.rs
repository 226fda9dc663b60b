//! The agents: the six that Skilltree can set up, and any other that reads a folder of skills.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, Result, shorten, slug};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Agent {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    VsCode,
    Gemini,
    /// Skilltree only installs skills in its folders.
    Other(&'static str),
}

/// Where an agent looks for skills.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentFolders {
    pub agent: Agent,
    pub label: String,
    /// Relative to a project.
    pub project: Option<PathBuf>,
    pub global: Option<PathBuf>,
    /// Whether it is on this machine.
    pub found: bool,
    /// Whether the user named it.
    pub is_own: bool,
}

impl Agent {
    /// Those that Skilltree can set up.
    pub const ALL: &[Self] =
        &[Self::ClaudeCode, Self::ClaudeDesktop, Self::Codex, Self::Cursor, Self::VsCode, Self::Gemini];

    /// The one of [`Self::ALL`] that a person, or an MCP client introducing itself, means by a name.
    pub fn named(name: &str) -> Result<Self> {
        Ok(match slug(name).as_str() {
            "claude" | "claude-code" | "claudecode" => Self::ClaudeCode,
            "claude-desktop" | "desktop" | "claude-ai" => Self::ClaudeDesktop,
            "codex" | "codex-cli" | "codex-mcp-client" => Self::Codex,
            "cursor" | "cursor-vscode" => Self::Cursor,
            "vscode" | "vs-code" | "code" | "visual-studio-code" | "copilot" | "github-copilot" => Self::VsCode,
            "gemini" | "gemini-cli" | "gemini-cli-mcp-client" => Self::Gemini,
            _ => {
                let known: Vec<_> = Self::ALL.iter().map(|agent| agent.as_str()).collect();
                let cause = format!("`{}` is not an agent that Skilltree can set up", shorten(name, 80));
                return Err(Error::invalid(cause, format!("use one of: {}", known.join(", "))));
            }
        })
    }

    /// An agent of any name. Whether its folders are known is for the machine to say.
    pub fn any(name: &str) -> Result<Self> {
        // Each name is kept once, for good, so that an agent stays as cheap to copy as a number.
        static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        Self::named(name).or_else(|_| {
            let name = Some(slug(name)).filter(|slug| !slug.is_empty() && slug.eq_ignore_ascii_case(name)).ok_or_else(
                || {
                    let cause = format!("`{}` is not an agent's name", shorten(name, 80));
                    Error::invalid(cause, "use up to 64 lowercase letters, digits and hyphens")
                },
            )?;
            let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
            let name = names.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
            names.insert(name);
            Ok(Self::Other(name))
        })
    }

    pub const fn as_str(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::ClaudeDesktop => "claude-desktop",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
            Self::VsCode => "vscode",
            Self::Gemini => "gemini",
            Self::Other(name) => name,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::VsCode => "VS Code",
            Self::Gemini => "Gemini CLI",
            Self::Other(name) => name,
        }
    }

    pub fn can_be_set_up(self) -> bool {
        !matches!(self, Self::Other(_))
    }
}

impl std::str::FromStr for Agent {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::any(name)
    }
}

impl std::fmt::Display for Agent {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl Serialize for Agent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Agent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::any(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
