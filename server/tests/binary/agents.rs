//! `connect`, its prompt hook, and `sync`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Home, Process};

fn read(home: &Home, path: &str) -> String {
    fs::read_to_string(home.path(path)).unwrap()
}

fn parsed(home: &Home, path: &str) -> Value {
    serde_json::from_str(&read(home, path)).unwrap()
}

fn succeed(home: &Home, arguments: &[&str]) {
    let said = home.run(arguments);
    assert!(said.starts_with("exit 0"), "{said}");
}

fn with_bonsai() -> Home {
    let home = Home::new();
    home.skill("bonsai", "Prune and wire a bonsai tree");
    succeed(&home, &["import", "skills"]);
    home
}

#[test]
fn the_entry_starts_this_library_and_an_undo_leaves_no_file() {
    let home = with_bonsai();
    assert!(home.run(&["connect", "claude", "--dry-run"]).contains("added"));
    assert!(!home.path(".claude.json").exists() && !home.path(".local").exists());
    insta::assert_snapshot!(home.run(&["connect", "claude", "--hook"]), @r"
    exit 0
    added  MCP server       [HOME]/.claude.json
    added  prompt hook      [HOME]/.claude/settings.json
    added  bootstrap skill  [HOME]/.claude/skills/skilltree
    --- stderr
    Claude Code is set up. Restart it to use the library; `--undo` takes this back.
    ");
    let entry = &parsed(&home, ".claude.json")["mcpServers"]["skilltree"];
    let mut command = Command::new(entry["command"].as_str().unwrap());
    command.args(entry["args"].as_array().unwrap().iter().map(|argument| argument.as_str().unwrap()));
    let mut agent = Process::start(command.env_clear().env("SKILL_TREE_MODEL", "off"));
    assert_eq!(agent.call("get_skill", json!({ "id": "bonsai" }))["id"], "bonsai");

    succeed(&home, &["connect", "claude-code", "--undo"]);
    for path in [".claude.json", ".claude/settings.json", ".claude/skills/skilltree"] {
        assert!(!home.path(path).exists(), "{path}");
    }
}

#[test]
fn connecting_twice_changes_nothing_and_an_undo_restores_every_byte() {
    let json =
        "\u{feff}{\r\n\t// Mine\r\n\t\"mcpServers\": {\r\n\t\t\"other\": {\"command\": \"x\"}, // Too\r\n\t},\r\n}\r\n";
    let hooks = "{\n  \"hooks\": {\n    \"UserPromptSubmit\": [\n      {\"hooks\": []}\n    ]\n  }\n}\n";
    for (arguments, path, text) in [
        (&["gemini-cli"][..], ".gemini/settings.json", json),
        (&["cursor"], ".cursor/mcp.json", "{\n    \"z\": 1.50,\n    \"a\": []\n}"),
        (&["cursor"], ".cursor/mcp.json", r#" {"é": 1, "mcpServers": {"other": {}}, "b": 2}"#),
        (&["claude", "--hook"], ".claude/settings.json", hooks),
        (&["claude", "--hook"], ".claude/settings.json", r#"{"model":"m"}"#),
        (&["claude", "--hook"], ".claude/settings.json", r#"{"hooks":{"UserPromptSubmit":[{"hooks":[]}]}}"#),
        (
            &["codex"],
            ".codex/config.toml",
            "model = 'm' # Mine\n\n[mcp_servers.other]\ncommand = 'x'\n\n[tui]\na = 1\n# End\n",
        ),
        (&["codex"], ".codex/config.toml", "# Mine\r\nmodel = 'm'\r\n"),
        (&["codex"], ".codex/config.toml", "[mcp_servers.other]\ncommand = 'x'\n\n# About tui\n[tui]\na = 1\n"),
    ] {
        let (home, connect) = (Home::new(), [&["connect"], arguments].concat());
        home.write(path, text);
        succeed(&home, &connect);
        let connected = read(&home, path);
        assert!(connected.contains("--data-dir"), "{connected}");
        assert!(home.run(&connect).contains("set up already"));
        assert_eq!(read(&home, path), connected);
        succeed(&home, &["connect", arguments[0], "--undo"]);
        assert_eq!(read(&home, path), text);
    }
}

#[test]
fn a_broken_file_and_a_strangers_entry_are_refused() {
    for (agent, path, text, cause) in [
        ("cursor", ".cursor/mcp.json", "{\"a\": 1 \"b\": 2}", "not valid JSON"),
        ("cursor", ".cursor/mcp.json", "{\"mcpServers\": []}", "another kind of value"),
        ("cursor", ".cursor/mcp.json", "{\"mcpServers\": {\"skilltree\": {}}}", "did not write"),
        ("codex", ".codex/config.toml", "a = 1\n[b", "not valid TOML at line 2"),
        ("codex", ".codex/config.toml", "mcp_servers = { skilltree = { url = 'u' } }", "did not write"),
    ] {
        let home = Home::new();
        home.write(path, text);
        let said = home.run(&["connect", agent]);
        assert!(said.starts_with("exit 1") && said.contains(cause), "{said}");
        assert_eq!(read(&home, path), text);
        assert!(!home.path(".cursor/skills").exists() && !home.path(".agents").exists());
    }
}

#[test]
fn an_undo_keeps_what_was_edited() {
    let home = Home::new();
    succeed(&home, &["connect", "codex"]);
    let edited = read(&home, ".codex/config.toml") + "enabled = false\n";
    home.write(".codex/config.toml", &edited);
    home.write(".agents/skills/skilltree/SKILL.md", "Mine");
    assert_eq!(home.run(&["connect", "codex", "--undo"]).matches("kept").count(), 2);
    assert_eq!(
        [read(&home, ".codex/config.toml"), read(&home, ".agents/skills/skilltree/SKILL.md")],
        [&edited, "Mine"]
    );
}

#[cfg(unix)]
#[test]
fn a_moved_and_linked_file_keeps_its_link_and_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let home = Home::new();
    home.write("dotfiles/claude.json", "{}");
    fs::set_permissions(home.path("dotfiles/claude.json"), PermissionsExt::from_mode(0o640)).unwrap();
    fs::create_dir(home.path("moved")).unwrap();
    symlink("../dotfiles/claude.json", home.path("moved/.claude.json")).unwrap();
    let connected = home.command(&["connect", "claude"]).env("CLAUDE_CONFIG_DIR", home.path("moved")).output().unwrap();
    assert!(connected.status.success() && home.path("moved/.claude.json").is_symlink());
    assert!(read(&home, "dotfiles/claude.json").contains("--stdio") && home.path("moved/skills/skilltree").is_dir());
    assert_eq!(fs::metadata(home.path("dotfiles/claude.json")).unwrap().permissions().mode() & 0o777, 0o640);
}

/// What the hook prints. It must succeed, and say nothing on stderr.
fn hook(home: &Home, input: &str) -> String {
    home.write("input", input);
    let output = home.command(&["prompt-hook"]).stdin(fs::File::open(home.path("input")).unwrap()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_hook_prints_one_line_for_a_match_in_the_prompts_folder() {
    let home = Home::new();
    home.skill("bonsai", "Prune and wire a bonsai tree");
    home.write("garden/notes", "");
    succeed(&home, &["import", "skills", "--project", "garden"]);
    let ask = |prompt, folder| hook(&home, &json!({ "prompt": prompt, "cwd": home.path(folder) }).to_string());
    let line = ask("prune my bonsai tree", "garden");
    assert!(line.contains("`bonsai`") && line.lines().count() == 1, "{line}");
    assert_eq!([ask("prune my bonsai tree", ""), ask("thanks", "garden"), hook(&home, "{")], ["", "", ""]);
}

#[test]
fn the_hook_is_silent_when_the_library_or_its_settings_are_broken() {
    for broken in ["data", "data/.env"] {
        let home = Home::new();
        home.write(broken, "not a setting");
        assert_eq!(hook(&home, r#"{"prompt": "prune my bonsai tree"}"#), "");
    }
}

#[test]
fn scan_offers_neither_the_bootstrap_skill_nor_synced_copies() {
    let home = with_bonsai();
    succeed(&home, &["connect", "claude"]);
    succeed(&home, &["sync", "--skill", "bonsai"]);
    assert!(home.path(".claude/skills/bonsai/SKILL.md").exists());
    assert_eq!(home.json(&["scan"])["skills"], json!([]));
}

#[cfg(unix)]
#[test]
fn the_command_that_a_check_prints_publishes_the_edit() {
    let home = with_bonsai();
    home.write("it's mine/notes", "");
    let sync = |flags: &[&'static str]| [&["sync", "--project", "it's mine"], flags].concat();
    succeed(&home, &sync(&["--skill", "bonsai", "--agent", "codex"]));
    succeed(&home, &sync(&["--check"]));
    let copy = "it's mine/.agents/skills/bonsai/SKILL.md";
    home.write(copy, read(&home, copy) + "Water it too.\n");
    assert!(home.run(&sync(&["--check"])).starts_with("exit 1\nedited"));

    // First `publish`, then the `sync` that locks the new revision.
    for _ in 0..2 {
        let report = home.json(&sync(&["--check"]));
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", report["copies"][0]["command"].as_str().unwrap()]).env_clear().env("HOME", home.path(""));
        let programs = std::path::Path::new(env!("CARGO_BIN_EXE_skilltree")).parent().unwrap();
        assert!(shell.env("PATH", programs).env("SKILL_TREE_MODEL", "off").output().unwrap().status.success());
    }
    assert_eq!(home.json(&["show", "bonsai"])["instructions"], read(&home, copy));
    succeed(&home, &sync(&["--check"]));
}

#[test]
fn an_update_passes_over_the_copies_that_sync_wrote() {
    let home = with_bonsai();
    home.write(".claude/skills/mine/SKILL.md", "---\nname: mine\ndescription: My own\n---\n");
    succeed(&home, &["import", ".claude/skills"]);
    succeed(&home, &["sync", "--agent", "claude-code", "--skill", "bonsai"]);
    home.write(".claude/skills/bonsai/notes.md", "Edited in place");
    let report = home.json(&["update"]);
    assert_eq!(
        (&report["added"], &report["duplicates"][0]["message"]),
        (&json!([]), &json!("Skilltree installed this copy"))
    );
}
