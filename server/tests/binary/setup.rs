//! `setup`, `status`, `install` and `uninstall`. `interop` checks the same against the real agents.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Home, Process, eventually};

const CLAUDE: &str = ".claude/settings.json";
const SETTINGS: [(&str, &str); 3] = [
    (CLAUDE, "{\n  \"skillOverrides\": {\n    \"chore-1\": \"off\"\n  }\n}\n"),
    (".codex/config.toml", "model = 'm' # Mine"),
    (".gemini/settings.json", "{ \"theme\": \"dark\" }"),
];

fn add_skill(home: &Home, folder: &str, description: &str, more: &str) {
    let name = folder.rsplit('/').next().unwrap();
    home.write(
        &format!("{folder}/SKILL.md"),
        format!("---\nname: {name}\ndescription: {description}\n{more}---\nSteps.\n"),
    );
}

/// Three agents with 40 skills: Claude Code has its own copies, and the others share a folder.
fn with_agents() -> Home {
    let home = Home::new();
    for (path, text) in SETTINGS {
        home.write(path, text);
    }
    for number in 0..40 {
        for folder in [".claude/skills", ".agents/skills"] {
            add_skill(
                &home,
                &format!("{folder}/chore-{number}"),
                &format!("Does chore {number} in the house. ").repeat(10),
                "",
            );
        }
    }
    home
}

fn status_of(home: &Home, agent: &str) -> Value {
    home.json(&["status"])["agents"].as_array().unwrap().iter().find(|it| it["agent"] == agent).unwrap().clone()
}

fn assert_settings_as_typed(home: &Home) {
    for (path, text) in SETTINGS {
        assert_eq!(home.read(path), text);
    }
    for added in [".claude.json", ".codex/hooks.json", ".gemini/policies", ".gemini/skills", ".agents/skills/skilltree"]
    {
        assert!(!home.path(added).exists(), "{added}");
    }
}

#[test]
fn nothing_changes_without_a_yes() {
    let home = with_agents();
    assert!(home.succeed(&["setup", "--dry-run"]).contains("Skills: 0 installed, 40 on demand"));
    let refused = home.run(&["setup"]);
    assert!(refused.starts_with("exit 1\nThe plan") && refused.contains("`--yes`"), "{refused}");
    assert_settings_as_typed(&home);
    assert!(home.run(&["show", "chore-0"]).starts_with("exit 1"));
}

#[test]
fn setting_up_twice_changes_nothing_and_an_undo_needs_no_library() {
    let home = with_agents();
    home.succeed(&["setup", "--yes"]);
    let overrides = home.parsed(CLAUDE)["skillOverrides"].clone();
    assert_eq!((&overrides["chore-0"], &overrides["chore-1"]), (&json!("name-only"), &json!("off")));
    assert_eq!(home.read(".codex/config.toml").matches("enabled = false").count(), 40);
    assert_eq!(home.parsed(".gemini/settings.json")["skills"]["disabled"].as_array().unwrap().len(), 40);
    assert_eq!(status_of(&home, "gemini")["skills"], json!({ "installed": 0, "onDemand": 40, "archived": 0 }));
    assert!(home.succeed(&["status"]).contains("Codex runs the prompt hook only after you have reviewed it"));

    let again = home.json(&["setup", "--yes"]);
    let steps = again["agents"].as_array().unwrap().iter().flat_map(|agent| agent["steps"].as_array().unwrap());
    assert_eq!(steps.filter(|step| step["change"] != "unchanged").collect::<Vec<_>>(), [] as [&Value; 0]);

    fs::remove_dir_all(home.path("data")).unwrap();
    home.succeed(&["setup", "--undo", "--yes"]);
    assert_settings_as_typed(&home);
    assert!(!home.path("data").exists());
}

