//! What was taken back after a backup stays so when that backup is restored.

use std::path::Path;

use skilltree_library::{Caller, CarriedOver, Clearing, READER_PROFILE, restore_backup};
use skilltree_model::{RevisionId, SkillState};

use super::complaints;
use crate::support::{AsOwner, Fixture, Home, id, route};
use crate::writing::{draft, profile};

const SECRET: &str = "swordfish99";

async fn restored(it: Fixture, file: &Path) -> (Fixture, CarriedOver) {
    it.library.close().await;
    let carried = restore_backup(&it.config, file, true).await.unwrap().carried_over;
    (Fixture { library: it.open().await, home: it.home }, carried)
}

async fn works(it: &Fixture, key: &str) -> bool {
    it.library.authentication.authenticate(key).await.unwrap().is_some()
}

/// Publishes a mended revision, and purges the leaked one.
async fn mend(it: &Fixture, skill: &str, leaked: &RevisionId) -> RevisionId {
    let current = it.show(skill).await.summary.revision;
    let mended = it.publish(draft(skill, Some(&current), "Ask for the password.")).await.revision;
    it.library.as_owner().purging.purge(&id(skill), leaked.short()).await.unwrap();
    mended
}

#[tokio::test]
async fn a_revoked_key_stays_revoked_through_any_order_of_restores() {
    let it = Fixture::new().await;
    let empty = it.back_up("empty").await;
    it.agent_of(profile("team", &[], &[])).await;
    let create = async |profile: &str| {
        it.library.as_owner().access.create_key(&profile.parse().unwrap(), &Default::default()).await.unwrap()
    };
    let (kept, revoked, of_team) = (create(READER_PROFILE).await, create(READER_PROFILE).await, create("team").await);
    let unmarked = create(READER_PROFILE).await;
    let full = it.back_up("full").await;
    it.library.as_owner().access.revoke_key(&revoked.id).await.unwrap();
    it.library.as_owner().access.delete_profile(&"team".parse().unwrap()).await.unwrap();
    // As format 2 revoked one.
    it.execute(&format!("DELETE FROM keys WHERE id = '{}'", unmarked.id)).await;

    let (it, carried) = restored(it, &full).await;
    assert!(carried.is_complete && carried.revoked_keys.len() == 4 && carried.revoked_keys.contains(&revoked.id));
    let (it, _) = restored(restored(it, &empty).await.0, &full).await;
    assert!(works(&it, &kept.key).await, "a key that only a restore removed was never revoked");
    for key in [revoked, of_team, unmarked] {
        assert!(!works(&it, &key.key).await);
    }
}

#[tokio::test]
async fn a_purged_revision_stays_out_even_if_it_is_current_in_the_backup() {
    let it = Fixture::new().await;
    let leak = |skill| draft(skill, None, &format!("The password is {SECRET}"));
    let (earlier, current) = (it.publish(leak("earlier")).await.revision, it.publish(leak("current")).await.revision);
    let in_backup = it.publish(draft("earlier", Some(&earlier), "Harmless")).await.revision;
    let file = it.back_up("backup").await;
    mend(&it, "earlier", &earlier).await;
    let mended = mend(&it, "current", &current).await;
    it.write(&format!("{}/loaded/agent/dist/SKILL.md", it.config.data_dir.display()), SECRET);

    let (it, carried) = restored(it, &file).await;
    assert_eq!((carried.purged.len(), carried.advanced), (2, vec![id("current")]));
    assert_eq!(
        (it.show("earlier").await.summary.revision, it.show("current").await.summary.revision),
        (in_backup, mended)
    );
    assert!(!it.database_files_contain(SECRET).await && !it.data_folder_contains(SECRET));
    let again = draft("current", Some(&it.show("current").await.summary.revision), &format!("Log in with {SECRET}"));
    assert!(it.library.revisions.publish(&Caller::owner(), again).await.unwrap_err().to_string().contains("purged"));
    for left in ["loaded/agent/dist", "restoring-changes"] {
        assert!(!it.config.data_dir.join(left).exists(), "{left}");
    }
    assert_eq!(complaints(&it).await, []);
}

#[tokio::test]
async fn a_hold_and_cleared_or_expired_text_stay_too() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    it.publish(draft("deploy", None, "Steps")).await;
    route(&it.library, owner, "plan a trip to Samarkand").await;
    it.execute("UPDATE events SET at = at - 864000000 WHERE type = 'route'").await;
    let cleared = route(&it.library, owner, "plan a trip to Zanzibar").await.id;
    route(&it.library, owner, "plan a trip to Timbuktu").await;
    it.library.as_owner().tuning.correct_route(&cleared, &id("deploy")).await.unwrap();
    let file = it.back_up("backup").await;
    it.library.as_owner().activity_log.clear_task_text(Clearing::Events(vec![cleared])).await.unwrap();
    it.library.as_owner().activity_log.set_retention("5".parse().unwrap()).await.unwrap();
    it.library.as_owner().review.hold(&id("deploy"), None).await.unwrap();

    let (it, carried) = restored(it, &file).await;
    assert_eq!((carried.held, carried.cleared.events, carried.expired_events), (vec![id("deploy")], 1, 1));
    assert_eq!(it.show("deploy").await.summary.state, SkillState::Held);
    for (place, is_kept) in [("Timbuktu", true), ("Zanzibar", false), ("Samarkand", false)] {
        assert_eq!(it.database_files_contain(place).await, is_kept, "{place}");
    }
}

#[tokio::test]
async fn a_damaged_library_gives_what_can_still_be_read() {
    let home = Home::on_sqlite();
    let it = Fixture { library: home.open().await, home };
    let key = it.library.reader_key().await;
    let leaked = it.publish(draft("deploy", None, SECRET)).await.revision;
    let file = it.back_up("backup").await;
    it.library.as_owner().access.revoke_key(&key.id).await.unwrap();
    mend(&it, "deploy", &leaked).await;
    it.library.close().await;
    let place = "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'chunks'";
    let mut connection = it.connect().await;
    let place: i64 = sqlx::query_scalar(place).fetch_one(&mut connection).await.unwrap();
    sqlx::Connection::close(connection).await.unwrap();
    let database = it.config.data_dir.join("library.sqlite");
    let mut bytes = std::fs::read(&database).unwrap();
    bytes[place as usize..][..512].fill(7);
    std::fs::write(database, bytes).unwrap();

    let (it, carried) = restored(it, &file).await;
    assert_eq!((carried.revoked_keys, carried.archived), (vec![key.id], vec![id("deploy")]));
    assert!(!works(&it, &key.key).await && !it.data_folder_contains(SECRET));
    assert_eq!(complaints(&it).await, []);
}
