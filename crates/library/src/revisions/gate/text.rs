//! Which of a skill's files are read as text.

use skilltree_bundle::decode;
use skilltree_model::BundlePath;

/// How much of a file tells whether it is text.
pub const OPENING_BYTES: u64 = 8 << 10;
const SCRIPT_ENDINGS: &[&str] =
    &[".sh", ".bash", ".zsh", ".ps1", ".bat", ".cmd", ".py", ".js", ".mjs", ".ts", ".rb", ".txt"];

/// A NUL marks a binary file, but must not hide one that an agent would read or a shell would run.
pub fn is_text(file: &BundlePath, bytes: &[u8]) -> bool {
    let opening = &bytes[..bytes.len().min(OPENING_BYTES as usize)];
    !opening.contains(&0)
        || [b"#!", b"\xff\xfe", b"\xfe\xff"].iter().any(|mark| opening.starts_with(*mark))
        || file.is_markdown()
        || SCRIPT_ENDINGS.iter().any(|ending| file.as_str().ends_with(ending))
}

pub fn text_of(file: &BundlePath, bytes: Vec<u8>) -> Option<String> {
    is_text(file, &bytes).then(|| {
        String::from_utf8(bytes).unwrap_or_else(|error| {
            let bytes = error.as_bytes();
            decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes)).into_owned()
        })
    })
}
