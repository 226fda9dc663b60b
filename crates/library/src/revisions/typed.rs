//! A text box shows every line ending as `\n`. Saving puts back what it could not show.

use similar::{DiffTag, DiffableStr};

use super::diff::line_diff;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A file as a text box holds it.
pub fn as_typed(text: &str) -> String {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).replace("\r\n", "\n").replace('\r', "\n")
}

/// Lines that were not edited keep their bytes, and the others end as the line that they replace or follow does.
pub fn restore_form(original: &[u8], typed: &str) -> Vec<u8> {
    let Ok(decoded) = skilltree_bundle::decode(original) else { return typed.into() };
    let (before, after) = (as_typed(&decoded), as_typed(typed));
    if before == after {
        return original.to_vec();
    }
    let unmarked = decoded.strip_prefix(BYTE_ORDER_MARK);
    let old_lines = unmarked.unwrap_or(&decoded).tokenize_lines();
    let new_lines = after.tokenize_lines();
    let ending_near = |line: usize| {
        let mut endings =
            old_lines.iter().take(line + 1).rev().map(|line| &line[line.trim_end_matches(['\r', '\n']).len()..]);
        endings.find(|ending| !ending.is_empty()).unwrap_or("\n")
    };
    let mut text = unmarked.map_or("", |_| BYTE_ORDER_MARK).to_owned();
    for (tag, old, new) in line_diff(&before, &after).ops().iter().map(|operation| operation.as_tag_tuple()) {
        match tag {
            DiffTag::Equal => text.extend(old_lines[old].iter().copied()),
            _ => {
                let ending = ending_near(if old.is_empty() { old.start.saturating_sub(1) } else { old.start });
                text.extend(new_lines[new].iter().map(|line| line.replace('\n', ending)));
            }
        }
    }
    text.into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_edited_changes() {
        for (original, typed, saved) in [
            ("\u{feff}a\r\nb\r\n", "a\nb\n", "\u{feff}a\r\nb\r\n"),
            ("\u{feff}a\r\nb\r\n", "A\nb\nc\n", "\u{feff}A\r\nb\r\nc\r\n"),
            ("a\nb\r\nc\rd", "a\nB\nc\nd", "a\nB\r\nc\rd"),
            ("a\r\nb", "a\nb\nc", "a\r\nb\r\nc"),
            ("", "a\n", "a\n"),
            ("a\r\n", "", ""),
        ] {
            assert_eq!(String::from_utf8(restore_form(original.as_bytes(), typed)).unwrap(), saved);
        }
    }
}
