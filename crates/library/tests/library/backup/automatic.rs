//! The backups that a SQLite library keeps by itself.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use skilltree_library::{BackupReason, DailyBackup, kept_backups, make_daily_backup, restore_backup};

use super::complaints;
use crate::support::{AsOwner, Fixture, Home, id};
use crate::writing::{draft, file};

async fn on_sqlite() -> Fixture {
    let home = Home::on_sqlite();
    Fixture { library: home.open().await, home }
}

fn kept(home: &Home) -> Vec<String> {
    kept_backups(&home.config.data_dir).into_iter().map(|backup| backup.file).collect()
}

fn pass_a_day(home: &Home) {
    for file in kept(home).iter().map(|file| File::options().write(true).open(file).unwrap()) {
        file.set_modified(file.metadata().unwrap().modified().unwrap() - Duration::from_secs(25 * 3600)).unwrap();
    }
}

#[tokio::test]
async fn one_is_made_each_day_and_the_last_three_are_kept() {
    let it = on_sqlite().await;
    make_daily_backup(&it.config).await.unwrap();
    assert_eq!(kept(&it), [""; 0], "the examples alone are not worth one");

    it.publish(draft("deploy", None, "Steps")).await;
    let owners = it.config.data_dir.join("backups/daily-mine.backup");
    it.library.as_host().backups.create_backup(&owners).await.unwrap();
    let mut made = Vec::new();
    for _ in 0..5 {
        pass_a_day(&it);
        let (first, second) = tokio::join!(make_daily_backup(&it.config), make_daily_backup(&it.config));
        first.and(second).unwrap();
        assert_eq!(DailyBackup::of(&it.config), DailyBackup::NotDue);
        made.extend(kept(&it).pop());
    }
    assert_eq!(kept(&it), made[2..]);
    assert!(owners.exists());

    it.library.close().await;
    fs::remove_file(it.config.data_dir.join("library.sqlite")).unwrap();
    pass_a_day(&it);
    assert!(complaints(&it).await[0].2.contains("only the examples"));
    make_daily_backup(&it.config).await.unwrap();
    assert_eq!(kept(&it), made[2..]);
}

#[tokio::test]
async fn a_large_library_waits_for_its_first_hour_and_nobody_waits_for_it() {
    let it = on_sqlite().await;
    let mut large = draft("large", None, "Steps");
    large.files.extend((0..5).map(|part| file(&format!("{part}.txt"), &part.to_string().repeat(1 << 20))));
    it.publish(large).await;
    assert_eq!(DailyBackup::of(&it.config), DailyBackup::NotDue);
    let first_use = File::options().write(true).open(it.config.data_dir.join("presence.lock")).unwrap();
    first_use.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(DailyBackup::of(&it.config), DailyBackup::Slow);
}

#[tokio::test]
async fn a_damaged_library_does_not_push_the_good_backups_out() {
    let it = on_sqlite().await;
    let mut deploy = draft("deploy", None, "Steps");
    deploy.files.push(file("short.txt", "end"));
    it.publish(deploy).await;
    make_daily_backup(&it.config).await.unwrap();
    let good = kept(&it);
    pass_a_day(&it);
    it.damage_a_file().await;

    assert!(make_daily_backup(&it.config).await.is_err());
    assert_eq!((kept(&it), DailyBackup::of(&it.config)), (good, DailyBackup::NotDue));
    assert_eq!(complaints(&it).await.iter().map(|found| found.0).collect::<Vec<_>>(), ["files", "backups"]);
}

#[tokio::test]
async fn a_purge_replaces_just_the_backups_that_hold_the_revision() {
    let it = on_sqlite().await;
    let first = it.publish(draft("deploy", None, "Harmless")).await.revision;
    make_daily_backup(&it.config).await.unwrap();
    pass_a_day(&it);
    let leaked = it.publish(draft("deploy", Some(&first), "The password is swordfish")).await.revision;
    make_daily_backup(&it.config).await.unwrap();
    let [clean, tainted] = <[String; 2]>::try_from(kept(&it)).unwrap();
    it.publish(draft("deploy", Some(&leaked), "Ask for the password")).await;

    it.library.as_owner().purging.purge(&id("deploy"), leaked.short()).await.unwrap();
    let after = kept_backups(&it.config.data_dir);
    assert_eq!((after.len(), &after[0].file, after[1].occasion), (2, &clean, BackupReason::Daily));
    assert!(!fs::exists(tainted).unwrap());
    let copy = Home::on_sqlite();
    restore_backup(&copy.config, after[1].file.as_ref(), false).await.unwrap();
    assert!(copy.data_folder_contains("Ask for the password") && !copy.data_folder_contains("swordfish"));
}
