//! Symbolic links, and the other odd things that only Unix folders hold.

use std::process::Command;

use crate::fixture::{Folder, content, plain};

#[test]
fn linked_skill_folder() {
    let folder = Folder::new()
        .skill("../kept/bread")
        .file("../kept/bread/references/flours.md", "Rye.\n")
        .link("bread", "../kept/bread")
        .skill("oven");
    folder.import().gives(&["bread", "oven"]).has_files("bread", &["SKILL.md", "references/flours.md"]).quietly();
}

#[test]
fn linked_skill_file() {
    let folder = Folder::new()
        .file("dotfiles/inbox.md", plain("inbox"))
        .link("skills/inbox/SKILL.md", "../../dotfiles/inbox.md");
    folder.import().gives(&["inbox"]).quietly();
}

#[test]
fn link_to_its_own_folder() {
    let folder = Folder::new().skill("photos").link("photos/photos", "../photos");
    folder.import().gives(&["photos"]).has_files("photos", &["SKILL.md"]).reports("photos/photos", "loops");
}

#[test]
fn file_shared_by_link() {
    let mut folder = Folder::new().file("common/tone.md", "Be brief.\n");
    for name in ["email", "review"] {
        folder =
            folder.skill(&format!("skills/{name}")).link(&format!("skills/{name}/tone.md"), "../../common/tone.md");
    }
    let import = folder.import();
    for bundle in &import.gives(&["email", "review"]).quietly().bundles {
        assert_eq!(content(bundle, "tone.md"), b"Be brief.\n");
    }
}

#[test]
fn target_is_gone() {
    let folder = Folder::new().skill("plants").link("plants/watering.md", "../old-notes/watering.md");
    folder.import().has_files("plants", &["SKILL.md"]).reports("watering.md", "link");
}

#[test]
fn a_folder_reached_by_several_links_is_found_once() {
    let folder = Folder::new().skill("store/bread").link("a/bread", "../store/bread").link("b", "store").link("c", ".");
    let import = folder.import();
    assert!(import.gives(&["bread"]).quietly().skill("bread").origin.ends_with("store/bread"));
}

#[test]
fn a_skill_mirrored_file_by_file_is_followed() {
    let folder = Folder::new()
        .skill("../dotfiles/inbox")
        .file("../dotfiles/inbox/rules.md", "Archive.\n")
        .link("inbox/SKILL.md", "../../dotfiles/inbox/SKILL.md")
        .link("inbox/rules.md", "../../dotfiles/inbox/rules.md");
    folder.import().has_files("inbox", &["SKILL.md", "rules.md"]).quietly();
}

#[test]
fn links_out_of_the_imported_folder_are_left_out() {
    let folder = Folder::new()
        .file("../private/diary.md", "Dear diary.\n")
        .skill("notes")
        .link("notes/diary.md", "../../private/diary.md")
        .link("notes/more", "../../private")
        .link("thief/SKILL.md", "../../private/diary.md");
    let import = folder.import();
    import.gives(&["notes"]).has_files("notes", &["SKILL.md"]);
    import.reports("notes/diary.md", "outside").reports("notes/more", "outside").reports("thief/SKILL.md", "outside");
}

#[test]
fn a_link_cannot_rename_a_secret() {
    let folder = Folder::new()
        .file(".env", "KEY=placeholder\n")
        .file(".git/config", "[remote]\n")
        .skill("notes")
        .link("notes/a.md", "../.env")
        .link("notes/b.md", "../.git/config");
    folder.import().has_files("notes", &["SKILL.md"]).reports("a.md", ".env").reports("b.md", ".git");
}

#[test]
fn broken_and_circular_links_are_reported() {
    let folder = Folder::new().skill("notes").link("a", "b").link("b", "a").link("up", "..").link("gone/SKILL.md", "x");
    folder
        .import()
        .gives(&["notes"])
        .reports("/a", "broken")
        .reports("/up", "loops")
        .reports("gone/SKILL.md", "broken");
}

#[test]
fn links_that_multiply_paths_are_refused() {
    let mut folder = Folder::new().skill("maze").file("maze/20/end.md", "");
    for level in 0..20 {
        let next = format!("../{}", level + 1);
        folder = folder.link(&format!("maze/{level}/left"), &next).link(&format!("maze/{level}/right"), &next);
    }
    folder.import().gives(&[]).reports("maze", "20,000 files");
}

#[test]
fn pipes_are_never_opened() {
    let folder = Folder::new().skill("notes");
    let pipes = ["notes/pipe", "stuck/SKILL.md", "pipe.zip"].map(|path| folder.path(path));
    assert!(Command::new("mkfifo").args(pipes).status().unwrap().success());
    folder.import().gives(&["notes"]).reports("notes/pipe", "pipe").reports("stuck/SKILL.md", "pipe");
}

/// macOS refuses to create such names.
#[cfg(target_os = "linux")]
#[test]
fn names_that_cannot_be_stored_are_left_out() {
    use std::os::unix::ffi::OsStrExt;

    let folder = Folder::new().skill("notes").file("notes/two\nlines.md", "");
    std::fs::write(folder.path("notes").join(std::ffi::OsStr::from_bytes(b"caf\xe9.md")), "").unwrap();
    folder.import().has_files("notes", &["SKILL.md"]).reports("caf", "not UTF-8").reports("lines.md", "control");
}
