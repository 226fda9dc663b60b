//! Reading remembered sources again.

use skilltree_library::{ImportOptions, ImportRequest};
use skilltree_model::Scope;

use super::{assert_reports, description, provenance, run, update};
use crate::support::{AsOwner, Fixture, names};

#[tokio::test]
async fn an_update_says_what_changed_and_deletes_nothing() {
    let it = Fixture::new().await;
    for name in ["same", "edited", "dropped"] {
        it.skill(&format!("in/{name}"), "Before", "");
    }
    it.import_with("in", ImportOptions { scope: Some(Scope::Work), ..Default::default() }).await;
    it.skill("in/edited", "After", "");
    it.write("in/edited/notes.md", "More");
    it.skill("in/new", "New", "");
    std::fs::remove_dir_all(it.path("in/dropped")).unwrap();

    let report = update(&it).await;
    let lists = [&report.added, &report.updated, &report.unchanged, &report.missing].map(|ids| names(ids));
    assert_eq!(lists, [["new"], ["edited"], ["same"], ["dropped"]]);
    assert_eq!(report.changes[0].in_words(), "changed SKILL.md; added notes.md");
    assert_eq!(it.show("new").await.summary.scope, Scope::Work);

    std::fs::remove_dir_all(it.path("in")).unwrap();
    assert_reports(&update(&it).await, "in", "its skills are kept");
    assert_eq!(it.ids().await, ["dropped", "edited", "new", "same"]);
    assert!(it.library.as_host().imports.sources().await.unwrap()[0].gone);
}

#[tokio::test]
async fn separate_sources_do_not_compete_in_an_update() {
    let it = Fixture::new().await;
    it.skill("mine/review", "Mine", "");
    it.skill("acme/other", "Other", "");
    it.import("mine").await;
    it.import("acme").await;
    it.skill("acme/review", "Theirs", "version: 9");

    assert_eq!(names(&update(&it).await.added), ["review-acme"]);
    assert_eq!(description(&it, "review").await, "Mine");
}

#[tokio::test]
async fn sources_imported_together_go_on_competing() {
    let it = Fixture::new().await;
    it.skill("a/tool", "From a", "version: 1");
    it.skill("b/tool", "From b", "version: 2\nauthor: The tools team");
    run(&it, ImportRequest::Typed(vec![it.path("a"), it.path("b")])).await;
    assert_eq!(names(&update(&it).await.unchanged), ["tool"]);
    let kept = provenance(&it, "tool").await;
    assert_eq!(kept.author.as_deref(), Some("The tools team"));
    assert_eq!(kept.reasons, ["version 2 is the highest among its copies"]);
    assert_eq!(kept.duplicates[0].path, it.path("a/tool").display().to_string());

    it.skill("a/tool", "From a", "version: 3");
    assert_eq!(names(&update(&it).await.updated), ["tool"]);
    assert_eq!((it.ids().await, description(&it, "tool").await), (vec!["tool".into()], "From a".into()));
}

#[tokio::test]
async fn neither_a_replaced_copy_nor_a_mirror_comes_back_as_a_namesake() {
    let it = Fixture::new().await;
    it.skill("old/tool", "Old", "");
    it.import("old").await;
    for folder in ["new", "mirror"] {
        it.skill(&format!("{folder}/tool"), "New", "");
    }
    it.import_with("new", ImportOptions { replace: true, ..Default::default() }).await;
    it.import("mirror").await;
    for folder in ["new", "mirror"] {
        it.skill(&format!("{folder}/tool"), "Newer", "");
    }

    update(&it).await;
    assert_eq!((it.ids().await, description(&it, "tool").await), (vec!["tool".into()], "Newer".into()));
}

#[tokio::test]
async fn a_forgotten_source_keeps_its_skills_and_a_dry_run_remembers_none() {
    let it = Fixture::new().await;
    it.skill("in/one", "Before", "");
    it.import_with("in", ImportOptions { dry_run: true, ..Default::default() }).await;
    assert_eq!(it.library.as_host().imports.sources().await.unwrap(), []);

    it.import("in").await;
    it.library.as_host().imports.forget_source(it.path("in/.").to_str().unwrap()).await.unwrap();
    it.skill("in/one", "After", "");
    assert_eq!(update(&it).await.skill_count(), 0);
    assert_eq!(description(&it, "one").await, "Before");
}

#[tokio::test]
async fn warnings_stay_with_the_skill_and_only_the_owner_sees_sources() {
    let it = Fixture::new().await;
    it.skill("in/one", "One", "");
    it.write("in/one/.env", "KEY=1");
    it.import("in").await;
    assert!(provenance(&it, "one").await.warnings[0].starts_with(".env: left out"));

    let agent = it.agent_in("elsewhere");
    assert_eq!(it.library.skills.show(&agent, &"one".parse().unwrap()).await.unwrap().provenance, None);
}
