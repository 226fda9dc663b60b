//! Making a backup, and bringing it back.

use std::fs;

use skilltree_library::{Caller, restore_backup, verify_backup};

use super::{complaints, lived_in, tables};
use crate::support::{AsOwner, Fixture, Home, id, listed, route};
use crate::writing::draft;

/// When the tests run on PostgreSQL, this moves a library from there to SQLite and back.
#[tokio::test]
async fn every_row_of_every_table_comes_back_in_either_database() {
    let (it, owner) = (lived_in().await, &Caller::owner());
    let key = it.library.reader_key().await.key;
    let session =
        it.library.authentication.sign_in(&it.library.as_owner().access.create_sign_in().await.unwrap()).await.unwrap();
    let (mut file, before) = (it.back_up("first").await, tables(&it).await);

    for home in [Home::on_sqlite(), Home::new().await] {
        assert_eq!(restore_backup(&home.config, &file, false).await.unwrap().replaced, None);
        assert_eq!(tables(&home).await, before);
        let library = home.open().await;
        file = it.path(library.id());
        library.as_host().backups.create_backup(&file).await.unwrap();

        assert_ne!(library.id(), it.library.id());
        assert!(library.authentication.authenticate(&key).await.unwrap().is_some());
        assert!(library.authentication.resume_session(&session).await.unwrap().is_none());
        // Its event needs a number that no restored one has.
        let routed = route(&library, owner, "prune a bonsai tree").await;
        assert_eq!(routed.selected_skill, Some(id("bonsai")));
        assert_eq!(routed.id, (before["events"].len() + 1).to_string());
        assert_eq!(complaints(&home).await, []);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_is_of_one_moment_while_others_write() {
    let it = Fixture::new().await;
    let publishing = async {
        for number in 0..40 {
            it.publish(draft(&format!("skill-{number}"), None, "Steps")).await;
        }
    };
    let backing_up = async {
        for number in 0..6 {
            let backup = verify_backup(&it.back_up(&number.to_string()).await).unwrap();
            let skills = backup.skill_count();
            assert_eq!(backup.event_count(), skills - 24);
            // The files of the skill that is being published may be stored already.
            assert!((skills..=skills + 1).contains(&backup.revision_count()));
        }
    };
    tokio::join!(publishing, backing_up);
}

#[tokio::test]
async fn content_is_replaced_only_when_asked_and_is_then_kept() {
    let file_holder = lived_in().await;
    let (file, owner) = (file_holder.back_up("backup").await, &Caller::owner());

    let examples_only = Fixture::new().await;
    route(&examples_only.library, owner, "plan a trip").await;
    examples_only.library.close().await;
    restore_backup(&examples_only.config, &file, false).await.unwrap();

    let (own_skill, moved_example, only_a_key) = (Fixture::new().await, Fixture::new().await, Fixture::new().await);
    own_skill.publish(draft("mine", None, "Steps")).await;
    moved_example.library.as_owner().organizer.move_skill(&id("plan-trip"), "build", None).await.unwrap();
    only_a_key.library.reader_key().await;
    for it in [own_skill, moved_example, only_a_key] {
        it.library.close().await;
        let before = tables(&it).await;
        assert!(restore_backup(&it.config, &file, false).await.unwrap_err().hint().contains("--replace"));
        assert_eq!(tables(&it).await, before);

        let kept = restore_backup(&it.config, &file, true).await.unwrap().replaced.unwrap();
        assert_eq!(tables(&it).await, tables(&file_holder).await);
        restore_backup(&it.config, kept.as_ref(), true).await.unwrap();
        assert_eq!(tables(&it).await, before);
    }
}

#[tokio::test]
async fn a_library_that_is_open_is_not_replaced() {
    let it = Fixture::new().await;
    let file = it.back_up("backup").await;
    let refusal = restore_backup(&it.config, &file, true).await.unwrap_err();
    assert!(refusal.to_string().contains("has this library open"), "{refusal}");

    // The database itself tells of those who do not hold this folder's lock, such as servers on other machines.
    let mut elsewhere = it.config.clone();
    match elsewhere.database_url {
        Some(_) => elsewhere.data_dir = it.path("another machine"),
        None => fs::remove_file(elsewhere.data_dir.join("presence.lock")).unwrap(),
    }
    assert_eq!(restore_backup(&elsewhere, &file, true).await.unwrap_err(), refusal);
    assert_eq!(it.ids().await.len(), 24);
}

#[tokio::test]
async fn a_damaged_foreign_or_newer_file_changes_nothing() {
    let it = lived_in().await;
    let sound = fs::read(it.back_up("backup").await).unwrap();
    it.library.close().await;
    let before = tables(&it).await;
    let flipped = |place: usize| [&sound[..place], &[sound[place] ^ 1], &sound[place + 1..]].concat();
    let body = sound.iter().position(|byte| *byte == b'}').unwrap() + 2..sound.len() - 64;
    // With a checksum that fits, as a program that is not ours might write.
    let forged = |version: u32, format: u32, body: &[u8]| {
        let header = format!(r#"{{"format":{format},"createdAt":"2026-01-01T00:00:00Z","madeBy":"9"}}"#);
        let content = [format!("skilltree backup {version}\n{header}\n").as_bytes(), body].concat();
        [&content, skilltree_bundle::hash_bytes(&content).as_str().as_bytes()].concat()
    };
    for (bytes, complaint) in [
        (Vec::new(), "not a Skilltree backup"),
        (b"SQLite format 3\0".to_vec(), "not a Skilltree backup"),
        (sound[..40].to_vec(), "damaged"),
        (sound[..sound.len() - 1].to_vec(), "damaged"),
        ([&sound[..], b"\n"].concat(), "damaged"),
        (flipped(body.start - 4), "damaged"),
        (flipped(sound.len() / 2), "damaged"),
        (forged(1, 2, &sound[body.start..body.end / 2]), "damaged"),
        (forged(2, 1, &sound[body.clone()]), "newer Skilltree"),
        (forged(1, 999, &sound[body.clone()]), "newer Skilltree"),
        // This one fails halfway through loading.
        (forged(1, 1, &sound[body.clone()]), "not that of format 1"),
    ] {
        it.write("bad", bytes);
        let refusal = restore_backup(&it.config, &it.path("bad"), true).await.unwrap_err();
        assert!(refusal.to_string().contains(complaint), "{refusal}");
        assert_eq!(tables(&it).await, before);
    }
}

#[tokio::test]
async fn a_backup_is_private_replaces_nothing_and_is_the_owners_alone() {
    let it = Fixture::new().await;
    it.write("out/taken", "mine");
    it.write("out/.skilltree-backup-abcdef.partial", "of a process that was killed");
    assert!(it.library.as_host().backups.create_backup(&it.path("out/taken")).await.is_err());
    let file = it.back_up("out/new").await;
    assert_eq!(fs::read(it.path("out/taken")).unwrap(), b"mine");
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 2);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
}

#[tokio::test]
async fn a_damaged_sqlite_file_is_set_aside() {
    let source = lived_in().await;
    let file = source.back_up("backup").await;
    let home = Home::on_sqlite();
    restore_backup(&home.config, &file, false).await.unwrap();
    let database = home.config.data_dir.join("library.sqlite");
    let sound = fs::read(&database).unwrap();
    let overwritten = [&sound[..40 << 10], &[7; 40 << 10], &sound[80 << 10..]].concat();

    for damaged in [b"no database at all, but long enough".repeat(9), sound[..sound.len() / 2].to_vec(), overwritten] {
        fs::write(&database, &damaged).unwrap();
        assert_eq!(complaints(&home).await[0].0, "database");
        assert!(restore_backup(&home.config, &file, false).await.unwrap_err().hint().contains("--replace"));
        let aside = restore_backup(&home.config, &file, true).await.unwrap().replaced.unwrap();
        assert!(fs::read(format!("{aside}/library.sqlite")).unwrap() == damaged);
        let library = home.open().await;
        assert_eq!(listed(&library, &Caller::owner()).await, ["bonsai", "deploy"]);
        library.close().await;
    }
}
