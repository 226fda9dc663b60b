//! Jev, as a loopback mock, and the keys that the owner saves for it.

use skilltree_jev_mock::{Fault, MockJev, Provider as Mocked};
use skilltree_library::{Caller, ImportOptions, Library};
use skilltree_model::{JevStatus, LabelledTask, Provider, RecommendRequest, RouteStatus, ScopeFilter};

use crate::support::{AsOwner, Fixture, id, route};

const TASK: &str = "plan a trip: build an itinerary";

/// With every setting that points at the mock, but those named.
async fn with_jev(except: &[&str]) -> (Fixture, MockJev) {
    let jev = MockJev::start(Mocked::TypeSafe).unwrap();
    let variables = jev.variables().into_iter().filter(|(name, _)| !except.contains(name));
    let variables = variables.map(|(name, value)| (name.to_owned(), value.into())).collect();
    jev.set_shares(&[("life", 0.95), ("travel", 0.95), ("life/travel", 0.95)]);
    jev.set_fit(0.9);
    (Fixture::with(|config| config.jev = Some(variables)).await, jev)
}

fn sent(jev: &MockJev) -> String {
    jev.requests().iter().map(|request| request.body.to_string()).collect()
}

#[tokio::test]
async fn jev_decides_and_is_asked_again_only_after_a_change() {
    let (it, jev) = with_jev(&[]).await;
    let owner = Caller::owner();
    let first = route(&it.library, &owner, TASK).await;
    assert_eq!(
        (first.provider, first.jev.status, &first.selected_skill),
        (Provider::Jev, JevStatus::Ok, &Some(id("plan-trip")))
    );
    assert!(first.jev.model.is_some() && first.words.is_empty() && !first.jev.cached);
    assert!(route(&it.library, &owner, TASK).await.jev.cached);

    it.library.as_owner().tuning.set_routing_notes(&id("copy-edit"), "For essays").await.unwrap();
    jev.set_fit(0.1);
    assert_eq!(route(&it.library, &owner, TASK).await.status, RouteStatus::NoMatch);
}

#[tokio::test]
async fn each_failure_gives_its_reason_beside_the_whole_local_result() {
    let local = route(&Fixture::new().await.library, &Caller::owner(), TASK).await;
    let faults = [
        (Fault::Status(401), "key was refused"),
        (Fault::RateLimited { retry_after_seconds: 60 }, "rate limit"),
        (Fault::NotJson, "malformed"),
        (Fault::MissingAnswer, "malformed"),
    ];
    for (fault, reason) in faults {
        let (it, jev) = with_jev(&[]).await;
        jev.fail_always(fault);
        let routed = route(&it.library, &Caller::owner(), TASK).await;
        assert_eq!((routed.provider, routed.jev.status), (Provider::Local, JevStatus::Unavailable));
        assert!(routed.jev.reason.as_ref().unwrap().contains(reason), "{:?}", routed.jev);
        assert_eq!((routed.trace, routed.candidates), (local.trace.clone(), local.candidates.clone()));
    }
}

#[tokio::test]
async fn each_caller_has_ten_requests_a_minute() {
    let (it, _jev) = with_jev(&[]).await;
    let mut providers = Vec::new();
    for number in 0..11 {
        providers.push(route(&it.library, &it.agent_in("busy"), &format!("{TASK} {number}")).await.provider);
    }
    assert_eq!(providers, [[Provider::Jev; 10].as_slice(), &[Provider::Local]].concat());
    assert_eq!(route(&it.library, &it.agent_in("idle"), TASK).await.provider, Provider::Jev);
}

#[tokio::test]
async fn only_descriptions_that_the_caller_may_see_are_sent() {
    let (it, jev) = with_jev(&[]).await;
    it.library.as_owner().examples.set_examples(true).await.unwrap();
    it.skill("shop/secret-trips", "Plan a trip for the takeover", "category: life\nbranch: travel");
    it.import_with("shop", ImportOptions { project: Some(it.path("shop")), ..Default::default() }).await;
    let outsider = it.agent_in("elsewhere");
    route(&it.library, &outsider, TASK).await;
    it.library
        .routing
        .recommend(&outsider, &RecommendRequest { task: TASK.into(), ..Default::default() })
        .await
        .unwrap();

    let instructions = it.show("plan-trip").await.instructions;
    let body_line = instructions.lines().rfind(|line| line.len() > 60).unwrap();
    assert!(sent(&jev).contains("plan-trip") && !sent(&jev).contains(&body_line[10..50]));
    assert!(!sent(&jev).contains("secret-trips") && !sent(&jev).contains("takeover"));
}

