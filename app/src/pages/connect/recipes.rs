//! Each agent's own way of adding an MCP server.

use serde_json::{Value, json};

use super::Recipe;

const TERMINAL: &str = "Run in a terminal:";
const VARIABLE: &str = "SKILL_TREE_TOKEN";

/// `command` is the program followed by its arguments.
pub fn stdio(command: &[String]) -> Vec<Recipe> {
    let Some((program, arguments)) = command.split_first() else { return Vec::new() };
    let shell = |words: &[String]| words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
    let entry = json!({ "mcpServers": { "skilltree": { "command": program, "args": arguments } } });
    let vs_code = json!({ "servers": { "skilltree": { "type": "stdio", "command": program, "args": arguments } } });
    vec![
        recipe("Claude Code", TERMINAL, format!("claude mcp add --scope user skilltree -- {}", shell(command))),
        recipe("Codex", TERMINAL, format!("codex mcp add skilltree -- {}", shell(command))),
        recipe("Cursor", "Add to ~/.cursor/mcp.json:", pretty(&entry)),
        recipe("VS Code", "Add to .vscode/mcp.json:", pretty(&vs_code)),
        recipe(
            "Gemini CLI",
            TERMINAL,
            format!("gemini mcp add --scope user skilltree {} -- {}", quoted(program), shell(arguments)),
        ),
        recipe("Claude Desktop", "Add to claude_desktop_config.json:", pretty(&entry)),
    ]
}

/// Without a key, each recipe takes it from the agent's environment.
pub fn http(url: &str, key: Option<&str>) -> Vec<Recipe> {
    let bearer = |variable: String| format!("Bearer {}", key.map_or(variable, str::to_owned));
    let header = format!("--header \"Authorization: {}\"", bearer(format!("${VARIABLE}")));
    let headers = json!({ "Authorization": bearer(format!("${{env:{VARIABLE}}}")) });
    let codex = match key {
        Some(key) => format!("http_headers = {{ Authorization = \"Bearer {key}\" }}"),
        None => format!("bearer_token_env_var = \"{VARIABLE}\""),
    };
    let cursor = json!({ "mcpServers": { "skilltree": { "url": url, "headers": headers } } });
    let vs_code = json!({ "servers": { "skilltree": { "type": "http", "url": url, "headers": headers } } });
    let add =
        |program: &str| format!("{program} mcp add --scope user --transport http skilltree {} {header}", quoted(url));
    vec![
        recipe("Claude Code", TERMINAL, add("claude")),
        recipe(
            "Codex",
            "Add to ~/.codex/config.toml:",
            format!("[mcp_servers.skilltree]\nurl = {}\n{codex}", json!(url)),
        ),
        recipe("Cursor", "Add to ~/.cursor/mcp.json:", pretty(&cursor)),
        recipe("VS Code", "Add to the mcp.json of your user profile:", pretty(&vs_code)),
        recipe("Gemini CLI", TERMINAL, add("gemini")),
    ]
}

fn recipe(agent: &str, place: &str, text: String) -> Recipe {
    Recipe { agent: agent.to_owned(), place: place.to_owned(), text }
}

fn pretty(value: &Value) -> String {
    format!("{value:#}")
}

fn quoted(word: &str) -> String {
    shell_words::quote(word).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_with_spaces_and_quotes_stays_one_word() {
        let command = ["/opt/my tools/skilltree", "--stdio", "--data-dir", "/data/it's $HOME"].map(str::to_owned);
        let words = shell_words::split(&stdio(&command)[0].text).unwrap();
        assert!(words.ends_with(&command), "{words:?}");
    }
}
