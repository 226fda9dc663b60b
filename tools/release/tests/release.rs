//! `check-public`, on repositories that are made for it.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::Path;
use std::process::Command;

fn git(folder: &Path, arguments: &[&str]) {
    let mut git = Command::new("git");
    git.env("GIT_CONFIG_GLOBAL", folder.join("none")).args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
    ]);
    assert!(git.args(arguments).current_dir(folder).output().unwrap().status.success(), "{arguments:?}");
}

fn commit(folder: &Path, message: &str) {
    git(folder, &["add", "--all"]);
    git(folder, &["commit", "--message", message]);
}

fn check(folder: &Path) -> (bool, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_skilltree-release")).arg("check-public").current_dir(folder).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn what_was_ever_committed_is_found_until_it_is_reviewed() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = &scratch.path().join("repository");
    fs::create_dir_all(folder.join(".ci")).unwrap();
    git(folder, &["init"]);
    let token = format!("skt_{:.48}", skilltree_bundle::hash_bytes(b"made up"));
    let leaks = [
        ("my notes.md", format!("Harmless\nUse {token}\n")),
        ("paths.md", ["See ", "home", "builder", "skills"].join("/")),
        (".env", "A=1".to_owned()),
        ("secret.key", "00".to_owned()),
        ("picture.png", "\0PNG".to_owned()),
    ];
    leaks.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    commit(folder, &format!("Add everything\n\nThe key is {token}"));
    leaks.iter().for_each(|(name, _)| fs::remove_file(folder.join(name)).unwrap());
    fs::write(folder.join("README.md"), "Put it in /home/you/skills.").unwrap();
    commit(folder, "Tidy up");

    let (passes, report) = check(folder);
    assert!(!passes && !report.contains(&token) && !report.contains("README"), "{report}");
    for place in ["my notes.md:2 (in history", "paths.md:1", ".env", "secret.key", "picture.png", "the message of"] {
        assert!(report.contains(place), "{place} in {report}");
    }

    git(scratch.path(), &["clone", "--depth=1", "--no-local", "repository", "shallow"]);
    let (passes, shallow) = check(&scratch.path().join("shallow"));
    assert!(passes && shallow.contains("shallow"), "{shallow}");

    let hashes = report.lines().map(str::trim).filter(|line| line.len() == 64 && !line.contains(' '));
    for (reason, passes) in [("", false), ("made up for a test", true)] {
        let list: String = hashes.clone().map(|hash| format!("{hash} {reason}\n")).collect();
        fs::write(folder.join(".ci/reviewed.txt"), list).unwrap();
        assert_eq!(check(folder).0, passes);
    }
    fs::write(folder.join("README.md"), format!("Not committed yet: {token}")).unwrap();
    assert!(check(folder).1.contains("README.md:1: a Skilltree key"));
}
