//! What is recorded, and who may read it.

use skilltree_library::Caller;
use skilltree_model::{ActivityQuery, AgentReport, Event, EventDetail, EventType, Outcome};

use crate::support::{Fixture, id, route};

async fn events(it: &Fixture, caller: &Caller) -> Vec<Event> {
    it.library.activity(caller, &ActivityQuery::default()).await.unwrap().events
}

#[tokio::test]
async fn a_route_a_handoff_and_a_report_are_recorded_and_looking_is_not() {
    let it = Fixture::new().await;
    let agent = it.agent_in("work").named("codex\n");
    let routed = route(&it.library, &agent, "plan a trip to Lisbon \0").await;
    it.library.show(&agent, &id("plan-trip").into()).await.unwrap();
    it.library.hand_off(&agent, &id("plan-trip").into()).await.unwrap();
    let report = AgentReport {
        skill: id("plan-trip"),
        outcome: Outcome::Completed,
        summary: "Done".into(),
        agent: String::new(),
    };
    let reported = it.library.report(&agent, report).await.unwrap();

    let events = events(&it, &Caller::owner()).await;
    let kinds: Vec<_> = events.iter().map(|event| event.detail.kind()).collect();
    assert_eq!(kinds, [EventType::AgentReport, EventType::Handoff, EventType::Route]);
    assert!(events.iter().all(|event| event.actor == "codex" && event.skill_id == Some(id("plan-trip"))));
    assert_eq!(events[0], reported);
    assert_eq!(reported.title, "Reported completed plan-trip (the agent's own report, not verified)");
    assert!(matches!(&events[2].detail, EventDetail::Route { route, .. } if **route == routed));
}

#[tokio::test]
async fn an_agent_sees_only_the_events_of_its_own_folder() {
    let it = Fixture::new().await;
    let (here, there) = (it.agent_in("here"), it.agent_in("there"));
    let secret = route(&it.library, &there, "a private task").await;
    route(&it.library, &Caller::owner(), "the owner's task").await;
    let own = route(&it.library, &here, "my task").await;

    let seen: Vec<_> = events(&it, &it.agent_in("here")).await.into_iter().map(|event| event.id).collect();
    assert_eq!(seen, [own.id]);
    assert!(it.library.event(&here, &secret.id).await.is_err());
    assert_eq!(events(&it, &Caller::owner()).await.len(), 3);
}

#[tokio::test]
async fn pages_of_one_type_follow_each_other_without_gaps() {
    let it = Fixture::new().await;
    let owner = Caller::owner();
    let mut expected = Vec::new();
    for task in ["one", "two", "three"] {
        expected.insert(0, route(&it.library, &owner, task).await.id);
        it.library.hand_off(&owner, &id("plan-trip").into()).await.unwrap();
    }
    let query = ActivityQuery { kind: Some(EventType::Route), limit: Some(2), ..Default::default() };
    let first = it.library.activity(&owner, &query).await.unwrap();
    let last = it.library.activity(&owner, &ActivityQuery { before: first.next_cursor, ..query }).await.unwrap();
    assert_eq!(first.events.into_iter().chain(last.events).map(|event| event.id).collect::<Vec<_>>(), expected);
    assert_eq!(last.next_cursor, None);
}
