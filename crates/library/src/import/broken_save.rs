//! Tells a broken save from an edit. Nobody looks at what a watched source brings, so it must not bring one.

use skilltree_bundle::package::read_header;
use skilltree_bundle::{Bundle, Hasher, frontmatter_json, split_frontmatter};
use skilltree_model::{FileInfo, Result, RevisionId};

use crate::core::store::Reader;

const LONGEST_LINE: u64 = 1_000;

/// Whether a `SKILL.md` is sound in one respect, and what to say of a save after which it no longer is.
type Rule = (fn(&str) -> bool, &'static str);

const RULES: &[Rule] = &[
    (|text| !text.contains('\0'), "has NUL bytes in it"),
    (|text| !text.lines().any(|line| line.starts_with("<<<<<<< ")), "has the markers of a merge conflict"),
    (|text| split_frontmatter(text).0.is_some(), "has lost its frontmatter, or the line that ends it"),
    (|text| frontmatter_json(text).is_ok(), "has frontmatter that is no longer valid"),
    (|text| declared(text).is_some_and(|(name, _)| !name.is_empty()), "has lost its name"),
    (|text| declared(text).is_some_and(|(name, description)| description != name), "has lost its description"),
    (|text| !split_frontmatter(text).1.trim().is_empty(), "has lost its instructions"),
];

/// How a bundle is broken where the `good` revision is not, as in `notes.md is empty`.
pub(super) async fn breakage(reader: &Reader, good: &RevisionId, bundle: &Bundle) -> Result<Option<String>> {
    let (good, text) = (reader.revision(good).await?, bundle.instructions());
    if let Some((_, fault)) = RULES.iter().find(|(is_sound, _)| is_sound(&good.instructions) && !is_sound(&text)) {
        return Ok(Some(format!("SKILL.md {fault}")));
    }
    if stops_inside_a_line(&good.instructions, &text) {
        return Ok(Some("SKILL.md is cut off".to_owned()));
    }
    for new in &bundle.files {
        let Ok(place) = good.files.binary_search_by_key(&&new.path, |file| &file.path) else { continue };
        let old = &good.files[place];
        if new.bytes == 0 && old.bytes > 0 {
            return Ok(Some(format!("{} is empty", new.path)));
        }
        if new.bytes < old.bytes && is_cut_off(reader, old, new).await? {
            return Ok(Some(format!("{} is cut off", new.path)));
        }
    }
    Ok(None)
}

/// Whether `new` is the start of `old`, and stops inside a line.
async fn is_cut_off(reader: &Reader, old: &FileInfo, new: &FileInfo) -> Result<bool> {
    let rest = reader.read_file(old, new.bytes - 1..new.bytes + LONGEST_LINE).await?;
    let ends_line = |byte: &u8| matches!(byte, b'\n' | b'\r');
    // Deleting the last lines is an ordinary edit, and so is shortening a last line that had no line end.
    let is_in_last_line = old.bytes - new.bytes < LONGEST_LINE && !rest.iter().any(ends_line);
    if is_in_last_line || rest.iter().take(2).any(ends_line) {
        return Ok(false);
    }
    let (mut start, mut offset) = (Hasher::default(), 0);
    while offset < new.bytes {
        let mut piece = reader.read_piece(old, offset).await?;
        piece.truncate((new.bytes - offset) as usize);
        start.update(&piece);
        offset += piece.len() as u64;
    }
    Ok(start.finish() == new.sha256)
}

/// Whether a shorter text ends halfway through one of the old lines, whatever was edited above that.
fn stops_inside_a_line(old: &str, new: &str) -> bool {
    let last = new.rsplit('\n').next().unwrap_or_default().trim_end();
    new.len() < old.len()
        && !last.is_empty()
        && old.lines().all(|line| line.trim_end() != last)
        && old.split_inclusive('\n').any(|line| line.starts_with(last) && line.ends_with('\n'))
}

/// The name and description that the frontmatter alone gives. Without a description, the name stands in for it.
fn declared(text: &str) -> Option<(String, String)> {
    let frontmatter = &text[..text.len() - split_frontmatter(text).1.len()];
    read_header(frontmatter.as_bytes(), "").ok().map(|(_, header)| (header.title, header.description))
}
