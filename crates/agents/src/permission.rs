//! Lets an agent call the reading tools and read the loaded skills' folders without asking. Nothing wider is permitted.

use std::path::Path;

use serde_json::{Value, json};
use skilltree_model::{Agent, READING_TOOLS};

use crate::edits::{Setting, read_setting};
use crate::files::below;
use crate::machine::Machine;
use crate::server::NAME;

/// Low among the user's own rules, so that any of theirs outranks it.
pub(crate) const GEMINI_PRIORITY: u32 = 1;

/// Each with what it needs. Codex asks for neither, and the other agents ask in their own windows.
pub(crate) fn wanted(machine: &Machine, agent: Agent, loaded: &[&Path]) -> Vec<(Setting, Value)> {
    match agent {
        Agent::ClaudeCode => {
            let tools = READING_TOOLS.iter().map(|tool| format!("mcp__{NAME}__{tool}"));
            let rules = tools.chain(loaded.iter().map(|folder| claude_rule(&folder.to_string_lossy()))).collect();
            vec![((machine.settings_file(agent), &["permissions", "allow"]), rules)]
        }
        Agent::Gemini => {
            let rule =
                json!({ "mcpName": NAME, "toolName": READING_TOOLS, "decision": "allow", "priority": GEMINI_PRIORITY });
            vec![
                (gemini_policy(machine), json!([rule])),
                ((machine.settings_file(agent), &["context", "includeDirectories"]), json!(loaded)),
            ]
        }
        _ => Vec::new(),
    }
}

pub(crate) fn gemini_policy(machine: &Machine) -> Setting {
    (below(&machine.gemini(), "policies/skilltree.toml"), &["rule"])
}

/// Whether the agent may call the tools without a terminal, by our setting or by a wider one of the user's.
pub(crate) fn is_given(machine: &Machine, agent: Agent, entry: &Value) -> bool {
    let Some((setting, wanted)) = wanted(machine, agent, &[]).into_iter().next() else { return true };
    let whole_server = [json!(format!("mcp__{NAME}")), json!(format!("mcp__{NAME}__*"))];
    let suffices = |rule: &Value| {
        *rule == wanted[0] || whole_server.contains(rule) || (rule["mcpName"] == NAME && rule["decision"] == "allow")
    };
    entry["trust"] == true
        || read_setting(&setting).is_ok_and(|rules| rules.as_array().is_some_and(|it| it.iter().any(suffices)))
}

/// Claude Code reads the path as a `.gitignore` pattern, which starts with `//` if it is absolute.
fn claude_rule(folder: &str) -> String {
    let posix = match folder.split_once(":\\") {
        Some((drive, rest)) if drive.len() == 1 => format!("/{}/{}", drive.to_lowercase(), rest.replace('\\', "/")),
        _ => folder.to_owned(),
    };
    let escape = |c: char| "\\*?[]()".contains(c).then_some('\\').into_iter().chain([c]);
    format!("Read(/{}/**)", posix.chars().flat_map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_never_read_as_a_pattern() {
        assert_eq!(claude_rule("/srv/a*/[b]"), r"Read(//srv/a\*/\[b\]/**)");
        assert_eq!(claude_rule(r"C:\Data"), "Read(//c/Data/**)");
    }
}
