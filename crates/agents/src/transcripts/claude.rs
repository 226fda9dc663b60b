//! Claude Code's lines. The model calls the tool `Skill`, or the user types a skill's name as a command.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::entry::{Entry, Session, Use, UsedSkill, checked_path, hash_of, tagged, texts, typed};

const FOLDER_OPENING: &str = "Base directory for this skill: ";
/// A line with none of these tells nothing of a use, and is not parsed.
pub const SIGNS_OF_USE: &[&str] = &["\"Skill\"", "<command-name>", FOLDER_OPENING, "\"is_error\""];
pub const SIGNS_OF_PROMPTS: &[&str] = &["\"user\"", "get_skill"];
/// Stands for the call of a command that was typed, which has none.
const TYPED: u64 = 0;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line {
    r#type: String,
    uuid: Option<String>,
    timestamp: Option<String>,
    cwd: Option<String>,
    is_meta: bool,
    is_compact_summary: bool,
    is_sidechain: bool,
    #[serde(rename = "sourceToolUseID")]
    source_call: Option<String>,
    message: Value,
}

pub fn parse(line: &[u8], session: &mut Session, emit: &mut dyn FnMut(Entry)) {
    let Ok(line) = serde_json::from_slice::<Line>(line) else { return };
    let blocks = line.message["content"].as_array().into_iter().flatten();
    match line.r#type.as_str() {
        "assistant" => blocks.filter(|it| it["type"] == "tool_use").for_each(|it| call(&line, it, session, emit)),
        "user" if line.is_meta => folder(&line, session).into_iter().for_each(emit),
        "user" if line.message["content"][0]["type"] == "tool_result" => {
            let failed = blocks.filter(|it| it["is_error"] == true).filter_map(|it| it["tool_use_id"].as_str());
            failed.filter_map(|id| session.take_call(hash_of(&[id]))).for_each(|used| emit(Entry::Failed(used.id)));
        }
        "user" if !line.is_compact_summary => said(&line, session).into_iter().for_each(emit),
        _ => {}
    }
}

fn call(line: &Line, block: &Value, session: &mut Session, emit: &mut dyn FnMut(Entry)) {
    let (tool, id) = (block["name"].as_str().unwrap_or_default(), block["id"].as_str().unwrap_or_default());
    if tool == "Skill" {
        if let Some(skill) = block["input"]["skill"].as_str().and_then(UsedSkill::named) {
            let used = line.use_of(skill, id);
            session.remember(hash_of(&[id]), used.clone());
            emit(Entry::Use(used));
        }
    } else if let Some(skill) = block["input"]["id"].as_str().filter(|_| tool.ends_with("get_skill")) {
        emit(Entry::Handoff(skill.to_owned()));
    }
}

/// After either kind of use, the skill's instructions follow with their folder, which tells namesakes apart.
fn folder(line: &Line, session: &mut Session) -> Option<Entry> {
    let folder = texts(&line.message["content"]).next()?.strip_prefix(FOLDER_OPENING)?.lines().next()?;
    let mut used = session.take_call(line.source_call.as_deref().map_or(TYPED, |id| hash_of(&[id])))?;
    used.skill = UsedSkill { folder: checked_path(Path::new(folder.trim())), may_be_command: false, ..used.skill };
    Some(Entry::Use(used))
}

fn said(line: &Line, session: &mut Session) -> Option<Entry> {
    let content = &line.message["content"];
    if let Some(command) = texts(content).find(|text| text.trim_start().starts_with("<command-")) {
        let skill = UsedSkill::named(tagged(command, "command-name")?)?;
        let used = line.use_of(UsedSkill { may_be_command: true, ..skill }, "");
        session.take_call(TYPED);
        session.remember(TYPED, used.clone());
        return Some(Entry::Use(used));
    }
    session.set_working_folder(line.cwd.as_deref());
    Some(Entry::Prompt { text: typed(content).filter(|_| !line.is_sidechain)?, at: line.at() })
}

impl Line {
    fn at(&self) -> Option<jiff::Timestamp> {
        self.timestamp.as_ref()?.parse().ok()
    }

    fn use_of(&self, skill: UsedSkill, call: &str) -> Use {
        let line = self.uuid.as_deref().or(self.timestamp.as_deref()).unwrap_or_default();
        Use { id: hash_of(&[line, call, &skill.name]), skill, at: self.at() }
    }
}
