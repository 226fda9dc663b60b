//! Trigger tests, and explanations.

use skilltree_library::{Caller, ImportOptions, ModelSource};
use skilltree_model::health::{OverlapKind, TriggerResult, TriggerStatus, WhyRequest};
use skilltree_model::{Draft, ScopeFilter};

use crate::support::{AsOwner, Fixture, id};
use crate::writing::{file, profile};

const TASK: &str = "prune my juniper bonsai";

async fn garden() -> Fixture {
    let it = Fixture::new().await;
    it.skill("skills/bonsai", "Prune and wire a bonsai, such as a maple or a juniper", "");
    it.skill("skills/compost", "Turn kitchen scraps into compost", "scope: personal");
    it.import("skills").await;
    it
}

async fn results(it: &Fixture) -> Vec<TriggerResult> {
    it.library.as_owner().triggers.trigger_results(None).await.unwrap()
}

#[tokio::test]
async fn an_import_or_a_publish_that_takes_a_task_names_the_thief() {
    let (it, owner) = (garden().await, &Caller::owner());
    let events = it.library.version().await.unwrap().activity;
    let added = it.library.as_owner().triggers.add_trigger_test(&id("bonsai"), TASK, true).await.unwrap();
    it.library.as_owner().triggers.add_trigger_test(&id("compost"), TASK, false).await.unwrap();
    assert!(results(&it).await.iter().all(|result| result.status == TriggerStatus::Passed));
    assert_eq!(it.library.version().await.unwrap().activity, events, "tests leave no activity");

    it.skill("more/juniper-bonsai", "Prune my juniper bonsai", "");
    let failed = it.import("more").await.failed_triggers;
    assert_eq!((failed.len(), &failed[0].test, &failed[0].taken_by), (1, &added.test, &Some(id("juniper-bonsai"))));
    let check = it.checked("bonsai").await;
    assert!(!check.passes());
    assert_eq!(
        (check.overlaps[0].kind, &check.overlaps[0].tasks[..]),
        (OverlapKind::Contested, &[TASK.to_owned()][..])
    );

    it.library.revisions.archive(owner, &id("juniper-bonsai"), None).await.unwrap();
    assert!(it.checked("bonsai").await.passes());
    let files = vec![file("SKILL.md", &format!("---\nname: shears\ndescription: {TASK}\n---\nCut.\n"))];
    let notes = it.publish(Draft { files, ..Draft::default() }).await.notes;
    assert!(notes[0].contains("should go to bonsai, but it goes to shears"), "{notes:?}");

    it.library.as_owner().triggers.remove_trigger_test(&added.test.id).await.unwrap();
    assert_eq!(results(&it).await.len(), 1);
}

#[tokio::test]
async fn teaching_the_very_task_passes_no_test_but_can_fail_one() {
    let it = garden().await;
    it.library.as_owner().triggers.add_trigger_test(&id("compost"), TASK, true).await.unwrap();
    it.library.as_owner().triggers.add_trigger_test(&id("bonsai"), TASK, true).await.unwrap();
    it.library.as_owner().tuning.add_example_task(&id("compost"), "Please, prune my juniper bonsai!").await.unwrap();
    let results = results(&it).await;
    let of = |skill| results.iter().find(|result| result.test.skill_id == id(skill)).unwrap();
    assert!(of("compost").has_failed() && of("compost").message.ends_with("is set aside"), "{results:?}");
    assert_eq!(of("bonsai").taken_by, Some(id("compost")));
}

#[tokio::test]
async fn an_explanation_gives_rank_words_and_every_reason_for_being_left_out() {
    let (it, owner) = (garden().await, &Caller::owner());
    let ask = |skill: &str| WhyRequest {
        task: "pruning a juniper hedge".into(),
        skill: Some(id(skill)),
        ..Default::default()
    };
    let why = it.library.as_owner().tuning.why(&ask("compost")).await.unwrap();
    let (skill, leader) = (why.skill.unwrap(), why.leader.unwrap());
    assert_eq!((skill.rank, skill.words_missing.len()), (None, 3));
    assert_eq!((leader.id, leader.rank), (id("bonsai"), Some(1)));
    assert_eq!(
        (leader.words_in_description.join(" "), leader.words_missing.join(" ")),
        ("pruning juniper".into(), "hedge".into())
    );

    it.skill("shed/hedge", "Prune a juniper hedge", "scope: personal\ndisable-model-invocation: true");
    it.import_with("shed", ImportOptions { project: Some(it.path("shed")), ..Default::default() }).await;
    it.library.revisions.archive(owner, &id("hedge"), None).await.unwrap();
    it.agent_of(profile("narrow", &["bonsai"], &[])).await;
    let (project, profile) = (Some(it.path("skills").display().to_string()), Some("narrow".parse().unwrap()));
    let why = it
        .library
        .as_owner()
        .tuning
        .why(&WhyRequest { scope: ScopeFilter::Work, project, profile, ..ask("hedge") })
        .await;
    let reasons = why.unwrap().skill.unwrap().reasons;
    assert_eq!(reasons.len(), 5, "{reasons:?}");
    for (reason, word) in reasons.iter().zip(["archived", "disable-model-invocation", "scope", "project", "profile"]) {
        assert!(reason.contains(word), "{reason}");
    }
}

#[tokio::test]
async fn a_publish_reports_every_test_that_a_full_run_would_blame_on_it() {
    let tests = [
        ("plan-trip", "work out where to go on my holiday in Portugal"),
        ("copy-edit", "fix the grammar and typos in this essay"),
        ("release-notes", "write release notes for the new version"),
    ];
    let rivals = [
        ("vacations", "Choose a vacation destination abroad, and an itinerary for travelling there"),
        ("holiday", "Work out where to go on a holiday in Portugal"),
        ("proofread", "Correct spelling mistakes, grammar and typos in an essay"),
        ("changelog", "Summarize what changed in a software version, as release notes"),
        ("sourdough", "Bake bread from a starter"),
    ];
    for model in [ModelSource::Off, crate::support::model_cache()] {
        let (it, owner) = (Fixture::with(|config| config.model = model).await, &Caller::owner());
        it.library.as_owner().embedding.embed(&|_| {}).await.unwrap();
        for (skill, task) in tests {
            it.library.as_owner().triggers.add_trigger_test(&id(skill), task, true).await.unwrap();
        }
        let mut blamed = 0;
        for (name, description) in rivals {
            let files =
                vec![file("SKILL.md", &format!("---\nname: {name}\ndescription: {description}\n---\nDo it.\n"))];
            let rival = it.publish(Draft { files, ..Draft::default() }).await.id;
            let reported = it.library.as_owner().triggers.tests_broken_by(vec![&rival]).await;
            let mut taken = results(&it).await;
            taken.retain(|result| result.taken_by.as_ref() == Some(&rival));
            assert_eq!(reported, taken, "{name}");
            blamed += taken.len();
            it.library.revisions.archive(owner, &rival, None).await.unwrap();
        }
        assert!(blamed >= 2, "{blamed}");
    }
}
