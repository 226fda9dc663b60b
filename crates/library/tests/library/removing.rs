//! Removing skills for good.

use serde_json::json;
use skilltree_library::Caller;
use skilltree_model::workflow::{Save, Workflow};
use skilltree_model::{ActivityQuery, Permission, SkillQuery};

use crate::support::{AsOwner, Fixture, id, listed, route};
use crate::writing::{draft, profile};

#[tokio::test]
async fn a_skill_goes_with_all_that_refers_to_it_and_every_process_knows() {
    let (it, me) = (Fixture::new().await, &Caller::owner());
    let first = it.publish(draft("bonsai", None, "Prune the juniper")).await.revision;
    let second = it.publish(draft("bonsai", Some(&first), "Wire the juniper")).await.revision;
    it.publish(draft("compost", None, "Turn the heap")).await;
    let (owner, bonsai, other) = (it.library.as_owner(), id("bonsai"), it.open().await);
    let agent = it.agent_of(profile("gardener", &["bonsai"], &[Permission::Propose])).await;
    it.library.revisions.propose(&agent, draft("bonsai", Some(&second), "Repot the juniper")).await.unwrap();
    owner.tuning.add_example_task(&bonsai, "shape a small tree").await.unwrap();
    owner.triggers.add_trigger_test(&bonsai, "wire a juniper", true).await.unwrap();
    owner.health.keep_both(&[bonsai.clone(), id("compost")], true).await.unwrap();
    owner.health.whole_survey(&|_| {}).await.unwrap();
    let nodes = json!([{ "id": "a", "skill": "bonsai", "tool": "claude" }]);
    let file = json!({ "version": 1, "name": "tend", "description": "Tend", "nodes": nodes, "edges": [] });
    let save = Save { workflow: Workflow::parse(&file.to_string()).unwrap(), ..Save::default() };
    owner.designer.save_workflow(save).await.unwrap();
    it.library.workflows.start_run(me, &id("tend"), "", None).await.unwrap();
    assert_eq!(route(&other, me, "wire the juniper").await.selected_skill, Some(bonsai.clone()));

    let [removal] = owner.organizer.remove_skills(&[id("bonsai")], false).await.unwrap().try_into().unwrap();

    assert_eq!((removal.revisions, removal.workflows, removal.profiles.len()), (2, vec![id("tend")], 1));
    assert!(!listed(&other, me).await.contains(&"bonsai".to_owned()));
    assert!(route(&other, me, "wire the juniper").await.candidates.iter().all(|candidate| candidate.id != bonsai));
    let files = sqlx::query_scalar::<_, Vec<u8>>("SELECT bytes FROM chunks").fetch_all(&mut it.connect().await).await;
    assert!(files.unwrap().iter().all(|bytes| !String::from_utf8_lossy(bytes).contains("juniper")));
    owner.organizer.remove_skills(&[id("tend")], false).await.unwrap();
    assert_eq!(it.library.workflows.runs(me, &Default::default()).await.unwrap().runs, []);
    assert_eq!(it.show("compost").await.files.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_removal_during_a_survey_does_not_fail_it() {
    let it = Fixture::new().await;
    it.publish(draft("bonsai", None, "Prune the juniper")).await;
    it.publish(draft("compost", None, "Turn the heap")).await;
    let (other, once) = (it.open().await.as_owner(), std::sync::Once::new());
    let remove = || {
        let removal = async { other.organizer.remove_skills(&[id("bonsai")], false).await.unwrap() };
        tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(removal));
    };

    let survey = it.library.as_owner().health.whole_survey(&|_| once.call_once(remove)).await.unwrap();

    let has = |name| survey.checks().any(|check| check.id == Some(id(name)));
    assert!(has("compost") && !has("bonsai"));
}

#[tokio::test]
async fn the_next_skill_inherits_nothing_from_a_removed_one() {
    let (it, me) = (Fixture::new().await, &Caller::owner());
    it.publish(draft("bonsai", None, "Prune the juniper")).await;
    let agent = it.agent_of(profile("gardener", &["bonsai"], &[])).await;
    it.library.as_owner().organizer.remove_skills(&[id("bonsai")], false).await.unwrap();

    it.publish(draft("bonsai", None, "Something private")).await;
    it.library.as_owner().organizer.remove_skills(&[id("bonsai")], false).await.unwrap();
    it.skill("skills/divorce", "Something else that is private", "");
    it.open().await.as_host().imports.import(&[it.path("skills")], &Default::default(), &|_| {}).await.unwrap();

    assert_eq!(listed(&it.library, &agent).await, [""; 0]);
    assert_eq!(it.library.skills.list(me, &SkillQuery::default()).await.unwrap().skills[0].id, id("divorce"));
    let query = ActivityQuery { skill: Some(id("divorce")), ..ActivityQuery::default() };
    assert_eq!(it.library.activity.activity(me, &query).await.unwrap().events, []);
}
