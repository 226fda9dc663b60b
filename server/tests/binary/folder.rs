//! Folder mode, on each transport.

use std::fs;
use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::support::{Home, Process, Server, TOKEN, request, status};

fn start(home: &Home, flags: &[&str]) -> Process {
    Process::start(home.command(&["folder", "skills"]).args(flags))
}

fn on_network(home: &Home, transport: &str) -> Server {
    let mut command = home.command(&["folder", "skills", "--transport", transport, "--port", "0", "--json"]);
    Server::ready(Process::start(command.env("SKILL_TREE_TOKEN", TOKEN)))
}

fn initialize() -> Value {
    let client = json!({ "name": "test", "version": "1" });
    let params = json!({ "protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client });
    json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params })
}

#[test]
fn a_skill_is_a_tool_with_the_results_of_skillz() {
    let home = Home::new();
    let header = "name: PDF Tools\ndescription: Fills forms.\nlicense: MIT\nallowed-tools: Read, Bash\ntags: [pdf]";
    home.write("skills/deep/pdf/SKILL.md", format!("---\n{header}\n---\n\n# Steps\n"));
    home.write("skills/deep/pdf/a b.txt", "text");
    home.write("skills/deep/pdf/logo.png", [0xff, 0x00]);
    home.write("skills/deep/pdf/.env", "KEY=secret");
    let mut command = home.command(&["folder", "skills"]);
    let mut agent = Process::start(command.env("SKILL_TREE_DATABASE_URL", "not for folder mode"));
    assert_eq!(agent.tools(), ["fetch_resource", "pdf-tools"]);

    let skill = agent.call("pdf-tools", json!({ "task": "fill it" }));
    assert_eq!((&skill["skill"], &skill["task"]), (&json!("pdf-tools"), &json!("fill it")));
    assert_eq!(skill["instructions"], "# Steps\n");
    let metadata = json!({
        "name": "PDF Tools", "description": "Fills forms.", "license": "MIT",
        "allowed_tools": ["Read", "Bash"], "extra": { "tags": ["pdf"] },
    });
    assert_eq!(skill["metadata"], metadata);
    let text = json!({
        "uri": "resource://skillz/pdf-tools/a%20b.txt", "name": "pdf-tools/a b.txt", "mime_type": "text/plain",
        "path": home.path("skills/deep/pdf/a b.txt"),
    });
    assert_eq!(skill["resources"][0], text);
    assert_eq!(agent.request("resources/list", json!({}))["result"]["resources"].as_array().unwrap().len(), 2);
    let logo = agent.request("resources/read", json!({ "uri": skill["resources"][1]["uri"] }));
    assert_eq!(logo["result"]["contents"][0]["blob"], "/wA=");

    let mut fetch = |path: &str| {
        agent.call("fetch_resource", json!({ "resource_uri": format!("resource://skillz/pdf-tools/{path}") }))
    };
    assert_eq!((&fetch("a%20b.txt")["content"], &fetch("logo.png")["encoding"]), (&json!("text"), &json!("base64")));
    for path in [".env", "../pdf/.env", "%2E%2E/pdf/.env"] {
        assert!(fetch(path)["content"].as_str().unwrap().starts_with("Error: "));
    }
    assert_eq!(agent.ask("pdf-tools", json!({ "task": " " }))["result"]["isError"], true);
    assert_eq!(fs::read_dir(home.path("skills")).unwrap().count(), 1);
    assert!(!home.path("data").exists());
}

#[test]
fn every_process_follows_the_folder_and_tells_its_client() {
    let home = Home::new();
    home.skill("first", "One.");
    home.skill("second", "Two.");
    let (mut modern, mut legacy) = (start(&home, &[]), start(&home, &[]));
    let mut listen = request("subscriptions/listen", json!({ "notifications": { "toolsListChanged": true } }));
    listen["id"] = "listening".into();
    modern.send(&listen);
    assert_eq!(modern.read()["method"], "notifications/subscriptions/acknowledged");
    legacy.send(&initialize());
    legacy.read();
    legacy.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));

    fs::rename(home.path("skills/first"), home.path("first")).unwrap();
    for agent in [&mut modern, &mut legacy] {
        assert_eq!(agent.read()["method"], "notifications/tools/list_changed");
    }
    assert_eq!(modern.tools(), ["fetch_resource", "second"]);
    assert_eq!(modern.ask("first", json!({ "task": "x" }))["result"]["isError"], true);
}

#[test]
fn ids_depend_only_on_what_the_folder_holds_now() {
    let home = Home::new();
    let slugs = || {
        let listed = home.json(&["folder", "skills", "--list-skills"]);
        listed["skills"].as_array().unwrap().iter().map(|skill| skill["slug"].clone()).collect::<Vec<_>>()
    };
    let write = |folder: &str, name: &str| {
        home.write(
            &format!("skills/{folder}/SKILL.md"),
            format!("---\nname: {name}\ndescription: In {folder}.\n---\n"),
        );
    };
    write("a", "notes");
    write("b", "notes");
    assert_eq!(slugs(), ["notes", "notes-b"]);
    write("a", "renamed");
    assert_eq!(slugs(), ["notes", "renamed"]);
    write("a", "notes");
    assert_eq!(slugs(), ["notes", "notes-b"]);
}

