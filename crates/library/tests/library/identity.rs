//! Which skill an imported folder is.

use skilltree_library::ImportOptions;

use crate::support::{Fixture, names};

#[tokio::test]
async fn editing_the_name_keeps_the_id() {
    let it = Fixture::new().await;
    it.skill("in/notes", "Takes notes", "");
    it.import("in").await;
    it.write("in/notes/SKILL.md", "---\nname: Meeting Minutes\ndescription: Takes notes\n---\n");

    assert_eq!(names(&it.import("in").await.updated), ["notes"]);
    assert_eq!(it.show("notes").await.summary.title, "Meeting Minutes");
}

#[tokio::test]
async fn a_strangers_namesake_is_kept_beside_the_owners() {
    let it = Fixture::new().await;
    it.skill("mine/code-review", "Mine", "");
    it.skill("acme/skills/code-review", "Theirs", "version: 9.0.0");
    it.import("mine").await;

    let report = it.import("acme").await;
    assert_eq!(names(&report.added), ["code-review-acme"]);
    assert!(report.problems[0].message.contains("option to replace"), "{:?}", report.problems);
    assert_eq!(it.show("code-review").await.summary.description, "Mine");
    assert_eq!(names(&it.import("acme").await.unchanged), ["code-review-acme"]);
}

#[tokio::test]
async fn replace_updates_the_namesake() {
    let it = Fixture::new().await;
    it.skill("mine/code-review", "Mine", "");
    it.skill("acme/code-review", "Theirs", "");
    it.import("mine").await;

    let report = it.import_with("acme", ImportOptions { replace: true, ..Default::default() }).await;
    assert_eq!(names(&report.updated), ["code-review"]);
    assert_eq!(it.ids().await, ["code-review"]);
}

#[tokio::test]
async fn within_one_import_the_highest_version_wins() {
    let it = Fixture::new().await;
    for (folder, version) in
        [("a", "version: 1.9.0"), ("b", "version: 1.10.0"), ("c", "version: 1.10.0-rc.1"), ("d", "")]
    {
        it.skill(&format!("in/{folder}/tool"), "A tool", version);
    }
    let report = it.import("in").await;
    assert_eq!((names(&report.added), report.duplicates.len()), (vec!["tool"], 3));
    assert_eq!(it.show("tool").await.summary.version.as_deref(), Some("1.10.0"));

    it.skill("in/e/tool", "A tool", "version: 2");
    assert_eq!(names(&it.import("in").await.updated), ["tool"]);
}

#[tokio::test]
async fn identical_copies_are_one_skill_and_different_ones_are_two() {
    let it = Fixture::new().await;
    it.skill("in/en/tool", "A tool", "");
    it.skill("in/mirror/tool", "A tool", "");
    it.skill("in/fr/tool", "Un outil", "");
    assert_eq!(names(&it.import("in").await.added), ["tool", "tool-fr"]);
    assert_eq!(names(&it.import("in").await.unchanged), ["tool", "tool-fr"]);
}

#[tokio::test]
async fn a_folder_that_moved_is_followed() {
    let it = Fixture::new().await;
    it.skill("old/tool", "A tool", "");
    it.import("old").await;
    std::fs::rename(it.path("old"), it.path("new")).unwrap();
    assert_eq!(names(&it.import("new").await.unchanged), ["tool"]);

    it.skill("new/tool", "A better tool", "");
    assert_eq!(names(&it.import("new").await.updated), ["tool"]);
}
