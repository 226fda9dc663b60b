//! What an import stores, and what it reports.

use skilltree_library::{Caller, ImportOptions};
use skilltree_model::{ActivityQuery, Scope};

use crate::support::{AsOwner, Fixture, names};

#[tokio::test]
async fn files_come_back_byte_for_byte() {
    let it = Fixture::new().await;
    let instructions = "\u{feff}---\r\nname: kept\r\ndescription: Caf\u{e9}\r\n---\r\nBody \0 with a NUL\r\n";
    let large: Vec<u8> = (0..5_000_003_u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    let files =
        [("SKILL.md", instructions.as_bytes()), ("empty", b""), ("a/latin1.txt", b"caf\xe9"), ("a/large.bin", &large)];
    for (path, bytes) in files {
        it.write(&format!("in/kept/{path}"), bytes);
    }
    assert_eq!(names(&it.import("in").await.added), ["kept"]);

    assert_eq!(it.show("kept").await.instructions, instructions);
    let (owner, kept) = (Caller::owner(), "kept".parse().unwrap());
    for (path, bytes) in files {
        let (file, stored) =
            it.library.skills.read_file(&owner, &kept, &path.parse().unwrap(), 0..u64::MAX).await.unwrap();
        assert!(stored == bytes && file.bytes == bytes.len() as u64, "{path}");
        assert_eq!(std::fs::read(it.path("in/kept").join(path)).unwrap(), bytes, "the original {path}");
    }
    let across_chunks = (1 << 20) - 5..(2 << 20) + 5;
    let (_, part) = it
        .library
        .skills
        .read_file(&owner, &kept, &"a/large.bin".parse().unwrap(), across_chunks.clone())
        .await
        .unwrap();
    assert!(part == large[across_chunks.start as usize..across_chunks.end as usize]);
}

#[tokio::test]
async fn instructions_longer_than_a_chunk_are_whole() {
    let it = Fixture::new().await;
    let text = format!("---\nname: long\ndescription: Long\n---\n{}", "wördy line\n".repeat(120_000));
    it.write("in/long/SKILL.md", &text);
    it.import("in").await;
    assert!(it.show("long").await.instructions == text);
}

#[cfg(unix)]
#[tokio::test]
async fn the_executable_bit_is_part_of_the_revision() {
    use std::os::unix::fs::PermissionsExt;
    let it = Fixture::new().await;
    it.skill("in/tool", "Runs a script", "");
    it.write("in/tool/run.sh", "echo hi");
    it.import("in").await;
    std::fs::set_permissions(it.path("in/tool/run.sh"), PermissionsExt::from_mode(0o755)).unwrap();

    assert_eq!(names(&it.import("in").await.updated), ["tool"]);
    let modes: Vec<_> = it.show("tool").await.files.iter().map(|file| file.executable).collect();
    assert_eq!(modes, [false, true]);
}

#[tokio::test]
async fn importing_again_changes_nothing() {
    let it = Fixture::new().await;
    it.skill("in/one", "The first", "");
    it.import("in").await;
    let before = (it.show("one").await, it.library.version().await.unwrap());

    let report = it.import("in").await;
    assert_eq!((names(&report.unchanged), report.added.len(), report.updated.len()), (vec!["one"], 0, 0));
    assert_eq!((it.show("one").await, it.library.version().await.unwrap()), before);
}

#[tokio::test]
async fn an_edit_becomes_a_revision_and_the_old_one_stays() {
    let it = Fixture::new().await;
    it.skill("in/one", "Before", "");
    it.import("in").await;
    let first = it.show("one").await;
    it.skill("in/one", "After", "");

    assert_eq!(names(&it.import("in").await.updated), ["one"]);
    assert_eq!(it.show("one").await.summary.description, "After");
    assert_eq!(it.show(&format!("one@{}", first.summary.revision.short())).await, first);
}

#[tokio::test]
async fn a_bad_skill_is_named_and_the_rest_import() {
    let it = Fixture::new().await;
    it.skill("in/good", "Fine", "");
    it.write("in/bad/SKILL.md", b"---\nname: bad\ndescription: caf\xe9\n---\n");

    let report = it.import("in").await;
    assert_eq!(names(&report.added), ["good"]);
    let [problem] = report.problems.as_slice() else { panic!("{:?}", report.problems) };
    assert!(problem.path.contains("bad") && problem.message.contains("UTF-8"), "{problem:?}");
}

#[tokio::test]
async fn a_dry_run_and_a_cancelled_import_leave_the_library_as_it_was() {
    let it = Fixture::new().await;
    it.skill("in/good", "Fine", "");
    it.write("in/bad/SKILL.md", b"\xff");
    let before = it.ids().await;

    for options in
        [ImportOptions { dry_run: true, ..Default::default() }, ImportOptions { strict: true, ..Default::default() }]
    {
        let report = it.import_with("in", options).await;
        assert_eq!((report.applied, names(&report.added)), (false, vec!["good"]));
        assert_eq!(it.ids().await, before);
    }
    assert_eq!(it.library.activity.activity(&Caller::owner(), &ActivityQuery::default()).await.unwrap().events, []);
}

#[tokio::test]
async fn a_failure_in_the_last_step_takes_every_skill_with_it() {
    let it = Fixture::new().await;
    it.skill("in/one", "The first", "");
    it.skill("in/two", "The second", "");
    let before = it.ids().await;
    it.execute("ALTER TABLE events RENAME TO events_elsewhere").await;

    let result = it.library.as_host().imports.import(&[it.path("in")], &ImportOptions::default(), &|_| {}).await;
    assert!(result.is_err());
    assert_eq!(it.ids().await, before);
}

#[tokio::test]
async fn the_owners_scope_outranks_the_frontmatter_and_lasts() {
    let it = Fixture::new().await;
    it.skill("in/plain", "No scope", "");
    it.skill("in/declared", "Has a scope", "scope: personal");
    it.import("in").await;
    assert_eq!(
        (it.show("plain").await.summary.scope, it.show("declared").await.summary.scope),
        (Scope::Both, Scope::Personal)
    );

    it.import_with("in", ImportOptions { scope: Some(Scope::Work), ..Default::default() }).await;
    it.skill("in/declared", "Edited", "scope: personal");
    it.import("in").await;
    assert_eq!(it.show("declared").await.summary.scope, Scope::Work);
}
