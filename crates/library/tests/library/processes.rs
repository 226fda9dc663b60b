//! Several processes on one library, and what is kept between starts.

use futures_util::future::join_all;
use skilltree_library::{Caller, ImportOptions, Library};
use skilltree_model::Error;

use crate::support::{Fixture, Home, id, listed, route};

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
    let reports = join_all(libraries.iter().map(|library| library.import(&owner, &sources, &options, &|_| {}))).await;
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
    foreign.library.warm_up().await.unwrap();
    let index = it.config.data_dir.join("words.index");
    let sound = std::fs::read(&index).unwrap();

    let replacements = [
        None,
        Some(sound[..sound.len() / 2].to_vec()),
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
