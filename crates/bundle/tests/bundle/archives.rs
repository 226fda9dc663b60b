//! Archives as common tools make them, and as no honest tool does.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::fixture::{Folder, Import, SCRIPT, content, import, noise, plain, zip};

fn bike(prefix: &str) -> Vec<(String, String)> {
    vec![(format!("{prefix}SKILL.md"), plain("bike")), (format!("{prefix}scripts/check.sh"), SCRIPT.to_owned())]
}

fn bike_with(prefix: &str, others: &[(&str, &str)]) -> Vec<u8> {
    zip(others.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())).chain(bike(prefix)))
}

/// Imports the archive and the folder that holds it, which must come to the same.
#[track_caller]
fn check(name: &str, archive: Vec<u8>, ids: &[&str]) -> Import {
    let folder = Folder::new().file(name, archive);
    let (direct, around) = (import(&folder.path(name)), folder.import());
    for import in [&direct, &around] {
        import.gives(ids).has_files("bike", &["SKILL.md", "scripts/check.sh"]).quietly();
    }
    assert_eq!(direct.skill("bike").origin, around.skill("bike").origin);
    assert_eq!(direct.skill("bike").revision, around.skill("bike").revision);
    direct
}

#[track_caller]
fn check_refused(archive: impl AsRef<[u8]>, cause: &str) {
    Folder::new().skill("plants").file("bad.zip", archive).import().gives(&["plants"]).reports("bad.zip", cause);
}

/// Overwrites a field of each entry in the archive's index.
fn forge(mut archive: Vec<u8>, offset: usize, value: u32) -> Vec<u8> {
    let entries: Vec<usize> = (0..archive.len()).filter(|&at| archive[at..].starts_with(b"PK\x01\x02")).collect();
    for entry in entries {
        archive[entry + offset..][..4].copy_from_slice(&value.to_le_bytes());
    }
    archive
}
const CHECKSUM: usize = 16;
const UNPACKED_SIZE: usize = 24;
const ATTRIBUTES: usize = 38;

#[test]
fn zip_without_folder() {
    let import = check("download (1).zip", zip(bike("")), &["bike"]);
    assert_eq!(import.skill("bike").files.iter().map(|file| file.executable).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn skill_package() {
    assert!(check("bike.skill", zip(bike("bike/")), &["bike"]).skill("bike").origin.ends_with("bike.skill!/bike"));
}

#[test]
fn zip_from_macos() {
    let finder = [("bike/", ""), ("__MACOSX/._bike", "x"), ("__MACOSX/bike/._SKILL.md", "x"), ("bike/.DS_Store", "x")];
    check("bike.zip", bike_with("bike/", &finder), &["bike"]);
}

#[test]
fn zip_from_windows() {
    let members = bike("bike/").into_iter().map(|(name, text)| (name.replace('/', "\\"), text));
    check("bike.zip", forge(zip(members), ATTRIBUTES, 0), &["bike"]);
}

#[test]
fn zip_of_a_repository() {
    let others = [("main/README.md", "# Shop\n"), ("main/skills/", ""), ("main/skills/glue/SKILL.md", &plain("glue"))];
    check("main.zip", bike_with("main/skills/bike/", &others), &["bike", "glue"]);
}

#[test]
fn interrupted_download() {
    let whole = zip([("SKILL.md", plain("birds").into_bytes()), ("songs.bin", noise(4_000))]);
    check_refused(&whole[..whole.len() / 2], "bad.zip is not a whole zip archive");
}

#[test]
fn an_archive_is_laid_out_like_its_unpacked_folder() {
    let files = [
        ("SKILL.md", plain("overview")),
        ("templates/new/SKILL.md", plain("sample")),
        ("skills/bike/SKILL.md", plain("bike")),
        ("skills/bike/demo/SKILL.md", plain("demo")),
        ("skills/bike/.env", "KEY=placeholder".to_owned()),
        ("tools/pyvenv.cfg", String::new()),
        ("tools/plot/SKILL.md", plain("plot")),
    ];
    let unpacked = files.iter().fold(Folder::new(), |folder, (path, text)| folder.file(path, text)).import();
    let packed = Folder::new().file("a.zip", zip(files.map(|(path, text)| (format!("main/{path}"), text)))).import();
    packed.gives(&["bike", "overview"]).reports("a.zip!/main/skills/bike/.env", ".env");
    for id in ["bike", "overview"] {
        assert_eq!(packed.skill(id).files, unpacked.skill(id).files);
    }
}

#[test]
fn large_and_stored_members_are_streamed_and_links_are_not_followed() {
    let video = noise(2 << 20);
    let mut writer = zip::ZipWriter::new_append(Cursor::new(zip([("packed.mp4", &video)]))).unwrap();
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    writer.start_file("SKILL.md", stored).unwrap();
    writer.write_all(plain("video").as_bytes()).unwrap();
    writer.add_symlink("notes.md", "../notes.md", stored).unwrap();
    let folder = Folder::new().file("video.zip", writer.finish().unwrap().into_inner());
    let import = folder.import();
    import.has_files("video", &["SKILL.md", "packed.mp4"]).reports("video.zip!/notes.md", "link");
    assert!(content(import.skill("video"), "packed.mp4") == video);
}

#[test]
fn unsafe_members_refuse_the_archive() {
    for name in ["../evil.sh", "bike/../../evil.sh", "/evil.sh", "C:\\evil.sh", "..\\evil.sh", ".git/../../evil.sh"] {
        check_refused(bike_with("bike/", &[(name, "x")]), "unsafe path");
    }
}

#[test]
fn colliding_names_refuse_the_skill() {
    for (a, b) in [("a.md", "A.md"), ("doc/a", "Doc/b"), ("a", "a/b"), ("a/b", "a\\b"), ("\u{e9}", "e\u{301}")] {
        check_refused(bike_with("", &[(a, "1"), (b, "2")]), "collide");
    }
    check_refused(bike_with("", &[("skill.md", &plain("other"))]), "collide");
}

#[test]
fn bombs_are_refused_whatever_size_they_claim() {
    let bomb = zip([("SKILL.md", plain("bomb") + &" ".repeat(1 << 20)), ("more", String::new())]);
    check_refused(forge(bomb.clone(), UNPACKED_SIZE, 100), "size");
    check_refused(forge(bomb.clone(), UNPACKED_SIZE, 3 << 20), "2 MiB");
    check_refused(forge(bomb, UNPACKED_SIZE, 2_000_000_000), "2048 MiB");
}

#[test]
fn a_damaged_member_refuses_its_skill() {
    check_refused(forge(zip(bike("")), CHECKSUM, 1), "checksum");
}

#[test]
fn archives_that_give_nothing_say_so() {
    check_refused(zip([("notes.txt", "Buy string.")]), "no SKILL.md");
    check_refused(zip([("inner.zip", zip(bike("")))]), "inside another archive");
    check_refused(zip(bike(&"deep/".repeat(40))), "32 folders");
}
