//! Gemini CLI's lines. It calls `activate_skill`, or reads the file that Skilltree's prompt hook named.

use std::io::Read;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::entry::{Entry, Session, Use, UsedSkill, hash_of, typed};

/// A line with none of these tells nothing of a use, and is not parsed. The user's messages start the turns.
pub const SIGNS_OF_USE: &[&str] = &["\"activate_skill\"", "SKILL.md", "\"sessionId\"", "\"user\""];
pub const SIGNS_OF_PROMPTS: &[&str] = &["get_skill"];

/// The header, or a message. A message is written again as it grows.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line {
    session_id: Option<String>,
    kind: Option<String>,
    id: String,
    r#type: String,
    timestamp: String,
    content: Value,
    /// As it was typed, without what hooks added.
    display_content: Value,
    tool_calls: Vec<Call>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call {
    id: String,
    name: String,
    status: String,
    timestamp: String,
    args: Value,
}

pub fn parse(line: &[u8], session: &mut Session, emit: &mut dyn FnMut(Entry)) {
    if let Ok(line) = serde_json::from_slice(line) {
        interpret(line, session, emit);
    }
}

fn interpret(line: Line, session: &mut Session, emit: &mut dyn FnMut(Entry)) {
    if let Some(id) = &line.session_id {
        session.id = hash_of(&[id]);
        session.is_subagent = line.kind.as_deref() == Some("subagent");
    }
    let content = if line.display_content.is_null() { &line.content } else { &line.display_content };
    if let Some(text) = typed(content).filter(|_| line.r#type == "user") {
        session.turn = hash_of(&[&line.id]);
        emit(Entry::Prompt { text, at: line.timestamp.parse().ok() });
    }
    let succeeded = line.tool_calls.iter().filter(|call| call.status == "success");
    succeeded.filter_map(|call| called(call, &line, session)).for_each(emit);
}

fn called(call: &Call, line: &Line, session: &Session) -> Option<Entry> {
    let at = call.timestamp.parse().or_else(|_| line.timestamp.parse()).ok();
    match call.name.as_str() {
        "activate_skill" => {
            let skill = UsedSkill::named(call.args["name"].as_str()?)?;
            Some(Entry::Use(Use { id: hash_of(&[&session.id.to_string(), &call.id, &skill.name]), skill, at }))
        }
        "read_file" => {
            let path = call.args["file_path"].as_str().or(call.args["absolute_path"].as_str())?;
            Some(session.use_in_turn(UsedSkill::of_file(&session.resolve(path))?, at))
        }
        name if name.ends_with("get_skill") => Some(Entry::Handoff(call.args["id"].as_str()?.to_owned())),
        _ => None,
    }
}

/// Reads an older session, which is one object with a list `messages`, a message at a time.
pub fn parse_document(file: impl Read, session: &mut Session, emit: &mut dyn FnMut(Entry)) -> serde_json::Result<()> {
    Document(&mut |line| interpret(line, session, emit)).deserialize(&mut serde_json::Deserializer::from_reader(file))
}

/// Visits the object, and then its list.
struct Document<'a>(&'a mut dyn FnMut(Line));

impl<'de> DeserializeSeed<'de> for Document<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Document<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a session with a list of messages")
    }

    fn visit_map<Map: MapAccess<'de>>(self, mut map: Map) -> Result<(), Map::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "sessionId" => self.0(Line { session_id: map.next_value()?, ..Line::default() }),
                "messages" => map.next_value_seed(Document(&mut *self.0))?,
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }

    fn visit_seq<List: SeqAccess<'de>>(self, mut list: List) -> Result<(), List::Error> {
        while let Some(line) = list.next_element()? {
            self.0(line);
        }
        Ok(())
    }
}
