//! Importing through the real binary: git, scanning, watching, being killed, and the demo's refusals.

mod choosing;
mod git;
#[cfg(unix)]
mod git_hosts;
mod model;
mod upstream;
mod web;

use std::net::TcpListener;
use std::process::Command;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Home, Process};

/// A command that can start git, which reads no configuration but the test's own.
fn with_git(home: &Home, mut command: Command) -> Command {
    command.env("PATH", std::env::var_os("PATH").unwrap());
    command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", home.path(".gitconfig"));
    command
}

#[test]
fn a_scan_lists_and_imports_only_when_told_to() {
    let home = Home::new();
    home.write(".claude/commands/ship.md", "---\ndescription: Ship it\n---\n");
    home.write("shop/.agents/skills/till/SKILL.md", "---\ndescription: Count the till\n---\n");
    assert_snapshot!(home.run(&["scan", "--project", "shop"]), @r"
    exit 0
    ship  new  global   Claude Code       [HOME]/.claude/commands/ship.md
    till  new  project  Codex and others  [HOME]/shop/.agents/skills/till
    --- stderr
    To import 2 new skills, run this again with `--import`.
    ");
    assert_eq!(home.json(&["scan", "--project", "shop", "--import"])["added"], json!(["ship", "till"]));
    home.write(".claude/commands/ship.md", "---\ndescription: Ship it twice\n---\n");
    assert_snapshot!(home.run(&["update"]), @r"
    exit 0
    Checked 2 skills: 0 added, 1 updated, 1 unchanged.
      updated: ship
      ship: changed SKILL.md
    ");
}

#[test]
fn a_watched_folder_is_followed_while_a_server_runs() {
    let home = Home::new();
    home.skill("bonsai", "First");
    let _server = home.serve();
    home.run(&["import", "skills", "--watch"]);
    let mut revisions = Vec::new();
    for description in ["Second save", "The third save"] {
        home.skill("bonsai", description);
        let mut looks = (0..2_000).map(|_| home.json(&["show", "bonsai"]));
        revisions.push(looks.find(|skill| skill["description"] == description).unwrap()["revision"].clone());
    }
    assert_eq!(
        home.json(&["show", &format!("bonsai@{}", revisions[0].as_str().unwrap())])["description"],
        "Second save"
    );
}

#[test]
fn a_kill_in_mid_import_leaves_the_library_as_it_was() {
    let home = Home::new();
    home.skill("bonsai", "Before");
    home.run(&["import", "skills"]);
    let state = || -> [Value; 3] { ["list", "sources", "activity"].map(|command| home.json(&[command])) };
    let before = state();
    home.skill("bonsai", "After");
    home.skill("ferns", "New");
    home.write("skills/ferns/large.bin", vec![7; 5 << 20]);

    // The second source never answers, which holds the import once the first is staged.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("git://{}/skills.git", silent.local_addr().unwrap());
    let import = Process::start(&mut with_git(&home, home.command(&["import", "skills", &url])));
    let _connection = silent.accept().unwrap();
    drop(import);

    assert_eq!(state(), before);
    let report = home.json(&["import", "skills"]);
    assert_eq!((&report["added"], &report["updated"]), (&json!(["ferns"]), &json!(["bonsai"])));
}

#[test]
fn the_demo_refuses_every_way_to_the_hosts_files() {
    let home = Home::new();
    home.write(".claude/skills/private/SKILL.md", "Private.");
    let demo = crate::support::Server::ready(Process::start(&mut home.server_command("demo")));
    let post = |path: &str, kind: &str, body: &'static str| demo.post(path).header("content-type", kind).body(body);
    let form = |path, body| post(path, "application/x-www-form-urlencoded", body);
    assert_eq!(post("/api/scan", "application/json", "{}").send().unwrap().text().unwrap(), "null");
    for request in [
        form("/api/preview_source", "source=.claude"),
        form("/api/preview_scanned", "ticked[k]=on"),
        form("/api/update_sources", "address=.claude"),
        form("/api/forget_source", "address=.claude"),
        form("/api/watch_source", "address=.claude&is_watched=true"),
        post("/add/upload", "multipart/form-data; boundary=b", "--b--\r\n"),
    ] {
        let response = request.send().unwrap();
        let (status, text) = (response.status(), response.text().unwrap());
        assert!(status == 400 && text.contains("never reads or writes this machine's files"), "{status} {text}");
    }
    let page = demo.get("/add").send().unwrap().text().unwrap();
    assert!(page.contains("the demo imports nothing") && !page.contains("private"));
}
