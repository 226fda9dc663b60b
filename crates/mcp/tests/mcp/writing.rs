//! The tools that write, and who is offered them.

use serde_json::json;
use skilltree_library::Caller;
use skilltree_model::{Permission, Profile, Saving, ScopeFilter};

use crate::Agent;

fn profile(permissions: &[Permission]) -> Profile {
    Profile {
        scope: Some(ScopeFilter::All),
        permissions: permissions.to_vec(),
        ..Profile::named("agent".parse().unwrap())
    }
}

#[tokio::test]
async fn a_write_tool_is_listed_only_while_the_profile_allows_it() {
    let agent = Agent::connect_as(Some(profile(&[]))).await;
    let reading = agent.client.list_all_tools().await.unwrap().len();
    let cases: [(&[Permission], &[&str]); 5] = [
        (&[Permission::Create], &["publish_skill"]),
        (&[Permission::Update], &["publish_skill", "restore_skill"]),
        (&[Permission::Archive], &["archive_skill"]),
        (&[Permission::Propose], &["propose_skill_update", "list_skill_proposals", "withdraw_proposal"]),
        (&[], &[]),
    ];
    for (permissions, expected) in cases {
        agent
            .library
            .owner(&Caller::owner())
            .unwrap()
            .access
            .save_profile(profile(permissions), Saving::Existing)
            .await
            .unwrap();
        let tools = agent.client.list_all_tools().await.unwrap();
        assert_eq!(tools[reading..].iter().map(|tool| &*tool.name).collect::<Vec<_>>(), expected);
    }
    let unlisted = agent.try_call("archive_skill", json!({ "id": "plan-trip", "expectedRevision": "0000" })).await;
    assert_eq!(unlisted.unwrap_err()["error"], "this connection's profile may not archive skills");
}

#[tokio::test]
async fn an_agent_creates_updates_restores_proposes_and_archives() {
    let agent = Agent::connect_as(Some(profile(Permission::ALL))).await;
    let tools = agent.client.list_all_tools().await.unwrap();
    insta::assert_json_snapshot!(tools[tools.len() - 6..]);
    let files = json!([
        { "path": "SKILL.md", "content": "---\nname: bonsai\ndescription: Prune a bonsai\n---\nPrune.\n" },
        { "path": "shape.bin", "content": "AP8=", "encoding": "base64", "executable": true },
    ]);
    let first =
        agent.call("publish_skill", json!({ "expectedRevision": "new", "files": files })).await["revision"].take();
    let long = json!([{ "path": "long.md", "content": "A line.\n".repeat(9_000) }]).to_string();
    let update =
        json!({ "id": "bonsai", "expectedRevision": first, "files": long, "remove": ["shape.bin"], "message": "More" });
    let second = agent.call("publish_skill", update.clone()).await["revision"].take();
    assert_eq!(agent.try_call("publish_skill", update.clone()).await.unwrap_err()["currentRevision"], second);

    let old = agent.call("get_skill_file", json!({ "id": "bonsai", "revision": first, "path": "shape.bin" })).await;
    assert_eq!((&old["content"], &old["executable"]), (&json!("AP8="), &json!(true)));
    let diff = agent.call("diff_skill", json!({ "id": "bonsai" })).await;
    assert!(diff["files"][0]["notes"][0].as_str().unwrap().contains("too long"), "{diff}");
    agent.call("restore_skill", json!({ "id": "bonsai", "revision": first, "expectedRevision": second })).await;
    assert_eq!(agent.call("get_skill_history", json!({ "id": "bonsai" })).await["entries"][1]["message"], "More");

    let proposal = agent.call("propose_skill_update", update).await;
    assert_eq!(agent.call("list_skill_proposals", json!({})).await["proposals"][0]["id"], proposal["id"]);
    agent.call("archive_skill", json!({ "id": "bonsai", "expectedRevision": first })).await;
    assert!(agent.try_call("get_skill", json!({ "id": "bonsai" })).await.is_err());
}

#[tokio::test]
async fn a_resource_outside_the_grant_is_like_one_that_does_not_exist() {
    let skills = vec!["plan-trip".parse().unwrap()];
    let agent = Agent::connect_as(Some(Profile { scope: None, skills, ..profile(&[]) })).await;
    let read = async |uri: &str| {
        format!("{:?}", agent.client.read_resource(rmcp::model::ReadResourceRequestParams::new(uri)).await)
    };
    let catalog = read("skill-tree://catalog").await;
    assert!(catalog.contains("plan-trip") && !catalog.contains("copy-edit"), "{catalog}");
    let hidden = read("skill-tree://skills/copy-edit").await;
    assert_eq!(hidden.replace("copy-edit", "nothing"), read("skill-tree://skills/nothing").await);
}
