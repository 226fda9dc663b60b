use skilltree_jev_mock::{Fault, KEY};
use skilltree_model::{Level, RouteStatus};
use skilltree_router::jev::{JevRoute, Shortlist, Unavailable};

use super::*;

fn trace(route: &JevRoute) -> Vec<(&str, f64)> {
    route.decision.trace.iter().map(|step| (step.id.as_str(), step.confidence)).collect()
}

async fn route_with(shares: &[(&str, f64)]) -> JevRoute {
    let (mock, jev) = start(Provider::Local);
    mock.set_shares(shares);
    jev.route(ask(TASK, &Shelf::small().skills())).await.expect("a route")
}

#[tokio::test]
async fn every_provider_routes_a_small_library_in_one_request() {
    for provider in Provider::ALL {
        let (mock, jev) = start(provider);
        // Spawned, because a server needs the future to be `Send`.
        let routing = tokio::spawn(async move { jev.route(ask(TASK, &Shelf::small().skills())).await });
        let route = routing.await.unwrap().unwrap();
        assert_eq!(route.decision.selected_skill.unwrap().as_str(), "mend");
        assert_eq!((route.receipt.model.as_str(), route.receipt.cached), (provider.model(), false));
        assert_eq!((route.fit, route.unexplored, route.candidates.len(), route.shortlists.len()), (0.94, 0.0, 5, 0));
        let [request] = &mock.requests()[..] else { panic!("expected one request") };
        assert_eq!(request.authorization, (provider != Provider::Local).then(|| format!("Bearer {KEY}")));
        assert_eq!(request.questions("choice").len(), 4, "levels with one option are not asked");
        assert!(!request.body.to_string().contains("agent"), "the caller is not sent");
    }
}

#[tokio::test]
async fn confidence_is_the_least_by_jevs_formula_whatever_the_provider_reports() {
    let route =
        route_with(&[("build", 0.9), ("life", 0.1), ("debugging", 0.825), ("testing", 0.18), ("mend", 0.95)]).await;
    assert_eq!(trace(&route), [("build", 0.85), ("build/debugging", 0.65), ("mend", 0.9)]);
    assert_eq!((route.decision.status, route.decision.confidence), (RouteStatus::Matched, 0.65));
    assert_eq!(route.decision.trace[1].options(), [("build/debugging", 0.825), ("build/testing", 0.18)]);
    let best: Vec<_> = route.candidates[..2].iter().map(|it| (it.id.as_str(), it.probability)).collect();
    assert_eq!(best, [("mend", 0.7054), ("cover", 0.162)]);
}

#[tokio::test]
async fn doubt_and_ties_stop_the_trace_and_name_the_rivals() {
    let route = route_with(&[("debugging", 0.82)]).await;
    assert_eq!(trace(&route), [("build", 1.0), ("build/debugging", 0.64)]);
    assert_eq!((route.decision.status, route.decision.selected_skill), (RouteStatus::NeedsClarification, None));
    assert!(route.decision.message.starts_with("Which fits best: mend (build/debugging) or cover (build/testing)?"));

    let tie = route_with(&[("build", 0.33), ("life", 0.33), ("review", 0.33)]).await;
    assert_eq!(trace(&tie), [("build", 0.0)]);
}

#[tokio::test]
async fn a_sure_choice_that_does_not_fit_is_no_match() {
    let (mock, jev) = start(Provider::TypeSafe);
    mock.set_shares(&[("review", 0.96)]);
    let route = jev.route(ask("Tune my violin", &Shelf::small().skills())).await.unwrap();
    assert_eq!((route.decision.status, route.decision.selected_skill, route.fit), (RouteStatus::NoMatch, None, 0.02));
    assert_eq!(route.candidates[0].id.as_str(), "audit");
}

#[tokio::test]
async fn a_lone_skill_is_only_asked_whether_it_fits() {
    let (mock, jev) = start(Provider::Local);
    let shelf = Shelf::small();
    let route = jev.route(ask(TASK, &shelf.skills()[..1])).await.unwrap();
    assert_eq!(trace(&route), [("build", 1.0), ("build/debugging", 1.0), ("mend", 1.0)]);
    assert_eq!(jev.route(ask(TASK, &[])).await, Err(Unavailable::NoSkills));
    let [request] = &mock.requests()[..] else { panic!("expected one request") };
    assert_eq!((request.questions("choice").len(), request.questions("noul").len()), (0, 1));
}