#[test]
fn names_that_collide_or_run_long_are_resolved_and_reported() {
    let home = Home::new();
    let long = "a-name-that-runs-far-too-long-for-the-tool-of-any-client";
    home.skill(long, "Long.");
    home.skill("notes", "One.");
    home.write("skills/other/SKILL.md", "---\nname: Notes\ndescription: Two.\n---\n");
    insta::assert_snapshot!(home.run(&["folder", "skills", "--list-skills"]), @r"
    exit 0
    - a-name-that-runs-far-too-long-for-the-tool-of-any-client (slug: a-name-that-runs-far-too-long-for-the-tool-of-any-client) -> [HOME]/skills/a-name-that-runs-far-too-long-for-the-tool-of-any-client
    - notes (slug: notes) -> [HOME]/skills/notes
    - Notes (slug: notes-other) -> [HOME]/skills/other
    --- stderr
    warning: [HOME]/skills/a-name-that-runs-far-too-long-for-the-tool-of-any-client: the name is too long for a tool, so its tool is `a-name-that-runs-far-too-long-for-the-t_ac804ebd`
    warning: [HOME]/skills/other: a different skill is called `notes`, so this one is `notes-other`
    ");
    let mut agent = start(&home, &[]);
    let shortened = agent.tools().remove(1);
    assert_eq!(agent.call(&shortened, json!({ "task": "x" }))["skill"], long);
}

#[test]
fn a_folder_that_cannot_be_served_is_refused() {
    let home = Home::new();
    assert!(home.run(&["folder"]).starts_with("exit 1\n--- stderr\nerror: there is no folder [HOME]/"));
    assert!(home.run(&["folder", "."]).contains("nothing may be written"));
    assert_eq!(fs::read_dir(home.path("")).unwrap().count(), 0);
}

#[test]
fn the_router_tools_see_the_folder_and_no_examples() {
    let home = Home::new();
    home.skill("notes", "Takes notes.");
    let mut agent = start(&home, &["--tools", "router"]);
    assert!(agent.tools().contains(&"route_query".to_owned()));
    assert_eq!(agent.call("list_skills", json!({ "query": "notes" }))["skills"][0]["id"], "notes");
    let log = home.run(&["folder", "skills", "--list-skills", "--verbose"]);
    let mirror = log.split_once("the mirror is in [HOME]/").unwrap().1.trim();
    assert!(home.run(&["activity", "--data-dir", mirror]).starts_with("exit 0"));
    assert_eq!(agent.call("list_skills", json!({}))["total"], 1);
}

#[test]
fn http_needs_the_token_and_tells_no_paths() {
    let home = Home::new();
    home.skill("notes", "Takes notes.");
    home.write("skills/notes/guide.md", "text");
    let server = on_network(&home, "http");
    assert_eq!(server.started, json!({ "url": server.url(""), "mcp": server.url("/mcp") }));
    let call = || server.mcp("notes", json!({ "task": "x" }));
    assert_eq!(status(call()), 401);
    assert_eq!(status(call().bearer_auth(TOKEN).header("origin", "http://other.example")), 403);
    assert_eq!(status(server.get("/.well-known/oauth-protected-resource")), 404);
    let skill = server.call("notes", json!({ "task": "x" })).to_string();
    assert!(skill.contains("guide.md") && !skill.contains(home.path("skills").to_str().unwrap()));

    let server = Server::ready(start(&home, &["--transport", "http", "--port", "0", "--json"]));
    let token = server.started["token"].as_str().unwrap();
    assert_eq!(status(server.mcp("notes", json!({ "task": "x" })).bearer_auth(token)), 200);
}

#[test]
fn sse_answers_down_the_stream_and_guards_both_routes() {
    let home = Home::new();
    home.skill("notes", "Takes notes.");
    let server = on_network(&home, "sse");
    assert_eq!(server.started["mcp"], server.url("/sse"));
    assert_eq!(status(server.get("/sse")), 401);
    let stream = BufReader::new(server.get("/sse").bearer_auth(TOKEN).send().unwrap());
    let mut data = stream.lines().filter_map(|line| line.unwrap().strip_prefix("data: ").map(str::to_owned));
    let endpoint = data.next().unwrap();
    let post = |message: &Value| server.post(&endpoint).json(message);
    assert_eq!(status(post(&initialize())), 401);
    assert_eq!(status(post(&initialize()).bearer_auth(TOKEN).header("host", "other.example")), 403);
    assert_eq!(status(server.post("/messages?sessionId=none").json(&initialize()).bearer_auth(TOKEN)), 404);

    let initialized = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    for message in [initialize(), initialized, json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" })] {
        assert_eq!(status(post(&message).bearer_auth(TOKEN)), 202);
    }
    assert!(data.next().unwrap().contains("2024-11-05"));
    assert!(data.next().unwrap().contains("[SKILL] Takes notes."));
}
