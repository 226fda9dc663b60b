//! Removing skills for good.

use serde_json::json;
use skilltree_library::{Caller, ImportOptions};
use skilltree_model::workflow::{Save, Workflow};
use skilltree_model::{ActivityQuery, ImportProgress, ImportReport, Permission, ProgressStage, Result, SkillQuery};

use crate::support::{AsOwner, Fixture, id, listed, route};
use crate::writing::{draft, profile};

#[tokio::test]
async fn a_skill_goes_with_all_that_refers_to_it_and_every_process_knows() {
    let (it, me) = (Fixture::new().await, &Caller::owner());
    let first = it.publish(draft("bonsai", None, "Prune the juniper")).await.revision;
    let second = it.publish(draft("bonsai", Some(&first), "Wire the juniper")).await.revision;
    it.publish(draft("compost", None, "Turn the heap")).await;
    let (owner, bonsai, other) = (it.library.as_owner(), id("bonsai"), it.open().await);
    let agent = it.agent_of(profile("gardener", &["bonsai"], &[Permission::Propose])).await;
    it.library.revisions.propose(&agent, draft("bonsai", Some(&second), "Repot the juniper")).await.unwrap();
    owner.tuning.add_example_task(&bonsai, "shape a small tree").await.unwrap();
    owner.triggers.add_trigger_test(&bonsai, "wire a juniper", true).await.unwrap();
    owner.health.keep_both(&[bonsai.clone(), id("compost")], true).await.unwrap();
    owner.health.whole_survey(&|_| {}).await.unwrap();
    let nodes = json!([{ "id": "a", "skill": "bonsai", "tool": "claude" }]);
    let file = json!({ "version": 1, "name": "tend", "description": "Tend", "nodes": nodes, "edges": [] });
    let save = Save { workflow: Workflow::parse(&file.to_string()).unwrap(), ..Save::default() };
    owner.designer.save_workflow(save).await.unwrap();
    it.library.workflows.start_run(me, &id("tend"), "", None).await.unwrap();
    assert_eq!(route(&other, me, "wire the juniper").await.selected_skill, Some(bonsai.clone()));

    let [removal] = owner.organizer.remove_skills(&[id("bonsai")], false).await.unwrap().try_into().unwrap();

    assert_eq!((removal.revisions, removal.workflows, removal.profiles.len()), (2, vec![id("tend")], 1));
    assert!(!listed(&other, me).await.contains(&"bonsai".to_owned()));
    assert!(route(&other, me, "wire the juniper").await.candidates.iter().all(|candidate| candidate.id != bonsai));
    let files = sqlx::query_scalar::<_, Vec<u8>>("SELECT bytes FROM chunks").fetch_all(&mut it.connect().await).await;
    assert!(files.unwrap().iter().all(|bytes| !String::from_utf8_lossy(bytes).contains("juniper")));
    owner.organizer.remove_skills(&[id("tend")], false).await.unwrap();
    assert_eq!(it.library.workflows.runs(me, &Default::default()).await.unwrap().runs, []);
    assert_eq!(it.show("compost").await.files.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_removal_during_a_survey_does_not_fail_it() {
    let it = Fixture::new().await;
    it.publish(draft("bonsai", None, "Prune the juniper")).await;
    it.publish(draft("compost", None, "Turn the heap")).await;
    let (other, once) = (it.open().await.as_owner(), std::sync::Once::new());
    let remove = || {
        let removal = async { other.organizer.remove_skills(&[id("bonsai")], false).await.unwrap() };
        tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(removal));
    };

    let survey = it.library.as_owner().health.whole_survey(&|_| once.call_once(remove)).await.unwrap();

    let has = |name| survey.checks().any(|check| check.id == Some(id(name)));
    assert!(has("compost") && !has("bonsai"));
}

#[tokio::test]
async fn the_next_skill_inherits_nothing_from_a_removed_one() {
    let (it, me) = (Fixture::new().await, &Caller::owner());
    it.publish(draft("bonsai", None, "Prune the juniper")).await;
    let agent = it.agent_of(profile("gardener", &["bonsai"], &[])).await;
    it.library.as_owner().organizer.remove_skills(&[id("bonsai")], false).await.unwrap();

    it.publish(draft("bonsai", None, "Something private")).await;
    it.library.as_owner().organizer.remove_skills(&[id("bonsai")], false).await.unwrap();
    it.skill("skills/divorce", "Something else that is private", "");
    it.open().await.as_host().imports.import(&[it.path("skills")], &Default::default(), &|_| {}).await.unwrap();

    assert_eq!(listed(&it.library, &agent).await, [""; 0]);
    assert_eq!(it.library.skills.list(me, &SkillQuery::default()).await.unwrap().skills[0].id, id("divorce"));
    let query = ActivityQuery { skill: Some(id("divorce")), ..ActivityQuery::default() };
    assert_eq!(it.library.activity.activity(me, &query).await.unwrap().events, []);
}

/// Imports a folder, while another process removes a skill between the reading and the commit.
async fn import_beside_removal(it: &Fixture, folder: &str, removed: &str) -> Result<ImportReport> {
    import_beside_removal_with(it, folder, removed, ImportOptions::default()).await
}

async fn import_beside_removal_with(
    it: &Fixture,
    folder: &str,
    removed: &str,
    options: ImportOptions,
) -> Result<ImportReport> {
    let remove = async || {
        let other = it.open().await;
        other.as_owner().organizer.remove_skills(&[id(removed)], false).await.unwrap();
        other.close().await;
    };
    let progress = |progress: ImportProgress| {
        if progress.stage == ProgressStage::Reading {
            let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            std::thread::scope(|scope| drop(scope.spawn(|| runtime().block_on(remove()))));
        }
    };
    it.library.as_host().imports.import(&[it.path(folder)], &options, &progress).await
}

#[tokio::test]
async fn an_import_is_refused_only_for_a_removal_that_touches_it() {
    let it = Fixture::new().await;
    for name in ["bonsai", "compost", "roses"] {
        it.skill(&format!("in/{name}"), &format!("About {name}"), "");
    }
    it.import("in").await;

    it.skill("new/mulch", "Spread mulch", "");
    it.write("new/mulch/large.bin", (0..3_u32 << 18).flat_map(u32::to_le_bytes).collect::<Vec<_>>());
    it.write("new/mulch/empty.txt", "");
    assert_eq!(import_beside_removal(&it, "new", "bonsai").await.unwrap().added, [id("mulch")]);

    // The import finds this revision stored already, and then the removal erases it.
    it.skill("copy/compost", "About compost", "");
    let erased = import_beside_removal(&it, "copy", "compost").await.unwrap_err();
    // This one would bring the removed skill back.
    it.skill("in/roses", "Prune roses", "");
    let followed = import_beside_removal(&it, "in", "roses").await.unwrap_err();

    assert!([erased, followed].iter().all(|error| error.to_string().contains("a removal ran")));
    assert_eq!(it.ids().await, ["mulch"]);
}

#[tokio::test]
async fn a_dry_run_is_not_refused_for_the_removal_of_another_skill() {
    let it = Fixture::new().await;
    it.skill("in/bonsai", "Prune a bonsai", "");
    it.import("in").await;
    it.skill("new/mulch", "Spread mulch", "");

    let options = ImportOptions { dry_run: true, ..ImportOptions::default() };

    assert_eq!(import_beside_removal_with(&it, "new", "bonsai", options).await.unwrap().added, [id("mulch")]);
}

#[tokio::test]
async fn an_import_is_refused_if_a_removal_erases_a_file_that_it_has_stored() {
    let it = Fixture::new().await;
    // So large that it is stored at once, before the revision that lists it.
    let large: Vec<u8> = (0..3_u32 << 18).flat_map(u32::to_le_bytes).collect();
    for folder in ["in/bonsai", "new/mulch"] {
        it.skill(folder, folder, "");
        it.write(&format!("{folder}/large.bin"), &large);
    }
    it.import("in").await;

    let error = import_beside_removal(&it, "new", "bonsai").await.unwrap_err();

    assert!(error.to_string().contains("a removal ran"), "{error}");
    assert_eq!(it.import("new").await.added, [id("mulch")]);
    let (mulch, path) = (id("mulch").into(), "large.bin".parse().unwrap());
    assert!(it.library.skills.read_file(&Caller::owner(), &mulch, &path, 0..u64::MAX).await.unwrap().1 == large);
}
