//! What a skill's own files say about the tasks that should reach it.

use skilltree_library::Caller;
use skilltree_model::Draft;

use crate::support::{Fixture, route};
use crate::writing::{draft, file};

async fn is_offered(it: &Fixture, task: &str, id: &str) -> bool {
    route(&it.library, &Caller::owner(), task).await.candidates.iter().any(|candidate| candidate.id.as_str() == id)
}

#[tokio::test]
async fn a_skill_that_codex_may_not_start_is_not_routed_to_however_it_arrives() {
    let it = Fixture::new().await;
    let (settings, task) = ("agents/openai.yaml", "reseed the staging database");
    let policy = |allows: bool| format!("policy:\n  allow_implicit_invocation: {allows}\n");
    it.skill("in/bake", "Bake bread", "");
    it.skill("in/wipe", "Wipe and reseed the staging database", "");
    it.write(&format!("in/wipe/{settings}"), policy(false));
    it.import("in").await;
    assert!(!is_offered(&it, task, "wipe").await);

    let edit = draft("wipe", Some(&it.show("wipe").await.summary.revision), task);
    let edited = it.publish(edit).await.revision;
    assert!(!is_offered(&it, task, "wipe").await);

    let mut allowing: Draft = draft("wipe", Some(&edited), task);
    allowing.files.push(file(settings, &policy(true)));
    it.publish(allowing).await;
    assert!(is_offered(&it, task, "wipe").await);
}

#[tokio::test]
async fn trigger_phrases_find_a_skill_in_any_script() {
    let it = Fixture::new().await;
    it.skill("in/bake", "Bake bread", "");
    it.write(
        "in/deck/SKILL.md",
        "---\ndescription: Build slides\ntriggers:\n  - 做幻灯片\nmetadata:\n  keywords: презентация\n---\n",
    );
    it.import("in").await;
    for task in ["帮我做幻灯片", "нужна презентация"] {
        assert!(is_offered(&it, task, "deck").await, "{task}");
    }
}