#[test]
fn an_undo_keeps_an_earlier_connection_and_what_the_user_set_since() {
    let home = with_agents();
    home.succeed(&["connect", "claude-code"]);
    let connected = home.read(CLAUDE);
    home.succeed(&["setup", "--yes", "--agent", "claude-code"]);
    home.succeed(&["setup", "--undo", "--yes"]);
    assert_eq!(home.read(CLAUDE), connected);
    assert_eq!(home.json(&["sources"])[0]["watched"], false);

    home.succeed(&["setup", "--yes", "--agent", "claude-code"]);
    home.write(CLAUDE, home.read(CLAUDE).replace(r#""chore-2": "name-only""#, r#""chore-2": "off""#));
    home.succeed(&["connect", "claude-code", "--undo"]);
    assert_eq!(home.parsed(CLAUDE), json!({ "skillOverrides": { "chore-1": "off", "chore-2": "off" } }));
}

#[test]
fn what_would_lose_most_stays_installed() {
    let home = with_agents();
    add_skill(&home, ".claude/skills/house-style", "Applies to every response", "");
    add_skill(&home, ".claude/skills/guard", "Checks each edit", "hooks:\n  PreToolUse: []\n");
    add_skill(&home, ".claude/skills/code-review", "Reviews code", "");
    add_skill(&home, ".claude/skills/diary", "Keeps a diary", "scope: personal\n");
    home.write(".claude.json", json!({ "skillUsage": { "chore-7": { "usageCount": 12 } } }).to_string());
    home.succeed(&["profile", "create", "work", "--scope", "work"]);
    let report = home.json(&["setup", "--yes", "--agent", "claude-code", "--profile", "work"]);
    let kept =
        report["agents"][0]["kept"].as_array().unwrap().iter().map(|it| format!("{} {}", it["name"], it["reason"]));
    let expected =
        ["house-style always", "chore-7 used", "guard native", "diary not-served", "code-review built-in-name"];
    assert_eq!(kept.map(|it| it.replace('"', "")).collect::<Vec<_>>(), expected);
    assert!(home.run(&["show", "chore-1"]).starts_with("exit 1"), "a skill that the user switched off came back");
}

#[test]
fn a_short_list_is_left_alone() {
    let home = Home::new();
    add_skill(&home, ".gemini/skills/bonsai", "Prune a bonsai", "");
    assert!(home.succeed(&["setup", "--yes"]).contains("costs less than Skilltree does, so no skill is hidden"));
    assert!(home.parsed(".gemini/settings.json")["skills"].is_null());
    assert_eq!(status_of(&home, "gemini")["installedSkills"], json!(["bonsai"]));
}

#[test]
fn one_broken_agent_does_not_stop_the_others() {
    let home = with_agents();
    home.write(".gemini/settings.json", "{ broken");
    let said = home.run(&["setup", "--yes"]);
    assert!(said.starts_with("exit 1") && said.contains("not valid JSON"), "{said}");
    assert_eq!(status_of(&home, "codex")["setup"]["state"], "set_up");
    assert!(!home.path(".gemini/policies").exists());
}

#[test]
fn install_and_uninstall_move_originals_and_copies_and_setup_respects_that() {
    let home = with_agents();
    home.succeed(&["setup", "--yes"]);
    home.skill("bonsai", "Prune a bonsai");
    home.succeed(&["install", "chore-3", "chore-4", "skills"]);
    home.succeed(&["setup", "--yes"]);
    for agent in ["claude-code", "codex", "gemini"] {
        assert_eq!(status_of(&home, agent)["installedSkills"], json!(["bonsai", "chore-3", "chore-4"]), "{agent}");
    }
    assert!(!home.path(".gemini/skills").exists(), "Gemini CLI would warn of a skill that is in both of its folders");

    home.succeed(&["uninstall", "chore-3", "bonsai"]);
    home.succeed(&["sync", "--skill", "chore-5", "--agent", "claude-code"]);
    assert_eq!(status_of(&home, "claude-code")["installedSkills"], json!(["chore-4", "chore-5"]));
    assert_eq!(status_of(&home, "codex")["installedSkills"], json!(["chore-4"]));
    assert!(home.path(".claude/skills/chore-3/SKILL.md").exists() && !home.path(".claude/skills/bonsai").exists());
    assert!(
        home.run(&["install", "chore-1", "--agent", "claude-code"])
            .contains("you set that in Claude Code's own settings")
    );
}

#[test]
fn a_skill_is_never_hidden_from_an_agent_that_could_not_get_it() {
    let home = with_agents();
    home.succeed(&["scan", "--import"]);
    let said = home.run(&["uninstall", "chore-0", "--agent", "codex"]);
    assert!(said.starts_with("exit 1") && said.contains("could not get it from Skilltree"), "{said}");
    assert_settings_as_typed(&home);
    assert!(home.succeed(&["connect", "gemini"]).contains("40 skills are listed twice"));
}

#[test]
fn a_skill_that_appears_later_is_picked_up_even_in_a_folder_that_was_empty() {
    let home = with_agents();
    home.succeed(&["setup", "--yes"]);
    let _agent = Process::start(&mut home.command(&["--stdio"]));
    add_skill(&home, ".claude/skills/bonsai", "Prune a bonsai", "");
    add_skill(&home, ".gemini/skills/compost", "Make compost", "");
    eventually(|| ["bonsai", "compost"].iter().all(|id| home.run(&["show", id]).starts_with("exit 0")));
    assert!(home.run(&["show", "skilltree"]).starts_with("exit 1"));
}

#[test]
fn a_missing_profile_is_a_fault_with_a_way_out() {
    let home = with_agents();
    home.succeed(&["profile", "create", "work", "--scope", "all"]);
    home.succeed(&["setup", "--yes", "--agent", "codex", "--profile", "work"]);
    home.succeed(&["profile", "delete", "work"]);
    assert_eq!(
        status_of(&home, "codex")["setup"],
        json!({ "state": "broken", "reason": "its profile `work` is gone" })
    );
    let said = home.run(&["doctor"]);
    assert!(said.starts_with("exit 1") && said.contains("connect codex --no-profile"), "{said}");
    assert!(said.contains("cannot serve 40 skills"), "{said}");
}
