//! Keeps each result within what its client shows a model.

use base64::Engine;
use serde::Serialize;
use skilltree_model::{FileInfo, Skill};

use crate::handoff::Place;

/// Bytes of JSON: about 8,000 tokens, past which most clients warn or cut. English and code take nearly four to a token, and other scripts three.
pub const PAGE_BYTES: usize = 30_000;
/// In a request's `_meta`, where a program that is no model asks for larger pages.
pub const PAGE_BYTES_FIELD: &str = "skilltree/pageBytes";
pub const LARGEST_PAGE_BYTES: usize = 32 << 20;
/// What the list of files keeps for itself beside long instructions.
const LEAST_FILE_BYTES: usize = 3_000;

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results are plain data with text keys")
}

/// Drops the items that do not fit in `budget`, but never the first. Says whether any were dropped.
pub fn keep_fitting(items: &mut Vec<impl Serialize>, budget: usize) -> bool {
    let mut used = 0;
    let fitting = items.iter().position(|item| {
        used += to_json(item).len() + 1;
        used > budget
    });
    let count = items.len();
    items.truncate(fitting.unwrap_or(count).max(1));
    items.len() < count
}

/// A result whose list goes on in another page.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Paged<T> {
    #[serde(flatten)]
    pub page: T,
    pub next_cursor: Option<String>,
}

/// Keeps the items from `first` on that fit in `budget`, and returns the cursor of the rest.
pub fn page_of(items: &mut Vec<impl Serialize>, first: usize, budget: usize) -> Option<String> {
    items.drain(..first.min(items.len()));
    keep_fitting(items, budget).then(|| (first + items.len()).to_string())
}

/// The longest start of `text` that takes at most `budget` bytes as a JSON string.
pub fn fitting_text(text: &str, budget: usize) -> &str {
    let (mut used, mut end) = (0, 0);
    // Whole runs first, since their sums are vectorized.
    for run in [256, 1] {
        for bytes in text.as_bytes()[end..].chunks(run) {
            let cost = usize::from(bytes.iter().map(|&byte| u16::from(escaped_length(byte))).sum::<u16>());
            if used + cost > budget {
                break;
            }
            (used, end) = (used + cost, end + bytes.len());
        }
    }
    &text[..text.floor_char_boundary(end)]
}

pub fn escaped_length(byte: u8) -> u8 {
    let is_short = (byte == b'"') | (byte == b'\\') | (byte == b'\n') | (byte == b'\r') | (byte == b'\t');
    1 + u8::from(is_short) + 5 * u8::from((byte < 0x20) & !is_short)
}

/// A skill, with directions to whatever did not fit.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillPage {
    #[serde(flatten)]
    skill: Skill,
    #[serde(flatten)]
    place: Place,
    /// The byte of `SKILL.md` at which `instructions` stops.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<u64>,
    /// Where the list of files goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    more: String,
}

impl SkillPage {
    /// The page that lists files from `first_file` on. Only the first page has the instructions.
    pub fn new(mut skill: Skill, place: Place, first_file: usize, budget: usize) -> Self {
        let stored_bytes = skill.files.iter().find(|file| file.path.is_instructions()).map(|file| file.bytes);
        let whole = std::mem::take(&mut skill.instructions);
        let mut more = Vec::new();
        let mut next_offset = None;
        let budget =
            budget.saturating_sub(skill.summary.description.len() + to_json(&place).len()).max(2 * LEAST_FILE_BYTES);
        if first_file == 0 {
            let reserved = (skill.files.len() * 200).min(LEAST_FILE_BYTES);
            fitting_text(&whole, budget - reserved).clone_into(&mut skill.instructions);
            if skill.instructions.len() < whole.len() {
                // In a file that is not UTF-8, the text's offsets are not the file's.
                let offset = if stored_bytes == Some(whole.len() as u64) { skill.instructions.len() } else { 0 };
                more.push(format!(
                    "The instructions go on: call get_skill_file with path SKILL.md and offset {offset}."
                ));
                next_offset = Some(offset as u64);
            }
        }
        let next_cursor = page_of(&mut skill.files, first_file, budget - skill.instructions.len());
        more.extend(next_cursor.iter().map(|cursor| format!("For more files, call get_skill with cursor {cursor}.")));
        Self { skill, place, next_offset, next_cursor, more: more.join(" ") }
    }
}

/// A stretch of a file. `bytes` and `sha256` describe the whole file.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FilePage {
    #[serde(flatten)]
    file: FileInfo,
    encoding: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<u64>,
    content: String,
}

impl FilePage {
    /// As much as fits of `bytes`, which begin at `offset`. Bytes that are not UTF-8 are never replaced.
    pub fn new(file: FileInfo, offset: u64, bytes: &[u8], budget: usize) -> Self {
        let is_cut = offset + (bytes.len() as u64) < file.bytes;
        let text = match std::str::from_utf8(bytes) {
            Err(error) if is_cut && error.error_len().is_none() => {
                std::str::from_utf8(&bytes[..error.valid_up_to()]).ok()
            }
            decoded => decoded.ok(),
        };
        let (encoding, content, taken) = match text.filter(|text| !text.contains('\0')) {
            Some(text) => {
                let page = fitting_text(text, budget);
                ("utf8", page.to_owned(), page.len())
            }
            None => {
                // Base64 is costly in tokens. A multiple of three, so that pages can be joined before they are decoded.
                let page = &bytes[..bytes.len().min(budget / 10 * 3)];
                ("base64", base64::engine::general_purpose::STANDARD.encode(page), page.len())
            }
        };
        let next_offset = Some(offset + taken as u64).filter(|next| *next < file.bytes);
        Self { file, encoding, next_offset, content }
    }
}
