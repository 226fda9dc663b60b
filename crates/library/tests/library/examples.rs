//! The built-in examples, and how they make way.

use std::collections::{BTreeSet, HashSet};

use skilltree_library::Caller;
use skilltree_model::{Scope, SkillQuery, taxonomy};

use crate::support::{AsOwner, Fixture, id, names, route};

#[tokio::test]
async fn a_new_library_shows_24_examples_in_every_category_and_scope() {
    let it = Fixture::new().await;
    let skills = it.library.skills.list(&Caller::owner(), &SkillQuery::default()).await.unwrap().skills;
    assert_eq!(skills.len(), 24);
    let categories: BTreeSet<_> = skills.iter().map(|skill| skill.category.as_str()).collect();
    assert_eq!(categories, taxonomy::CATEGORIES.iter().map(|category| category.id).collect());
    assert_eq!(skills.iter().map(|skill| skill.scope).collect::<HashSet<_>>().len(), Scope::ALL.len());
    assert!(skills.iter().all(|skill| taxonomy::built_in_name(&skill.placement().branch_id()).is_some()));
    assert!(it.show("profile-csv").await.files.iter().any(|file| file.executable));
}

#[tokio::test]
async fn the_first_import_archives_those_that_the_owner_left_alone() {
    let it = Fixture::new().await;
    let owner = Caller::owner();
    it.library.as_owner().organizer.move_skill(&id("plan-trip"), "life", Some("holidays")).await.unwrap();
    it.skill("in/mine", "My own", "");

    assert_eq!(it.import("in").await.archived_examples.len(), 23);
    assert_eq!(it.ids().await, ["mine", "plan-trip"]);
    let candidates = route(&it.library, &owner, "write release notes").await.candidates;
    assert!(candidates.iter().all(|candidate| candidate.id != id("release-notes")));
}

#[tokio::test]
async fn examples_that_were_switched_on_stay() {
    let it = Fixture::new().await;
    assert_eq!(it.library.as_owner().examples.set_examples(false).await.unwrap().len(), 24);
    assert!(it.ids().await.is_empty());
    it.library.as_owner().examples.set_examples(true).await.unwrap();
    it.skill("in/mine", "My own", "");

    assert!(it.import("in").await.archived_examples.is_empty());
    assert_eq!(it.ids().await.len(), 25);
}

#[tokio::test]
async fn an_example_never_takes_an_id_from_the_owners_skill() {
    let it = Fixture::new().await;
    it.skill("in/release-notes", "My own", "");
    let report = it.import("in").await;
    assert_eq!((names(&report.added), report.problems.len()), (vec!["release-notes"], 0));

    it.library.as_owner().examples.set_examples(true).await.unwrap();
    assert_eq!(it.show("release-notes").await.summary.description, "My own");
    assert_eq!(it.show("release-notes-example").await.summary.category, "content");
    assert_eq!(it.ids().await.len(), 25);
}
