//! Backups, exports and the doctor.

mod automatic;
mod carry_over;
mod export;
mod formats;
mod restore;

use std::collections::BTreeMap;
use std::path::PathBuf;

use skilltree_library::{Verdict, diagnose};
use skilltree_model::Permission;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Column, Connection, Row};

use crate::support::{AsOwner, Fixture, Home, id, route};
use crate::writing::{draft, file, profile};

/// Rows by table, each as its values by column.
type Tables = BTreeMap<String, Vec<BTreeMap<String, String>>>;

/// Every row that the database itself lists, but for what a restore renews on purpose.
async fn tables(home: &Home) -> Tables {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(&home.database_url()).await.unwrap();
    let names = match home.config.database_url {
        Some(_) => "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()",
        None => "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'sqlite_sequence'",
    };
    let mut tables = Tables::new();
    for name in sqlx::query_scalar::<_, String>(names).fetch_all(&mut connection).await.unwrap() {
        let rows =
            sqlx::query(AssertSqlSafe(format!("SELECT * FROM {name}"))).fetch_all(&mut connection).await.unwrap();
        let mut rows: Vec<_> = rows.iter().map(values).collect();
        rows.sort();
        tables.insert(name, rows);
    }
    connection.close().await.unwrap();
    tables.get_mut("library").unwrap()[0].remove("id");
    tables.remove("passes");
    tables
}

fn values(row: &AnyRow) -> BTreeMap<String, String> {
    let value = |place: usize| {
        (row.try_get::<Option<i64>, _>(place).map(|number| format!("{number:?}")))
            .or_else(|_| row.try_get::<f64, _>(place).map(|number| number.to_string()))
            .or_else(|_| row.try_get::<String, _>(place))
            .or_else(|_| row.try_get::<Vec<u8>, _>(place).map(|bytes| skilltree_bundle::hash_bytes(&bytes).to_string()))
    };
    row.columns().iter().map(|column| (column.name().to_owned(), value(column.ordinal()).unwrap())).collect()
}

/// A library with a history, a file of several chunks, a profile, a key, a null vector and activity.
async fn lived_in() -> Fixture {
    let it = Fixture::new().await;
    it.skill("skills/bonsai", "Prune a bonsai tree", "");
    it.import("skills").await;
    let mut first = draft("deploy", None, "Ship it. 'quoted' 写作");
    first.files.extend([file("big.txt", &format!("{}end", "a".repeat(1 << 20))), file("empty.txt", "")]);
    let first = it.publish(first).await.revision;
    it.publish(draft("deploy", Some(&first), "Ship it slowly.")).await;
    it.library.as_owner().organizer.move_skill(&id("deploy"), "Home lab", Some("Releases")).await.unwrap();
    it.library.as_owner().tuning.add_example_task(&id("bonsai"), "trim my little tree").await.unwrap();
    let agent = it.agent_of(profile("gardener", &["bonsai"], &[Permission::Propose])).await;
    route(&it.library, &agent, "prune a bonsai").await;
    it
}

impl Fixture {
    async fn back_up(&self, name: &str) -> PathBuf {
        self.library.as_host().backups.create_backup(&self.path(name)).await.unwrap();
        self.path(name)
    }

    async fn damage_a_file(&self) {
        self.execute("UPDATE chunks SET bytes = substr(bytes, 2) WHERE length(bytes) = 3").await;
    }
}

/// The checks that did not simply pass.
async fn complaints(home: &Home) -> Vec<(&'static str, Verdict, String)> {
    let found = diagnose(&home.config, None).await.into_iter().filter(|it| it.status != Verdict::Ok);
    found.map(|it| (it.check, it.status, it.message)).collect()
}

#[tokio::test]
async fn the_doctor_rebuilds_a_damaged_index_and_names_the_skill_of_a_damaged_file() {
    let it = lived_in().await;
    assert_eq!(complaints(&it).await, []);
    std::fs::write(it.config.data_dir.join("words.index"), "torn").unwrap();
    assert!(matches!(complaints(&it).await[..], [("index", Verdict::Mended, _)]));
    assert_eq!(complaints(&it).await, []);

    it.damage_a_file().await;
    let found = complaints(&it).await;
    assert!(matches!(&found[..], [("files", Verdict::Fault, message)] if message.contains("deploy@")), "{found:?}");
}
