//! The kinds on which people disagree. None of them passes in silence.

use std::borrow::Cow;

use skilltree_bundle::decode;

use crate::fixture::{Folder, content, document, plain, read, summary};

#[test]
fn the_first_paragraph_stands_in_for_a_description() {
    let body = "# Notes\n\n```\ncode\n```\n\nTakes notes\nin meetings.\n\nMore.\n";
    for frontmatter in ["", "---\n---\n", "---\nname: notes\ndescription:\n---\n"] {
        read("notes", format!("{frontmatter}{body}"))
            .describes("notes", "Takes notes in meetings.", None)
            .reports("SKILL.md", "first paragraph");
    }
    read("notes", "# Only a heading\n").describes("notes", "notes", None).reports("SKILL.md", "no description");
}

#[test]
fn utf16_with_a_byte_order_mark_is_read_and_kept_as_it_is() {
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = format!("\u{feff}{}", plain("notes")).encode_utf16().flat_map(to_bytes).collect();
        let import = read("folder", &bytes);
        import.describes("notes", &summary("notes"), None).reports("SKILL.md", "UTF-16");
        assert_eq!(content(import.skill("notes"), "SKILL.md"), bytes);
    }
}

#[test]
fn other_encodings_are_named_as_the_cause() {
    let unmarked: Vec<u8> = plain("notes").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&b"---\ndescription: caf\xe9\n---\n"[..], &unmarked] {
        read("notes", bytes).gives(&[]).reports("notes", "encoding");
    }
}

#[test]
fn utf8_is_decoded_unchanged() {
    assert!(matches!(decode("\u{feff}a\r\n".as_bytes()), Ok(Cow::Borrowed("\u{feff}a\r\n"))));
}

#[test]
fn namesakes_are_both_read() {
    let import = Folder::new().skill("a/notes").skill("b/notes").file("b/notes/extra.md", "More.\n").import();
    let [first, second] = &import.gives(&["notes", "notes"]).bundles[..] else { unreachable!() };
    assert!(first.origin != second.origin && first.revision != second.revision);
}

#[test]
fn names_without_latin_letters_are_transliterated() {
    let named = |name| document(&format!("name: {name}\ndescription: Something."));
    read("周报", named("周报")).gives(&["zhou-bao"]).reports("SKILL.md", "`zhou-bao`");
    assert!(read("_", named("+++")).reports("SKILL.md", "Latin").bundles[0].id.as_str().starts_with("skill-"));
}

#[test]
fn a_sample_inside_a_skill_is_one_of_its_files() {
    let folder = Folder::new().skill("maker").skill("maker/templates/sample");
    for import in [folder.import(), crate::fixture::import(&folder.path("maker"))] {
        import.gives(&["maker"]).has_files("maker", &["SKILL.md", "templates/sample/SKILL.md"]);
        import.reports("templates/sample/SKILL.md", "kept as a file");
    }
}
