//! The saved copy of a large library's catalog, which must never change what a process sees.

use skilltree_library::{Caller, ImportOptions, Library};
use skilltree_model::{SkillQuery, SkillSummary};

use crate::support::{AsOwner, Fixture, id, listed, route};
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
    let mut connection = it.connect().await;
    let read = sqlx::query_scalar::<_, Vec<u8>>("SELECT skills FROM saved_catalog");
    let sound = read.fetch_one(&mut connection).await.unwrap();
    let mut misspelled = sound.clone();
    misspelled[sound.windows(5).position(|word| word == b"Water").unwrap()] = b'L';
    let update = sqlx::query("UPDATE saved_catalog SET skills = $1 WHERE skills = $2").bind(misspelled).bind(sound);
    assert_eq!(update.execute(&mut connection).await.unwrap().rows_affected(), 1);
    assert_eq!(summaries(&it.open().await).await, expected);

    for sql in ["UPDATE saved_catalog SET skills = SUBSTR(skills, 1, 99)", "DELETE FROM saved_catalog"] {
        it.execute(sql).await;
        assert_eq!(summaries(&it.open().await).await, expected, "{sql}");
    }
}

#[tokio::test]
async fn a_saved_copy_offers_an_agent_nothing_that_the_tables_would_not() {
    let it = large_library().await;
    it.library.revisions.archive(&Caller::owner(), &id("bed-1"), None).await.unwrap();
    it.skill("shop/.claude/skills/shop-bed", "Water the shop's bed", "");
    let project = Some(it.path("shop"));
    it.import_with("shop/.claude/skills", ImportOptions { project, ..ImportOptions::default() }).await;
    it.skill("in/bed-2", "Water bed 2", "disable-model-invocation: true\n");
    (500..520).for_each(|number| it.skill(&format!("in/bed-{number}"), "Weed a bed", ""));
    it.import("in").await;
    let unsaved = "SELECT COUNT(*) FROM changes WHERE change > (SELECT MAX(change) FROM saved_catalog)";
    assert_eq!(sqlx::query_scalar::<_, i64>(unsaved).fetch_one(&mut it.connect().await).await.unwrap(), 0);

    let (library, agent) = (it.open().await, it.agent_in("elsewhere"));
    for (task, kept_back) in [("Water bed 1", "bed-1"), ("Water bed 2", "bed-2"), ("Water the shop's bed", "shop-bed")]
    {
        let candidates = route(&library, &agent, task).await.candidates;
        assert!(!candidates.is_empty() && candidates.iter().all(|it| it.id != id(kept_back)), "{task}");
    }
    assert_eq!(route(&library, &agent, "Water bed 3").await.candidates[0].id, id("bed-3"));
    assert_eq!(listed(&library, &agent).await.len(), 520);
    assert_eq!(listed(&library, &it.agent_in("shop")).await.len(), 521);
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
