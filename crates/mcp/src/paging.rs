//! Keeps each result within what its client shows a model.

use base64::Engine;
use serde::Serialize;
use skilltree_model::FileInfo;
use skilltree_model::operations::{Cursor, FilePage};

/// Bytes of JSON: about 8,000 tokens, past which most clients warn or cut. English and code take nearly four to a token, and other scripts three.
pub const PAGE_BYTES: usize = 30_000;
/// In a request's `_meta`, where a program that is no model asks for larger pages.
pub const PAGE_BYTES_FIELD: &str = "skilltree/pageBytes";
pub const LARGEST_PAGE_BYTES: usize = 32 << 20;

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results are plain data with text keys")
}

/// Drops the items that do not fit in `budget`, but never the first. Says whether any were dropped.
pub fn truncate_to_fit(items: &mut Vec<impl Serialize>, budget: usize) -> bool {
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

/// Keeps the items from the cursor on that fit in `budget`, and returns the cursor of the rest.
pub fn page_of(items: &mut Vec<impl Serialize>, Cursor(first): Cursor, budget: usize) -> Option<String> {
    items.drain(..first.min(items.len()));
    truncate_to_fit(items, budget).then(|| (first + items.len()).to_string())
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

/// As much as fits of `bytes`, which begin at `offset`. Bytes that are not UTF-8 are never replaced.
pub fn file_page(file: FileInfo, offset: u64, bytes: &[u8], budget: usize) -> FilePage {
    let is_cut = offset + (bytes.len() as u64) < file.bytes;
    let text = match std::str::from_utf8(bytes) {
        Err(error) if is_cut && error.error_len().is_none() => std::str::from_utf8(&bytes[..error.valid_up_to()]).ok(),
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
    FilePage { file, encoding: encoding.to_owned(), next_offset, content }
}
