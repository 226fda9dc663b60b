//! Checking a package, and writing it to a folder.

use std::fs;
use std::path::Path;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use skilltree_bundle::package::{Batch, Package, PackageFile, Unpacked, spec_problems, unpack};
use skilltree_bundle::revision_id;
use skilltree_model::{FileInfo, Result, RevisionId};

use crate::fixture::{Folder, SCRIPT, document, plain};

fn try_package(files: &[(&str, &str)]) -> Result<Package> {
    let instructions = plain("demo");
    let file = |(path, text): &(&str, &str)| PackageFile {
        path: path.parse().expect("a safe path"),
        bytes: text.as_bytes().to_vec(),
        executable: *text == SCRIPT,
    };
    Package::from_files("demo", [("SKILL.md", instructions.as_str())].iter().chain(files).map(file).collect())
}

fn package(files: &[(&str, &str)]) -> Package {
    try_package(files).expect("a sound package")
}

/// Nothing here waits, so one poll finishes it.
fn finish<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!(),
    }
}

fn fetch(package: &Package, target: &Path, replaceable: &[RevisionId]) -> Result<Unpacked> {
    let read =
        async |file: &FileInfo, offset| Ok(package.bytes(file)?.into_iter().skip(offset as usize).take(7).collect());
    finish(unpack(&package.bundle.revision, &package.bundle.files, target, replaceable, read))
}

#[test]
fn fetching_twice_works_even_after_a_script_has_left_clutter() {
    let (folder, package) = (Folder::new(), package(&[("scripts/run.sh", SCRIPT), ("empty", "")]));
    let target = folder.path("out").join("deep/demo");
    assert_eq!(fetch(&package, &target, &[]), Ok(Unpacked::Written));
    fs::write(target.join("scripts/run.pyc"), "").unwrap();
    assert_eq!(fetch(&package, &target, &[]), Ok(Unpacked::AlreadyThere));
    #[cfg(unix)]
    assert_eq!(Package::from_folder(&target).unwrap().bundle.revision, package.bundle.revision);
}

#[test]
fn a_batch_changes_only_what_it_commits_and_keeps_an_edit_made_since_staging() {
    let (folder, old, new) = (Folder::new(), package(&[("old.md", "old")]), package(&[("new.md", "new")]));
    let [replaced, edited, abandoned] =
        ["replaced", "edited", "abandoned"].map(|name| folder.path("skills").join(name));
    let mut batch = Batch::of(100);
    let [first, second, _] = [&replaced, &edited, &abandoned].map(|target| {
        fetch(&old, target, &[]).unwrap();
        let (read, known) = (async |file: &FileInfo, _| new.bytes(file), [old.bundle.revision.clone()]);
        finish(batch.stage(&new.bundle.revision, &new.bundle.files, target, &known, read)).unwrap()
    });
    assert!(replaced.join("old.md").exists());
    fs::write(edited.join("old.md"), "mine").unwrap();

    assert_eq!(batch.commit(first), Ok(Unpacked::Written));
    assert!(batch.commit(second).unwrap_err().to_string().contains("was left as it is"));
    drop(batch);
    assert!(replaced.join("new.md").exists() && !replaced.join("old.md").exists());
    assert_eq!(fs::read_to_string(edited.join("old.md")).unwrap(), "mine");
    assert!(abandoned.join("old.md").exists());
    assert_eq!(fs::read_dir(folder.path("skills")).unwrap().count(), 3);
}

