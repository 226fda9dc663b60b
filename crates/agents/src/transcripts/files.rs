//! Where each agent keeps its transcripts.

use std::io::Read;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use skilltree_model::Agent;
use walkdir::{DirEntry, WalkDir};

use super::entry::Session;
use crate::machine::Machine;

const DEEPEST: usize = 6;
/// Claude Code keeps tools' output and its notes beside its transcripts.
const SKIPPED_FOLDERS: [&str; 2] = ["tool-results", "memory"];

pub(super) struct Transcript {
    pub agent: Agent,
    pub path: PathBuf,
    pub form: Form,
    pub bytes: u64,
    pub modified: Timestamp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// JSON lines, to which the agent appends.
    Lines,
    /// Codex compresses the lines of old sessions with Zstandard.
    Compressed,
    /// Gemini CLI used to write one JSON object.
    Document,
}

/// Newest first.
pub(super) fn transcripts(machine: &Machine) -> Vec<Transcript> {
    let projects = std::fs::read_dir(machine.gemini().join("tmp")).into_iter().flatten().flatten();
    let folders = [
        (Agent::ClaudeCode, machine.claude().join("projects")),
        (Agent::Codex, machine.codex().join("sessions")),
        (Agent::Codex, machine.codex().join("archived_sessions")),
    ];
    let mut found = Vec::new();
    for (agent, folder) in folders.into_iter().chain(projects.map(|it| (Agent::Gemini, it.path().join("chats")))) {
        let is_searched = |entry: &DirEntry| !SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name);
        let entries = WalkDir::new(folder).max_depth(DEEPEST).into_iter().filter_entry(is_searched).flatten();
        found.extend(entries.filter(|entry| entry.file_type().is_file()).filter_map(|entry| describe(agent, entry)));
    }
    found.sort_by(|a, b| (b.modified, &b.path).cmp(&(a.modified, &a.path)));
    found
}

fn describe(agent: Agent, entry: DirEntry) -> Option<Transcript> {
    let path = entry.path().to_str()?;
    let form = match agent {
        _ if path.ends_with(".jsonl") => Form::Lines,
        // Where both forms exist, the session was resumed and the plain one is newer.
        Agent::Codex if path.ends_with(".jsonl.zst") && !entry.path().with_extension("").exists() => Form::Compressed,
        Agent::Gemini if path.ends_with(".json") => Form::Document,
        _ => return None,
    };
    let metadata = entry.metadata().ok()?;
    let modified = metadata.modified().ok()?.try_into().ok()?;
    Some(Transcript { agent, path: entry.into_path(), form, bytes: metadata.len(), modified })
}

impl Transcript {
    /// What is known before the first line. Gemini CLI names the working folder only in a file beside its chats.
    pub fn session_at_start(&self) -> Session {
        let mut session = Session::default();
        let chats = self.path.ancestors().find(|it| self.agent == Agent::Gemini && it.ends_with("chats"));
        session.set_working_folder(chats.and_then(|it| short_text(&it.with_file_name(".project_root"))).as_deref());
        session
    }
}

fn short_text(path: &Path) -> Option<String> {
    let text = std::io::read_to_string(std::fs::File::open(path).ok()?.take(4_096)).ok()?;
    Some(text.trim().to_owned())
}
