//! Whatever is too long for one result arrives whole in several.

use base64::Engine;
use serde_json::{Value, json};

use crate::Agent;

fn skill(name: &str, body: &str) -> (String, Vec<u8>) {
    let text =
        format!("---\nname: {name}\ndescription: {}\ncategory: build\n---\n{body}", "Does one thing well. ".repeat(20));
    (format!("{name}/SKILL.md"), text.into_bytes())
}

async fn read_from(agent: &Agent, path: &str, mut offset: Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    while !offset.is_null() {
        let page = agent.call("get_skill_file", json!({ "id": "big", "path": path, "offset": offset })).await;
        let content = page["content"].as_str().unwrap();
        match page["encoding"].as_str().unwrap() {
            "utf8" => bytes.extend(content.as_bytes()),
            _ => bytes.extend(base64::engine::general_purpose::STANDARD.decode(content).unwrap()),
        }
        offset = page["nextOffset"].clone();
    }
    bytes
}

/// The items of every page, following `nextCursor`.
async fn all_pages(agent: &Agent, tool: &'static str, mut arguments: Value, items: &str) -> Vec<Value> {
    let mut all = Vec::new();
    loop {
        let page = agent.call(tool, arguments.clone()).await;
        all.extend(page[items].as_array().unwrap().clone());
        if page["nextCursor"].is_null() {
            return all;
        }
        arguments["cursor"] = page["nextCursor"].clone();
    }
}

#[tokio::test]
async fn long_instructions_say_where_they_go_on() {
    let agent = Agent::connect().await;
    let (path, bytes) = skill("big", &"日本語 \"quoted\"\r\n\u{1b}".repeat(6_000));
    agent.import([(path, bytes.clone())]).await;

    let page = agent.call("get_skill", json!({ "id": "big" })).await;
    assert!(page["more"].as_str().unwrap().contains("get_skill_file"));
    let rest = read_from(&agent, "SKILL.md", page["nextOffset"].clone()).await;
    assert!([page["instructions"].as_str().unwrap().as_bytes(), &rest].concat() == bytes);
}

#[tokio::test]
async fn bytes_that_are_not_utf8_are_never_replaced() {
    let agent = Agent::connect().await;
    let binary: Vec<u8> = (0..=255).cycle().take(50_000).collect();
    let late_latin1 = [&b"a".repeat(45_000), &b"caf\xe9"[..]].concat();
    let files = [("binary", binary), ("latin1", late_latin1), ("cut", b"caf\xc3".to_vec()), ("empty", Vec::new())];
    agent
        .import(files.iter().map(|(name, bytes)| (format!("big/{name}"), bytes.clone())).chain([skill("big", "")]))
        .await;
    for (name, bytes) in files {
        assert!(read_from(&agent, name, json!(0)).await == bytes, "{name}");
    }
}

#[tokio::test]
async fn long_lists_have_every_item_once() {
    let agent = Agent::connect().await;
    let files = (0..400).map(|number| (format!("skill-0/references/{number}.md"), Vec::new()));
    agent.import((0..300).map(|number| skill(&format!("skill-{number}"), "")).chain(files)).await;
    for _ in 0..40 {
        agent.call("route_query", json!({ "query": "one thing ".repeat(3_000) })).await;
    }

    let tree = agent.call("get_skill_tree", json!({})).await;
    let branch = tree["children"][0]["children"][0].clone();
    assert!(branch["children"].is_null());
    let lists = [
        ("list_skills", json!({}), "skills", "id", 300),
        ("list_skills", json!({ "query": "thing", "limit": 1000 }), "skills", "id", 300),
        (
            "get_skill_tree",
            json!({ "node": branch["id"] }),
            "children",
            "id",
            branch["count"].as_u64().unwrap() as usize,
        ),
        ("get_activity", json!({ "type": "route" }), "events", "id", 40),
        ("get_skill", json!({ "id": "skill-0" }), "files", "path", 401),
    ];
    for (tool, arguments, items, key, count) in lists {
        let all = all_pages(&agent, tool, arguments, items).await;
        let distinct: std::collections::HashSet<_> = all.iter().map(|item| item[key].as_str().unwrap()).collect();
        assert_eq!((all.len(), distinct.len()), (count, count), "{tool}");
    }
}
