//! The setting that has an agent run `skilltree prompt-hook` with each prompt.

use serde_json::{Value, json};
use skilltree_model::{Agent, Name, Result, SetupChange, SetupPart};

use crate::config::entries;
use crate::edits::{Edits, Setting, read_setting};
use crate::launch::Launch;
use crate::machine::Machine;

const COMMAND: &str = "prompt-hook";
/// The agent gives up on the hook after this long, should it ever not end by itself.
const SECONDS: u64 = 5;

/// Nothing for an agent that has no such hook.
pub(crate) fn setting(machine: &Machine, agent: Agent) -> Option<Setting> {
    match agent {
        Agent::ClaudeCode => Some((machine.settings_file(agent), &["hooks", "UserPromptSubmit"])),
        Agent::Codex => Some((machine.codex().join("hooks.json"), &["hooks", "UserPromptSubmit"])),
        Agent::Gemini => Some((machine.settings_file(agent), &["hooks", "BeforeAgent"])),
        _ => None,
    }
}

pub(crate) fn add(edits: &mut Edits<'_>, setting: &Setting, launch: &Launch, profile: Option<&Name>) -> Result<()> {
    let mut command = launch.for_agent(COMMAND, profile);
    command.extend(["--agent".to_owned(), edits.agent.to_string()]);
    set(edits, setting, &json!([{ "hooks": [handler(edits.agent, &command, cfg!(windows))] }]))
}

/// Claude Code reads its skills whole when it starts, so a team's changes must arrive before that. The other agents
/// read a skill when they use it, by which time the bridge has updated it.
pub(crate) fn start_setting(machine: &Machine, agent: Agent) -> Option<Setting> {
    (agent == Agent::ClaudeCode).then(|| (machine.settings_file(agent), &["hooks", "SessionStart"] as &[_]))
}

/// Adds it for an agent that has a team, and removes it from one that no longer has.
pub(crate) fn set_start_hook(edits: &mut Edits<'_>, machine: &Machine, launch: &Launch) -> Result<()> {
    let Some(setting) = start_setting(machine, edits.agent) else { return Ok(()) };
    let handler = handler(edits.agent, &launch.for_agent(COMMAND, None), cfg!(windows));
    match launch.server {
        Some(_) => edits.set(&setting, SetupPart::StartHook, &json!([{ "hooks": [handler] }])),
        None if edits.ledger.written(&setting.0, edits.agent, SetupPart::StartHook).is_none() => Ok(()),
        None => edits.set(&setting, SetupPart::StartHook, &Value::Null),
    }
}

pub(crate) fn remove(edits: &mut Edits<'_>, setting: &Setting) -> Result<()> {
    set(edits, setting, &Value::Null)
}

/// A hook that the user wrote or edited stays, and gets no second one beside it.
fn set(edits: &mut Edits<'_>, setting: &Setting, wanted: &Value) -> Result<()> {
    let (there, ours) = (edits.get(setting)?, edits.ours(setting, SetupPart::Hook)?);
    let is_known = |group| entries(&ours).contains(&group) || entries(wanted).contains(&group);
    if entries(&there).into_iter().any(|group| program_in(group.1).is_some() && !is_known(group)) {
        edits.report(setting, SetupPart::Hook, SetupChange::Kept);
        return Ok(());
    }
    edits.set(setting, SetupPart::Hook, wanted)
}

/// The program that the agent's prompt hook starts, whoever wrote it.
pub(crate) fn program(machine: &Machine, agent: Agent) -> Option<String> {
    entries(&read_setting(&setting(machine, agent)?).ok()?).into_iter().find_map(|(_, group)| program_in(group))
}

/// Codex runs a hook only after the user has reviewed it there. That answer is theirs to give, so we only read it.
pub(crate) fn awaits_review(machine: &Machine, agent: Agent) -> bool {
    let Some(setting) = setting(machine, agent).filter(|_| agent == Agent::Codex) else { return false };
    let groups = read_setting(&setting).unwrap_or_default();
    let Some(number) = entries(&groups).iter().position(|(_, group)| program_in(group).is_some()) else { return false };
    let answers = read_setting(&(machine.settings_file(agent), &["hooks", "state"])).unwrap_or_default();
    let ending = format!("hooks.json:user_prompt_submit:{number}:0");
    !entries(&answers)
        .iter()
        .any(|(key, it)| key.is_some_and(|key| key.ends_with(&ending)) && it["trusted_hash"].is_string())
}

fn program_in(group: &Value) -> Option<String> {
    group["hooks"].as_array()?.iter().find_map(|handler| {
        let command = handler["command"].as_str()?;
        if handler["args"][0] == COMMAND {
            return Some(command.to_owned());
        }
        let words = shell_words::split(command).ok()?;
        let position = words.iter().position(|word| word == COMMAND)?;
        let program = words.get(position.checked_sub(1)?)?;
        (program.contains("skilltree") || words.get(position + 1).is_some_and(|word| word == "--data-dir"))
            .then(|| program.clone())
    })
}

fn handler(agent: Agent, command: &[String], is_windows: bool) -> Value {
    let timeout = if agent == Agent::Gemini { SECONDS * 1_000 } else { SECONDS };
    let line = match (agent, is_windows) {
        (_, false) => shell_words::join(command),
        // It may use Git Bash or PowerShell there, and this form needs neither.
        (Agent::ClaudeCode, true) => {
            return json!({ "type": "command", "command": command.first(), "args": command.get(1..), "timeout": timeout });
        }
        (_, true) => command.iter().fold("&".to_owned(), |line, word| format!("{line} '{}'", word.replace('\'', "''"))),
    };
    json!({ "type": "command", "command": line, "timeout": timeout })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_the_hook_keeps_an_awkward_path_whole_and_is_recognised() {
        let command = [r"C:\it's here\skilltree.exe", COMMAND].map(str::to_owned);
        let exec = handler(Agent::ClaudeCode, &command, true);
        assert_eq!((&exec["command"], &exec["args"]), (&json!(command[0]), &json!([COMMAND])));
        let powershell = handler(Agent::Gemini, &command, true);
        assert_eq!(powershell["command"], r"& 'C:\it''s here\skilltree.exe' 'prompt-hook'");
        assert_eq!(powershell["timeout"], 5_000);
        let posix = handler(Agent::Codex, &command, false);
        for form in [&exec, &posix] {
            assert_eq!(program_in(&json!({ "hooks": [form] })).as_ref(), Some(&command[0]));
        }
        assert!(program_in(&json!({ "hooks": [powershell] })).is_some());
    }
}
