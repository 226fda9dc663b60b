//! Erasing a revision that leaked a secret.

use skilltree_library::{Caller, ImportOptions, ImportRequest};
use skilltree_model::{Draft, Error, EventDetail, Permission};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};

use crate::support::{AsOwner, Fixture, Home, id, names, route};
use crate::writing::{draft, file, instructions, profile};

/// One word that the index keeps as it is.
const SECRET: &str = "zqxjkvbwzqxjkvbw";

/// The files of the data folder that hold the secret. PostgreSQL's files are elsewhere, so its tables are searched.
async fn places_with_secret(it: &Fixture) -> Vec<String> {
    let entries = std::fs::read_dir(&it.config.data_dir).unwrap().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().is_file());
    let leaking = files.filter(|entry| String::from_utf8_lossy(&std::fs::read(entry.path()).unwrap()).contains(SECRET));
    let mut places: Vec<_> = leaking.map(|entry| entry.file_name().into_string().unwrap()).collect();
    if it.config.database_url.is_some() {
        let mut connection = AnyConnection::connect(&it.database_url()).await.unwrap();
        let tables =
            sqlx::query_scalar::<_, String>("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'");
        for table in tables.fetch_all(&mut connection).await.unwrap() {
            // As text, a row shows its bytes in hexadecimal.
            let sql =
                format!("SELECT COUNT(*) FROM {table} AS it WHERE strpos(it::text, $1) + strpos(it::text, $2) > 0");
            let rows = sqlx::query_scalar::<_, i64>(AssertSqlSafe(sql)).bind(SECRET).bind(hex::encode(SECRET));
            places.extend((rows.fetch_one(&mut connection).await.unwrap() > 0).then_some(table));
        }
    }
    places
}

/// Records a route as 0.2.0 did, with its candidates' descriptions, and returns what is stored.
async fn route_with_quotes(it: &Fixture, task: &str) -> String {
    let route = Box::new(route(&it.library, &Caller::owner(), task).await);
    let detail = EventDetail::Route { query: task.to_owned(), scope: Default::default(), route };
    let detail = serde_json::to_string(&detail).unwrap();
    let update = sqlx::query("UPDATE events SET detail = $1 WHERE type = 'route'").bind(&detail);
    update.execute(&mut it.connect().await).await.unwrap();
    detail
}

#[tokio::test]
async fn a_purge_leaves_no_trace_and_harms_no_revision_that_shares_chunks() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    let (shared, alone) = ("a".repeat(1 << 20), "b".repeat(1 << 20));
    let leak = vec![
        file("SKILL.md", &format!("---\nname: deploy\ndescription: Deploy with {SECRET}\n---\nUse {SECRET}.")),
        file("big.txt", &format!("{shared}{alone}{SECRET}")),
        file("chunk.txt", &shared),
        file("same.md", "In every revision"),
    ];
    let leaked = it.publish(Draft { files: leak, ..Draft::default() }).await.revision;
    assert!(route_with_quotes(&it, "deploy").await.contains(SECRET));
    let places = places_with_secret(&it).await;
    let in_database = if it.config.database_url.is_some() { &["chunks", "events", "revisions"][..] } else { &[] };
    assert!(in_database.iter().chain(&["words.index"]).all(|place| places.contains(&place.to_string())), "{places:?}");
    assert!(
        it.library
            .as_owner()
            .purging
            .purge(&id("deploy"), leaked.short())
            .await
            .unwrap_err()
            .to_string()
            .contains("current")
    );

    let mut mended = draft("deploy", Some(&leaked), "Ask for the token.");
    mended.files.extend([file("big.txt", &format!("{shared}clean")), file("other.txt", &alone)]);
    mended.remove.push("chunk.txt".parse().unwrap());
    it.publish(mended).await;
    let purged = it.library.as_owner().purging.purge(&id("deploy"), leaked.short()).await.unwrap();
    assert_eq!((purged.erased.len(), purged.kept.len()), (3, 0));

    assert_eq!(places_with_secret(&it).await, [""; 0]);
    assert!(!format!("{:?}", it.library.activity.activity(owner, &Default::default()).await).contains(SECRET));
    assert!(it.bytes("deploy", "big.txt").await == format!("{shared}clean").as_bytes());
    assert!(it.bytes("deploy", "other.txt").await == alone.as_bytes());
    assert_eq!(it.bytes("deploy", "same.md").await, b"In every revision");
    assert!(it.library.revisions.history(owner, &id("deploy")).await.unwrap().entries[1].purged);
    let gone = it.library.revisions.restore(owner, &id("deploy"), leaked.short(), None).await;
    assert!(matches!(gone, Err(Error::NotFound { what, .. }) if what.contains("purged")));
    assert_eq!(it.library.revisions.diff(owner, &id("deploy"), None, None).await.unwrap().from, None);
    assert_eq!(it.library.as_owner().purging.purge(&id("deploy"), leaked.short()).await.unwrap().erased, []);
}

