//! The agents that Skilltree can set up, and the state of what it installed for them.

mod layout;
mod setup;
mod status;
mod sync;

use serde::{Deserialize, Serialize};

pub use self::layout::*;
pub use self::setup::*;
pub use self::status::*;
pub use self::sync::*;
use crate::text::word_enum;
use crate::{Result, slug};

/// The tools of a key that may only read. They change nothing but the record of activity, so `connect` permits them.
pub const READING_TOOLS: [&str; 10] = [
    "route_query",
    "recommend_skills",
    "get_skill",
    "get_skill_file",
    "list_skills",
    "get_skill_tree",
    "get_activity",
    "report_skill_activity",
    "get_skill_history",
    "diff_skill",
];

word_enum! {
    #[derive(PartialOrd, Ord)]
    Agent as "an agent that Skilltree can set up" {
        ClaudeCode = "claude-code",
        ClaudeDesktop = "claude-desktop",
        Codex = "codex",
        Cursor = "cursor",
        VsCode = "vscode",
        Gemini = "gemini",
    }
}

impl Agent {
    /// The agent that a person, or an MCP client introducing itself, means by a name.
    pub fn named(name: &str) -> Result<Self> {
        Ok(match slug(name).as_str() {
            "claude" | "claude-code" | "claudecode" => Self::ClaudeCode,
            "claude-desktop" | "desktop" | "claude-ai" => Self::ClaudeDesktop,
            "codex-cli" | "codex-mcp-client" => Self::Codex,
            "cursor-vscode" => Self::Cursor,
            "vs-code" | "code" | "visual-studio-code" | "copilot" | "github-copilot" => Self::VsCode,
            "gemini-cli" | "gemini-cli-mcp-client" => Self::Gemini,
            _ => name.parse()?,
        })
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::VsCode => "VS Code",
            Self::Gemini => "Gemini CLI",
        }
    }
}

/// How to set one agent up by hand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    pub agent: Agent,
    /// Where the text goes.
    pub place: String,
    pub text: String,
}
