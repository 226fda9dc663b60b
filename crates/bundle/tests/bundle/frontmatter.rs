//! The ways in which people, editors and formatters write frontmatter.

use skilltree_bundle::split_frontmatter;
use skilltree_model::Scope;

use crate::fixture::{Folder, Import, content, document, plain, plain_with, read, summary};

#[track_caller]
fn check(id: &str, text: &str, description: &str, version: Option<&str>) -> Import {
    let import = read(id, text);
    import.gives(&[id]).describes(id, description, version);
    assert_eq!(content(import.skill(id), "SKILL.md"), text.as_bytes());
    import
}

#[track_caller]
fn check_description(typed: &str, description: &str) -> Import {
    check("notes", &document(&format!("name: notes\ndescription: {typed}")), description, None)
}

#[test]
fn colon_in_description() {
    for text in ["Plans dinners. Use when: the fridge is full.", "Reads a PDF's metadata: title and author."] {
        check_description(text, text).reports("SKILL.md", "not valid YAML");
    }
}

#[test]
fn backtick_starts_description() {
    let text = "`tidy` sorts a downloads folder by file type.";
    check_description(text, text).reports("SKILL.md", "not valid YAML");
}

#[test]
fn brackets_in_argument_hint() {
    let fields = "name: book-room\nargument-hint: [room] [start time] (optional length)\n\
        description: >\n  Books a meeting room\n  and invites the team.\nversion: 0.4.0";
    check("book-room", &document(fields), "Books a meeting room and invites the team.", Some("0.4.0"));
}

#[test]
fn folded_description() {
    check_description(">-\n  Adds up a trip\n  in one currency.", "Adds up a trip in one currency.").quietly();
}

#[test]
fn literal_description() {
    let text = document("description: |\n  Checks a list.\n  Good for: books, papers.\nname: reading-list");
    check("reading-list", &text, "Checks a list. Good for: books, papers.", None).quietly();
}

#[test]
fn wrapped_description() {
    check_description("Shares out shifts\n  fairly.", "Shares out shifts fairly.").quietly();
}

#[test]
fn quoted_values() {
    let text = document("name: \"short-answer\"\ndescription: \"To \\\"keep it short\\\" or a <b> & <i> gist.\"");
    check("short-answer", &text, "To \"keep it short\" or a <b> & <i> gist.", None).quietly();
}

#[test]
fn dashes_inside_text() {
    let description = "Splits notes into slides wherever --- stands alone.";
    let text = format!("---\ndescription: {description}\nname: slides\nversion: 1.0.0\n---\nOne\n\n---\n\nTwo\n");
    check("slides", &text, description, Some("1.0.0")).quietly();
    assert_eq!(split_frontmatter(&text).1, "One\n\n---\n\nTwo\n");
}

#[test]
fn stray_document_marker() {
    let text = document("name: notes\ndescription: Takes notes.\nlicense: MIT\n--- more below\nversion: 1.10");
    check("notes", &text, "Takes notes.", Some("1.10")).reports("SKILL.md", "not valid YAML");
}

#[test]
fn byte_order_mark() {
    check("stock-count", &format!("\u{feff}{}", plain("stock-count")), &summary("stock-count"), None).quietly();
}

#[test]
fn windows_line_endings() {
    let text = plain_with("tide-table", "version: 1.2.3").replace('\n', "\r\n");
    check("tide-table", &text, &summary("tide-table"), Some("1.2.3")).quietly();
}

#[test]
fn comment_before_frontmatter() {
    let text = format!("<!-- Built from a template. -->\n{}", plain("price-list"));
    check("price-list", &text, &summary("price-list"), None).quietly();
}

#[test]
fn long_description() {
    let text = ["Handles the leave form of one more office."; 30].join(" ");
    check_description(&text, &text).quietly();
}

#[test]
fn multibyte_description() {
    let text = format!("A4{}", "の議事録を短くまとめ、決定事項を一覧にします。".repeat(20));
    check_description(&text, &text).quietly();
}

#[test]
fn lists_and_strings() {
    let import = Folder::new()
        .file("labels/SKILL.md", plain_with("labels", "allowed-tools:\n  - Read\n  - Write\ntags: [a, b]"))
        .file("menu/SKILL.md", plain_with("menu", "allowed-tools: Read, Bash(ls:*)\ntags: food, print"))
        .file("seats/SKILL.md", plain_with("seats", "allowed-tools: Read Grep\ntags:\ncategory: Events"))
        .import();
    import.gives(&["labels", "menu", "seats"]).quietly();
    assert_eq!(["labels", "menu", "seats"].map(|id| &*import.skill(id).header.hints), ["a, b", "food, print", ""]);
}

#[test]
fn unknown_and_nested_fields() {
    for fields in [
        r#"metadata: {"host": {"icon": "☔", "needs": ["awk"]}}"#,
        "added: 2026-02-03\nuser-invocable: false\ninputs:\n  - name: station\n    description: Where it was.",
    ] {
        check("weather", &plain_with("weather", fields), &summary("weather"), None).quietly();
    }
}

#[test]
fn slips_in_one_field_spare_the_others() {
    for fields in [
        "name: notes\ndescription: \"Takes notes.\" version: 2",
        "name: notes\ndescription: Takes notes. version: 2",
        "name: notes description: Takes notes.\nversion: 2",
        "name: notes\ndescription:Takes notes.\nversion: 2",
        "name: notes\ndescription: Takes\nnotes.\nversion: 2",
        "name: notes\ndescription: Takes notes.\nmetadata:\n  author: @someone\n  version: 2",
        "name: notes\ndescription: Takes notes.\nmetadata:\n\tversion: 2",
    ] {
        check("notes", &document(fields), "Takes notes.", Some("2")).reports("SKILL.md", "not valid YAML");
    }
}

#[test]
fn unclosed_frontmatter_ends_at_the_first_blank_line() {
    let text = "---\nname: notes\ndescription: Takes notes.\n\n# Steps\n";
    check("notes", text, "Takes notes.", None).reports("SKILL.md", "closing");
}

#[test]
fn control_characters_never_reach_the_header() {
    let text = document("name: notes\ndescription: \"Takes\\0 \\e notes.\0\"\nversion: 2");
    check("notes", &text, "Takes notes.", Some("2"));
}

#[test]
fn aliases_give_what_they_refer_to() {
    let text = document("x: &words Takes notes.\ny: &shared {version: 2}\ndescription: *words\nmetadata: *shared");
    check("notes", &text, "Takes notes.", Some("2")).quietly();
}

#[test]
fn placement_is_read_wherever_authors_put_it() {
    for fields in [
        "category: Build/testing",
        "category: Build\nbranch: testing",
        "metadata:\n  category: Build\n  branch: testing",
        "metadata:\n  skillport:\n    category: Build/testing",
    ] {
        let header = read("notes", plain_with("notes", fields)).skill("notes").header.clone();
        assert_eq!((header.category.as_deref(), header.branch.as_deref()), (Some("Build"), Some("testing")));
    }
}

#[test]
fn scope_hints_and_invocation_are_read() {
    let header = |fields| read("notes", plain_with("notes", fields)).quietly().skill("notes").header.clone();
    assert_eq!(header("scope: Work").scope, Some(Scope::Work));
    assert_eq!(header("scope: implementation").scope, None);
    assert_eq!(header("when_to_use: In meetings.\nmetadata:\n  tags: [minutes]").hints, "In meetings. minutes");
    assert!(header("disable-model-invocation: false").model_may_invoke);
    assert!(!header("disable-model-invocation: Yes").model_may_invoke);
}
