//! Backups, exports and the doctor, from the command line.

mod formats;

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Home, Process};

fn with_a_skill() -> Home {
    let home = Home::new();
    home.skill("bonsai", "Prune a bonsai tree");
    home.run(&["import", "skills"]);
    home
}

fn kept(home: &Home) -> Vec<Value> {
    serde_json::from_value(home.json(&["backup", "list"])).unwrap()
}

/// The status of each of the doctor's checks of one kind.
fn statuses(report: &Value, check: &str) -> Vec<String> {
    let checks = report["checks"].as_array().unwrap().iter().filter(|found| found["check"] == check);
    checks.map(|found| found["status"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_backup_is_made_while_the_server_runs_and_restored_once_it_has_stopped() {
    let home = with_a_skill();
    let server = home.serve();
    assert_eq!(home.json(&["backup", "create", "mine.backup"])["rows"]["skills"], 25);
    assert!(home.run(&["backup", "verify", "mine.backup"]).starts_with("exit 0\nVerified mine.backup"));
    home.run(&["archive", "bonsai"]);
    insta::assert_snapshot!(home.run(&["backup", "restore", "mine.backup", "--replace"]), @r"
    exit 1
    --- stderr
    error: another process has this library open
    hint: stop every Skilltree server on it and quit the agents that start one, then restore again; nothing was changed
    ");
    drop(server);
    insta::assert_snapshot!(home.run(&["backup", "restore", "mine.backup"]), @r"
    exit 1
    --- stderr
    error: this library has content of its own
    hint: add `--replace`, which keeps a backup of it, or restore into another `--data-dir`
    ");
    assert!(home.json(&["backup", "restore", "mine.backup", "--replace"])["replaced"].is_string());
    assert_eq!(home.serve().call("route_query", json!({ "query": "prune a bonsai tree" }))["selectedSkill"], "bonsai");
}

#[test]
fn a_command_and_an_agents_session_each_see_to_the_daily_backup() {
    let home = with_a_skill();
    assert_eq!(kept(&home).iter().map(|backup| &backup["occasion"]).collect::<Vec<_>>(), ["daily"]);

    fs::remove_dir_all(home.path("data/backups")).unwrap();
    let mut agent = Process::start(&mut home.command(&["--stdio"]));
    let is_made = |_| {
        agent.call("list_skills", json!({}));
        std::thread::sleep(Duration::from_millis(250));
        kept(&home).len() == 1
    };
    assert!((0..240).any(is_made));
}

#[test]
fn an_export_means_its_own_skills_wherever_it_is_imported_from() {
    let home = with_a_skill();
    assert_eq!(home.json(&["export", "out"])["skills"], json!(["bonsai"]));
    home.skill("bonsai", "Another skill, at the same path below the working folder");
    home.run(&["import", "out/sources.json", "--data-dir", "other"]);
    assert_eq!(home.json(&["list", "--data-dir", "other"]), home.json(&["list"]));
}

#[test]
fn the_doctor_finds_a_program_that_is_gone_a_missing_model_and_a_damaged_database() {
    let home = with_a_skill();
    home.run(&["connect", "cursor"]);
    assert!(home.run(&["doctor"]).starts_with("exit 0\n"));

    let configuration = fs::read_to_string(home.path(".cursor/mcp.json")).unwrap();
    let mut configuration: Value = serde_json::from_str(&configuration).unwrap();
    configuration["mcpServers"]["skilltree"]["command"] = json!(home.path("moved/skilltree"));
    home.write(".cursor/mcp.json", configuration.to_string());
    assert_eq!(statuses(&home.json(&["doctor"]), "agents"), ["fault"]);

    home.write("data/library.sqlite", "not a database".repeat(20));
    let output = home.command(&["doctor", "--json"]).env("SKILL_TREE_MODEL", home.path("none")).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["ok"]), (Some(1), &json!(false)));
    assert_eq!([statuses(&report, "database"), statuses(&report, "model")], [["fault"], ["fault"]]);

    let newest = kept(&home)[0]["file"].as_str().unwrap().to_owned();
    assert!(report["checks"][0]["hint"].as_str().unwrap().contains(&newest), "{report}");
    home.run(&["backup", "restore", &newest, "--replace"]);
    assert_eq!(home.json(&["list"])[0]["id"], "bonsai");
}

#[test]
fn each_shell_gets_completions() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Home::new().run(&["completions", shell]);
        assert!(script.starts_with("exit 0\n") && script.contains("doctor"), "{shell}");
    }
}
