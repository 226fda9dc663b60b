//! Reads a skill's text files in passages, so that memory does not grow with their size.

use std::ops::Range;

use skilltree_bundle::decode;
use skilltree_model::{BundlePath, FileInfo};

/// Nearly every file is a single passage.
const PASSAGE_BYTES: u64 = 4 << 20;
const UTF_16_MARKS: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];

/// How much of a file tells whether it is text.
pub const OPENING_BYTES: u64 = 8 << 10;

const SCRIPT_ENDINGS: &[&str] =
    &[".sh", ".bash", ".zsh", ".ps1", ".bat", ".cmd", ".py", ".js", ".mjs", ".ts", ".rb", ".txt"];

/// Whole lines of a text file.
pub struct Passage {
    pub lines_before: usize,
    pub text: String,
}

/// Cuts a file into passages. It does no reading itself, so it serves a bundle and the store alike.
pub struct Passages {
    path: BundlePath,
    unread: Range<u64>,
    pending: Vec<u8>,
    lines: usize,
}

impl Passages {
    pub fn of(file: &FileInfo) -> Self {
        Self { path: file.path.clone(), unread: 0..file.bytes, pending: Vec::new(), lines: 0 }
    }

    /// The bytes to read next. Of a binary file, only the opening is wanted.
    pub fn wanted(&self) -> Option<Range<u64>> {
        let Range { start, end } = self.unread;
        (start < end).then(|| start..end.min(start + if start == 0 { OPENING_BYTES } else { PASSAGE_BYTES }))
    }

    /// Takes the bytes that were wanted, and gives the passage that they complete.
    pub fn take(&mut self, piece: Vec<u8>) -> Option<Passage> {
        let read = self.wanted()?;
        let is_opening = read.start == 0;
        if is_opening && !is_text(&self.path, &piece) {
            self.unread.end = 0;
            return None;
        }
        self.unread.start = read.end;
        self.pending.extend(piece);
        let end = match self.unread.is_empty() {
            true => self.pending.len(),
            // Only the start of a UTF-16 file says how to decode it.
            false if is_opening || is_utf_16(&self.pending) => return None,
            false => self.pending.iter().rposition(|byte| *byte == b'\n').map_or(self.pending.len(), |last| last + 1),
        };
        let rest = self.pending.split_off(end);
        let text = String::from_utf8(std::mem::replace(&mut self.pending, rest)).unwrap_or_else(|error| {
            decode(error.as_bytes()).unwrap_or_else(|_| String::from_utf8_lossy(error.as_bytes())).into_owned()
        });
        let lines_before = self.lines;
        self.lines += text.matches('\n').count();
        Some(Passage { lines_before, text })
    }
}

fn is_utf_16(opening: &[u8]) -> bool {
    UTF_16_MARKS.iter().any(|mark| opening.starts_with(mark))
}

/// A NUL marks a binary file, but must not hide one that an agent would read or a shell would run.
pub fn is_text(file: &BundlePath, bytes: &[u8]) -> bool {
    let opening = &bytes[..bytes.len().min(OPENING_BYTES as usize)];
    !opening.contains(&0)
        || [b"#!", b"\xff\xfe", b"\xfe\xff"].iter().any(|mark| opening.starts_with(*mark))
        || file.is_markdown()
        || SCRIPT_ENDINGS.iter().any(|ending| file.as_str().ends_with(ending))
}
