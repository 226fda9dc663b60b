//! Each agent's own way of adding an MCP server, for people to paste.

use std::path::Path;

use serde_json::{Value, json};
use skilltree_model::{Agent, Recipe};

use crate::config::Document;
use crate::server::{self, NAME, stdio_entry};

const VARIABLE: &str = "SKILL_TREE_TOKEN";

/// `command` is the program followed by its arguments.
pub fn stdio_recipes(command: &[String]) -> Vec<Recipe> {
    Agent::ALL.iter().filter_map(|&agent| pasted(agent, &stdio_entry(agent, command))).collect()
}

/// Without a key, each recipe takes it from the agent's environment. Claude Desktop cannot use HTTP.
pub fn http_recipes(url: &str, key: Option<&str>) -> Vec<Recipe> {
    let bearer = |variable: String| format!("Bearer {}", key.map_or(variable, str::to_owned));
    let headers = json!({ "Authorization": bearer(format!("${{env:{VARIABLE}}}")) });
    let command = |agent, program: &str| {
        // In single quotes, the variable is left for the agent to read each time it starts.
        let header = format!("Authorization: {}", bearer(format!("${{{VARIABLE}}}")));
        let words = [program, "mcp", "add", "--scope", "user", "--transport", "http", NAME, url, "--header", &header];
        let text = shell_words::join(words);
        Some(Recipe { agent, place: "Run in a terminal:".to_owned(), text })
    };
    let recipe = |&agent: &Agent| match agent {
        Agent::ClaudeCode => command(agent, "claude"),
        Agent::ClaudeDesktop | Agent::Other(_) => None,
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
        Agent::Other(_) => return None,
    };
    let mut document = Document::new(Path::new(file), "");
    document.add(server::table(agent), &json!({ NAME: entry })).ok()?;
    Some(Recipe { agent, place: format!("Add to {file}:"), text: document.text().trim().to_owned() })
}
