//! Learning from what agents load and report.

use skilltree_library::{Caller, Clearing};
use skilltree_model::{AgentReport, Outcome, RouteStatus};

use crate::support::{AsOwner, Fixture, id, route};

const TASK: &str = "draft the quarterly update for investors";
const SIMILAR: &str = "draft our quarterly update for the investors today";

async fn with_rivals() -> (Fixture, Caller) {
    let it = Fixture::new().await;
    it.rivals();
    it.import("in").await;
    let agent = it.agent_in("work");
    (it, agent)
}

async fn report(it: &Fixture, agent: &Caller, skill: &str, outcome: Outcome) {
    let report = AgentReport { agent: "tester".into(), skill: id(skill), outcome, summary: "Done".into() };
    it.library.activity.report(agent, report).await.unwrap();
}

/// Returns the route's id.
async fn succeed(it: &Fixture, agent: &Caller, task: &str, skill: &str) -> String {
    let routed = route(&it.library, agent, task).await;
    it.library.skills.hand_off(agent, &id(skill).into()).await.unwrap();
    report(it, agent, skill, Outcome::Completed).await;
    routed.id
}

async fn lessons(it: &Fixture) -> Vec<String> {
    let lessons = it.library.as_owner().tuning.teaching(None).await.unwrap().lessons;
    lessons.into_iter().map(|lesson| lesson.id).collect()
}

#[tokio::test]
async fn a_success_settles_similar_tasks_for_that_agent_alone_until_it_reports_a_failure() {
    let (it, agent) = with_rivals().await;
    let first = succeed(&it, &agent, TASK, "updates-two").await;
    let again = route(&it.open().await, &agent, SIMILAR).await;
    assert_eq!((again.selected_skill, again.followed_use), (Some(id("updates-two")), true));
    for other in [it.agent_in("elsewhere"), Caller::owner()] {
        assert_eq!(route(&it.library, &other, SIMILAR).await.status, RouteStatus::NeedsClarification);
    }

    succeed(&it, &agent, SIMILAR, "updates-two").await;
    report(&it, &it.agent_in("elsewhere"), "updates-two", Outcome::Failed).await;
    assert_eq!(lessons(&it).await, [first], "a match teaches nothing, so a lesson does not feed on itself");

    report(&it, &agent, "updates-two", Outcome::Failed).await;
    assert_eq!(route(&it.library, &agent, SIMILAR).await.status, RouteStatus::NeedsClarification);
}

#[tokio::test]
async fn a_report_without_a_route_or_a_load_teaches_nothing() {
    let (it, agent) = with_rivals().await;
    report(&it, &agent, "updates-two", Outcome::Completed).await;
    route(&it.library, &agent, TASK).await;
    report(&it, &agent, "updates-two", Outcome::Completed).await;
    assert_eq!(lessons(&it).await, [""; 0]);
}

#[tokio::test]
async fn lessons_neither_add_up_nor_overturn_a_match() {
    let (it, agent) = with_rivals().await;
    // All are routed before any is reported, so each is unsure.
    for _ in 0..12 {
        route(&it.library, &agent, TASK).await;
    }
    let mut confidences = Vec::new();
    for _ in 0..12 {
        it.library.skills.hand_off(&agent, &id("updates-two").into()).await.unwrap();
        report(&it, &agent, "updates-two", Outcome::Completed).await;
        confidences.push(it.library.routing.suggestions(&agent, TASK).await.unwrap()[0].probability);
    }
    assert_eq!(lessons(&it).await.len(), 8);
    assert!(confidences.iter().all(|it| *it == confidences[0] && *it < 0.9), "{confidences:?}");

    let clear = route(&it.library, &agent, "draft the quarterly update for investors, lead with revenue").await;
    assert_eq!((clear.selected_skill, clear.followed_use), (Some(id("updates-one")), false));
}

#[tokio::test]
async fn the_owner_can_remove_a_lesson_and_clearing_its_task_does_too() {
    let (it, agent) = with_rivals().await;
    let owner = it.library.as_owner();
    let lesson = succeed(&it, &agent, TASK, "updates-two").await;
    assert_eq!(owner.tuning.forget_lessons(Some(&lesson)).await.unwrap(), 1);
    assert!(owner.tuning.forget_lessons(Some(&lesson)).await.is_err());
    succeed(&it, &agent, TASK, "updates-two").await;
    assert_eq!(owner.tuning.forget_lessons(None).await.unwrap(), 1);

    let lesson = succeed(&it, &agent, TASK, "updates-two").await;
    owner.activity_log.clear_task_text(Clearing::Events(vec![lesson])).await.unwrap();
    assert_eq!(lessons(&it).await, [""; 0]);
    assert!(!it.data_folder_contains("investors"));
}
