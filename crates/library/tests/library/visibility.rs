//! A skill that a caller may not see looks exactly like one that does not exist.

use skilltree_library::{Caller, ImportOptions, Library};
use skilltree_model::{AgentReport, Error, Outcome, SkillQuery, TreeQuery};

use crate::support::{AsOwner, Fixture, id, route};

/// What each way of reading says about the skill `ledger`.
async fn glimpses(library: &Library, caller: &Caller) -> Vec<String> {
    let ledger = "ledger".parse().unwrap();
    let search = SkillQuery { words: Some("ledger".into()), ..Default::default() };
    let branch = TreeQuery { node: Some("accounts".into()), ..Default::default() };
    let report = AgentReport { skill: id("ledger"), outcome: Outcome::Started, summary: "x".into(), agent: "x".into() };
    let routed = route(library, caller, "reconcile the ledger").await;
    vec![
        format!("{:?}", library.skills.list(caller, &SkillQuery::default()).await),
        format!("{:?}", library.skills.list(caller, &search).await),
        format!("{:?}", library.skills.tree(caller, &TreeQuery::default()).await),
        format!("{:?}", library.skills.tree(caller, &branch).await),
        format!("{:?}", library.skills.show(caller, &ledger).await),
        format!("{:?}", library.skills.hand_off(caller, &ledger).await),
        format!("{:?}", library.skills.read_file(caller, &ledger, &"SKILL.md".parse().unwrap(), 0..10).await),
        format!("{:?}", library.activity.report(caller, report).await),
        format!("{:?}", (routed.candidates, routed.trace, routed.words, routed.none_fits)),
    ]
}

#[tokio::test]
async fn a_projects_skill_exists_only_in_that_project() {
    let it = Fixture::new().await;
    it.skill("global/notes", "Reconcile meeting notes", "category: content\nbranch: writing");
    it.import("global").await;
    let key = it.library.reader_key().await;
    let over_http = it.library.authentication.authenticate(&key.key).await.unwrap().unwrap();
    let outsiders = [it.agent_in("elsewhere"), it.agent_in("shop-2"), it.agent_in(""), over_http];
    let insiders = [it.agent_in("shop"), it.agent_in("shop/src/deep"), Caller::owner()];
    let before = glimpses(&it.library, &outsiders[0]).await;

    it.skill("shop/skills/ledger", "Reconcile the ledger", "category: accounts");
    it.import_with("shop", ImportOptions { project: Some(it.path("shop")), ..Default::default() }).await;

    for outsider in &outsiders {
        assert_eq!(glimpses(&it.library, outsider).await, before, "{outsider:?}");
    }
    for insider in &insiders {
        let seen = glimpses(&it.library, insider).await;
        assert!(
            seen.iter().zip(&before).all(|(now, then)| now != then && !now.starts_with("Err")),
            "{insider:?}: {seen:?}"
        );
    }
}

#[tokio::test]
async fn an_archived_skill_is_the_owners_alone() {
    let it = Fixture::new().await;
    it.library.as_owner().examples.set_examples(false).await.unwrap();
    let wanted = "plan-trip".parse().unwrap();
    assert!(it.library.skills.show(&Caller::owner(), &wanted).await.is_ok());
    assert!(matches!(it.library.skills.hand_off(&it.agent_in("work"), &wanted).await, Err(Error::NotFound { .. })));
}

#[tokio::test]
async fn a_revision_is_no_way_to_another_skill() {
    let it = Fixture::new().await;
    let other = it.show("plan-trip").await.summary.revision;
    let result = it.library.skills.show(&it.agent_in("work"), &format!("copy-edit@{other}").parse().unwrap()).await;
    assert!(matches!(result, Err(Error::NotFound { .. })));
}

#[tokio::test]
async fn an_agent_learns_no_path() {
    let it = Fixture::new().await;
    it.skill("in/mine", "My own", "");
    it.import("in").await;
    let (library, agent) = (&it.library, &it.agent_in("work"));
    assert_eq!(library.skills.show(agent, &id("mine").into()).await.unwrap().origin, None);
}
