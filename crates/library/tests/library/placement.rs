//! Adding, renaming and removing categories and branches, and searching the tree.

use skilltree_library::Caller;
use skilltree_model::{SkillQuery, TreeNode, TreeQuery};

use crate::support::{AsOwner, Fixture, id};

async fn node(it: &Fixture, caller: &Caller, id: &str) -> Option<TreeNode> {
    it.library.skills.tree(caller, &TreeQuery { node: Some(id.into()), ..Default::default() }).await.ok()
}

#[tokio::test]
async fn an_empty_category_shows_to_the_owner_alone_until_it_is_removed() {
    let (it, owner) = (Fixture::new().await, Caller::owner());
    let agent = it.agent_in("work");
    assert_eq!(it.library.as_owner().organizer.add_subject("Home lab", None).await.unwrap().id, "home-lab");
    assert_eq!(
        it.library.as_owner().organizer.add_subject("home lab", Some("iSCSI")).await.unwrap().id,
        "home-lab/iscsi"
    );

    let category = node(&it, &owner, "home-lab").await.unwrap();
    assert_eq!((category.name.as_str(), category.count), ("Home lab", Some(0)));
    assert_eq!(category.children().iter().map(|branch| branch.name.as_str()).collect::<Vec<_>>(), ["iSCSI"]);
    assert_eq!(node(&it, &agent, "home-lab").await, None);

    it.library.as_owner().organizer.remove_subject("Home lab").await.unwrap();
    assert_eq!(node(&it, &owner, "home-lab").await, None);
}

#[tokio::test]
async fn a_rename_keeps_the_id_outlasts_an_import_and_can_be_typed_as_a_place() {
    let (it, owner) = (Fixture::new().await, Caller::owner());
    it.skill("skills/bowline", "SkillOrigin a bowline", "category: Sailing\nbranch: Knots");
    it.import("skills").await;
    it.library.as_owner().organizer.rename_subject("sailing", "At sea").await.unwrap();
    it.library.as_owner().organizer.rename_subject("At sea/Knots", "Ropework").await.unwrap();

    it.skill("skills/hitch", "SkillOrigin a hitch", "category: Sailing\nbranch: Knots");
    it.skill("skills/splice", "Splice a line", "category: build");
    it.import("skills").await;
    let moved = it.library.as_owner().organizer.move_skill(&id("splice"), "at sea", Some("Ropework")).await.unwrap();

    assert_eq!(moved.placement().branch_id(), "sailing/knots");
    let category = node(&it, &owner, "sailing").await.unwrap();
    assert_eq!((category.name.as_str(), category.children()[0].name.as_str()), ("At sea", "Ropework"));
    assert_eq!(category.count, Some(3));
}

#[tokio::test]
async fn what_would_confuse_the_tree_is_refused() {
    let it = Fixture::new().await;
    let library = &it.library;
    let refusals = [
        (library.as_owner().organizer.add_subject("BUILD", None).await, "has “Build” already"),
        (library.as_owner().organizer.add_subject("build", Some(" ? ")).await, "no letter or digit"),
        (library.as_owner().organizer.add_subject(&"x".repeat(65), None).await, "64 characters"),
        (library.as_owner().organizer.add_subject("Unfiled", Some("Mine")).await, "without a place"),
        (library.as_owner().organizer.rename_subject("life", "review").await, "has “Review” already"),
        (library.as_owner().organizer.rename_subject("nowhere", "Here").await, "no category or branch"),
        (library.as_owner().organizer.remove_subject("life/travel").await, "still holds skills"),
    ];
    for (result, reason) in refusals {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[tokio::test]
async fn the_start_of_a_word_narrows_the_tree_and_its_list_alike() {
    let (it, owner) = (Fixture::new().await, Caller::owner());
    it.skill("skills/bowline", "SkillOrigin a bowline", "category: Sailing\nbranch: Knots");
    it.skill("skills/anchor", "Drop the anchor", "category: Sailing\nbranch: Mooring");
    it.import("skills").await;
    let words = Some("bowl".to_owned());

    let tree = it.library.skills.tree(&owner, &TreeQuery { words: words.clone(), ..Default::default() }).await.unwrap();
    let list = it.library.skills.leaves(&owner, &SkillQuery { words, ..Default::default() }).await.unwrap();
    assert_eq!((tree.count, tree.children()[0].children().len()), (Some(1), 1));
    assert_eq!((list.total, list.skills[0].id.as_str()), (1, "bowline"));
}

#[tokio::test]
async fn a_new_subject_gets_the_name_that_was_typed() {
    let it = Fixture::new().await;
    let organizer = it.library.owner(&Caller::owner()).unwrap().organizer;
    let add = async |category, branch| {
        let added = organizer.add_subject(category, branch).await.unwrap();
        format!("{} {}", added.id, added.name)
    };
    assert_eq!(add("Clients", None).await, "clients Clients");
    organizer.rename_subject("clients", "Old stuff").await.unwrap();
    organizer.remove_subject("clients").await.unwrap();
    assert_eq!(add("Clients", None).await, "clients Clients");

    assert_eq!(add("C++", None).await, "c C++");
    assert_eq!(add("C#", None).await, "c-2 C#");
    assert_eq!(add("Build", Some("F")).await, "build/f F");
    assert_eq!(add("Build", Some("F#")).await, "build/f-2 F#");
    assert!(organizer.add_subject("c#", None).await.is_err());
    assert_eq!(organizer.move_skill(&id("plan-trip"), "C#", None).await.unwrap().category, "c-2");
}
