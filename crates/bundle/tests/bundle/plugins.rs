//! Claude Code's cache of installed plugins, and marketplaces' entries that live elsewhere.

use serde_json::json;
use skilltree_bundle::discover;

use crate::fixture::{Folder, import};

#[test]
fn only_the_plugins_that_claude_code_loads_are_found() {
    let mut folder = Folder::new().skill(".claude/plugins/marketplaces/acme/plugins/offered/skills/offered");
    for (version, skill) in [
        ("on/b2", "new"),
        ("on/f1", "old"),
        ("off/1", "off"),
        ("gone/1", "gone"),
        ("shop/1", "shop"),
        ("till/1", "till"),
    ] {
        folder = folder.skill(&format!(".claude/plugins/cache/acme/{version}/skills/{skill}"));
    }
    let install = |version: &str, project: Option<&str>| {
        let path = format!("/an/earlier/home/.claude/plugins/cache/acme/{version}");
        json!([{ "installPath": path, "projectPath": project.map(|project| folder.path(project)) }])
    };
    let installed = json!({ "version": 2, "plugins": {
        "on@acme": install("on/b2", None),
        "off@acme": install("off/1", None),
        "shop@acme": install("shop/1", Some("../shop")),
        "till@acme": install("till/1", Some("../shop")),
    } });
    let enabled = |plugins| json!({ "enabledPlugins": plugins }).to_string();
    let folder = folder
        .file(".claude/plugins/cache/acme/on/b2/commands/ship.md", "---\ndescription: Ship\n---\n")
        .file(".claude/plugins/cache/acme/gone/1/.orphaned_at", "1")
        .file(".claude/settings.json", enabled(json!({ "off@acme": false, "shop@acme": false })))
        .file("../shop/.claude/settings.json", enabled(json!({ "shop@acme": true, "till@acme": true })))
        .file("../shop/.claude/settings.local.json", enabled(json!({ "till@acme": false })));
    import(&folder.path(".claude/plugins/cache")).gives(&["new", "old", "ship", "till"]);

    let folder = folder.file(".claude/plugins/installed_plugins.json", installed.to_string());
    for source in [".claude", ".claude/plugins/cache", ".claude/plugins/cache/acme"] {
        import(&folder.path(source)).gives(&["new", "ship", "shop"]).quietly();
    }
    let excluded = discover(&folder.path(".claude/plugins/cache")).unwrap().excluded;
    assert_eq!(excluded.len(), 4);
    for (left_out, reason) in excluded.iter().zip(["uninstalled", "disabled", "another version", "disabled"]) {
        assert!(left_out.message.contains(reason), "{left_out}");
    }
    import(&folder.path(".claude/plugins/cache/acme/off/1")).gives(&["off"]);
}

#[test]
fn a_remote_entry_is_reported_with_its_folder_and_pin() {
    let hash = "0123456789abcdef0123456789abcdef01234567";
    let other = "git@example.invalid:acme/mono.git";
    for (source, address) in [
        (json!({ "source": "github", "repo": "acme/far" }), "https://github.com/acme/far.git".to_owned()),
        (json!({ "source": "url", "url": other, "ref": "v2" }), format!("{other}#v2")),
        (json!({ "source": "git-subdir", "url": other, "path": "./tools/paint/" }), format!("{other}#:tools/paint")),
        (
            json!({ "source": "git-subdir", "url": "acme/mono", "path": "a b", "ref": "main", "sha": hash }),
            format!("https://github.com/acme/mono.git#{hash}:a%20b"),
        ),
    ] {
        let marketplace = json!({ "plugins": [{ "name": "far", "source": source }] }).to_string();
        let folder = Folder::new().file(".claude-plugin/marketplace.json", marketplace);
        folder.import().reports("marketplace.json", &format!("import {address} to get it"));
    }
}
