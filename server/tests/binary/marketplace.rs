//! `export --marketplace`.

use serde_json::json;

use crate::support::Home;

const EXPORT: [&str; 3] = ["export", "market", "--marketplace"];
const ROSES: &str = "market/plugins/garden/skills/roses/SKILL.md";

fn garden() -> Home {
    let home = Home::new();
    ["roses", "tulips", "taxes", "doubtful"].iter().for_each(|name| home.skill(name, &format!("Use for {name}")));
    home.succeed(&["import", "skills"]);
    home.succeed(&["bundle", "create", "garden", "roses", "tulips", "doubtful"]);
    home.succeed(&["hold", "doubtful"]);
    home
}

#[test]
fn it_is_updated_in_place_and_leaves_what_others_wrote() {
    let home = garden();
    home.write("market/README.md", "Ours.\n");
    let version = || home.parsed("market/plugins/garden/.claude-plugin/plugin.json")["version"].clone();
    let exported = home.json(&EXPORT);
    assert_eq!(
        [&exported["plugins"]["garden"], &exported["held"]],
        [&json!(["roses", "tulips"]), &json!(["doubtful"])]
    );
    assert_eq!(home.parsed("market/.claude-plugin/marketplace.json")["plugins"].as_array().unwrap().len(), 2);
    home.succeed(&EXPORT);
    assert_eq!(version(), "1.0.1");

    home.skill("roses", "Prune roses");
    home.succeed(&["update"]);
    home.succeed(&["archive", "tulips", "taxes"]);
    home.succeed(&EXPORT);
    assert!(home.read(ROSES).contains("Prune roses") && !home.path("market/plugins/garden/skills/tulips").exists());
    assert_eq!(std::fs::read_dir(home.path("market/plugins")).unwrap().count(), 1);
    assert_eq!(version(), "1.0.2");

    home.write(ROSES, "Edited.\n");
    assert!(home.run(&EXPORT).starts_with("exit 1"));
    home.succeed(&["archive", "roses"]);
    assert!(home.run(&EXPORT).starts_with("exit 1"));
    assert_eq!([home.read(ROSES), home.read("market/README.md")], ["Edited.\n", "Ours.\n"]);
}

#[test]
fn a_profile_limits_it_and_anothers_marketplace_is_refused() {
    let home = garden();
    home.succeed(&["profile", "create", "gardeners", "--bundle", "garden"]);
    let exported = home.json(&[&EXPORT[..], &["--profile", "gardeners"]].concat());
    assert_eq!(exported["plugins"], json!({ "garden": ["roses", "tulips"] }));

    home.write("theirs/.claude-plugin/marketplace.json", "{}");
    assert!(home.run(&["export", "theirs", "--marketplace"]).contains("did not write"));
    assert!(!home.path("theirs/plugins").exists());
}
