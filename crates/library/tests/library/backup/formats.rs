//! Data of every format so far, row by row. The tests of the binary read the same fixtures as a user would.

use std::fs;
use std::path::PathBuf;

use futures_util::future::join_all;
use skilltree_library::{BackupReason, Caller, Library, kept_backups, restore_backup, verify_backup};
use skilltree_model::{Error, FileInfo};

use super::{Tables, complaints, tables};
use crate::support::{Fixture, Home};

fn fixture(path: &str) -> PathBuf {
    PathBuf::from(std::env::var("CARGO_MANIFEST_DIR").unwrap()).join("../../server/tests/fixtures").join(path)
}

fn library_of(format: u32) -> Home {
    let home = Home::on_sqlite();
    fs::create_dir_all(&home.config.data_dir).unwrap();
    fs::copy(fixture(&format!("format-{format}/library.sqlite")), home.config.data_dir.join("library.sqlite")).unwrap();
    home
}

/// Later formats may add tables and columns, but every old value must be there.
async fn assert_holds(home: &Home, old: &Tables) {
    let new = tables(home).await;
    for (name, rows) in old.iter().filter(|(name, _)| *name != "format") {
        let mut kept = new[name].clone();
        kept.iter_mut().for_each(|row| row.retain(|column, _| rows.first().is_none_or(|old| old.contains_key(column))));
        kept.sort();
        assert_eq!(&kept, rows, "{name}");
    }
    assert_eq!(complaints(home).await, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn format_1_is_backed_up_once_and_then_opens_whole_in_either_database() {
    let home = library_of(1);
    let old = tables(&home).await;
    join_all((0..4).map(|_| home.open())).await;
    assert_holds(&home, &old).await;

    let [backup] = &kept_backups(&home.config.data_dir)[..] else { panic!("there must be exactly one backup") };
    assert_eq!(
        (backup.occasion, verify_backup(backup.file.as_ref()).unwrap().format),
        (BackupReason::BeforeMigration, 1)
    );
    let other = Home::new().await;
    restore_backup(&other.config, backup.file.as_ref(), false).await.unwrap();
    assert_holds(&other, &old).await;
}

#[tokio::test]
async fn format_2_opens_whole_and_its_backup_restores_in_either_database() {
    let home = library_of(2);
    let old = tables(&home).await;
    assert!(!old["run_events"].is_empty());
    home.open().await;
    assert_holds(&home, &old).await;

    let other = Home::new().await;
    restore_backup(&other.config, &fixture("format-2/library.backup"), false).await.unwrap();
    assert_holds(&other, &old).await;
}

#[tokio::test]
async fn a_copy_of_env_that_format_2_took_stays_in_the_history_and_no_agent_gets_it() {
    let home = library_of(2);
    let old = tables(&home).await;
    let clean = &old["skills"].iter().find(|skill| skill["id"] == "brew-tea").unwrap()["revision"];
    let manifest = &old["revisions"].iter().find(|revision| revision["id"] == *clean).unwrap()["manifest"];
    let mut files: Vec<FileInfo> = serde_json::from_str(manifest).unwrap();
    files.insert(0, FileInfo { path: ".env~".parse().unwrap(), ..files[0].clone() });
    let (leaky, manifest) = (skilltree_bundle::revision_id(&files), serde_json::to_string(&files).unwrap());
    for sql in [
        format!(
            "INSERT INTO revisions SELECT '{leaky}', description, version, hints, model_may_invoke, instructions,
             '{manifest}' FROM revisions WHERE id = '{clean}'"
        ),
        format!("UPDATE history SET revision = '{leaky}' WHERE revision = '{clean}'"),
        format!("UPDATE skills SET revision = '{leaky}' WHERE revision = '{clean}'"),
        format!("DELETE FROM inspections WHERE revision = '{clean}'"),
        format!("DELETE FROM revisions WHERE id = '{clean}'"),
    ] {
        home.execute(&sql).await;
    }
    home.open().await;
    let restored = Home::new().await;
    restore_backup(&restored.config, kept_backups(&home.config.data_dir)[0].file.as_ref(), false).await.unwrap();

    for home in [home, restored] {
        let (library, agent) = (home.open().await, Caller::stdio(&home.path("")).unwrap());
        let served = library.skills.hand_off(&agent, &"brew-tea".parse().unwrap()).await.unwrap();
        assert_eq!(served.summary.revision.as_str(), clean);
        let (earlier, path) = (format!("brew-tea@{leaky}").parse().unwrap(), ".env~".parse().unwrap());
        assert!(library.skills.read_file(&agent, &earlier, &path, 0..1).await.is_err());
        assert_eq!(library.skills.read_file(&Caller::owner(), &earlier, &path, 0..1).await.unwrap().1.len(), 1);
        assert_eq!(complaints(&home).await, []);
    }
}

#[tokio::test]
async fn a_library_that_cannot_be_backed_up_is_not_migrated() {
    let home = library_of(1);
    let old = tables(&home).await;
    fs::write(home.config.data_dir.join("backups"), "a file in the folder's place").unwrap();
    assert!(Library::open(&home.config).await.is_err());
    assert_eq!(tables(&home).await, old);
}

#[tokio::test]
async fn a_newer_library_is_left_untouched_even_by_a_restore() {
    let it = Fixture::new().await;
    let file = it.back_up("backup").await;
    it.library.close().await;
    it.execute("INSERT INTO format (version) VALUES (999)").await;
    let before = tables(&it).await;
    assert!(matches!(restore_backup(&it.config, &file, true).await, Err(Error::NewerFormat { found: 999, .. })));
    assert!(complaints(&it).await[0].2.contains("format 999"));
    assert_eq!(tables(&it).await, before);
}
