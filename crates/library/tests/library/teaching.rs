//! Routing notes and example tasks.

use skilltree_library::Caller;
use skilltree_model::RouteStatus;

use crate::support::{AsOwner, Fixture, id, route};

const TASK: &str = "draft the quarterly update for investors";

async fn with_twins() -> Fixture {
    let it = Fixture::new().await;
    it.rivals();
    it.import("in").await;
    assert_eq!(route(&it.library, &Caller::owner(), TASK).await.status, RouteStatus::NeedsClarification);
    it
}

#[tokio::test]
async fn notes_tell_twins_apart_without_a_revision_and_outlast_an_import() {
    let it = with_twins().await;
    let revision = it.show("updates-two").await.summary.revision;
    it.open()
        .await
        .as_owner()
        .tuning
        .set_routing_notes(&id("updates-two"), "For investors and the board")
        .await
        .unwrap();
    assert_eq!(it.show("updates-two").await.summary.revision, revision);

    it.write("in/updates-two/extra.md", "More");
    it.import("in").await;
    assert_eq!(route(&it.library, &it.agent_in("work"), TASK).await.selected_skill, Some(id("updates-two")));
}

#[tokio::test]
async fn a_correction_holds_until_it_is_replaced_or_removed() {
    let it = with_twins().await;
    let (owner, other) = (Caller::owner(), it.open().await);
    let wrong = route(&other, &it.agent_in("work"), TASK).await;
    for right in ["updates-two", "updates-one"] {
        it.library.as_owner().tuning.correct_route(&wrong.id, &id(right)).await.unwrap();
        for task in [TASK, "Draft our quarterly update for the investors!"] {
            let again = route(&other, &owner, task).await;
            assert_eq!((again.selected_skill, again.followed_example), (Some(id(right)), true), "{task}");
        }
    }

    let examples = it.library.as_owner().tuning.teaching(None).await.unwrap().example_tasks;
    assert_eq!(
        examples.iter().map(|it| (it.skill_id.as_str(), it.task.as_str())).collect::<Vec<_>>(),
        [("updates-one", TASK)]
    );
    it.library.as_owner().tuning.remove_example_task(&examples[0].id).await.unwrap();
    assert_eq!(route(&other, &owner, TASK).await.status, RouteStatus::NeedsClarification);
}

#[tokio::test]
async fn an_example_task_gives_no_way_round_a_scope() {
    let it = with_twins().await;
    it.skill("in/diary", "Keep a diary", "scope: personal");
    it.import("in").await;
    it.library.as_owner().tuning.add_example_task(&id("diary"), TASK).await.unwrap();
    let at_work = skilltree_model::RouteRequest { query: TASK.into(), scope: skilltree_model::ScopeFilter::Work };
    let routed = it.library.routing.route(&Caller::owner(), &at_work).await.unwrap();
    assert!(!routed.followed_example && routed.candidates.iter().all(|candidate| candidate.id != id("diary")));
}

#[tokio::test]
async fn a_correction_is_refused_if_the_route_could_never_reach_the_skill() {
    use skilltree_library::ImportOptions;
    use skilltree_model::{Profile, RouteRequest, Saving, ScopeFilter};

    let it = with_twins().await;
    it.skill("in/diary", "Keep a diary", "scope: personal");
    it.import("in").await;
    it.skill("shop/stock", "Count the stock", "");
    it.import_with("shop", ImportOptions { project: Some(it.path("shop")), ..ImportOptions::default() }).await;
    let owner = it.library.owner(&Caller::owner()).unwrap();
    let narrow = Profile { skills: vec![id("updates-one")], ..Profile::named("narrow".parse().unwrap()) };
    let narrow = owner.access.save_profile(narrow, Saving::New).await.unwrap().name;
    let limited = it.library.authentication.restrict(&it.agent_in("work"), &narrow).await.unwrap();

    for (asker, scope, right, refusal) in [
        (Caller::owner(), ScopeFilter::Work, "diary", Some("asked for work skills")),
        (it.agent_in("work"), ScopeFilter::All, "stock", Some("belongs to the project")),
        (limited.clone(), ScopeFilter::All, "updates-two", Some("does not grant")),
        (it.agent_in("shop"), ScopeFilter::All, "stock", None),
        (limited, ScopeFilter::All, "updates-one", None),
    ] {
        let wrong = it.library.routing.route(&asker, &RouteRequest { query: TASK.to_owned(), scope }).await.unwrap();
        match (owner.tuning.correct_route(&wrong.id, &id(right)).await, refusal) {
            (Err(error), Some(refusal)) => assert!(error.to_string().contains(refusal), "{error}"),
            (answer, refusal) => assert_eq!((answer.err(), refusal), (None, None), "{right}"),
        }
    }
}
