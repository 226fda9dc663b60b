//! Skills that are edited in Skilltree while their source lives on.

use skilltree_library::ImportOptions;
use skilltree_model::Side;

use super::{alter, assert_reports, description, provenance, update};
use crate::support::{AsOwner, Fixture, id, names};

/// A library whose `notes` came from a folder and was then edited.
async fn edited() -> Fixture {
    let it = Fixture::new().await;
    it.skill("in/notes", "Edited", "");
    it.import("in").await;
    let edit = it.show("notes").await.summary.revision;
    it.skill("in/notes", "Imported", "");
    it.import("in").await;
    alter(&it, "notes", &format!("revision = '{edit}'")).await;
    it
}

async fn in_conflict() -> Fixture {
    let it = edited().await;
    it.skill("in/notes", "Changed upstream", "category: life/food");
    let report = update(&it).await;
    assert_eq!((names(&report.conflicts), report.updated.len()), (vec!["notes"], 0));
    assert_reports(&report, "notes", "conflict");
    it
}

#[tokio::test]
async fn an_unchanged_source_never_reverts_an_edit() {
    let it = edited().await;
    let replacing = it.import_with("in", ImportOptions { replace: true, ..Default::default() }).await;
    for report in [replacing, update(&it).await] {
        assert_eq!((names(&report.unchanged), report.problems.len()), (vec!["notes"], 0));
    }
    assert_eq!(description(&it, "notes").await, "Edited");
}

#[tokio::test]
async fn both_sides_are_kept_and_shown_until_the_owner_chooses() {
    let it = in_conflict().await;
    let conflict = provenance(&it, "notes").await.conflict.unwrap();
    assert_eq!(description(&it, "notes").await, "Edited");
    assert_eq!(description(&it, &format!("notes@{}", conflict.source_revision)).await, "Changed upstream");

    let before = it.library.version().await.unwrap();
    assert_eq!(names(&update(&it).await.conflicts), ["notes"]);
    assert_eq!(it.library.version().await.unwrap(), before);
    assert_eq!(it.library.as_host().imports.conflicts().await.unwrap(), [conflict]);
}

#[tokio::test]
async fn keeping_the_edit_lasts_until_the_source_changes_again() {
    let it = in_conflict().await;
    it.library.as_host().imports.settle_conflict(&id("notes"), Side::Edit, None).await.unwrap();
    assert_eq!(names(&update(&it).await.unchanged), ["notes"]);
    assert!(it.library.as_host().imports.settle_conflict(&id("notes"), Side::Source, None).await.is_err());

    it.skill("in/notes", "Changed again", "");
    assert_eq!(names(&update(&it).await.conflicts), ["notes"]);
    assert_eq!(description(&it, "notes").await, "Edited");
}

#[tokio::test]
async fn a_source_that_changed_after_it_was_shown_is_not_taken() {
    let it = in_conflict().await;
    let imports = it.library.as_host().imports;
    let shown = imports.conflicts().await.unwrap().remove(0);
    it.skill("in/notes", "Changed again", "");
    update(&it).await;
    assert!(imports.settle_conflict(&shown.id, Side::Source, Some(&shown)).await.is_err());
    assert_eq!(description(&it, "notes").await, "Edited");
}

#[tokio::test]
async fn taking_the_source_follows_it_again() {
    let it = in_conflict().await;
    let skill = it.library.as_host().imports.settle_conflict(&id("notes"), Side::Source, None).await.unwrap();
    assert_eq!((&*skill.description, &*skill.branch), ("Changed upstream", "food"));

    it.skill("in/notes", "Changed again", "");
    assert_eq!(names(&update(&it).await.updated), ["notes"]);
}

#[tokio::test]
async fn a_source_that_catches_up_with_the_edit_ends_the_conflict() {
    let it = in_conflict().await;
    it.skill("in/notes", "Edited", "");
    assert_eq!(names(&update(&it).await.unchanged), ["notes"]);
    assert_eq!(it.library.as_host().imports.conflicts().await.unwrap(), []);
}
