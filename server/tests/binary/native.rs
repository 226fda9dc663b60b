//! `skilltree check`, and a stream of notices over HTTP.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::support::Home;

#[test]
fn check_fails_on_an_invalid_skill_or_a_broken_link() {
    let home = Home::new();
    assert!(home.run(&["check"]).starts_with("exit 0\nChecked 24 skills: 0 invalid, 0 with broken links, 0 unfit"));
    home.skill("colon", "Use when: asked");
    home.skill("linked", "Has links");
    home.write(
        "skills/linked/docs/a b.md",
        "[here](a%20b.md#top) [root](docs/) [up](../) [web](https://example.com/a.md) [form](url) `[code](no.md)`\n\
         [gone](gone.md)\n[next door](../../colon/SKILL.md)\n",
    );
    insta::assert_snapshot!(home.run(&["check", "skills"]), @r"
    exit 1
    [HOME]/skills/colon (invalid)
      problem: the frontmatter is not valid YAML (mapping values are not allowed in this context), so it was read field by field; put the faulty value in quotes
      unfit: the frontmatter is not valid YAML: mapping values are not allowed in this context; put a plain YAML mapping between `---` lines at the top of SKILL.md, and quote unusual values

    [HOME]/skills/linked
      problem: docs/a b.md:3: `../../colon/SKILL.md` is outside the skill, so agents may lack it
      broken link: docs/a b.md:2: gone.md

    Checked 2 skills: 1 invalid, 1 with broken links, 1 unfit for the MCP skills extension.
    --- stderr
    error: 2 skills failed the check
    hint: correct what is invalid or broken, and check again
    ");
    home.run(&["import", "skills"]);
    assert!(home.run(&["check", "linked"]).starts_with("exit 1\nlinked\n"));
    assert_eq!(
        home.json(&["check", "linked"])[0]["brokenLinks"],
        json!([{ "file": "docs/a b.md", "line": 2, "target": "gone.md" }])
    );
    assert!(home.run(&["check", "nothing"]).contains("there is no skill `nothing`"));
}

#[test]
fn a_stream_ends_when_its_key_is_revoked() {
    let home = Home::new();
    let key = home.json(&["key", "create", "reader"]);
    let server = home.serve();
    let params = json!({
        "notifications": { "resourcesListChanged": true },
        "_meta": {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        },
    });
    let request = server
        .post("/mcp")
        .bearer_auth(key["key"].as_str().unwrap())
        .header("accept", "application/json, text/event-stream")
        .header("mcp-protocol-version", "2026-07-28")
        .header("mcp-method", "subscriptions/listen")
        .json(&json!({ "jsonrpc": "2.0", "id": 7, "method": "subscriptions/listen", "params": params }));
    let lines = BufReader::new(request.send().unwrap()).lines().map(Result::unwrap);
    let mut messages = lines.filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data:")?).ok());
    assert_eq!(messages.next().unwrap()["method"], "notifications/subscriptions/acknowledged");
    home.run(&["key", "revoke", key["id"].as_str().unwrap()]);
    assert!(messages.next().unwrap()["error"]["message"].as_str().unwrap().contains("revoked"));
    assert_eq!(messages.next(), None);
}