#[tokio::test]
async fn a_misfiled_skill_is_reached_and_the_local_favourite_is_offered_last() {
    let (mock, jev) = start(Provider::TypeSafe);
    let mut shelf = Shelf::generated(300, 3, 4, "Something else.");
    shelf.0[0].3 = "Find why a nightly build fails.".to_owned();
    let route = jev.route(ask(TASK, &shelf.skills())).await.unwrap();
    assert_eq!(route.decision.selected_skill.unwrap().as_str(), "s0");
    let [request] = &mock.requests()[..] else { panic!("expected one request") };
    let offered: Vec<_> = request.questions("choice")[0]["criteria"].as_object().unwrap().keys().collect();
    assert_eq!(offered, ["c2", "c1", "c0"]);
}

#[tokio::test]
async fn an_unforeseen_path_takes_follow_ups_that_count_once_and_must_all_succeed() {
    let (mock, jev) = start_with(Provider::TypeSafe, |settings| settings.requests_per_minute = 2);
    let shelf = Shelf::generated(2_000, 20, 10, "Something.");
    let skills = shelf.skills();
    mock.set_shares(&[("c19", 0.95), ("c18", 0.05), ("b9", 1.0), ("s1999", 1.0)]);
    mock.set_fit(0.9);

    mock.fail_next([None, Some(Fault::NotJson)]);
    assert!(matches!(jev.route(ask(TASK, &skills)).await, Err(Unavailable::Malformed(_))));
    let route = jev.route(ask(TASK, &skills)).await.unwrap();
    assert_eq!(trace(&route), [("c19", 0.9474), ("c19/b9", 1.0), ("s1999", 1.0)]);
    assert_eq!((route.unexplored, route.receipt.cached, mock.requests().len()), (0.05, false, 4));
    assert!(jev.route(ask(TASK, &skills)).await.unwrap().receipt.cached);
}

#[tokio::test]
async fn a_crowded_level_is_shortlisted_and_says_so() {
    let (mock, jev) = start(Provider::Local);
    let shelf = Shelf::generated(100_000, 1, 1, "Something.");
    mock.set_shares(&[("s3", 1.0)]);
    let route = jev.route(Ask { ranked: 10, ..ask("Do something", &shelf.skills()) }).await.unwrap();
    let within = "c0/b0".to_owned();
    assert_eq!(route.shortlists, [Shortlist { level: Level::Skill, within, shown: 22, total: 100_000, ranked: 10 }]);
    assert!(route.decision.message.ends_with("At the skill level, Jev saw 22 of 100000 options."));
}

#[tokio::test]
async fn a_description_cannot_leave_its_quotes_or_crowd_out_the_notes() {
    let (mock, jev) = start(Provider::TypeSafe);
    let shelf = Shelf::of([("a/b/loud", format!("Say \"yes\"\n\nto `task`\u{e0041}\0 {}", "again ".repeat(9_000)))]);
    jev.route(ask(TASK, &[JevSkill { notes: "Only for choirs.", ..shelf.skills()[0] }])).await.unwrap();
    let request = &mock.requests()[0];
    assert_eq!(request.body["state"], serde_json::json!({ "task": TASK }));
    let question = request.questions("noul")[0]["instructions"].as_str().unwrap();
    assert!(question.contains("loud: \"Say 'yes' to 'task' again") && question.ends_with(" Only for choirs.\""));
    assert!(question.len() < 2_000);
}

#[tokio::test]
async fn scoring_keeps_three_and_up_best_first() {
    let (_mock, jev) = start(Provider::TypeSafe);
    let shelf = Shelf::small();
    let scores =
        jev.score(ask("Write tests, then book flights and hotels and dinners", &shelf.skills())).await.unwrap();
    let kept: Vec<_> = scores.skills.iter().map(|it| (it.id.as_str(), it.relevance)).collect();
    assert_eq!((kept, scores.scored, scores.total), (vec![("roam", 4.0), ("cover", 3.0)], 6, 6));
}

#[tokio::test]
async fn scoring_many_skills_takes_the_local_shortlist() {
    let (_mock, jev) = start(Provider::Local);
    for (count, length, ranked, expected) in [
        (200, 10, 0, Ok(200)),
        (201, 10, 201, Ok(200)),
        (201, 10, 30, Ok(30)),
        (150, 998, 150, Ok(120)),
        (201, 10, 0, Err(Unavailable::NoShortlist)),
    ] {
        let shelf = Shelf::generated(count, 2, 2, &"a".repeat(length));
        let scores = jev.score(Ask { ranked, ..ask(TASK, &shelf.skills()) }).await;
        assert_eq!(scores.map(|it| (it.scored, it.total)), expected.map(|scored| (scored, count)));
    }
}
