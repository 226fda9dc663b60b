//! Floors under the router's accuracy, on model-written and model-labelled tasks for the example skills.
//!
//! Nothing is fitted on these tasks. Each floor is a few tasks below today's count, since processors round differently.

use skilltree_model::{LabelledTask, Route, RouteStatus};

use crate::support::{AsOwner, Fixture, model_cache, route};

#[derive(Debug, Default)]
struct Counts {
    tasks: usize,
    first: usize,
    among_five: usize,
    matched: usize,
    matched_wrongly: usize,
    hook_spoke: usize,
    hook_named_it: usize,
}

async fn count(it: &Fixture, set: &str) -> Counts {
    let tasks = include_str!("accuracy.jsonl").lines().map(|line| serde_json::from_str::<LabelledTask>(line).unwrap());
    let (agent, mut counts) = (it.agent_in("work"), Counts::default());
    for task in tasks.filter(|task| task.set.starts_with(set)) {
        let Route { candidates, status, .. } = route(&it.library, &agent, &task.query).await;
        let suggested = it.library.routing.suggestions(&agent, &task.query).await.unwrap();
        let [place, place_in_hook] = [&candidates, &suggested]
            .map(|skills| skills.iter().position(|it| task.expected.contains(&it.id.to_string())));
        counts.tasks += 1;
        counts.first += usize::from(place == Some(0));
        counts.among_five += usize::from(place.is_some());
        counts.matched += usize::from(status == RouteStatus::Matched);
        counts.matched_wrongly += usize::from(status == RouteStatus::Matched && place != Some(0));
        counts.hook_spoke += usize::from(!suggested.is_empty());
        counts.hook_named_it += usize::from(place_in_hook.is_some());
    }
    println!("{set}: {counts:?}");
    counts
}

#[tokio::test]
async fn the_router_and_the_hook_are_as_accurate_as_they_were() {
    let it = Fixture::with(|config| config.model = model_cache()).await;
    it.library.as_owner().embedding.embed(&|_| {}).await.unwrap();
    let [tasks, no_fit, small] = [count(&it, "tasks").await, count(&it, "no-fit").await, count(&it, "small").await];

    assert_eq!([tasks.tasks, no_fit.tasks, small.tasks], [72, 16, 24]);
    assert!(tasks.first >= 60 && tasks.among_five >= 70);
    assert!(tasks.matched >= 49 && tasks.matched_wrongly <= 3);
    assert!(tasks.hook_named_it >= 62);
    assert!(no_fit.matched <= 1 && no_fit.hook_spoke <= 2);
    assert!(small.hook_spoke <= 2);
}
