//! Hashes, which libraries store and so must never change.

use skilltree_bundle::{Bundle, Hasher, Location, hash_bytes, revision_id};
use skilltree_model::FileInfo;

use crate::fixture::{Folder, content, plain};

#[test]
fn a_known_manifest_has_a_known_id_in_any_order() {
    let file = |path: &str, text: &str, executable| FileInfo {
        path: path.parse().unwrap(),
        bytes: text.len() as u64,
        sha256: hash_bytes(text.as_bytes()),
        executable,
    };
    let mut files = [file("scripts/run", "b", true), file("SKILL.md", "a", false)];
    let known = "ee60f1d6bca67f7eb938005129064a9f6a7a81ac58f462daf894d94f648759f0";
    assert_eq!(revision_id(&files).as_str(), known);
    files.reverse();
    assert_eq!(revision_id(&files).as_str(), known);
    files[1].executable = false;
    assert_ne!(revision_id(&files).as_str(), known);
}

#[test]
fn pieces_hash_like_the_whole() {
    let mut hasher = Hasher::default();
    hasher.update(b"a");
    hasher.update(b"bc");
    assert_eq!(hasher.finish(), hash_bytes(b"abc"));
}

#[test]
fn files_in_memory_give_the_same_revision_as_on_disk() {
    let files = [("notes.md", "More.\n".to_owned()), ("SKILL.md", plain("notes"))];
    let files = files.map(|(path, text)| (path.parse().unwrap(), text.into_bytes(), false));
    let bundle = Bundle::from_files("examples/notes", "notes", files.to_vec()).unwrap();
    let on_disk = Folder::new().skill("notes").file("notes/notes.md", "More.\n").import();
    assert_eq!(bundle.revision, on_disk.skill("notes").revision);
    assert_eq!(content(&bundle, "notes.md"), b"More.\n");
    assert!(Bundle::from_files("examples/notes", "notes", files[..1].to_vec()).is_err());
}

const _: () = {
    const fn crosses_threads<T: Send + Sync + Clone>() {}
    crosses_threads::<(Bundle, Location)>();
};
