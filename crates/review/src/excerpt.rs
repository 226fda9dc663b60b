//! The part of a line that a finding shows.

use crate::invisible::is_invisible;
use crate::secrets::{Verdict, possible_secrets};

const BYTES_BEFORE: usize = 60;
const MOST_CHARS: usize = 180;
/// A masked secret is shown short, and may be of any length.
const MOST_CHARS_READ: usize = 8_192;
/// Enough to tell which key it is, as long as that is no more than a fifth of it.
const BYTES_SHOWN_OF_SECRET: usize = 4;

/// A text whose secrets are starred out byte for byte, so that offsets still hold.
pub struct Masked(String);

impl Masked {
    pub fn new(text: &str) -> Self {
        let mut masked = text.to_owned();
        for secret in possible_secrets(text).filter(|secret| secret.verdict != Verdict::Harmless) {
            let shown = BYTES_SHOWN_OF_SECRET.min(secret.value.len() / 5);
            let hidden = text.floor_char_boundary(secret.value.start + shown)..secret.value.end;
            masked.replace_range(hidden.clone(), &"*".repeat(hidden.len()));
        }
        Self(masked)
    }

    /// From a little before `at`, to the end of the line or of the evidence, whichever is later.
    pub fn excerpt(&self, at: usize, evidence_end: usize) -> String {
        let text = &self.0;
        let earliest = text.floor_char_boundary(at.saturating_sub(BYTES_BEFORE));
        let line_start = text[earliest..text.floor_char_boundary(at)].rfind(['\n', '\r']).map(|end| earliest + end + 1);
        let mut shown = if line_start.is_none() && earliest > 0 { "…" } else { "" }.to_owned();
        let start = line_start.unwrap_or(earliest);
        for (offset, c) in text[start..].char_indices().take(MOST_CHARS_READ) {
            match c {
                '\n' | '\r' if start + offset + 1 >= evidence_end => break,
                '\n' | '\r' | '\t' | ' ' if shown.ends_with(' ') => {}
                '\n' | '\r' | '\t' => shown.push(' '),
                _ if shown.chars().count() >= MOST_CHARS => return shown.trim().to_owned() + "…",
                '*' if shown.ends_with("********") => {}
                // Emoji are full of this one.
                '\u{fe0f}' => shown.push(c),
                _ if is_invisible(c) => shown += &format!("<U+{:04X}>", u32::from(c)),
                _ => shown.push(c),
            }
        }
        shown.trim().to_owned()
    }
}
