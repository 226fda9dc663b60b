//! Each agent's own way of adding an MCP server, for `connect` to write and for people to paste.

use std::path::PathBuf;

use serde_json::{Value, json};
use skilltree_model::{Agent, Recipe};

use crate::config::{self, Format, Slot};
use crate::folders::Machine;

const SERVER_NAME: &str = "skilltree";
const VARIABLE: &str = "SKILL_TREE_TOKEN";
/// Claude Code gives up on the hook after this long, should it ever not end by itself.
const HOOK_SECONDS: u64 = 5;

impl Machine {
    /// The file that lists an agent's MCP servers for all of the user's projects.
    pub(crate) fn servers_file(&self, agent: Agent) -> PathBuf {
        match agent {
            // Naming the folder moves this file into it, even if it is the usual folder.
            Agent::ClaudeCode if std::env::var_os("CLAUDE_CONFIG_DIR").is_some_and(|named| named == self.claude) => {
                self.claude.join(".claude.json")
            }
            Agent::ClaudeCode => self.home.join(".claude.json"),
            Agent::ClaudeDesktop => self.applications().join("Claude/claude_desktop_config.json"),
            Agent::Codex => self.codex.join("config.toml"),
            Agent::Cursor => self.home.join(".cursor/mcp.json"),
            Agent::VsCode => self.applications().join("Code/User/mcp.json"),
            Agent::Gemini => self.home.join(".gemini/settings.json"),
        }
    }

    pub(crate) fn hooks_file(&self) -> PathBuf {
        self.claude.join("settings.json")
    }

    /// Where desktop applications keep their settings.
    fn applications(&self) -> PathBuf {
        match std::env::consts::OS {
            "macos" => self.home.join("Library/Application Support"),
            "windows" => std::env::var_os("APPDATA").map_or_else(|| self.home.join("AppData/Roaming"), PathBuf::from),
            _ => self.config.clone(),
        }
    }
}

pub(crate) fn server_slot(agent: Agent) -> Slot {
    let (format, parents): (_, &[&str]) = match agent {
        Agent::Codex => (Format::Toml, &["mcp_servers"]),
        Agent::VsCode => (Format::Json, &["servers"]),
        _ => (Format::Json, &["mcpServers"]),
    };
    Slot { format, parents, key: SERVER_NAME, element: None }
}

/// `command` is the program followed by its arguments.
pub(crate) fn stdio_entry(agent: Agent, command: &[String]) -> Value {
    let (program, arguments) = (command.first(), command.get(1..));
    match agent {
        Agent::ClaudeCode | Agent::VsCode => json!({ "type": "stdio", "command": program, "args": arguments }),
        _ => json!({ "command": program, "args": arguments }),
    }
}

pub(crate) fn hook_slot() -> Slot {
    let runs_ours = |group: &Value| {
        let mut commands = group["hooks"].as_array().into_iter().flatten().filter_map(|hook| hook["command"].as_str());
        commands.any(|command| command.contains(&format!(" {} --data-dir ", crate::launch::HOOK_COMMAND)))
    };
    Slot { format: Format::Json, parents: &["hooks"], key: "UserPromptSubmit", element: Some(runs_ours) }
}

pub(crate) fn hook_entry(command: &[String]) -> Value {
    json!({ "hooks": [{ "type": "command", "command": shell_words::join(command), "timeout": HOOK_SECONDS }] })
}

/// `command` is the program followed by its arguments.
pub fn stdio_recipes(command: &[String]) -> Vec<Recipe> {
    Agent::ALL.iter().filter_map(|&agent| pasted(agent, &stdio_entry(agent, command))).collect()
}

/// Without a key, each recipe takes it from the agent's environment. Claude Desktop cannot use HTTP.
pub fn http_recipes(url: &str, key: Option<&str>) -> Vec<Recipe> {
    let bearer = |variable: String| format!("Bearer {}", key.map_or(variable, str::to_owned));
    let headers = json!({ "Authorization": bearer(format!("${{env:{VARIABLE}}}")) });
    let command = |agent, program: &str| {
        let (url, bearer) = (shell_words::quote(url), bearer(format!("${VARIABLE}")));
        let text = format!(
            "{program} mcp add --scope user --transport http {SERVER_NAME} {url} --header \"Authorization: {bearer}\""
        );
        Some(Recipe { agent, place: "Run in a terminal:".to_owned(), text })
    };
    let recipe = |&agent: &Agent| match agent {
        Agent::ClaudeCode => command(agent, "claude"),
        Agent::ClaudeDesktop => None,
        Agent::Codex if key.is_some() => pasted(agent, &json!({ "url": url, "http_headers": headers })),
        Agent::Codex => pasted(agent, &json!({ "url": url, "bearer_token_env_var": VARIABLE })),
        Agent::Cursor => pasted(agent, &json!({ "url": url, "headers": headers })),
        Agent::VsCode => pasted(agent, &json!({ "type": "http", "url": url, "headers": headers })),
        Agent::Gemini => command(agent, "gemini"),
    };
    Agent::ALL.iter().filter_map(recipe).collect()
}

/// What `connect` would make of an empty file.
fn pasted(agent: Agent, entry: &Value) -> Option<Recipe> {
    let file = match agent {
        Agent::ClaudeCode => "~/.claude.json",
        Agent::ClaudeDesktop => "claude_desktop_config.json",
        Agent::Codex => "~/.codex/config.toml",
        Agent::Cursor => "~/.cursor/mcp.json",
        Agent::VsCode => "the mcp.json of your user profile",
        Agent::Gemini => "~/.gemini/settings.json",
    };
    let text = config::put("", &server_slot(agent), entry).ok()?;
    Some(Recipe { agent, place: format!("Add to {file}:"), text: text.trim().to_owned() })
}
