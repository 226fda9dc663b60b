//! Proposing, reviewing and withdrawing from teammates' machines.

use serde_json::Value;

use super::{DEPLOY, Team};
use crate::everyday::{replacing, with_editor};
use crate::support::Home;

/// The id of the proposal that the command makes.
fn propose(team: &Team, home: &Home, script: &str, command: &[&str]) -> String {
    let (is_ok, said) = with_editor(home, script, &team.with_server(command));
    assert!(is_ok && said.contains("waits for review"), "{said}");
    said.split("Proposal ").nth(1).unwrap()[..8].to_owned()
}

fn shown(team: &Team, id: &str) -> Value {
    team.lead.json(&["proposal", "show", id])
}

#[test]
fn proposals_are_merged_or_go_back_to_their_author() {
    let team = Team::new();
    let (ana, ben) = (team.join("team", "Ana"), team.join("team", "Ben"));
    let first = propose(&team, &ana, &replacing("First", "Begin"), &["edit", "deploy", "-m", "Clearer"]);
    let apart = propose(&team, &ben, &replacing("Third", "End"), &["edit", "deploy"]);
    let overlapping = propose(&team, &ben, &replacing("First", "Start"), &["edit", "deploy"]);

    team.lead.succeed(&["proposal", "accept", &first]);
    team.lead.succeed(&["proposal", "accept", &apart]);
    assert!(team.lead.run(&["proposal", "accept", &overlapping]).contains("it is back with Ben"));
    assert!(ben.succeed(&["status"]).contains(&format!("Your proposal {overlapping} conflicts")));

    let again = ["edit", "deploy", "--proposal", &overlapping];
    assert!(with_editor(&ben, "true", &team.with_server(&again)).1.contains("still has the markers"));
    let fixed = propose(&team, &ben, r#"grep -v -e '^[<=>|]' -e First "$1" > "$1~" && mv "$1~" "$1""#, &again);
    assert_eq!(shown(&team, &overlapping)["status"], "withdrawn");
    team.lead.succeed(&["proposal", "accept", &fixed]);
    assert_eq!(team.deploy()["instructions"], DEPLOY.replace("First.", "Begin.\nStart.").replace("Third", "End"));
    let history = team.lead.json(&["history", "deploy"]);
    assert_eq!([&history[1]["author"], &history[2]["author"]], ["Ben (team)", "Ana (team)"]);
}

#[test]
fn a_reviewer_decides_within_their_grant_and_a_proposer_withdraws_their_own() {
    let team = Team::new();
    team.lead.succeed(&["profile", "create", "leads", "--skill", "deploy", "--allow", "propose,review"]);
    let (ana, ben, cy) = (team.join("team", "Ana"), team.join("team", "Ben"), team.join("leads", "Cy"));
    let within = propose(&team, &ana, &replacing("Second", "Sec\u{200b}ond"), &["edit", "deploy"]);
    let outside = propose(&team, &ana, &replacing("Steps", "Stages"), &["edit", "triage"]);
    let own = propose(&team, &cy, &replacing("Third", "End"), &["edit", "deploy"]);
    let act = |home: &Home, verb: &str, id: &str| home.run(&team.with_server(&["proposal", verb, id]));

    assert!(act(&cy, "show", &within).contains("+Sec<U+200B>ond."));
    assert!(act(&ben, "accept", &within).starts_with("exit 1"));
    assert!(act(&cy, "accept", &outside).contains("there is no proposal"));
    assert!(act(&cy, "accept", &own).contains("cannot accept your own"));
    assert!(act(&ben, "withdraw", &outside).contains("only its author"));

    assert!(act(&cy, "reject", &within).starts_with("exit 0") && act(&ana, "withdraw", &outside).starts_with("exit 0"));
    assert_eq!([&shown(&team, &within)["decidedBy"], &shown(&team, &outside)["status"]], ["Cy (leads)", "withdrawn"]);
    assert_eq!(team.deploy()["instructions"], DEPLOY);
}

#[test]
fn a_new_skill_is_proposed_and_then_reaches_the_team() {
    let team = Team::new();
    let (ana, ben) = (team.join("team", "Ana"), team.join("team", "Ben"));
    let write = "printf -- '---\\nname: rollback\\ndescription: Roll a release back\\n---\\nSteps.\\n' > \"$1\"";
    let id = propose(&team, &ana, write, &["new", "rollback"]);
    assert!(ben.run(&team.with_server(&["show", "rollback"])).starts_with("exit 1"));
    assert!(team.lead.succeed(&["proposal", "show", &id]).contains("the profile `team` would get the skill"));

    team.lead.succeed(&["proposal", "accept", &id]);

    ben.succeed(&team.with_server(&["check", "rollback"]));
    let (is_ok, said) = with_editor(&ben, "true", &team.with_server(&["edit", "rollback"]));
    assert!(is_ok && said.contains("nothing was sent"), "{said}");
}
