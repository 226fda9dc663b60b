//! The server's half of the tools that a page offers to an agent in the browser.

use serde_json::{Value, json};

use crate::support::{Home, status};

#[test]
fn a_page_gets_its_tools_from_the_server_and_calls_them() {
    let home = Home::new();
    let server = home.serve();
    assert_eq!(status(server.post("/api/page_tools").json(&json!({}))), 401);
    let cookie = server.sign_in();
    let post = |path: &str, body: Value| -> Value {
        let request = server.post(path).header("cookie", &cookie).header("origin", server.url(""));
        request.json(&body).send().unwrap().json().unwrap()
    };
    let parse = |text: &Value| serde_json::from_str::<Value>(text.as_str().unwrap()).unwrap();
    insta::assert_json_snapshot!(parse(&post("/api/page_tools", json!({}))));

    let call = |name: &str, input: Value| {
        let reply = post("/api/page_tool", json!({ "name": name, "input": input.to_string() }));
        (parse(&reply[0]), reply[1].clone())
    };
    let (route, _) = call("route_query", json!({ "query": "write the release notes for v2", "load": "not read" }));
    assert_eq!(route["message"], "release-notes fits this task. Load it with open_skill and follow it.");
    let (skill, address) = call("open_skill", json!({ "id": "copy-edit" }));
    assert_eq!((&skill["id"], &address), (&json!("copy-edit"), &json!("/skills/copy-edit")));
    assert_eq!(call("browse_skill_tree", json!(null)).0["count"], 24);
    let (error, address) = call("browse_skill_tree", json!({ "scope": 7 }));
    assert_eq!((&error["hint"], &address), (&json!("use one of: all, work, personal"), &Value::Null));
}
