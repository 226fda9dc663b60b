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