#[tokio::test]
async fn a_purge_names_the_revisions_and_proposals_that_still_hold_a_file() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    let leaking = |base, body| {
        let mut draft = draft("deploy", base, body);
        draft.files.push(file("token.txt", SECRET));
        draft
    };
    let first = it.publish(leaking(None, "One")).await.revision;
    let agent = it.agent_of(profile("helper", &["deploy"], &[Permission::Propose])).await;
    let proposed = it.library.revisions.propose(&agent, leaking(Some(&first), "Two")).await.unwrap().proposal;
    it.publish(Draft { is_whole: true, ..draft("deploy", Some(&first), "Three") }).await;

    let purged = it.library.as_owner().purging.purge(&id("deploy"), first.short()).await.unwrap();
    assert_eq!(purged.kept[0].holders, [format!("deploy@{}", proposed.revision.short())]);
    assert_eq!(it.library.proposals.review_proposal(&Caller::owner(), &proposed.id).await.unwrap().diff.files.len(), 2);
    it.library.as_owner().purging.purge(&id("deploy"), proposed.revision.short()).await.unwrap();
    assert_eq!(it.library.proposals.proposals(owner).await.unwrap(), []);
    assert_eq!(places_with_secret(&it).await, [""; 0]);
}

#[tokio::test]
async fn a_purged_secret_comes_back_by_no_way_in() {
    let (it, owner, deploy) = (Fixture::new().await, &Caller::owner(), &id("deploy"));
    let leak = format!("The password is {SECRET}.");
    it.write("in/deploy/SKILL.md", instructions("deploy", &leak));
    it.import("in").await;
    let leaked = it.show("deploy").await.summary.revision;
    let mended = it.publish(draft("deploy", Some(&leaked), "Ask for it.")).await.revision;
    it.library.as_owner().purging.purge(deploy, leaked.short()).await.unwrap();

    let all = ImportRequest::Update(Vec::new());
    let update =
        async || it.library.as_host().imports.run_import(&all, &ImportOptions::default(), &|_| {}).await.unwrap();
    let agent = it.agent_of(profile("helper", &["deploy"], &[Permission::Propose])).await;
    for body in [&leak, &format!("Log in.\nType `{SECRET}` there.")] {
        it.write("in/deploy/SKILL.md", instructions("deploy", body));
        let report = update().await;
        assert!(report.problems[0].message.contains("purged") && report.missing.is_empty(), "{report:?}");
        let again = || draft("deploy", Some(&mended), body);
        assert!(it.library.revisions.publish(owner, again()).await.unwrap_err().to_string().contains("purged"));
        assert!(it.library.revisions.propose(&agent, again()).await.unwrap_err().to_string().contains("purged"));
    }
    assert_eq!(places_with_secret(&it).await, [""; 0]);
    it.write("in/deploy/SKILL.md", instructions("deploy", "The password is in the vault."));
    assert_eq!(names(&update().await.conflicts), ["deploy"], "a mended source is read again");

    assert_eq!(it.library.as_owner().purging.allow_purged(leaked.short()).await.unwrap(), leaked);
    assert_eq!(it.publish(draft("deploy", Some(&mended), &leak)).await.revision, leaked);
}

