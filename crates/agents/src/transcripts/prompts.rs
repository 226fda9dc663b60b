//! The prompts that the user typed lately. They are read when they are asked for, and never saved.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use skilltree_model::Agent;

use super::entry::{Entry, Session, UsedSkill};
use super::files::{Transcript, transcripts};
use super::reader::{Wanted, read};
use crate::machine::Machine;

/// A longer prompt is mostly pasted material.
const PROMPT_CHARS: usize = 2_000;
/// Fewer words are an answer such as "yes, go on", which means nothing without its conversation.
const LEAST_WORDS: usize = 3;
/// As many letters are a task in a script that has no spaces.
const LEAST_UNSPACED_CHARS: usize = 6;
const MOST_BYTES_READ: u64 = 1 << 30;

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub agent: Agent,
    pub text: String,
    pub at: Timestamp,
    pub working_folder: Option<PathBuf>,
    /// The skills that the agent loaded at any time in this prompt's session, by itself or from Skilltree.
    pub loaded: Arc<[UsedSkill]>,
}

/// At most `limit` prompts of the newest sessions, newest first. `progress` is given how many have been found.
pub fn recent_prompts(machine: &Machine, limit: usize, progress: &dyn Fn(usize)) -> Vec<Prompt> {
    let (mut prompts, mut seen, mut bytes) = (Vec::new(), HashSet::new(), 0);
    for transcript in transcripts(machine) {
        if prompts.len() >= limit || bytes >= MOST_BYTES_READ {
            break;
        }
        progress(prompts.len());
        bytes += transcript.bytes;
        // A resumed session repeats the prompts of the one before it.
        prompts.extend(last_prompts(&transcript, limit).into_iter().filter(|it| seen.insert((it.at, it.text.clone()))));
    }
    prompts.sort_by_key(|prompt| std::cmp::Reverse(prompt.at));
    prompts.truncate(limit);
    prompts
}

fn last_prompts(transcript: &Transcript, limit: usize) -> Vec<Prompt> {
    let (mut found, mut loaded) = (VecDeque::new(), HashSet::new());
    let mut visit = |entry, session: &Session| match entry {
        Entry::Use(used) => _ = loaded.insert(used.skill),
        Entry::Handoff(id) => loaded.extend(id.split('@').next().and_then(UsedSkill::named)),
        Entry::Prompt { text, at } if !session.is_subagent && is_task(&text) => {
            found.push_back((text, at.unwrap_or(transcript.modified), session.working_folder.clone()));
            found.drain(..found.len().saturating_sub(limit));
        }
        Entry::Prompt { .. } | Entry::Failed(_) => {}
    };
    // Without the rest of the file, nobody can tell what the agent never loaded.
    if read(transcript, None, Wanted::UsesAndPrompts, &mut visit, &|_| {}).is_err() {
        return Vec::new();
    }
    let (agent, loaded): (_, Arc<[UsedSkill]>) = (transcript.agent, loaded.into_iter().collect());
    let prompt = |(text, at, working_folder)| Prompt { agent, text, at, working_folder, loaded: loaded.clone() };
    found.into_iter().map(prompt).collect()
}

/// With a command, the user has chosen already.
fn is_task(text: &str) -> bool {
    let is_command =
        text.split_whitespace().next().and_then(|it| it.strip_prefix('/')).is_some_and(|it| !it.contains('/'));
    let unspaced = text.chars().filter(|c| c.is_alphabetic() && c.len_utf8() >= 3);
    text.chars().nth(PROMPT_CHARS).is_none()
        && !is_command
        && (text.split_whitespace().count() >= LEAST_WORDS || unspaced.count() >= LEAST_UNSPACED_CHARS)
}
