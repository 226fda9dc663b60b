use futures_util::future::join_all;
use skilltree_router::jev::{JevProvider, Unavailable};

use super::*;

#[tokio::test]
async fn the_longest_tasks_in_any_script_fit_every_provider() {
    for provider in Provider::ALL {
        for filler in ["word ", "字", "🦀", "\u{1}\"\\"] {
            let (mock, jev) = start(provider);
            mock.set_shares(&[("c0", 1.0), ("b0", 1.0), ("s0", 1.0)]);
            let shelf = Shelf::generated(1_200, 2, 2, &filler.repeat(400));
            let task = format!("Start {} finish", filler.chars().cycle().take(31_987).collect::<String>());
            let route = jev.route(ask(&task, &shelf.skills())).await.unwrap();
            assert_eq!(mock.requests().len(), 1, "{provider:?} {filler:?}");
            assert_eq!(route.receipt.task_shortened, filler != "word " || provider == Provider::Local);
            let sent = mock.requests()[0].body["state"]["task"].as_str().unwrap().to_owned();
            assert!(sent.starts_with("Start ") && sent.ends_with(" finish"));
            assert_eq!(jev.score(Ask { ranked: 60, ..ask(&task, &shelf.skills()) }).await.unwrap().scored, 60);
        }
    }
}

#[tokio::test]
async fn a_wide_tree_with_long_names_fits_every_provider() {
    let name = |n: usize| format!("{}{n}", "類".repeat(60));
    let shelf = Shelf::of((0..3_000).map(|n| (format!("{}/{}/s{n}", name(n % 300), name(n / 300)), "Something.")));
    for provider in Provider::ALL {
        let (_mock, jev) = start(provider);
        let route = jev.route(ask(TASK, &shelf.skills())).await.unwrap();
        assert_eq!(route.shortlists[0].total, 300);
    }
}

#[tokio::test]
async fn each_local_model_gets_no_more_tokens_than_it_takes() {
    let description =
        "Use when the task is to find, explain and mend a fault of this kind in a running system. ".repeat(4);
    let long_task = "word ".repeat(6_000);
    for model in ["nimble", "tev1:latest"] {
        for (skills, forks, task) in [(24, 1, TASK), (400, 6, TASK), (400, 1, &long_task)] {
            let (mock, jev) = start_with(Provider::Local, |settings| settings.model = model.into());
            mock.set_shares(&[("c0", 1.0), ("b0", 1.0), ("s0", 1.0)]);
            let shelf = Shelf::generated(skills, forks, forks, &description);
            assert_eq!(jev.route(ask(task, &shelf.skills())).await.unwrap().candidates[0].id.as_str(), "s0");
            assert_eq!(jev.score(Ask { ranked: 24, ..ask(task, &shelf.skills()) }).await.unwrap().scored, 24);
        }
    }
    let (_mock, jev) = start_with(Provider::Local, |settings| settings.provider = JevProvider::Vercel);
    let refusal = jev.score(ask(TASK, &Shelf::generated(60, 1, 1, &description).skills())).await;
    assert!(refusal.unwrap_err().to_string().contains("too many tokens"));
}

#[tokio::test]
async fn the_mock_refuses_what_its_provider_would() {
    let (_mock, jev) = start_with(Provider::Local, |settings| settings.provider = JevProvider::TypeSafe);
    let refusal = jev.route(ask(TASK, &Shelf::generated(25, 1, 1, "Something.").skills())).await;
    assert!(matches!(refusal, Err(Unavailable::Refused { status: 400, .. })));

    let (_mock, jev) = start_with(Provider::Vercel, |settings| settings.provider = JevProvider::TypeSafe);
    let refusal = jev.score(ask(TASK, &Shelf::generated(200, 1, 1, &"word ".repeat(100)).skills())).await;
    assert!(refusal.unwrap_err().to_string().contains("too many tokens"));
}

#[tokio::test]
async fn the_cache_serves_only_the_same_request_in_the_same_epoch() {
    let (mock, jev) = start(Provider::TypeSafe);
    let shelf = Shelf::small();
    let skills = shelf.skills();
    let first = ask(TASK, &skills);
    for (ask, cached) in [
        (first, false),
        (Ask { caller: "another", ..first }, true),
        (Ask { task: "Plan dinners", ..first }, false),
        (Ask { epoch: 2, ..first }, false),
        (first, false),
        (Ask { skills: &skills[1..], ..first }, false),
    ] {
        let before = mock.requests().len();
        assert_eq!(jev.route(ask).await.unwrap().receipt.cached, cached);
        assert_eq!(mock.requests().len() == before, cached);
    }
    assert!(!mock.requests().last().unwrap().body.to_string().contains("mend"));
}

#[tokio::test]
async fn each_caller_has_ten_uncached_requests_a_minute() {
    let (mock, jev) = start(Provider::TypeSafe);
    let shelf = Shelf::small();
    let skills = shelf.skills();
    for number in 0..10 {
        jev.route(ask(&format!("Task {number}"), &skills)).await.unwrap();
    }
    assert!(matches!(jev.score(ask(TASK, &skills)).await, Err(Unavailable::OverQuota { per_minute: 10, .. })));
    assert!(jev.route(ask("Task 0", &skills)).await.unwrap().receipt.cached);
    assert_eq!(mock.requests().len(), 10);
    assert!(jev.route(Ask { caller: "another", ..ask(TASK, &skills) }).await.is_ok());
}

#[tokio::test]
async fn two_calls_run_at_once() {
    let (mock, jev) = start(Provider::TypeSafe);
    let shelf = Shelf::small();
    let skills = shelf.skills();
    mock.hold(true);
    let routes = join_all(["one", "two", "three", "four", "five"].map(|task| jev.route(ask(task, &skills))));
    let (routes, ()) = tokio::join!(routes, async {
        mock.received(2).await;
        mock.hold(false);
    });
    assert!(routes.iter().all(Result::is_ok));
    assert_eq!(mock.most_at_once(), 2);
}
