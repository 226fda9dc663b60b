//! Codex's lines. It has no tool for skills: the user names one, or the model reads its file with a shell command.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;

use super::entry::{Entry, Session, UsedSkill, checked_path, hash_of, tagged, texts, typed};
use super::shell::{commands_in_script, skills_used_by};

/// A line with none of these tells nothing of a use, and is not parsed. The user's messages start the turns.
pub const SIGNS_OF_USE: &[&str] = &["SKILL.md", "/scripts/", "\"user\"", "\"session_meta\"", "\"turn_context\""];
pub const SIGNS_OF_PROMPTS: &[&str] = &["get_skill"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    r#type: String,
    timestamp: String,
    payload: Value,
}

pub fn parse(line: &[u8], session: &mut Session, emit: &mut dyn FnMut(Entry)) {
    let Ok(Line { r#type: kind, timestamp, payload }) = serde_json::from_slice(line) else { return };
    let at = timestamp.parse().ok();
    match (kind.as_str(), payload["type"].as_str().unwrap_or_default()) {
        ("session_meta", _) => {
            session.set_working_folder(payload["cwd"].as_str());
            session.id = hash_of(&[payload["id"].as_str().unwrap_or(&timestamp)]);
            session.records_commands = payload["history_mode"] == "paginated";
            session.is_subagent = !payload["source"]["subagent"].is_null();
        }
        ("turn_context", _) => session.set_working_folder(payload["cwd"].as_str()),
        ("response_item", "message") if payload["role"] == "user" => said(&payload, &timestamp, session, emit),
        ("event_msg", "item_completed") => completed(&payload["item"], at, session, emit),
        ("response_item", "function_call" | "custom_tool_call" | "local_shell_call") => {
            called(&payload, at, session, emit);
        }
        _ => {}
    }
}

fn said(payload: &Value, timestamp: &str, session: &mut Session, emit: &mut dyn FnMut(Entry)) {
    let at = timestamp.parse().ok();
    if let Some(text) = typed(&payload["content"]) {
        session.turn = hash_of(&[timestamp, payload["id"].as_str().unwrap_or_default()]);
        emit(Entry::Prompt { text, at });
    }
    for text in texts(&payload["content"]).filter(|text| text.starts_with("<skill>")) {
        let of_file = tagged(text, "path").and_then(|path| UsedSkill::of_file(Path::new(path)));
        if let Some(skill) = of_file.or_else(|| UsedSkill::named(tagged(text, "name")?)) {
            emit(session.use_in_turn(skill, at));
        }
    }
}

fn completed(item: &Value, at: Option<Timestamp>, session: &Session, emit: &mut dyn FnMut(Entry)) {
    if item["type"] == "McpToolCall" && item["tool"] == "get_skill" {
        item["arguments"]["id"].as_str().into_iter().for_each(|id| emit(Entry::Handoff(id.to_owned())));
    }
    if item["type"] != "CommandExecution" || item["status"] == "failed" || item["status"] == "declined" {
        return;
    }
    let folder = working_folder(&item["cwd"], session);
    let reads = item["parsed_cmd"].as_array().into_iter().flatten().filter(|it| it["type"] == "read");
    let read = reads.filter_map(|it| UsedSkill::of_file(&folder.join(it["path"].as_str()?)));
    let run = command_line(&item["command"]).map(|line| skills_used_by(&line, &folder)).unwrap_or_default();
    read.chain(run).for_each(|skill| emit(session.use_in_turn(skill, at)));
}

fn called(payload: &Value, at: Option<Timestamp>, session: &Session, emit: &mut dyn FnMut(Entry)) {
    let quoted = payload["arguments"].as_str().and_then(|json| serde_json::from_str::<Value>(json).ok());
    let arguments = quoted.as_ref().unwrap_or(&payload["action"]);
    if payload["name"].as_str().is_some_and(|name| name.ends_with("get_skill")) {
        arguments["id"].as_str().into_iter().for_each(|id| emit(Entry::Handoff(id.to_owned())));
    }
    // Its outcome follows, and says whether the command worked.
    if session.records_commands {
        return;
    }
    let script = payload["input"].as_str().filter(|_| payload["name"] == "exec").unwrap_or_default();
    let lines = ["cmd", "command"].into_iter().filter_map(|key| command_line(&arguments[key]));
    let folder = working_folder(&arguments["workdir"], session);
    let skills = lines.chain(commands_in_script(script)).flat_map(|line| skills_used_by(&line, &folder));
    skills.for_each(|skill| emit(session.use_in_turn(skill, at)));
}

/// A command is a line, a list of words, or a list that hands a line to a shell.
fn command_line(command: &Value) -> Option<String> {
    let Some(words) = command.as_array() else { return command.as_str().map(str::to_owned) };
    match words.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
        [.., "-c" | "-lc" | "-Command", line] => Some(line.to_owned()),
        ref words => Some(shell_words::join(words)),
    }
}

fn working_folder(given: &Value, session: &Session) -> PathBuf {
    let given = given.as_str().unwrap_or_default();
    let of_url = given.strip_prefix("file://").map(|path| percent_decode_str(path).decode_utf8_lossy());
    of_url.and_then(|path| checked_path(Path::new(&*path))).unwrap_or_else(|| session.resolve(given))
}
