//! Claude plugins, marketplaces and command files.

use serde_json::json;

use super::{assert_reports, description, provenance, update};
use crate::support::{Fixture, names};

const COMMAND: &str = "---\nname: ignored\ndescription: Ship it\n---\nShip $ARGUMENTS\n";

#[tokio::test]
async fn a_marketplace_gives_skills_and_commands_and_names_the_rest() {
    let it = Fixture::new().await;
    let plugins = json!([
        { "name": "writing", "source": "writing", "version": "1.0.0", "commands": ["./extra/ship.md", "../../../outside.md"] },
        { "name": "far", "source": { "source": "github", "repo": "acme/far" } },
    ]);
    it.write(
        "in/.claude-plugin/marketplace.json",
        json!({ "metadata": { "pluginRoot": "./plugins" }, "plugins": plugins }).to_string(),
    );
    it.write("in/plugins/writing/.claude-plugin/plugin.json", r#"{"author": {"name": "The docs team"}}"#);
    it.skill("in/plugins/writing/skills/prose", "Writes", "");
    for path in ["commands/draft.md", "extra/ship.md", "agents/editor.md", "../../../outside.md"] {
        it.write(&format!("in/plugins/writing/{path}"), COMMAND);
    }

    let report = it.import("in").await;
    assert_eq!(names(&report.added), ["draft", "prose", "ship"]);
    assert_reports(&report, "agents", "subagents");
    assert_reports(&report, "marketplace.json", "acme/far");
    assert_reports(&report, ".claude-plugin", "leads outside");
    assert_eq!(it.show("ship").await.instructions, COMMAND);
    assert_eq!(it.show("prose").await.summary.version, None);
    let facts = provenance(&it, "prose").await.facts();
    assert_eq!(facts, [("Author", "The docs team".into()), ("Plugin", "writing 1.0.0".into())]);
}

#[tokio::test]
async fn a_newer_installed_version_of_a_plugin_updates_its_skills() {
    let it = Fixture::new().await;
    let install = |version: &str| {
        let folder = format!("plugins/cache/team/writing/{version}");
        it.write(
            &format!("{folder}/.claude-plugin/plugin.json"),
            json!({ "name": "writing", "version": version }).to_string(),
        );
        it.skill(&format!("{folder}/skills/prose"), &format!("As of {version}"), "");
    };
    install("1.9.0");
    it.import("plugins/cache").await;
    install("1.10.0");
    assert_eq!(names(&update(&it).await.updated), ["prose"]);
    assert_eq!((it.ids().await.len(), description(&it, "prose").await), (1, "As of 1.10.0".into()));
}

#[tokio::test]
async fn a_skill_keeps_the_id_that_a_command_also_wants() {
    let it = Fixture::new().await;
    it.write("in/.claude/commands/ship.md", COMMAND);
    it.skill("in/.claude/skills/ship", "The skill", "");
    assert_eq!(names(&it.import("in").await.added), ["ship", "ship-claude"]);
    assert_eq!(description(&it, "ship").await, "The skill");
}

#[tokio::test]
async fn namesakes_in_two_plugins_each_follow_their_own_to_its_next_commit() {
    let it = Fixture::new().await;
    let install = |commit: &str, plugins: &[&str]| {
        let mut installed = json!({});
        for plugin in plugins {
            let folder = format!("moved/cache/team/{plugin}/{commit}");
            it.skill(&format!("{folder}/skills/review"), &format!("From {plugin} at {commit}"), "");
            installed[format!("{plugin}@team")] = json!([{ "installPath": folder }]);
        }
        it.write("moved/installed_plugins.json", json!({ "version": 2, "plugins": installed }).to_string());
    };
    install("f1", &["code", "prose"]);
    it.import("moved/cache").await;
    let before = it.ids().await;
    install("a2", &["prose"]);
    assert_eq!(update(&it).await.updated.len(), 1);
    assert_eq!(it.ids().await, before);
    assert_eq!(description(&it, "review").await, "From code at f1");
    assert_eq!(description(&it, "review-f1").await, "From prose at a2");
}

#[tokio::test]
async fn a_skill_that_is_built_for_each_agent_is_one_skill() {
    let it = Fixture::new().await;
    let builds = [
        "source/skills",
        ".claude/skills",
        ".agents/skills",
        ".new-agent/skills",
        "dist/codex",
        "dist/gemini-cli/.gemini/skills",
    ];
    let build = |edition: &str| {
        for place in builds {
            it.skill(&format!("in/{place}/polish"), &format!("Polish the type and colour of a page, {edition}"), "");
            it.write(&format!("in/{place}/polish/notes.md"), place);
        }
    };
    build("gently");
    let report = it.import("in").await;
    assert_eq!((names(&report.added), report.duplicates.len()), (vec!["polish"], builds.len() - 1));
    assert!(report.duplicates.iter().all(|copy| copy.message.ends_with(".agents/skills/polish")));
    build("boldly");
    let report = update(&it).await;
    assert_eq!((names(&report.updated), report.added.len()), (vec!["polish"], 0));
}

#[tokio::test]
async fn namesakes_for_other_apps_or_other_jobs_are_not_builds() {
    let it = Fixture::new().await;
    for (place, description) in [
        ("apps/shop/.claude", "Deploy the app to production"),
        ("apps/till/.claude", "Deploy the app to production"),
        ("apps/till/.cursor", "Hand out a new laptop"),
    ] {
        it.skill(&format!("in/{place}/skills/deploy"), description, "");
        it.write(&format!("in/{place}/skills/deploy/notes.md"), place);
    }
    assert_eq!(it.import("in").await.added.len(), 3);
}
