//! Lists, the tree and routes.

use skilltree_library::Caller;
use skilltree_model::{
    Error, Filing, Level, Provider, RouteRequest, RouteStatus, ScopeFilter, SkillQuery, TreeNode, TreeQuery,
};

use crate::support::{AsOwner, Fixture, id, route};

fn ids(node: &TreeNode) -> Vec<&str> {
    node.children().iter().map(|child| child.id.as_str()).collect()
}

#[tokio::test]
async fn a_skill_stands_where_it_says_and_the_owners_move_wins() {
    let it = Fixture::new().await;
    let owner = Caller::owner();
    it.skill("in/declared", "Backs up", "metadata:\n  category: Home Lab\n  branch: NAS");
    it.skill("in/moved", "Tests", "category: build\nbranch: testing");
    it.import("in").await;
    it.library.as_owner().organizer.move_skill(&id("moved"), "Review", Some("My checks")).await.unwrap();
    it.skill("in/moved", "Edited", "category: build\nbranch: testing");
    it.import("in").await;

    let tree = it.library.skills.tree(&owner, &TreeQuery::default()).await.unwrap();
    assert_eq!(ids(&tree), ["review", "home-lab"]);
    let branches: Vec<_> =
        tree.children().iter().map(|it| (it.children()[0].id.as_str(), it.children()[0].name.as_str())).collect();
    assert_eq!(branches, [("review/my-checks", "My checks"), ("home-lab/nas", "NAS")]);
    assert_eq!(it.show("moved").await.summary.filing, Filing::Owner);
}

#[tokio::test]
async fn a_skill_that_nothing_can_place_waits_under_unfiled() {
    let it = Fixture::new().await;
    it.skill("in/zzyzx", "Qwerty uiop", "");
    it.import("in").await;
    let tree = it.library.skills.tree(&Caller::owner(), &TreeQuery::default()).await.unwrap();
    assert_eq!((ids(&tree), tree.children()[0].name.as_str()), (vec!["unfiled"], "Unfiled"));
}

#[tokio::test]
async fn a_large_tree_gives_counts_and_a_long_branch_gives_pages() {
    let it = Fixture::new().await;
    let tree = async |query| it.library.skills.tree(&Caller::owner(), &query).await.unwrap();
    let outline = tree(TreeQuery { max_nodes: Some(30), ..Default::default() }).await;
    let debugging = &outline.children()[0].children()[1];
    assert_eq!((debugging.id.as_str(), debugging.count, &debugging.children), ("build/debugging", Some(3), &None));

    let query = TreeQuery {
        node: Some(debugging.id.clone()),
        max_nodes: Some(2),
        first: vec![id("trace-failing-build")],
        ..Default::default()
    };
    let (first, last) = (tree(query.clone()).await, tree(TreeQuery { offset: 2, ..query }).await);
    assert_eq!(
        (ids(&first), first.next_cursor.as_deref()),
        (vec!["trace-failing-build", "bisect-regression"], Some("2"))
    );
    assert_eq!((ids(&last), last.next_cursor.as_deref()), (vec!["read-stack-trace"], None));
}

#[tokio::test]
async fn a_scope_admits_its_own_skills_and_those_of_both() {
    let it = Fixture::new().await;
    // They must differ, since copies count as one in a route.
    for (scope, how) in [("work", "grinding wheel"), ("personal", "leather strop"), ("both", "wet stone")] {
        it.skill(&format!("in/{scope}"), &format!("Sharpen chisels on a {how}"), &format!("scope: {scope}"));
    }
    it.import("in").await;
    let owner = Caller::owner();
    for (scope, expected) in [(ScopeFilter::Work, ["both", "work"]), (ScopeFilter::Personal, ["both", "personal"])] {
        let listed = it.library.skills.list(&owner, &SkillQuery { scope, ..Default::default() }).await.unwrap().skills;
        assert_eq!(listed.iter().map(|skill| skill.id.as_str()).collect::<Vec<_>>(), expected);
        let routed =
            it.library.routing.route(&owner, &RouteRequest { query: "sharpen chisels".into(), scope }).await.unwrap();
        let mut candidates: Vec<_> = routed.candidates.iter().map(|candidate| candidate.id.as_str()).collect();
        candidates.sort_unstable();
        assert_eq!(candidates, expected);
    }
}

#[tokio::test]
async fn keywords_rank_and_page_the_list() {
    let it = Fixture::new().await;
    let list = async |offset| {
        let query = SkillQuery { words: Some("flaky test".into()), offset, limit: Some(1), ..Default::default() };
        it.library.skills.list(&Caller::owner(), &query).await.unwrap()
    };
    assert_eq!(list(0).await.skills[0].id, id("fix-flaky-test"));
    let total = list(0).await.total;
    assert_eq!((list(total - 1).await.skills.len(), list(total).await.skills.len()), (1, 0));
}

#[tokio::test]
async fn a_route_says_who_decided_and_how() {
    let it = Fixture::new().await;
    let route = route(&it.library, &Caller::owner(), "the nightly build went red after yesterday's merge").await;
    assert_eq!((route.status, route.provider), (RouteStatus::Matched, Provider::Local));
    let path: Vec<_> = route.trace.iter().map(|step| (step.level, step.id.as_str())).collect();
    assert_eq!(
        path,
        [(Level::Category, "build"), (Level::Branch, "build/debugging"), (Level::Skill, "trace-failing-build")]
    );
    assert_eq!((route.selected_skill, route.candidates.len()), (Some(id("trace-failing-build")), 5));
}

#[tokio::test]
async fn a_skill_that_only_a_person_may_start_is_never_routed_to() {
    let it = Fixture::new().await;
    it.skill("in/deploy", "Deploy to production", "disable-model-invocation: true");
    it.import("in").await;
    let route = route(&it.library, &it.agent_in("work"), "deploy to production").await;
    assert_eq!((route.status, route.candidates.len()), (RouteStatus::NoMatch, 0));
    assert_eq!(it.ids().await, ["deploy"]);
}

#[tokio::test]
async fn an_empty_or_endless_task_is_refused() {
    let it = Fixture::new().await;
    let route =
        async |query| it.library.routing.route(&Caller::owner(), &RouteRequest { query, ..Default::default() }).await;
    assert!(matches!(route(" \n".into()).await, Err(Error::Invalid { .. })));
    assert!(matches!(route("é".repeat(32_001)).await, Err(Error::TooLarge { .. })));
    assert!(route("é".repeat(32_000)).await.is_ok());
}
