//! The team's skills in teammates' own folders.

use serde_json::json;

use super::{DEPLOY, Team, hook};
use crate::replicas::start_postgres;
use crate::support::Home;

const GLOBAL: &str = ".claude/skills/deploy/SKILL.md";
const IN_SHOP: &str = "shop/.claude/skills/deploy/SKILL.md";

fn share_a_project_and_stay_current(team: &Team) {
    let (ana, ben) = (team.join("team", "Ana"), team.join("team", "Ben"));
    ana.write("shop/README.md", "");
    ana.succeed(&team.with_server(&["install", "deploy", "--project", "shop"]));
    assert!(ana.run(&team.with_server(&["install", "salaries"])).starts_with("exit 1"));

    ben.write("shop/skilltree.lock", ana.read("shop/skilltree.lock"));
    ben.succeed(&["sync", "--project", "shop"]);
    ben.succeed(&["install", "deploy"]);
    assert_eq!([ben.read(IN_SHOP), ben.read(GLOBAL)], [DEPLOY; 2]);

    team.change("Second", "Changed");
    assert!(hook(&ben, team, &json!({ "hook_event_name": "SessionStart" })).contains("reloadSkills"));
    assert_eq!([ben.read(IN_SHOP), ben.read(GLOBAL)], [DEPLOY, &DEPLOY.replace("Second", "Changed")]);

    // A build machine has a key in a variable, and a checkout with the copies in it.
    let ci = Home::new();
    for file in ["shop/skilltree.lock", IN_SHOP, "shop/.claude/skills/deploy/references/hosts.md"] {
        ci.write(file, ben.read(file));
    }
    let check = || {
        let mut command = ci.command(&team.with_server(&["sync", "--check", "--project", "shop"]));
        command.env("SKILL_TREE_TOKEN", team.key("team", "CI")).output().unwrap()
    };
    assert!(check().status.success(), "{:?}", check());
    ci.write(IN_SHOP, "Edited.\n");
    assert!(!check().status.success());

    ben.write(GLOBAL, ben.read(GLOBAL).replace("Third", "Last"));
    assert!(ben.succeed(&["adopt"]).contains("waits for review"));
    let proposal = team.lead.json(&["proposal", "list"])[0].clone();
    team.lead.succeed(&["proposal", "accept", proposal["id"].as_str().unwrap()]);
    assert_eq!(team.lead.json(&["history", "deploy"])[0]["author"], "Ben (team)");
    ben.succeed(&["sync", "--update"]);
    ben.succeed(&["sync", "--update", "--project", "shop"]);
    assert_eq!(ben.read(IN_SHOP), DEPLOY.replace("Second", "Changed").replace("Third", "Last"));
}

#[test]
fn a_team_shares_a_project_and_stays_current() {
    share_a_project_and_stay_current(&Team::new());
}

#[test]
#[ignore = "starts a PostgreSQL; `cargo xtask test` runs it"]
fn a_team_does_the_same_on_postgres() {
    let (postgres, lead) = (start_postgres().unwrap(), Home::new());
    lead.write("data/.env", format!("SKILL_TREE_DATABASE_URL={}\n", postgres.url(postgres.port)));
    let team = Team::in_home(lead);
    share_a_project_and_stay_current(&team);
    assert!(!team.lead.path("data/library.sqlite").exists());
}

#[test]
fn a_pinned_or_edited_copy_does_not_follow() {
    let team = Team::new();
    let (ana, ben) = (team.join("team", "Ana"), team.join("team", "Ben"));
    ana.succeed(&["install", &format!("deploy@{}", team.deploy()["revision"].as_str().unwrap())]);
    ben.succeed(&["install", "deploy"]);
    ben.write(GLOBAL, "Mine.\n");

    team.change("Second", "Changed");
    for home in [&ana, &ben] {
        hook(home, &team, &json!({ "hook_event_name": "SessionStart" }));
    }

    assert_eq!([ana.read(GLOBAL), ben.read(GLOBAL)], [DEPLOY, "Mine.\n"]);
}

#[test]
fn while_the_server_is_away_copies_stay_and_the_error_says_so() {
    let mut team = Team::new();
    let ana = team.join("team", "Ana");
    ana.succeed(&["install", "deploy"]);
    team.stop();

    assert_eq!(hook(&ana, &team, &json!({ "hook_event_name": "SessionStart" })), "");
    assert_eq!(hook(&ana, &team, &json!({ "prompt": "deploy the shop service to staging" })), "");
    for command in [&["status"][..], &["sync"], &["install", "triage"], &["route", "deploy", "the", "shop"]] {
        let said = ana.run(command);
        assert!(said.contains("did not answer"), "{command:?}: {said}");
    }
    assert_eq!(ana.read(GLOBAL), DEPLOY);
}
