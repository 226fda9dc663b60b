//! An agent's entry for Skilltree's MCP server.

use std::path::Path;

use serde_json::{Value, json};
use skilltree_model::{Agent, Error, Name, ProfileChoice, Result, SetupChange, SetupPart};

use crate::edits::{Edits, Setting};
use crate::files::real_path;
use crate::launch::{Launch, NETWORK_VARIABLES, default_data_dir};
use crate::machine::Machine;

pub(crate) const NAME: &str = "skilltree";
const PART: SetupPart = SetupPart::Server;

pub(crate) fn setting(machine: &Machine, agent: Agent) -> Setting {
    (machine.servers_file(agent), table(agent))
}

pub(crate) fn table(agent: Agent) -> &'static [&'static str] {
    match agent {
        Agent::Codex => &["mcp_servers"],
        Agent::VsCode => &["servers"],
        _ => &["mcpServers"],
    }
}

/// `command` is the program followed by its arguments.
pub(crate) fn stdio_entry(agent: Agent, command: &[String]) -> Value {
    let (program, arguments) = (command.first(), command.get(1..));
    match agent {
        Agent::ClaudeCode | Agent::VsCode => json!({ "type": "stdio", "command": program, "args": arguments }),
        _ => json!({ "command": program, "args": arguments }),
    }
}

/// Adds the entry, or brings ours up to date around whatever the user added to it. Returns the agent's profile.
pub(crate) fn connect(
    edits: &mut Edits<'_>,
    setting: &Setting,
    launch: &Launch,
    choice: &ProfileChoice,
) -> Result<Option<Name>> {
    let (there, ours) = (edits.get(setting)?[NAME].clone(), edits.ours(setting, PART)?[NAME].clone());
    let profile = choice.applied_to(profile_in(&there));
    if let Some(profile) = profile.as_ref().filter(|_| launch.server.is_some()) {
        let cause = format!(
            "{} would keep to the profile `{profile}`, but a team's key decides what it gets",
            edits.agent.label()
        );
        return Err(Error::invalid(cause, "give `--no-profile`; nothing was changed"));
    }
    let fresh = fresh_entry(edits.agent, launch, profile.as_ref());
    if there.is_null() {
        edits.set(setting, PART, &json!({ NAME: fresh }))?;
    } else if !ours.is_null() && arguments(&there).contains(&"--stdio") {
        let [merged, ours] = [&there, &ours].map(|entry| json!({ NAME: refreshed(entry, &ours, &fresh) }));
        edits.update(setting, PART, &merged, ours)?;
    } else if starts_library(&there, launch) && profile == profile_in(&there) {
        edits.report(setting, PART, SetupChange::Unchanged);
    } else {
        let how = if ours.is_null() { "`connect` did not write" } else { "was edited since `connect` wrote it" };
        let cause = format!("{} has a `skilltree` server that {how}", setting.0.display());
        return Err(Error::invalid(cause, "keep it, or remove it and connect again; nothing was changed"));
    }
    Ok(profile)
}

pub(crate) fn disconnect(edits: &mut Edits<'_>, setting: &Setting) -> Result<()> {
    let (there, ours) = (edits.get(setting)?[NAME].clone(), edits.ours(setting, PART)?[NAME].clone());
    if there.is_null() || there == ours {
        return edits.set(setting, PART, &Value::Null);
    }
    edits.report(setting, PART, SetupChange::Kept);
    Ok(())
}

/// Whether an entry starts this library, whoever wrote it.
pub(crate) fn starts_library(entry: &Value, launch: &Launch) -> bool {
    let arguments = arguments(entry);
    let named = option(&arguments, "--data-dir").or(entry["env"]["SKILL_TREE_DATA_DIR"].as_str());
    let data_dir = named.map(Into::into).or_else(|| default_data_dir().ok());
    arguments.contains(&"--stdio")
        && option(&arguments, "--server") == launch.server.as_deref()
        && data_dir.is_some_and(|folder| real_path(&folder) == real_path(Path::new(&launch.data_dir)))
}

pub(crate) fn url_in(entry: &Value) -> Option<&str> {
    entry["url"].as_str().or(entry["httpUrl"].as_str()).or_else(|| option(&arguments(entry), "--server"))
}

pub(crate) fn server_in(entry: &Value) -> Option<&str> {
    option(&arguments(entry), "--server")
}

pub(crate) fn profile_in(entry: &Value) -> Option<Name> {
    option(&arguments(entry), "--profile")?.parse().ok()
}

fn fresh_entry(agent: Agent, launch: &Launch, profile: Option<&Name>) -> Value {
    let mut entry = stdio_entry(agent, &launch.for_agent("--stdio", profile));
    for (name, value) in &launch.settings {
        entry["env"][name] = json!(value);
    }
    match agent {
        // Codex passes on little more than HOME and PATH.
        Agent::Codex => entry["env_vars"] = json!([&launch.secrets[..], &NETWORK_VARIABLES].concat()),
        // Gemini CLI holds back whatever looks like a secret.
        Agent::Gemini => {
            launch.secrets_in_environment().into_iter().for_each(|name| entry["env"][name] = json!(format!("${name}")));
        }
        _ => {}
    }
    entry
}

/// An entry with the values of `fresh`, except where it differs from `ours`, since there the user has chosen.
fn refreshed(entry: &Value, ours: &Value, fresh: &Value) -> Value {
    let mut result = entry.clone();
    for (key, new) in fresh.as_object().into_iter().flatten() {
        let (old, written) = (&entry[key], &ours[key]);
        result[key] = match (old, new) {
            (Value::Array(_), _) if key == "args" => with_options(arguments(entry), &arguments(fresh)),
            (Value::Object(_), Value::Object(_)) => refreshed(old, written, new),
            (Value::Array(names), Value::Array(more)) => {
                let is_news =
                    |name: &&Value| !names.contains(name) && written.as_array().is_none_or(|it| !it.contains(name));
                names.iter().chain(more.iter().filter(is_news)).cloned().collect()
            }
            _ if old == written => new.clone(),
            (Value::Null, _) => {
                result.as_object_mut().and_then(|members| members.shift_remove(key));
                continue;
            }
            _ => old.clone(),
        };
    }
    result
}

/// The arguments with the library, the profile and the server of `fresh`. Any others are the user's.
fn with_options<'a>(mut arguments: Vec<&'a str>, fresh: &[&'a str]) -> Value {
    for name in ["--data-dir", "--profile", "--server"] {
        let wanted = option(fresh, name);
        if option(&arguments, name) != wanted {
            let place = arguments.iter().position(|argument| argument.split('=').next() == Some(name));
            let start = place.unwrap_or(arguments.len());
            let length = place.map_or(0, |place| if arguments[place] == name { 2 } else { 1 });
            let end = arguments.len().min(start + length);
            arguments.splice(start..end, wanted.into_iter().flat_map(|value| [name, value]));
        }
    }
    json!(arguments)
}

fn arguments(entry: &Value) -> Vec<&str> {
    entry["args"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

fn option<'a>(arguments: &[&'a str], name: &str) -> Option<&'a str> {
    let separate = arguments.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1]);
    separate.or_else(|| arguments.iter().find_map(|argument| argument.strip_prefix(name)?.strip_prefix('=')))
}
