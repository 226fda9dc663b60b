//! How much each provider takes, measured without its tokenizer.
//!
//! The unit is a *weight* of a third of a token. It errs high, and is never less than the text's bytes in JSON.

use super::{JevProvider, JevSettings};

const TOKEN: usize = 3;
const MOST_TASK: usize = 16_000 * TOKEN;
/// A request holds at least this many questions, so that one path and its fit travel together.
const QUESTIONS_AT_LEAST: usize = 4;
/// A request with less room than this may be one question, which could otherwise offer hardly any options.
const ROOM_FOR_SEVERAL: usize = 3_000 * TOKEN;
const GAP: &str = " […] ";

/// The room that a task leaves for questions.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The weight of all the questions in one request.
    pub request: usize,
    pub questions: usize,
    pub options: usize,
}

impl Budget {
    /// The budget, and the task as it can be sent.
    pub fn for_task(settings: &JevSettings, task: &str) -> (Self, String) {
        let (whole, questions, options) = match settings.provider {
            // With the shares above, the task and any one question also stay under TypeSafe's 32k.
            JevProvider::TypeSafe => (60_000 * TOKEN, usize::MAX, 255),
            JevProvider::OpenRouter | JevProvider::Vercel => (30_000 * TOKEN, usize::MAX, 255),
            // Ollama puts the task and every question into one prompt, with some words of its own.
            JevProvider::Local if settings.model.to_lowercase().contains("tev1") => (1_800 * TOKEN, 64, 24),
            JevProvider::Local => (7_600 * TOKEN, 64, 24),
        };
        let task = without_middle(task, MOST_TASK.min(whole / 2));
        (Self { request: whole - weight(&task), questions, options }, task)
    }

    /// The weight of one question.
    pub fn question(self) -> usize {
        if self.request < ROOM_FOR_SEVERAL { self.request } else { self.request / QUESTIONS_AT_LEAST }
    }
}

pub fn weight(text: &str) -> usize {
    text.chars().map(char_weight).sum()
}

fn char_weight(character: char) -> usize {
    match character {
        'a'..='z' | 'A'..='Z' | ' ' => 1,
        '\n' | '\r' | '\t' => TOKEN,
        '\0'..' ' => r"\u0000".len(),
        // A rare script costs up to a token for each byte.
        _ => character.len_utf8() * TOKEN,
    }
}

/// The leading characters that weigh no more than `room`.
pub fn within(characters: impl Iterator<Item = char>, room: usize) -> impl Iterator<Item = char> {
    characters.scan(room, |room, character| {
        *room = room.checked_sub(char_weight(character))?;
        Some(character)
    })
}

/// A long task is mostly pasted material, with the request before or after it.
fn without_middle(task: &str, room: usize) -> String {
    if weight(task) <= room {
        return task.to_owned();
    }
    let half = (room - weight(GAP)) / 2;
    let start: usize = within(task.chars(), half).map(char::len_utf8).sum();
    let end: usize = within(task.chars().rev(), half).map(char::len_utf8).sum();
    [&task[..start], GAP, &task[task.len() - end..]].concat()
}
