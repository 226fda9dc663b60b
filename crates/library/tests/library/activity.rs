//! What is recorded, and who may read it.

use skilltree_library::{Caller, Clearing};
use skilltree_model::{ActivityQuery, ActivitySearch, AgentReport, Event, EventDetail, EventType, Outcome, Retention};

use crate::support::{AsOwner, Fixture, id, route};

async fn events(it: &Fixture, caller: &Caller) -> Vec<Event> {
    it.library.activity.activity(caller, &ActivityQuery::default()).await.unwrap().events
}

async fn report(it: &Fixture, caller: &Caller, skill: &str, summary: &str) {
    let report = AgentReport {
        skill: id(skill),
        outcome: Outcome::Completed,
        summary: summary.into(),
        agent: "A helper".into(),
    };
    it.library.activity.report(caller, report).await.unwrap();
}

/// Adds handoffs of no skill, each by its id, its agent and its day in January 2020.
async fn backdate(it: &Fixture, events: impl IntoIterator<Item = (i64, &'static str, i64)>) {
    let detail = format!(r#"{{"type":"handoff","data":{{"revision":"{}"}}}}"#, "0".repeat(64));
    let row = |(id, agent, day): (i64, &str, i64)| {
        let noon = 1_577_880_000_000 + (day - 1) * 86_400_000;
        format!("({id}, {noon}, 'handoff', 'owner', '{agent}', 'http', '{detail}')")
    };
    let rows = events.into_iter().map(row).collect::<Vec<_>>().join(", ");
    it.execute(&format!("INSERT INTO events (id, at, type, audience, actor, channel, detail) VALUES {rows}")).await;
}

#[tokio::test]
async fn a_route_a_handoff_and_a_report_are_recorded_and_looking_is_not() {
    let it = Fixture::new().await;
    let agent = it.agent_in("work").named("codex\n");
    let routed = route(&it.library, &agent, "plan a trip to Lisbon \0").await;
    it.library.skills.show(&agent, &id("plan-trip").into()).await.unwrap();
    it.library.skills.hand_off(&agent, &id("plan-trip").into()).await.unwrap();
    let report = AgentReport {
        skill: id("plan-trip"),
        outcome: Outcome::Completed,
        summary: "Done".into(),
        agent: String::new(),
    };
    let reported = it.library.activity.report(&agent, report).await.unwrap();

    let events = events(&it, &Caller::owner()).await;
    let kinds: Vec<_> = events.iter().map(|event| event.detail.kind()).collect();
    assert_eq!(kinds, [EventType::AgentReport, EventType::Handoff, EventType::Route]);
    assert!(events.iter().all(|event| event.actor == "codex" && event.skill_id == Some(id("plan-trip"))));
    assert_eq!(events[0], reported);
    assert_eq!(reported.title, "Reported completed plan-trip (the agent's own report, not verified)");
    assert!(matches!(&events[2].detail, EventDetail::Route { route, .. } if **route == routed));
}

#[tokio::test]
async fn a_route_is_stored_in_under_a_kilobyte() {
    let it = Fixture::new().await;
    assert_eq!(route(&it.library, &Caller::owner(), "review the plan for a test").await.candidates.len(), 5);

    let stored = sqlx::query_scalar::<_, String>("SELECT detail FROM events WHERE type = 'route'");
    let stored = stored.fetch_one(&mut it.connect().await).await.unwrap();

    assert!(stored.len() < 900, "{stored}");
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
    assert!(it.library.activity.event(&here, &secret.id).await.is_err());
    assert_eq!(events(&it, &Caller::owner()).await.len(), 3);
}

#[tokio::test]
async fn pages_of_one_type_follow_each_other_without_gaps() {
    let it = Fixture::new().await;
    let owner = Caller::owner();
    let mut expected = Vec::new();
    for task in ["one", "two", "three"] {
        expected.insert(0, route(&it.library, &owner, task).await.id);
        it.library.skills.hand_off(&owner, &id("plan-trip").into()).await.unwrap();
    }
    let query = ActivityQuery { kind: Some(EventType::Route), limit: Some(2), ..Default::default() };
    let first = it.library.activity.activity(&owner, &query).await.unwrap();
    let last =
        it.library.activity.activity(&owner, &ActivityQuery { before: first.next_cursor, ..query }).await.unwrap();
    assert_eq!(first.events.into_iter().chain(last.events).map(|event| event.id).collect::<Vec<_>>(), expected);
    assert_eq!(last.next_cursor, None);
}

#[tokio::test]
async fn filters_by_agent_and_date_combine_even_after_the_clock_was_set_back() {
    let (it, owner) = (Fixture::new().await, Caller::owner());
    backdate(&it, [(1, "codex", 1), (2, "codex", 3), (3, "cursor", 2), (4, "codex", 5), (5, "codex", 2)]).await;
    let found = async |agent: Option<&str>, since: &str, until: &str, kind| {
        let (agent, query) = (agent.map(str::to_owned), ActivityQuery { kind, ..Default::default() });
        let search = ActivitySearch { query, agent, since: since.parse().ok(), until: until.parse().ok() };
        let page = it.library.activity.search_activity(&owner, &search).await;
        page.map(|page| page.events.into_iter().map(|event| event.id).collect::<Vec<_>>().join(" "))
    };
    assert_eq!(found(None, "2020-01-02", "2020-01-03", None).await.unwrap(), "5 3 2");
    assert_eq!(found(Some("codex"), "", "2020-01-02", Some(EventType::Handoff)).await.unwrap(), "5 1");
    assert_eq!(found(Some("codex"), "2020-01-03T12:00:01Z", "", None).await.unwrap(), "4");
    assert_eq!(found(Some("codex"), "", "", Some(EventType::Route)).await.unwrap(), "");
    assert_eq!(found(None, "2021-01-01", "", None).await.unwrap(), "");
    assert!(found(None, "2020-01-03", "2020-01-02", None).await.is_err());
    assert_eq!(it.library.as_owner().activity_log.actors().await.unwrap(), ["codex", "cursor"]);
}

#[tokio::test]
async fn the_version_moves_for_an_event_that_commits_out_of_order() {
    let it = Fixture::new().await;
    backdate(&it, [(1, "codex", 1), (3, "codex", 1)]).await;
    let before = it.library.version().await.unwrap();
    backdate(&it, [(2, "cursor", 1)]).await;
    assert_ne!(it.library.version().await.unwrap(), before);
}

#[tokio::test]
async fn agents_at_work_side_by_side_get_a_thread_each() {
    let (it, owner) = (Fixture::new().await, Caller::owner());
    let (here, there) = (it.agent_in("here").named("codex"), it.agent_in("there").named("cursor"));
    for agent in [&here, &there] {
        route(&it.library, agent, "plan a trip to Lisbon").await;
    }
    for agent in [&here, &there, &here] {
        it.library.skills.hand_off(agent, &id("plan-trip").into()).await.unwrap();
    }
    report(&it, &there, "plan-trip", "Booked").await;

    let threads = it.library.activity.threads(&owner, &ActivitySearch::default()).await.unwrap().threads;
    let outline = |thread: &Vec<Event>| {
        let kinds: Vec<_> = thread.iter().map(|event| event.detail.kind().as_str()).collect();
        format!("{}: {}", thread[0].actor, kinds.join(" "))
    };
    let outlines: Vec<_> = threads.iter().map(outline).collect();
    assert_eq!(outlines, ["cursor: route handoff agent_report", "codex: handoff", "codex: route handoff"]);

    let usage = it.library.as_owner().activity_log.usage(&id("plan-trip")).await.unwrap();
    let totals = usage.iter().fold((0, 0), |sum, day| (sum.0 + day.routes, sum.1 + day.handoffs));
    assert_eq!((usage.len(), totals), (30, (2, 3)));
}

#[tokio::test]
async fn cleared_text_is_gone_and_the_decision_stays() {
    let (it, owner) = (Fixture::new().await, Caller::owner());
    let agent = it.agent_in("work");
    let first = route(&it.library, &agent, "plan a trip to Zanzibar").await;
    route(&it.library, &agent, "plan a trip to Timbuktu").await;
    report(&it, &agent, "plan-trip", "Booked Timbuktu").await;
    assert!(it.library.as_owner().activity_log.clear_task_text(Clearing::Events(vec!["999".into()])).await.is_err());

    assert_eq!(
        it.library
            .as_owner()
            .activity_log
            .clear_task_text(Clearing::Events(vec![first.id.clone()]))
            .await
            .unwrap()
            .events,
        1
    );
    let EventDetail::Route { query, route, .. } = it.library.activity.event(&owner, &first.id).await.unwrap().detail
    else {
        panic!("not a route")
    };
    assert!(!first.words.is_empty());
    assert_eq!((query.as_str(), route.words.len(), route.trace), ("", 0, first.trace));
    assert!(format!("{:?}", events(&it, &owner).await).contains("Timbuktu"));

    assert_eq!(it.library.as_owner().activity_log.clear_task_text(Clearing::Everything).await.unwrap().events, 2);
    let left = format!("{:?}", events(&it, &owner).await).to_lowercase();
    assert!(!left.contains("zanzibar") && !left.contains("timbuktu"), "{left}");
}

#[tokio::test]
async fn nothing_expires_until_the_owner_says_so() {
    let (it, owner) = (Fixture::new().await, Caller::owner());
    let recent = route(&it.library, &owner, "plan a trip").await;
    backdate(&it, (100..1_300).map(|id| (id, "codex", 1))).await;
    assert_eq!(it.library.as_owner().activity_log.retention().await.unwrap(), Retention { days: None });
    assert_eq!(it.library.as_owner().activity_log.set_retention("forever".parse().unwrap()).await.unwrap(), 0);

    assert_eq!(it.library.as_owner().activity_log.set_retention("30".parse().unwrap()).await.unwrap(), 1_200);
    assert!(it.library.activity.event(&owner, &recent.id).await.is_ok());
    assert_eq!(it.open().await.as_owner().activity_log.retention().await.unwrap(), Retention { days: Some(30) });
    assert!(["0", "-1", "soon", ""].iter().all(|days| days.parse::<Retention>().is_err()));
}
