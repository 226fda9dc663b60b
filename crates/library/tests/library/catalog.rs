//! The saved copy of a large library's catalog, which must never change what a process sees.

use skilltree_library::{Caller, Library};
use skilltree_model::{SkillQuery, SkillSummary};

use crate::support::{AsOwner, Fixture, id};
use crate::writing::draft;

async fn large_library() -> Fixture {
    let it = Fixture::new().await;
    (0..520).for_each(|number| it.skill(&format!("in/bed-{number}"), &format!("Water bed {number}"), ""));
    it.skill("in/deploy", "Deploy with the word swordfish", "");
    it.import("in").await;
    assert!(saved_rows(&it).await > 0);
    it
}

async fn saved_rows(it: &Fixture) -> i64 {
    sqlx::query_scalar("SELECT COUNT(*) FROM saved_catalog").fetch_one(&mut it.connect().await).await.unwrap()
}

async fn summaries(library: &Library) -> Vec<SkillSummary> {
    library.skills.list(&Caller::owner(), &SkillQuery::default()).await.unwrap().skills
}

#[tokio::test]
async fn a_new_process_sees_the_same_with_a_saved_copy_a_damaged_one_and_none() {
    let it = large_library().await;
    let before = it.show("bed-7").await.summary.revision;
    it.publish(draft("bed-7", Some(&before), "Weed the bed")).await;
    it.publish(draft("arbour", None, "Build an arbour")).await;
    let expected = summaries(&it.library).await;
    assert_eq!((expected.len(), expected[0].id.as_str()), (522, "arbour"));
    assert!(expected.iter().any(|skill| skill.description == "About bed-7"));

    assert_eq!(summaries(&it.open().await).await, expected);
    for sql in ["UPDATE saved_catalog SET skills = SUBSTR(skills, 1, 99)", "DELETE FROM saved_catalog"] {
        it.execute(sql).await;
        assert_eq!(summaries(&it.open().await).await, expected, "{sql}");
    }
}

#[tokio::test]
async fn a_purge_and_a_removal_erase_the_saved_copy() {
    let it = large_library().await;
    let (owner, leaked) = (it.library.as_owner(), it.show("deploy").await.summary.revision);
    it.publish(draft("deploy", Some(&leaked), "Deploy")).await;

    owner.purging.purge(&id("deploy"), leaked.short()).await.unwrap();
    assert_eq!(saved_rows(&it).await, 0);
    assert!(!it.database_files_contain("swordfish").await);

    owner.embedding.embed_if_quick().await.unwrap();
    assert!(saved_rows(&it).await > 0);
    owner.organizer.remove_skills(&[id("deploy")], false).await.unwrap();
    assert_eq!(saved_rows(&it).await, 0);
    assert_eq!(summaries(&it.open().await).await.len(), 520);
}
