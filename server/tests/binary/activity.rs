//! The commands that tend the activity and the tree, and what the website sends.

use serde_json::json;

use crate::support::Home;

#[test]
fn the_activity_is_filtered_cleared_and_set_to_expire() {
    let home = Home::new();
    let route = home.json(&["route", "plan a trip to Lisbon"]);
    let count = |filters: &[&str]| home.json(&[&["activity"], filters].concat())["events"].as_array().unwrap().len();
    assert_eq!(count(&["--agent", "owner", "--since", "2020-01-01"]), 1);
    assert_eq!((count(&["--agent", "codex"]), count(&["--until", "2020-01-01"])), (0, 0));
    for misuse in [&["activity", "--since", "Monday"][..], &["activity", "clear-text"], &["activity", "keep", "0"]] {
        assert!(home.run(misuse).starts_with("exit 2"), "{misuse:?}");
    }
    assert!(home.run(&["activity", "--agent", "codex", "clear-text", "--all"]).contains("nothing was changed"));

    assert_eq!(home.json(&["activity", "clear-text", route["id"].as_str().unwrap()])["cleared"], 1);
    assert!(!home.run(&["activity", "--json"]).contains("Lisbon"));
    assert_eq!(home.run(&["activity", "keep"]), "exit 0\nActivity is kept for ever.\n");
    assert_eq!(home.json(&["activity", "keep", "90"]), json!({ "days": 90, "expired": 0 }));
}

#[test]
fn a_renamed_category_is_granted_as_before() {
    let home = Home::new();
    assert_eq!(home.run(&["category", "add", "Home lab/Backups"]), "exit 0\nAdded Backups as home-lab/backups.\n");
    home.json(&["profile", "create", "lab", "--category", "home-lab"]);
    let key = home.json(&["key", "create", "lab"]);
    assert_eq!(home.json(&["category", "rename", "Home lab", "Cellar"]), json!({ "id": "home-lab", "name": "Cellar" }));
    home.json(&["move", "plan-trip", "Cellar/Backups"]);

    let server = home.serve();
    let listing = server.mcp("list_skills", json!({})).bearer_auth(key["key"].as_str().unwrap());
    let listed = listing.send().unwrap().text().unwrap();
    assert!(listed.contains("plan-trip") && !listed.contains("copy-edit"), "{listed}");
    assert!(home.run(&["category", "remove", "Cellar"]).contains("still holds skills"));
}

#[test]
fn a_downloaded_skill_imports_back_as_the_same_revision() {
    let (home, other) = (Home::new(), Home::new());
    home.skill("bonsai", "Prune a bonsai tree");
    home.write("skills/bonsai/assets/形 1.bin", (0..2_500_000_u32).map(|place| place as u8).collect::<Vec<_>>());
    home.write("skills/bonsai/empty.txt", "");
    home.json(&["import", "skills"]);
    home.json(&["examples", "on"]);
    let server = home.serve();
    let cookie = server.sign_in();
    assert_eq!(server.get("/download/bonsai").send().unwrap().status(), 401);

    // The example has an executable file.
    for id in ["bonsai", "profile-csv"] {
        let zip = server.get(&format!("/download/{id}")).header("cookie", &cookie).send().unwrap();
        assert_eq!(zip.headers()["content-disposition"], format!("attachment; filename=\"{id}.zip\""));
        other.write(&format!("{id}.zip"), zip.bytes().unwrap());
        assert_eq!(other.json(&["import", &format!("{id}.zip")])["problems"], json!([]));
        assert_eq!(other.json(&["show", id])["revision"], home.json(&["show", id])["revision"]);
    }
}

#[test]
fn assets_come_in_the_best_encoding_that_is_accepted_and_are_cached_for_good() {
    let home = Home::new();
    let server = home.serve();
    let page = server.get("/").send().unwrap().text().unwrap();
    let styles = page.split('"').find(|part| part.ends_with("/site.css")).unwrap();
    for (accepted, encoding) in [("gzip, deflate, br", Some("br")), ("br;q=0, gzip", Some("gzip")), ("identity", None)]
    {
        let answer = server.get(styles).header("accept-encoding", accepted).send().unwrap();
        assert_eq!(answer.headers().get("content-encoding").map(|value| value.to_str().unwrap()), encoding);
        assert!(answer.headers()["cache-control"].to_str().unwrap().contains("immutable"));
        assert_eq!(answer.text().unwrap().contains("--accent-soft: light-dark"), encoding.is_none());
    }
}
