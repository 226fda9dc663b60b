//! A teammate's agent, which gets their own skills and the team's.

use serde_json::{Value, json};

use super::{DEPLOY, Team, hook};
use crate::loading::greet;
use crate::support::{Home, Process, eventually};

const STAGING: &str = "deploy the shop service to the staging cluster";

fn with_own_skills(team: &Team) -> Home {
    let ana = team.join("team", "Ana");
    ana.skill("bonsai", "Prune and wire a bonsai tree");
    ana.skill("triage", "Sort the seedlings by their height");
    ana.succeed(&["import", "skills"]);
    ana
}

fn agent(home: &Home, team: &Team) -> Process {
    Process::start(&mut home.command(&team.with_server(&["--stdio"])))
}

#[test]
fn both_libraries_are_routed_together_and_each_result_says_whose_it_is() {
    let team = Team::new();
    let ana = with_own_skills(&team);
    let mut agent = agent(&ana, &team);
    let mut route = |query: &str| agent.call("route_query", json!({ "query": query, "load": true, "detail": "brief" }));
    let verdict = |route: &Value| json!([route["selectedSkill"], route["library"], route["skill"]["id"]]);

    let theirs = route(STAGING);
    assert_eq!(verdict(&theirs), json!(["deploy", "team", "deploy"]));
    let folder = theirs["skill"]["folder"].as_str().unwrap();
    assert_eq!(std::fs::read_to_string(format!("{folder}/references/hosts.md")).unwrap(), "Two hosts.\n");
    assert_eq!(verdict(&route("prune and wire my bonsai tree")), json!(["bonsai", "own", "bonsai"]));
    assert_eq!(
        verdict(&route("set the priority of this customer bug report")),
        json!(["team:triage", "team", "team:triage"])
    );
    assert_eq!(route("work out the yearly salary rises")["status"], "no_match");

    assert_eq!(agent.call("get_skill", json!({ "id": "triage" }))["library"], "own");
    let listed = agent.call("list_skills", json!({ "limit": 1 }));
    assert_eq!(json!([listed["own"]["total"], listed["team"]["nextCursor"]]), json!([2, "team:1"]));
    assert_eq!(agent.call("list_skills", json!({ "cursor": "team:1" }))["team"]["skills"][0]["id"], "triage");
    assert!(agent.tools().contains(&"propose_skill_update".to_owned()));
    let prompt = agent.request("prompts/get", json!({ "name": "deploy" })).to_string();
    assert!(prompt.contains("Second."), "{prompt}");
    let skills = agent.request("skills/list", json!({}))["result"]["skills"].as_array().unwrap().len();
    assert_eq!(skills, 3);
    let file = agent.request("resources/read", json!({ "uri": "skill://deploy/SKILL.md" }));
    assert_eq!(file["result"]["contents"][0]["text"], DEPLOY);

    assert!(hook(&ana, &team, &json!({ "prompt": STAGING })).contains("`deploy` (the team's: Deploy the shop"));
    assert!(hook(&ana, &team, &json!({ "prompt": "prune and wire my bonsai tree" })).contains("`bonsai` (Prune"));
    assert!(ana.succeed(&["route", STAGING]).contains("deploy [team]"));
}

/// As a client from before 2026-07-28 sends it. Notices may come first.
fn ask(agent: &mut Process, method: &str, params: Value) -> String {
    agent.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
    std::iter::repeat_with(|| agent.read()).find(|message| message["id"] == 1).unwrap().to_string()
}

#[test]
fn an_agent_starts_without_the_server_and_catches_up_when_it_is_back() {
    let mut team = Team::new();
    let ana = with_own_skills(&team);
    ana.succeed(&["install", "deploy"]);
    team.stop();
    team.change("Second", "Changed");
    let mut agent = agent(&ana, &team);
    greet(&mut agent, "claude-code", json!({}));
    let route = |query: &str| json!({ "name": "route_query", "arguments": { "query": query, "load": true } });

    assert!(!ask(&mut agent, "tools/list", json!({})).contains("propose_skill_update"));
    let own = ask(&mut agent, "tools/call", route("prune and wire my bonsai tree"));
    assert!(own.contains("Steps.") && own.contains("teamError") && !own.contains("resultType"), "{own}");

    team.start_again();
    assert_eq!(agent.read()["method"], "notifications/tools/list_changed");
    assert!(ask(&mut agent, "tools/list", json!({})).contains("propose_skill_update"));
    assert!(ask(&mut agent, "tools/call", route(STAGING)).contains("Changed."));
    eventually(|| {
        std::fs::read_to_string(ana.path(".claude/skills/deploy/SKILL.md")).is_ok_and(|it| it.contains("Changed."))
    });
    eventually(|| team.lead.succeed(&["activity", "--type", "route"]).contains("Ana via claude-code"));
}
