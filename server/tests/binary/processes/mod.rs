//! The server, agents on stdio and the command line, all on one library.

#[cfg(unix)]
mod mishaps;
mod service;

use serde_json::json;

use crate::support::{Home, Process, Server};

#[test]
fn a_server_and_two_agents_start_together_and_see_a_later_import() {
    let home = Home::new();
    let server = Process::start(&mut home.server_command("serve"));
    let mut agents = [(); 2].map(|()| Process::start(&mut home.command(&["--stdio"])));
    let server = Server::ready(server);
    let mut ask_all = |tool: &str, arguments: serde_json::Value| {
        let [first, second] = &mut agents;
        [server.call(tool, arguments.clone()), first.call(tool, arguments.clone()), second.call(tool, arguments)]
    };
    for listing in ask_all("list_skills", json!({ "query": " " })) {
        assert_eq!(listing["total"], 24);
    }

    home.skill("bonsai", "Prune and wire a bonsai tree");
    home.json(&["import", "skills"]);
    for route in ask_all("route_query", json!({ "query": "prune my bonsai tree", "detail": "full" })) {
        assert_eq!(route["selectedSkill"], "bonsai");
    }
}

#[test]
fn a_handoff_survives_a_killed_process() {
    let home = Home::new();
    Process::start(&mut home.command(&["--stdio"])).call("get_skill", json!({ "id": "plan-trip" }));
    assert_eq!(home.json(&["activity", "--type", "handoff"])["events"][0]["skillId"], "plan-trip");
}

#[test]
fn an_agent_gets_the_skills_of_the_project_that_holds_its_folder() {
    let home = Home::new();
    home.skill("bonsai", "Prune a bonsai");
    home.write("garden/src/main.rs", "");
    home.json(&["import", "skills", "--project", "garden"]);
    let total =
        |command: &mut std::process::Command| Process::start(command).call("list_skills", json!({}))["total"].clone();
    assert_eq!(total(&mut home.command(&["--stdio"])), 0);
    assert_eq!(total(home.command(&["--stdio"]).current_dir(home.path("garden/src"))), 1);
    assert_eq!(total(&mut home.command(&["--stdio", "--project", "garden"])), 1);
}

#[test]
fn a_port_in_use_is_explained() {
    let home = Home::new();
    let server = home.serve();
    let port = server.url("").rsplit(':').next().unwrap().to_owned();
    let output = home.run(&["serve", "--no-open", "--port", &port]);
    assert!(output.starts_with("exit 1") && output.contains("skilltree open"), "{output}");
}
