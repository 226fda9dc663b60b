//! What a transcript tells, in the same terms for every agent.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skilltree_bundle::hash_bytes;

const NAME_BYTES: usize = 200;
const PATH_BYTES: usize = 1_024;
/// A call's outcome follows within a few lines.
const CALLS_REMEMBERED: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Entry {
    /// An entry with the id of an earlier one is the same use, and may add the skill's folder.
    Use(Use),
    /// The use with this id failed after all.
    Failed(u64),
    /// The agent asked Skilltree for the skill with this id. The activity counts that already.
    Handoff(String),
    Prompt {
        text: String,
        at: Option<Timestamp>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Use {
    /// The same wherever the use is repeated, as in a resumed session.
    pub id: u64,
    pub skill: UsedSkill,
    pub at: Option<Timestamp>,
}

/// A skill as a transcript names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UsedSkill {
    /// That of a plugin's skill is `PLUGIN:SKILL`.
    pub name: String,
    pub folder: Option<PathBuf>,
    /// Typed commands such as `/clear` look like skills.
    pub may_be_command: bool,
}

/// What earlier lines of a file said that later ones depend on. It is saved, and so holds no prompt.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Session {
    pub working_folder: Option<PathBuf>,
    /// A hash of the session's own id.
    pub id: u64,
    /// A hash of whatever tells the present turn from the others.
    pub turn: u64,
    /// Another agent wrote its prompts.
    pub is_subagent: bool,
    /// Whether Codex records each command's outcome.
    pub records_commands: bool,
    /// Claude Code's latest uses, each with a hash of its call's id.
    pub calls: Vec<(u64, Use)>,
}

impl UsedSkill {
    /// None for text that is no name, so that nothing else of a transcript gets saved as one.
    pub(super) fn named(name: &str) -> Option<Self> {
        let name = name.trim().trim_start_matches('/');
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_:. ".contains(c));
        let is_name = is_plain && (1..=NAME_BYTES).contains(&name.len()) && name.split(' ').count() <= 5;
        is_name.then(|| Self { name: name.to_owned(), folder: None, may_be_command: false })
    }

    pub(super) fn in_folder(folder: &Path) -> Option<Self> {
        Some(Self { folder: checked_path(folder), ..Self::named(folder.file_name()?.to_str()?)? })
    }

    /// The skill whose instructions are at this path.
    pub(super) fn of_file(path: &Path) -> Option<Self> {
        Self::in_folder(path.parent().filter(|_| path.ends_with("SKILL.md"))?)
    }
}

impl Session {
    pub fn set_working_folder(&mut self, folder: Option<&str>) {
        if let Some(folder) = folder.and_then(|folder| checked_path(Path::new(folder))) {
            self.working_folder = Some(folder);
        }
    }

    pub fn resolve(&self, path: &str) -> PathBuf {
        self.working_folder.as_deref().unwrap_or(Path::new("")).join(path).components().collect()
    }

    pub fn remember(&mut self, call: u64, used: Use) {
        if self.calls.len() == CALLS_REMEMBERED {
            self.calls.remove(0);
        }
        self.calls.push((call, used));
    }

    pub fn take_call(&mut self, call: u64) -> Option<Use> {
        let position = self.calls.iter().rposition(|(known, _)| *known == call)?;
        Some(self.calls.remove(position).1)
    }

    /// A long file is read in several calls, so a turn counts once for each skill.
    pub fn use_in_turn(&self, skill: UsedSkill, at: Option<Timestamp>) -> Entry {
        Entry::Use(Use { id: hash_of(&[&self.id.to_string(), &self.turn.to_string(), &skill.name]), skill, at })
    }
}

pub(super) fn checked_path(path: &Path) -> Option<PathBuf> {
    (path.is_absolute() && path.to_str().is_some_and(|text| text.len() <= PATH_BYTES)).then(|| path.to_owned())
}

pub(super) fn hash_of(parts: &[&str]) -> u64 {
    u64::from_str_radix(&hash_bytes(parts.join("\0").as_bytes()).as_str()[..16], 16).unwrap_or_default()
}

/// What lies between `<tag>` and `</tag>`.
pub(super) fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

/// The texts of a message's content, which is a string or a list of parts.
pub(super) fn texts(content: &serde_json::Value) -> impl Iterator<Item = &str> {
    let parts = content.as_array().into_iter().flatten();
    content.as_str().into_iter().chain(parts.filter_map(|part| part["text"].as_str()))
}

/// What the user typed. Agents put their own messages in the user's role too, and open them with a tag.
pub(super) fn typed(content: &serde_json::Value) -> Option<String> {
    let openings = ["<", "[Request interrupted", "# AGENTS.md instructions"];
    let own = texts(content).map(str::trim).filter(|text| !openings.iter().any(|it| text.starts_with(it)));
    Some(own.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
}
