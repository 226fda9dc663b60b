use skilltree_jev_mock::{Fault, KEY};
use skilltree_router::jev::Unavailable;

use super::*;

#[tokio::test]
async fn each_failure_gives_its_reason_and_only_passing_ones_are_retried() {
    let shelf = Shelf::small();
    let skills = shelf.skills();
    for (fault, attempts, expected) in [
        (Fault::Status(400), 1, "400: the request was not accepted"),
        (Fault::TooManyTokens, 1, "too many tokens"),
        (Fault::Status(401), 1, "the key was refused"),
        (Fault::Status(402), 1, "no credit"),
        (Fault::Status(403), 1, "the key was refused"),
        (Fault::NeedsCard, 1, "payment card"),
        (Fault::Status(404), 1, "no such address or model"),
        (Fault::Status(413), 1, "too large"),
        (Fault::Status(415), 1, "415"),
        (Fault::Status(422), 1, "422"),
        (Fault::Redirect, 1, "never followed"),
        (Fault::Status(408), 3, "408"),
        (Fault::Status(429), 3, "rate limit"),
        (Fault::RateLimited { retry_after_seconds: 3_600 }, 1, "rate limit"),
        (Fault::Status(500), 3, "failing"),
        (Fault::Status(529), 3, "overloaded"),
        (Fault::Disconnect, 3, "connection to Jev failed"),
        (Fault::NotJson, 1, "not JSON"),
        (Fault::Oversized, 1, "malformed: it is too large"),
        (Fault::MissingAnswer, 1, "not answered"),
        (Fault::EmptyProbabilities, 1, "no probabilities"),
        (Fault::MissingOption, 1, "an option is missing"),
        (Fault::ExtraOption, 1, "not offered"),
        (Fault::WrongSum, 1, "do not sum to 1"),
        (Fault::OutOfRange, 1, "out of range"),
    ] {
        for provider in Provider::ALL {
            let (mock, jev) = start(provider);
            mock.fail_always(fault);
            let (route, scores) = (jev.route(ask(TASK, &skills)).await, jev.score(ask(TASK, &skills)).await);
            for reason in [route.unwrap_err(), scores.unwrap_err()] {
                let text = format!("{reason} {reason:?}");
                assert!(text.contains(expected) && !text.contains(KEY) && !text.contains(TASK), "{fault:?}: {text}");
            }
            assert_eq!(mock.requests().len(), 2 * attempts, "{fault:?}");
            mock.fail_always(None);
            assert!(!jev.route(ask(TASK, &skills)).await.unwrap().receipt.cached, "{fault:?} was cached");
        }
    }
}

#[tokio::test]
async fn a_retry_can_succeed_and_obeys_the_providers_wait() {
    // The client's own backoff would overrun the deadline.
    let (mock, jev) = start_with(Provider::TypeSafe, |settings| settings.backoff = Duration::from_secs(3_600));
    mock.fail_next([Fault::RateLimited { retry_after_seconds: 0 }; 2]);
    assert!(jev.route(ask(TASK, &Shelf::small().skills())).await.is_ok());
    assert_eq!(mock.requests().len(), 3);
}

#[tokio::test]
async fn a_silent_provider_meets_the_deadline() {
    let (mock, jev) = start_with(Provider::TypeSafe, |settings| settings.deadline = Duration::from_millis(20));
    mock.hold(true);
    assert_eq!(jev.route(ask(TASK, &Shelf::small().skills())).await, Err(Unavailable::Deadline));
    assert_eq!(jev.score(ask(TASK, &Shelf::small().skills())).await, Err(Unavailable::Deadline));
}

#[tokio::test]
async fn a_choice_needs_probabilities_but_a_score_does_not() {
    let (mock, jev) = start(Provider::OpenRouter);
    mock.fail_always(Fault::NoProbabilities);
    let shelf = Shelf::small();
    assert_eq!(jev.route(ask(TASK, &shelf.skills())).await, Err(Unavailable::Malformed("it has no probabilities")));
    assert_eq!(jev.score(ask(TASK, &shelf.skills())).await.unwrap().skills.len(), 1);
}

#[tokio::test]
async fn one_failed_batch_fails_the_whole_scoring() {
    let (mock, jev) = start(Provider::Local);
    mock.fail_next([None, Some(Fault::MissingAnswer)]);
    let scores = jev.score(ask(TASK, &Shelf::generated(200, 2, 2, TASK).skills())).await;
    assert_eq!(scores, Err(Unavailable::Malformed("a question was not answered")));
}

#[tokio::test]
async fn a_key_echoed_as_the_model_is_not_passed_on() {
    let (mock, jev) = start(Provider::TypeSafe);
    mock.fail_always(Fault::KeyAsModel);
    assert_eq!(jev.route(ask(TASK, &Shelf::small().skills())).await.unwrap().receipt.model, "unknown");
}
