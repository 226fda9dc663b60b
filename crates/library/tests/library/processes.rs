//! Several processes on one library, and what is kept between starts.

use std::time::Duration;

use futures_util::future::join_all;
use skilltree_library::{Caller, Config, ImportOptions, Library, READER_PROFILE};
use skilltree_model::{ActivityQuery, Error};

use crate::support::{AsOwner, Fixture, Home, id, listed, route};
use crate::writing::draft;

/// Enough skills that the index is saved rather than patched in memory.
fn write_many(home: &Home) {
    for number in 0..40 {
        home.skill(&format!("many/filler-{number}"), &format!("Filler number {number}"), "");
    }
    home.skill("many/bonsai", "Prune a bonsai tree", "");
}

async fn best(library: &Library, task: &str) -> Option<String> {
    route(library, &Caller::owner(), task).await.candidates.first().map(|candidate| candidate.id.to_string())
}

#[tokio::test(flavor = "multi_thread")]
async fn those_that_start_together_share_one_new_library() {
    let home = Home::new().await;
    let libraries = join_all((0..4).map(|_| home.open())).await;
    for library in &libraries {
        assert_eq!((library.id(), listed(library, &Caller::owner()).await.len()), (libraries[0].id(), 24));
    }
}

#[tokio::test]
async fn small_and_large_changes_reach_a_process_that_is_running() {
    let it = Fixture::new().await;
    let other = it.open().await;
    assert_eq!(best(&other, "prune a bonsai").await.filter(|id| id == "bonsai"), None);

    write_many(&it);
    it.import("many").await;
    assert_eq!(best(&other, "prune a bonsai").await.as_deref(), Some("bonsai"));

    it.skill("many/bonsai", "Ferment kimchi", "");
    it.import("many").await;
    assert_eq!(best(&other, "ferment kimchi").await.as_deref(), Some("bonsai"));
    assert_eq!(best(&it.open().await, "ferment kimchi").await.as_deref(), Some("bonsai"));
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_imports_of_one_folder_add_each_skill_once() {
    let home = Home::new().await;
    write_many(&home);
    let libraries = join_all((0..3).map(|_| home.open())).await;
    let (owner, sources, options) = (Caller::owner(), [home.path("many")], ImportOptions::default());
    let reports = join_all(
        libraries.iter().map(async |library| library.as_host().imports.import(&sources, &options, &|_| {}).await),
    )
    .await;
    assert_eq!(reports.into_iter().map(|report| report.unwrap().added.len()).sum::<usize>(), 41);
    assert_eq!(listed(&libraries[0], &owner).await.len(), 41);
}

#[tokio::test(flavor = "multi_thread")]
async fn during_an_import_an_agent_sees_all_of_it_or_none() {
    let it = Fixture::new().await;
    write_many(&it);
    let (other, agent) = (it.open().await, it.agent_in("work"));
    let watch = async {
        for _ in 0..200 {
            let count = listed(&other, &agent).await.len();
            assert!(count == 24 || count == 41, "{count}");
            route(&other, &agent, "prune a bonsai").await;
        }
    };
    tokio::join!(it.import("many"), watch);
    assert_eq!(route(&other, &agent, "prune a bonsai tree").await.selected_skill, Some(id("bonsai")));
}

#[tokio::test]
async fn a_missing_damaged_or_foreign_index_is_rebuilt() {
    let it = Fixture::new().await;
    write_many(&it);
    it.import("many").await;
    let foreign = Fixture::new().await;
    foreign.library.background().warm_up().await.unwrap();
    let index = it.config.data_dir.join("words.index");
    let sound = std::fs::read(&index).unwrap();

    let replacements = [
        None,
        Some(sound[..sound.len() / 2].to_vec()),
        // Its directory is whole, so this shows only when a record is read.
        Some([&vec![0; sound.len() / 8], &sound[sound.len() / 8..]].concat()),
        std::fs::read(foreign.config.data_dir.join("words.index")).ok(),
    ];
    for replacement in replacements {
        std::fs::remove_file(&index).unwrap();
        replacement.inspect(|bytes| std::fs::write(&index, bytes).unwrap());
        assert_eq!(best(&it.open().await, "prune a bonsai").await.as_deref(), Some("bonsai"));
    }
}

#[tokio::test]
async fn a_library_from_a_later_version_is_refused() {
    let it = Fixture::new().await;
    it.execute("INSERT INTO format (version) VALUES (999)").await;
    assert!(matches!(Library::open(&it.config).await.err(), Some(Error::NewerFormat { found: 999, .. })));
}

/// Whatever a request would begin with or do.
async fn assert_refuses_everything(it: &Fixture, how: &str) {
    let (library, owner) = (&it.library, &Caller::owner());
    let errors = [
        library.authentication.renew(&it.agent_in("work")).await.err(),
        library.skills.hand_off(owner, &id("plan-trip").into()).await.err(),
        library.skills.list(owner, &Default::default()).await.err(),
        library.revisions.publish(owner, draft("late", None, "Steps")).await.err(),
        library.as_owner().access.create_key(&READER_PROFILE.parse().unwrap(), &Default::default()).await.err(),
        library.authentication.resume_session("any").await.err(),
        library.check_health().await.err(),
        Some(library.outage().await),
    ];
    let is_refusal =
        |error: &Option<Error>| matches!(error, Some(Error::Superseded { how: said }) if said.contains(how));
    assert!(errors.iter().all(is_refusal), "{errors:?}");
}

#[tokio::test]
async fn a_process_stops_for_good_once_its_library_is_migrated_replaced_or_set_back() {
    for (sql, how) in [
        ("INSERT INTO format (version) VALUES (999)", "newer Skilltree"),
        ("UPDATE library SET id = 'another'", "replaced"),
        ("UPDATE library SET last_change = last_change - 1", "earlier state"),
    ] {
        let it = Fixture::new().await;
        it.ids().await;
        it.execute(sql).await;
        assert!(it.library.revisions.publish(&Caller::owner(), draft("first", None, "Steps")).await.is_err());
        it.execute("UPDATE library SET last_change = last_change + 9").await;
        assert_refuses_everything(&it, how).await;
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_process_stops_once_its_file_is_deleted_and_leaves_the_next_library_alone() {
    for is_made_anew in [false, true] {
        let home = Home::on_sqlite();
        let it = Fixture { library: home.open().await, home };
        it.publish(draft("before", None, "Steps")).await;
        std::fs::remove_dir_all(&it.config.data_dir).unwrap();
        if !is_made_anew {
            assert_refuses_everything(&it, "deleted").await;
        }
        let next = it.open().await;
        next.revisions.publish(&Caller::owner(), draft("after", None, "Steps")).await.unwrap();
        assert_refuses_everything(&it, "deleted").await;
        it.library.close().await;
        assert!(listed(&it.open().await, &Caller::owner()).await.contains(&"after".to_owned()));
    }
}

/// A route that waited would never end, since the locks are held to the end of the test.
#[tokio::test]
async fn an_import_and_a_route_go_on_while_another_process_holds_the_data_folders_locks() {
    let it = Fixture::new().await;
    it.library.background().warm_up().await.unwrap();
    let _held = ["index.lock", "open.lock", "embedding.lock", "backup.lock"].map(|name| {
        let file = std::fs::File::create(it.config.data_dir.join(name)).unwrap();
        file.lock().unwrap();
        file
    });
    let other = it.open().await;
    write_many(&it);
    it.import("many").await;
    assert_eq!(best(&other, "prune a bonsai").await.as_deref(), Some("bonsai"));
}

/// Another process's write, which keeps events waiting until it ends.
async fn begin_write(it: &Fixture) -> sqlx::AnyConnection {
    let mut writer = it.connect().await;
    let lock = match it.config.database_url {
        Some(_) => "BEGIN; LOCK events, keys, library IN EXCLUSIVE MODE",
        None => "BEGIN IMMEDIATE",
    };
    sqlx::raw_sql(lock).execute(&mut writer).await.unwrap();
    writer
}

#[tokio::test]
async fn an_agent_is_served_while_another_process_writes_and_its_events_follow() {
    let it = Fixture::new().await;
    let key = it.library.reader_key().await.key;
    let mut writer = begin_write(&it).await;
    let agent = it.library.authentication.authenticate(&key).await.unwrap().unwrap();
    let routed = route(&it.library, &agent, "plan a trip to Lisbon").await;
    assert_eq!((routed.selected_skill, routed.id), (Some(id("plan-trip")), String::new()));
    it.library.skills.hand_off(&agent, &id("plan-trip").into()).await.unwrap();
    assert!(it.library.check_recording().await.is_err());

    sqlx::raw_sql("ROLLBACK").execute(&mut writer).await.unwrap();
    it.library.close().await;
    assert_eq!(it.open().await.activity.activity(&agent, &ActivityQuery::default()).await.unwrap().events.len(), 2);
}

#[tokio::test]
async fn an_event_that_still_waits_when_the_library_closes_counts_as_lost() {
    let it = Fixture::new().await;
    let _writer = begin_write(&it).await;
    // The first is being written, and the second waits behind it.
    for _ in 0..2 {
        it.library.skills.hand_off(&Caller::owner(), &id("plan-trip").into()).await.unwrap();
    }

    it.library.close().await;

    assert_eq!(it.config.data_dir.join("unrecorded-events").metadata().unwrap().len(), 1);
}

#[tokio::test]
async fn events_that_could_not_be_recorded_are_counted_in_the_activity() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    it.execute("ALTER TABLE events RENAME TO aside").await;
    assert_eq!(best(&it.library, "plan a trip").await.as_deref(), Some("plan-trip"));
    it.library.skills.hand_off(owner, &id("plan-trip").into()).await.unwrap();
    assert!(it.library.check_recording().await.is_err());
    it.library.close().await;

    it.execute("ALTER TABLE aside RENAME TO events").await;
    let later = it.open().await;
    later.check_recording().await.unwrap();
    assert_eq!(
        later.activity.activity(owner, &ActivityQuery::default()).await.unwrap().events[0].title,
        "Could not record 2 events"
    );
}

#[cfg(unix)]
#[tokio::test]
async fn purged_words_leave_the_index_of_a_server_with_a_data_folder_of_its_own() {
    for gets_a_request in [true, false] {
        let it = Fixture::new().await;
        let leaked = it.publish(draft("deploy", None, "The password is swordfish")).await.revision;
        let config = Config { data_dir: it.path("replica"), ..it.config.clone() };
        std::fs::create_dir(&config.data_dir).unwrap();
        std::os::unix::fs::symlink(it.config.data_dir.join("library.sqlite"), config.data_dir.join("library.sqlite"))
            .unwrap();
        let replica = Library::open(&config).await.unwrap();
        replica.background().warm_up().await.unwrap();
        let has_word =
            || String::from_utf8_lossy(&std::fs::read(it.path("replica/words.index")).unwrap()).contains("swordfish");
        assert!(has_word());

        it.publish(draft("deploy", Some(&leaked), "Ask for it")).await;
        it.library.as_owner().purging.purge(&id("deploy"), leaked.short()).await.unwrap();
        if gets_a_request {
            best(&replica, "deploy").await;
        } else {
            let is_done = async {
                while !it.path("replica/last-purge").exists() {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
            };
            tokio::select! { () = replica.background().keep_following_purges() => {}, () = is_done => {} }
        }
        assert!(!has_word());
    }
}

#[tokio::test]
async fn sqlite_is_built_to_compile_each_statement_once() {
    let home = Home::on_sqlite();
    home.open().await.close().await;
    let mut connection = home.connect().await;
    let query = sqlx::query_scalar::<_, i64>("SELECT sqlite_compileoption_used('ENABLE_QPSG')");
    assert_eq!(query.fetch_one(&mut connection).await.unwrap(), 1);
}