#[tokio::test]
async fn a_purge_names_the_secrets_other_copies_and_erases_the_unreachable() {
    let (it, owner, deploy) = (Fixture::new().await, &Caller::owner(), &id("deploy"));
    let first = it.publish(draft("deploy", None, &format!("Use {SECRET}."))).await.revision;
    let second = it.publish(draft("deploy", Some(&first), &format!("Log in.\nUse {SECRET}, twice."))).await.revision;
    it.publish(draft("deploy", Some(&second), "Ask.")).await;
    let mut other = draft("other", None, "Nothing here.");
    other.files.push(file("notes.txt", &format!("it was {SECRET}")));
    let other = it.publish(other).await.revision;
    it.write("cancelled/third/SKILL.md", instructions("third", SECRET));
    it.write("cancelled/empty/SKILL.md", "");
    assert!(!it.import_with("cancelled", ImportOptions { strict: true, ..Default::default() }).await.applied);

    let purged = it.library.as_owner().purging.purge(deploy, first.short()).await.unwrap();
    let copies: Vec<_> = purged.copies.iter().map(|file| format!("{} {}", file.path, file.holders.join(" "))).collect();
    assert_eq!(copies, [format!("SKILL.md deploy@{}", second.short()), format!("notes.txt other@{}", other.short())]);
    let restored = it.library.revisions.restore(owner, deploy, second.short(), None).await;
    assert!(restored.unwrap_err().to_string().contains("SKILL.md:6 holds what was purged"));

    it.publish(Draft { is_whole: true, ..draft("other", Some(&other), "Nothing here.") }).await;
    it.library.as_owner().purging.purge(deploy, second.short()).await.unwrap();
    assert_eq!(it.library.as_owner().purging.purge(&id("other"), other.short()).await.unwrap().copies, []);
    assert_eq!(places_with_secret(&it).await, [""; 0]);
}

#[tokio::test]
async fn a_purge_rewrites_no_other_skills_quote() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    it.skill("in/deploy", "Deploy the app", "");
    it.skill("in/other", &format!("Deploy the app with {SECRET}"), "");
    it.import("in").await;
    route_with_quotes(&it, "deploy the app").await;
    let leaked = it.show("other").await.summary.revision;
    it.publish(draft("other", Some(&leaked), "Ship it.")).await;
    it.library.as_owner().purging.purge(&id("other"), leaked.short()).await.unwrap();

    let events = it.library.activity.activity(owner, &Default::default()).await.unwrap().events;
    let mut quotes = Vec::new();
    for event in events {
        if let EventDetail::Route { route, .. } = event.detail {
            quotes.extend(route.candidates.into_iter().map(|it| format!("{}: {}", it.id, it.description)));
        }
    }
    assert_eq!(quotes, ["deploy: Deploy the app", "other: About other"]);
}

#[tokio::test]
async fn a_revision_purged_in_format_2_stays_out_and_its_leavings_are_swept() {
    let home = Home::on_sqlite();
    let fixture =
        format!("{}/../../server/tests/fixtures/format-2/library.sqlite", std::env::var("CARGO_MANIFEST_DIR").unwrap());
    home.write(home.config.data_dir.join("library.sqlite").to_str().unwrap(), std::fs::read(fixture).unwrap());
    // As an update left it: marked as purged, but stored again.
    home.execute(
        "UPDATE history SET purged = 1 WHERE number = 1 AND skill IN (SELECT key FROM skills WHERE id = 'prune-roses')",
    )
    .await;
    home.execute("UPDATE staging SET used_at = 0, needs_sweep = 1").await;
    let it = Fixture { library: home.open().await, home };

    let header = "name: prune-roses\ndescription: Prune roses in late winter\nmetadata:\n  version: \"1.10\"";
    it.write("in/prune-roses/SKILL.md", format!("---\n{header}\n---\nCut above a bud.\n"));
    assert!(it.import("in").await.problems[0].message.contains("which was purged"));
    let mut connection = AnyConnection::connect(&it.database_url()).await.unwrap();
    let stored = sqlx::query("SELECT id FROM revisions WHERE id IN (SELECT revision FROM history WHERE purged = 1)");
    assert!(stored.fetch_optional(&mut connection).await.unwrap().is_none());
}
