//! The contract of each tool and resource.

use rmcp::model::ReadResourceRequestParams;
use serde_json::{Value, json};

use crate::Agent;

#[tokio::test]
async fn the_tools_are_as_documented_and_small() {
    let agent = Agent::connect().await;
    let tools = agent.client.list_all_tools().await.unwrap();
    insta::assert_json_snapshot!(tools);
    let instructions = agent.client.peer_info().unwrap().instructions.clone().unwrap();
    assert!(serde_json::to_string(&tools).unwrap().len() + instructions.len() <= 6_000);

    let names: Vec<&str> = tools.iter().map(|tool| &*tool.name).collect();
    assert_eq!(names, skilltree_model::READING_TOOLS, "`connect` permits these, and no others");

    let opening = instructions.split("\n\n").next().unwrap();
    assert!(opening.len() <= 250 && opening.starts_with("Before you start any task, call route_query"), "{opening}");
    for tool in tools {
        let name: &'static str = tool.name.into_owned().leak();
        // Listed means callable: an unknown tool would be a protocol error, and panic here.
        assert!(agent.try_call(name, json!({})).await.unwrap_or_else(|error| error).is_object());
    }
}

#[tokio::test]
async fn an_agent_routes_loads_and_reports() {
    let agent = Agent::connect().await;
    let route = agent
        .call("route_query", json!({ "query": "write the release notes for v2", "scope": null, "load": true }))
        .await;
    assert_eq!((&route["status"], &route["selectedSkill"]), (&json!("matched"), &json!("release-notes")));
    assert_eq!(route["jev"]["status"], "unavailable");
    let skill = agent.call("get_skill", json!({ "id": "release-notes", "revision": "" })).await;
    assert_eq!(skill, route["skill"]);
    assert_eq!(skill["instructions"], include_str!("../../../../examples/skills/release-notes/SKILL.md"));

    let report = json!({ "skillId": "release-notes", "outcome": "completed", "summary": "Drafted", "agent": "codex" });
    let event = agent.call("report_skill_activity", report).await;
    assert_eq!((&event["actor"], &event["data"]["verified"]), (&json!("codex"), &json!(false)));
    let activity = agent.call("get_activity", json!({})).await;
    let types: Vec<_> = activity["events"].as_array().unwrap().iter().map(|event| &event["type"]).collect();
    assert_eq!(types, ["agent_report", "handoff", "handoff", "route"]);
}

#[tokio::test]
async fn a_failure_gives_the_cause_and_the_next_step() {
    let agent = Agent::connect().await;
    let cases = [
        ("get_skill", json!({ "id": "nothing" }), "there is no skill `nothing`"),
        ("get_skill", json!({ "name": "plan-trip" }), "`id` is missing"),
        ("get_skill_file", json!({ "id": "plan-trip", "path": "../../../etc/passwd" }), "no file at"),
        ("get_skill_file", json!({ "id": "plan-trip", "path": "a/../b" }), "`..` part"),
        ("get_skill_file", json!({ "id": "plan-trip", "path": "SKILL.md", "offset": 1_000_000 }), "no offset 1000000"),
        ("list_skills", json!({ "scope": "home" }), "`home` is not a scope"),
        ("get_skill_tree", json!({ "node": "cooking" }), "no category or branch `cooking`"),
        ("route_query", json!({ "query": "x".repeat(32_001) }), "32,000 characters"),
    ];
    for (tool, arguments, cause) in cases {
        let error = agent.try_call(tool, arguments).await.unwrap_err();
        assert!(error["error"].as_str().unwrap().contains(cause) && error["hint"].is_string(), "{error}");
    }
}

#[tokio::test]
async fn resources_serve_the_catalog_and_record_a_handoff() {
    let agent = Agent::connect().await;
    let read = async |uri: &str| {
        let result = agent.client.read_resource(ReadResourceRequestParams::new(uri)).await?;
        Ok::<_, rmcp::ServiceError>(json!(result.contents[0])["text"].as_str().unwrap().to_owned())
    };
    let catalog: Value = serde_json::from_str(&read("skill-tree://catalog").await.unwrap()).unwrap();
    assert_eq!(catalog["skills"].as_array().unwrap().len(), 24);
    assert_eq!(
        read("skill-tree://skills/plan-trip").await.unwrap(),
        include_str!("../../../../examples/skills/plan-trip/SKILL.md")
    );
    assert!(read("skill-tree://skills/nothing").await.is_err());
    assert_eq!(agent.call("get_activity", json!({ "type": "handoff" })).await["events"][0]["skillId"], "plan-trip");
}
