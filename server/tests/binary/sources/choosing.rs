//! Taking only some of a source's skills.

use serde_json::json;

use super::git::{commit, commit_skill, garden, git, skill_text, skilltree};
use super::with_git;
use crate::support::Home;

fn with_three() -> Home {
    let home = garden();
    commit_skill(&home, "compost", "Turn it.");
    commit_skill(&home, "roses", "Cut them.");
    home
}

#[test]
fn an_update_keeps_to_the_choice_and_mentions_a_new_skill_once() {
    let home = with_three();
    let report = skilltree(&home, &["import", "acme/garden", "--skill", "bonsai", "--skill", "Roses"]);
    assert_eq!((&report["added"], &report["available"]), (&json!(["bonsai", "roses"]), &json!(null)));
    commit_skill(&home, "roses", "Cut them in March.");
    commit_skill(&home, "tulips", "Plant them.");

    for arguments in [&["update", "--dry-run"][..], &["update"]] {
        let report = skilltree(&home, arguments);
        assert_eq!([&report["added"], &report["updated"]], [&json!([]), &json!(["roses"])]);
        let available = report["available"].as_array().unwrap();
        assert_eq!(available.iter().map(|skill| &skill["name"]).collect::<Vec<_>>(), ["tulips"]);
    }
    assert_eq!(skilltree(&home, &["update"])["available"], json!(null));

    let report = skilltree(&home, &["import", "acme/garden", "--skill", "tulips"]);
    assert_eq!([&report["added"], &report["missing"]], [&json!(["tulips"]), &json!([])]);
    assert_eq!(home.json(&["sources"])[0]["chosen"], json!(["bonsai", "roses", "tulips"]));
    assert_eq!(skilltree(&home, &["import", "acme/garden", "--skill", "*"])["added"], json!(["compost"]));
    commit_skill(&home, "weeds", "Pull them.");
    assert_eq!(skilltree(&home, &["update"])["added"], json!(["weeds"]));
}

#[test]
fn a_name_that_the_source_lacks_imports_nothing_and_lists_those_that_it_has() {
    let home = with_three();
    let mut command = with_git(&home, home.command(&["import", "acme/garden", "--skill", "roses,tulip"]));
    let said = String::from_utf8(command.output().unwrap().stderr).unwrap();
    assert!(said.contains("`tulip`") && said.contains("bonsai, compost, roses"), "{said}");
    assert_eq!(home.json(&["sources"]), json!([]));
}

#[test]
fn install_takes_only_the_named_skills_also_one_that_was_removed() {
    let home = with_three();
    skilltree(&home, &["import", "acme/garden"]);
    home.succeed(&["remove", "roses", "--yes"]);
    skilltree(&home, &["install", "acme/garden", "--skill", "roses", "--agent", "claude-code"]);
    let installed = std::fs::read_dir(home.path(".claude/skills")).unwrap();
    assert_eq!(installed.map(|entry| entry.unwrap().file_name()).collect::<Vec<_>>(), ["roses"]);
    assert_eq!(skilltree(&home, &["update"])["unchanged"], json!(["bonsai", "compost", "roses"]));
}

#[test]
fn a_marketplace_brings_the_plugins_that_it_keeps_elsewhere_at_their_pins() {
    let home = with_three();
    let list = |sha: String| {
        let source = json!({ "source": "git-subdir", "url": "acme/garden", "path": "skills/roses", "sha": sha });
        let inside = json!({ "source": "url", "url": "http://intranet.invalid/x.git" });
        let plugins = json!([{ "name": "flowers", "source": source }, { "name": "inside", "source": inside }]);
        home.write("all/market/.claude-plugin/marketplace.json", json!({ "plugins": plugins }).to_string());
    };
    list(git(&home, &["rev-parse", "HEAD"]));
    home.write("hub/acme/garden.git/skills/roses/SKILL.md", skill_text("roses", "Later."));
    commit(&home);
    assert_eq!(skilltree(&home, &["import", "all"])["added"], json!([]));

    let report = skilltree(&home, &["import", "all/market"]);
    assert_eq!(report["added"], json!(["roses"]));
    let problems = report["problems"].as_array().unwrap();
    assert!(problems.len() == 1 && problems[0].to_string().contains("`inside` is kept elsewhere"), "{report}");
    let skill = home.json(&["show", "roses"]);
    assert_eq!(skill["instructions"], skill_text("roses", "Cut them."));
    assert_eq!(skill["provenance"]["plugin"], "flowers");

    list(git(&home, &["rev-parse", "HEAD"]));
    assert_eq!(skilltree(&home, &["update"])["updated"], json!(["roses"]));
}