#[test]
fn only_an_unedited_copy_of_a_known_revision_is_replaced() {
    let (old, new) = (package(&[("old.md", "old")]), package(&[("new.md", "new")]));
    let known = [old.bundle.revision.clone()];
    for mine in ["old.md", "notes.txt", ".git"] {
        let folder = Folder::new();
        let target = folder.path("demo");
        fetch(&old, &target, &[]).unwrap();
        fs::write(target.join(mine), "mine").unwrap();
        assert!(fetch(&new, &target, &known).unwrap_err().to_string().contains("other or edited"), "{mine}");
        assert_eq!(fs::read_to_string(target.join(mine)).unwrap(), "mine");
    }
    let folder = Folder::new();
    let target = folder.path("demo");
    fs::create_dir(&target).unwrap();
    fetch(&old, &target, &[]).unwrap();
    assert!(fetch(&new, &target, &[]).is_err());
    assert_eq!(fetch(&new, &target, &known), Ok(Unpacked::Written));
    assert!(target.join("new.md").exists() && !target.join("old.md").exists());
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn a_damaged_package_leaves_nothing_behind() {
    type Damage = fn(&mut FileInfo);
    let sound = package(&[("z.txt", "text")]);
    let cases: [(Damage, bool, &str, &str); 8] = [
        (|_| {}, false, "test", "listed hash"),
        (|_| {}, false, "text!", "listed size"),
        (|file| file.bytes += 1, false, "text", "listed size"),
        (|file| file.bytes = u64::MAX, false, "text", "over the limit"),
        (|file| file.executable = true, false, "text", "does not add up"),
        (|file| file.path = ".git/config".parse().unwrap(), true, "text", "another program"),
        (|file| file.path = ".env".parse().unwrap(), true, "text", "secrets"),
        (|file| file.path = "skill.md".parse().unwrap(), true, "text", "collide"),
    ];
    for (damage, is_summed_anew, sent, cause) in cases {
        let (folder, mut files) = (Folder::new(), sound.bundle.files.clone());
        damage(&mut files[1]);
        let revision = if is_summed_anew { revision_id(&files) } else { sound.bundle.revision.clone() };
        let read = async |file: &FileInfo, offset| match file.path.is_instructions() {
            true => sound.bytes(file),
            false => Ok(sent.as_bytes()[offset as usize..].to_vec()),
        };
        let error = finish(unpack(&revision, &files, &folder.path("demo"), &[], read)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 0, "{cause}");
    }
}

#[test]
fn a_chosen_file_that_an_import_would_leave_out_is_refused() {
    let key = "-----BEGIN PRIVATE KEY-----\nnot a real one\n";
    for (path, text, cause) in
        [(".env", "A=1", "private settings"), ("a.txt", key, "private key"), (".GIT/x", "", "program")]
    {
        assert!(try_package(&[(path, text)]).unwrap_err().to_string().contains(cause), "{path}");
    }
    assert_eq!(package(&[("templates/SKILL.md", "a sample")]).bundle.files.len(), 2);
}

#[test]
fn a_folder_says_what_it_left_out() {
    let folder =
        Folder::new().file("SKILL.md", plain("demo")).file(".env", "A=1").file("inner/SKILL.md", plain("inner"));
    let package = Package::from_folder(&folder.path("")).unwrap();
    assert_eq!(package.bundle.files.len(), 2);
    assert!(package.notes[0].starts_with(".env: left out"), "{:?}", package.notes);
}

#[test]
fn departures_from_the_specification_are_named() {
    let id = "demo".parse().unwrap();
    assert_eq!(spec_problems(&plain("demo"), Some(&id)), []);
    let cases = [
        (plain("other"), "differs from the skill's id", false),
        (document("name: My Demo\ndescription: d"), "`name` is not valid", false),
        (document("description: d"), "no `name`", false),
        (document("name: demo"), "no description", false),
        (document("name: demo\ndescription: a: b"), "not valid YAML", false),
        (document(&format!("name: demo\ndescription: {}", "d".repeat(1025))), "1,025 characters", false),
        ("---\nname: demo\ndescription: d\n---\n".to_owned(), "no instructions", false),
        (" ".to_owned(), "is empty", true),
    ];
    for (text, words, is_fatal) in cases {
        let problems = spec_problems(&text, Some(&id));
        assert!(
            matches!(&problems[..], [only] if only.message.contains(words) && only.is_fatal == is_fatal),
            "{problems:?}"
        );
    }
}
