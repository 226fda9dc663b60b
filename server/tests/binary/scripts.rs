//! Who may run a skill's scripts. The sandbox itself is tested in its own crate.

#![cfg(unix)]

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Home, Process, Server, TOKEN, request};

const TOOL: &str = "run_skill_script";
/// On Linux a script runs only in the sandbox, so these tests fail there without Landlock.
const FLAGS: &[&str] =
    if cfg!(target_os = "linux") { &["--allow-scripts"] } else { &["--allow-scripts", "--accept-no-sandbox"] };

fn home() -> Home {
    let home = Home::new();
    home.skill("greet", "Greets.");
    home.write("skills/greet/scripts/hello.sh", "echo \"$(cat word.txt) $1\"; rm word.txt");
    home.write("skills/greet/word.txt", "hello");
    home.json(&["import", "skills"]);
    home
}

fn hello() -> Value {
    json!({ "id": "greet", "path": "scripts/hello.sh", "args": ["you"] })
}

fn can_run(agent: &mut Process) -> bool {
    let ran = agent.ask(TOOL, hello())["result"]["isError"] == false;
    assert_eq!(agent.tools().contains(&TOOL.to_owned()), ran);
    ran
}

#[test]
fn without_the_flag_nothing_runs() {
    let home = home();
    home.json(&["profile", "create", "runner", "--skill", "greet", "--allow", "scripts"]);
    for command in [&["--stdio"][..], &["--stdio", "--profile", "runner"], &["folder", "skills"]] {
        assert!(!can_run(&mut Process::start(&mut home.command(command))));
        assert!(can_run(&mut Process::start(home.command(command).args(FLAGS))));
    }
    for command in [["demo", "--allow-scripts"], ["--allow-scripts", "demo"], ["--stdio", "--accept-no-sandbox"]] {
        assert!(home.run(&command).starts_with("exit 2"));
    }
}

#[test]
fn a_key_needs_the_permission_and_the_skill() {
    let home = home();
    home.json(&["profile", "create", "runner", "--skill", "greet", "--allow", "scripts"]);
    home.json(&["profile", "create", "looker", "--skill", "greet"]);
    home.json(&["profile", "create", "stranger", "--allow", "scripts"]);
    let server = Server::ready(Process::start(home.server_command("serve").args(FLAGS)));
    let runs = |key: &str| {
        server.mcp(TOOL, hello()).bearer_auth(key).send().unwrap().json::<Value>().unwrap()["result"]["isError"]
            == false
    };
    let profiles = ["runner", "looker", "stranger"];
    assert_eq!(
        profiles.map(|name| runs(home.json(&["key", "create", name])["key"].as_str().unwrap())),
        [true, false, false]
    );
    assert!(!runs(TOKEN));
    assert!(!can_run(&mut Process::start(home.command(&["--stdio", "--profile", "looker"]).args(FLAGS))));
}

#[test]
fn a_killed_server_takes_its_scripts_children_with_it() {
    let home = Home::new();
    home.skill("wait", "Waits.");
    home.write("skills/wait/wait.sh", "sleep 60 & echo $! > \"$HOME/child\"; wait");
    let mut agent = Process::start(home.command(&["folder", "skills"]).args(FLAGS));
    agent.send(&request("tools/call", json!({ "name": TOOL, "arguments": { "id": "wait", "path": "wait.sh" } })));
    let child = eventually(|| {
        let mut folders = std::fs::read_dir(home.path("")).unwrap().flatten();
        folders.find_map(|folder| {
            std::fs::read_to_string(folder.path().join("home/child")).ok()?.trim().parse::<u32>().ok()
        })
    });
    let is_running = || {
        let state = Command::new("ps").args(["-o", "stat=", "-p", &child.to_string()]).output().unwrap().stdout;
        !matches!(state.trim_ascii().first(), None | Some(b'Z'))
    };
    assert!(is_running());
    drop(agent);
    eventually(|| (!is_running()).then_some(()));
}

fn eventually<T>(look: impl Fn() -> Option<T>) -> T {
    let mut looks = (0..1_000).map(|_| std::thread::sleep(Duration::from_millis(20)));
    looks.find_map(|()| look()).expect("it never happened")
}

#[test]
fn each_run_has_a_fresh_copy_and_is_in_the_activity() {
    let home = home();
    let mut agent = Process::start(home.command(&["--stdio"]).args(FLAGS));
    for _ in 0..2 {
        let run = agent.call(TOOL, hello());
        assert_eq!((&run["stdout"], &run["sandboxed"]), (&json!("hello you\n"), &json!(cfg!(target_os = "linux"))));
    }
    for (name, value) in [("path", json!("../x.sh")), ("args", json!("a b")), ("timeoutSeconds", json!(301))] {
        let mut call = hello();
        call[name] = value;
        assert_eq!(agent.ask(TOOL, call)["result"]["isError"], true);
    }
    let events = home.json(&["activity", "--type", "script"])["events"].clone();
    assert_eq!(events.as_array().unwrap().len(), 2);
    assert!(events[0]["title"].as_str().unwrap().starts_with("Ran scripts/hello.sh of greet (exit 0"));
    assert_eq!(events[0]["data"]["arguments"], r#"["you"]"#);
}

#[test]
fn a_script_finds_the_files_that_its_plugin_shares() {
    let home = Home::new();
    home.write("kit/.claude-plugin/plugin.json", "{}");
    home.write("kit/words/first.txt", "hello ");
    home.write("kit/words/second.txt", "you");
    home.write(
        "kit/skills/greet/SKILL.md",
        "---\nname: greet\ndescription: Greets.\n---\nSee [the words](../../words/first.txt).\n",
    );
    home.write("kit/skills/greet/hello.sh", "cat ../../words/first.txt \"$CLAUDE_PLUGIN_ROOT/words/second.txt\"");
    assert_eq!(home.json(&["check", "kit"])[0]["problems"], json!([]));
    home.json(&["import", "kit"]);
    let mut agent = Process::start(home.command(&["--stdio"]).args(FLAGS));
    assert_eq!(agent.call(TOOL, json!({ "id": "greet", "path": "hello.sh" }))["stdout"], "hello you");
}
