//! Every format so far, as `cargo xtask fixtures` made it with the build of its time.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::Home;

fn fixture(format: u32, name: &str) -> PathBuf {
    PathBuf::from(std::env::var("CARGO_MANIFEST_DIR").unwrap()).join(format!("tests/fixtures/format-{format}/{name}"))
}

/// A later build may add fields, and nothing else.
fn still_says(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(name, old)| still_says(&new[name], old)),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| still_says(new, old))
        }
        _ => new == old,
    }
}

fn assert_whole(home: &Home, format: u32) {
    for line in fs::read_to_string(fixture(format, "answers.jsonl")).unwrap().lines() {
        let recorded: Value = serde_json::from_str(line).unwrap();
        let arguments: Vec<_> = recorded["arguments"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        let answer = home.json(&arguments);
        assert!(still_says(&answer, &recorded["answer"]), "{arguments:?} gave\n{answer}\nnot\n{}", recorded["answer"]);
    }
    assert_eq!(home.json(&["doctor"])["ok"], true);

    let lock = fs::read(fixture(format, "skilltree.lock")).unwrap();
    home.write("project/skilltree.lock", &lock);
    assert!(home.run(&["sync", "--project", "project"]).starts_with("exit 0"));
    let label = fs::read(home.path("project/.claude/skills/brew-tea/assets/label.bin")).unwrap();
    assert_eq!(label, (0..=255).collect::<Vec<u8>>());
}

fn library_of(format: u32) -> Home {
    let home = Home::new();
    home.write("data/library.sqlite", fs::read(fixture(format, "library.sqlite")).unwrap());
    home
}

#[test]
fn a_library_and_lock_file_of_format_1_open_whole() {
    assert_whole(&library_of(1), 1);
}

#[test]
fn a_library_lock_file_and_backup_of_format_2_open_whole() {
    assert_whole(&library_of(2), 2);
    let home = Home::new();
    home.run(&["backup", "restore", fixture(2, "library.backup").to_str().unwrap()]);
    assert_whole(&home, 2);
}

#[test]
fn a_newer_lock_file_is_refused_untouched() {
    let (home, lock) = (library_of(1), r#"{"version": 999, "skills": {}}"#);
    home.write("project/skilltree.lock", lock);
    let said = home.run(&["sync", "--project", "project", "--agent", "codex", "--skill", "brew-tea"]);
    assert!(said.starts_with("exit 1") && said.contains("upgrade Skilltree"), "{said}");
    assert_eq!(fs::read_to_string(home.path("project/skilltree.lock")).unwrap(), lock);
    assert_eq!(fs::read_dir(home.path("project")).unwrap().count(), 1);
}