#[tokio::test]
async fn recommendations_are_rated_and_a_shortlist_is_owned_up_to() {
    let (it, jev) = with_jev(&[]).await;
    for number in 0..210 {
        it.skill(&format!("in/trip-{number}"), TASK, "");
    }
    it.import("in").await;
    let recommend = async |task: &str| {
        it.library
            .routing
            .recommend(&Caller::owner(), &RecommendRequest { task: task.into(), ..Default::default() })
            .await
            .unwrap()
    };
    let rated = recommend(TASK).await;
    assert_eq!((rated.method, rated.considered, rated.total, rated.skills.len()), (Provider::Jev, 200, 210, 5));
    assert!(rated.message.contains("200 of 210") && rated.skills.iter().all(|skill| skill.relevance >= Some(3.0)));

    jev.fail_always(Fault::Status(401));
    let fallback = recommend("build a trip itinerary").await;
    assert!(fallback.method == Provider::Local && fallback.fallback_reason.unwrap().contains("401"));
}

#[tokio::test]
async fn the_owners_example_outranks_jev_and_an_evaluation_asks_it_only_when_told() {
    let (it, jev) = with_jev(&[]).await;
    let owner = Caller::owner();
    it.library.as_owner().tuning.add_example_task(&id("copy-edit"), "tidy this up").await.unwrap();
    let taught = route(&it.library, &owner, "tidy this up").await;
    assert_eq!((taught.selected_skill, taught.jev.status), (Some(id("copy-edit")), JevStatus::Skipped));

    let tasks = vec![LabelledTask { set: String::new(), query: TASK.into(), expected: vec!["plan-trip".into()] }];
    let evaluate = async |with_jev| {
        it.library.as_owner().tuning.evaluate(tasks.clone(), ScopeFilter::All, with_jev, &|_| {}).await
    };
    assert_eq!(evaluate(false).await.unwrap().overall.hit_at_1, Some(1.0));
    assert_eq!(sent(&jev), "");
    jev.fail_next([Fault::Status(401)]);
    assert!(evaluate(true).await.is_err());
    assert_eq!(evaluate(true).await.unwrap().method, "Jev");
}

#[tokio::test]
async fn a_saved_key_is_encrypted_works_in_every_process_and_outlasts_signing_out() {
    let (it, jev) = with_jev(&["TYPESAFE_API_KEY", "JEV_PROVIDER"]).await;
    let (owner, other) = (Caller::owner(), it.open().await);
    let key = jev.variables()["TYPESAFE_API_KEY"].clone();
    assert_eq!(route(&other, &owner, TASK).await.jev.reason.as_deref(), Some("no key is set"));

    it.library.as_owner().providers.save_provider("typesafe", key.clone().into()).await.unwrap();
    it.library.as_owner().access.sign_out_everywhere().await.unwrap();
    assert_eq!(route(&other, &owner, TASK).await.provider, Provider::Jev);
    assert!(!format!("{:?}", it.library.as_owner().providers.jev_setup().await).contains(&key));
    it.library.close().await;
    other.close().await;
    assert!(!it.data_folder_contains(&key));

    let elsewhere = skilltree_library::Config { secret_key: Some("0".repeat(64).into()), ..it.config.clone() };
    let reason = route(&Library::open(&elsewhere).await.unwrap(), &owner, TASK).await.jev.reason.unwrap();
    assert!(reason.contains("cannot be decrypted"), "{reason}");

    let library = it.open().await;
    library.as_owner().providers.forget_provider().await.unwrap();
    assert_eq!(route(&library, &owner, TASK).await.provider, Provider::Local);
}

#[tokio::test]
async fn the_settings_show_the_latest_failure_of_a_route_or_a_test() {
    let (it, jev) = with_jev(&[]).await;
    let providers = it.library.owner(&Caller::owner()).unwrap().providers;
    let failure = async || providers.jev_setup().await.unwrap().failure;
    assert_eq!(failure().await, None);
    assert!(providers.jev_setup().await.unwrap().from_environment.contains(&"TYPESAFE_API_KEY".to_owned()));

    jev.fail_next([Fault::Status(401)]);
    route(&it.open().await, &it.agent_in("work"), TASK).await;
    assert!(failure().await.unwrap().contains("key was refused"));

    providers.test_provider().await.unwrap();
    assert_eq!(failure().await, None);
    jev.fail_next([Fault::Status(402)]);
    assert!(providers.test_provider().await.is_err());
    assert!(failure().await.unwrap().contains("no credit"));
}

#[tokio::test]
async fn a_route_says_nothing_of_jev_to_someone_who_never_set_it_up() {
    let (it, _jev) = with_jev(&["TYPESAFE_API_KEY", "JEV_PROVIDER"]).await;
    let remarks = route(&it.library, &Caller::owner(), TASK).await.remarks();
    assert!(!remarks.concat().contains("Jev"), "{remarks:?}");
}
