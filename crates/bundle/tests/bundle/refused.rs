//! Skills that are left out whole, at no cost to their neighbours.

use std::fs::{self, File};

use skilltree_bundle::{Bundle, discover};
use skilltree_model::limits;

use crate::fixture::{Folder, Import, plain, plain_with};

#[track_caller]
fn check(folder: Folder, cause: &str) {
    folder.skill("good").import().gives(&["good"]).reports("bad", cause);
}

fn with_text(text: &str) -> Folder {
    Folder::new().file("bad/SKILL.md", text)
}

/// The files are sparse, and are refused before they are read.
fn with_sizes(files: &[(&str, u64)]) -> Folder {
    let folder = Folder::new().skill("bad");
    for (name, bytes) in files {
        File::create(folder.path(&format!("bad/{name}"))).and_then(|file| file.set_len(*bytes)).expect("a file");
    }
    folder
}

#[test]
fn zero_byte_skill_file() {
    check(with_text(""), "empty");
    check(with_text("\u{feff} \r\n"), "empty");
}

#[test]
fn alias_blow_ups() {
    let level = |n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
    let laughs = format!("a0: &a0 ha\n{}", (1..30).map(level).collect::<String>());
    check(with_text(&plain_with("bad", &laughs)), "aliases");
    check(with_text(&plain_with("bad", "tags: &endless [*endless]")), "aliases");
}

#[test]
fn deeply_nested_yaml_does_not_exhaust_the_stack() {
    for nesting in ["[".repeat(30_000), format!("\n{}", "- ".repeat(30_000))] {
        with_text(&plain_with("deep", &format!("x: {nesting}"))).import().gives(&["deep"]).reports("bad", "YAML");
    }
}

#[test]
fn sizes_past_the_limits() {
    check(with_text(&plain_with("bad", &format!("x: {}", "y".repeat(65_536)))), "64 KiB");
    check(with_sizes(&[("SKILL.md", limits::SKILL_MD_BYTES + 1)]), "2 MiB");
    check(with_sizes(&[("film", limits::FILE_BYTES + 1)]), "`film` is over the limit of 128 MiB");
    check(with_sizes(&["a", "b", "c", "d"].map(|name| (name, limits::FILE_BYTES))), "512 MiB");
}

#[test]
fn too_many_files() {
    let mut files = vec![("SKILL.md".parse().unwrap(), plain("many").into_bytes(), false)];
    files.extend((0..limits::SKILL_FILES).map(|number| (number.to_string().parse().unwrap(), Vec::new(), false)));
    assert!(Bundle::from_files("test", "many", files).unwrap_err().to_string().contains("20,000 files"));
}

#[test]
fn folders_past_the_depth_limit() {
    let folders = |depth| "d/".repeat(depth);
    check(Folder::new().skill("bad").file(&format!("bad/{}x", folders(33)), ""), "32 folders");
    check(Folder::new().skill(&format!("bad/{}x", folders(32))), "32 folders");
    Folder::new().skill("deep").file(&format!("deep/{}x", folders(32)), "").import().gives(&["deep"]).quietly();
}

#[test]
fn a_file_that_cannot_be_read_refuses_its_skill() {
    let folder = Folder::new().skill("bad").file("bad/notes.md", "Soon gone.\n").skill("good");
    let discovery = discover(&folder.path("")).unwrap();
    fs::remove_file(folder.path("bad/notes.md")).unwrap();
    Import::of(discovery).gives(&["good"]).reports("bad", "notes.md");
}
