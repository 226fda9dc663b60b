//! `sources.json`.

use std::path::Path;

use serde_json::{Value, json};
use skilltree_library::{Caller, ImportRequest};
use skilltree_model::{ImportReport, Scope};

use super::{alter, assert_reports, description, paths, provenance, run, update};
use crate::support::{AsOwner, Fixture, id, names, route};

async fn import(it: &Fixture, skills: Value) -> ImportReport {
    it.write("sources.json", json!({ "skills": skills }).to_string());
    it.import("sources.json").await
}

#[tokio::test]
async fn the_example_imports_without_a_problem() {
    let it = Fixture::new().await;
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/sources.json");
    let report = run(&it, ImportRequest::Typed(vec![example])).await;
    assert_eq!(
        (names(&report.added), report.problems.clone()),
        (vec!["csv-first-look", "team-release-notes", "trips"], vec![])
    );
}

#[tokio::test]
async fn the_highest_version_wins_and_the_root_breaks_ties_under_one_stable_id() {
    let it = Fixture::new().await;
    it.skill("root/x", "Root", "version: 1.2");
    it.skill("tie/y", "SkillOrigin", "version: 1.2.0");
    it.skill("early/z", "Early", "version: 1.2.0-rc.1");
    let candidates = ["early/z", "tie/y", "absent"].map(|root| json!({ "root": root }));
    let entry = json!({ "id": "tool", "title": "The tool", "category": "build", "branch": "Home lab", "scope": "work",
        "root": "root/x", "candidates": candidates, "provenance": { "kind": "own" }, "warnings": ["Old"] });
    assert_eq!(names(&import(&it, json!([entry])).await.added), ["tool"]);
    let skill = it.show("tool").await.summary;
    assert_eq!(
        (&*skill.title, &*skill.description, &*skill.branch, skill.scope),
        ("The tool", "Root", "home-lab", Scope::Work)
    );
    let kept = provenance(&it, "tool").await;
    assert!(kept.reasons[0].contains("canonical"), "{kept:?}");
    assert_eq!(
        (kept.duplicates.len(), kept.warnings, kept.recorded),
        (3, vec!["Old".into()], json!({ "kind": "own" }))
    );

    it.skill("early/z", "Later", "version: 1.10.0-rc.1");
    assert_eq!(names(&update(&it).await.updated), ["tool"]);
    assert_eq!(description(&it, "tool").await, "Later");
}

#[tokio::test]
async fn chosen_and_supporting_files_are_bundled_and_old_references_resolve() {
    let it = Fixture::new().await;
    for path in ["docs/guide.md", "docs/wanted.md", "docs/unwanted.md", "shared/style.md", "shared/.env"] {
        it.write(path, "Text");
    }
    let support = [("shared/style.md", "support/style.md"), ("shared/.env", "settings.txt")]
        .map(|(from, to)| json!({ "absolutePath": it.path(from), "bundlePath": to }));
    let entry = json!({ "id": "guide", "root": "docs", "entryFile": "guide.md", "description": "From the manifest",
        "includeFiles": ["guide.md", "./wanted.md"], "supportFiles": support,
        "pathAliases": { "../shared/": "support", "/old/list.md": "wanted.md" } });
    assert_reports(&import(&it, json!([entry])).await, "settings.txt", ".env");
    assert_eq!(paths(&it, "guide").await, ["SKILL.md", "guide.md", "support/style.md", "wanted.md"]);
    assert_eq!(description(&it, "guide").await, "From the manifest");

    let (agent, guide) = (it.agent_in("."), "guide".parse().unwrap());
    for (reference, path) in [("../shared/style.md", "support/style.md"), ("/old/list.md", "wanted.md"), ("./a", "a")] {
        assert_eq!(it.library.skills.resolve_path(&agent, &guide, reference).await.unwrap().as_str(), path);
    }
    for reference in ["../shared/../../secret", "../sharedx/style.md"] {
        assert!(it.library.skills.resolve_path(&agent, &guide, reference).await.is_err(), "{reference}");
    }
}

#[tokio::test]
async fn one_faulty_entry_cancels_the_whole_manifest() {
    let it = Fixture::new().await;
    it.skill("good", "Fine", "");
    it.write("latin/SKILL.md", b"caf\xe9");
    let before = it.ids().await;
    let support = |to: &str| json!([{ "absolutePath": it.path("good/SKILL.md"), "bundlePath": to }]);
    for (entry, cause) in [
        (json!({ "id": "good", "root": "good" }), "two entries"),
        (json!({ "id": "Bad Id", "root": "good" }), "not a skill id"),
        (json!({ "id": "bad", "root": "absent" }), "no usable SKILL.md"),
        (json!({ "id": "bad", "root": "latin" }), "UTF-8"),
        (json!({ "id": "bad", "root": 7 }), "skills[1].root"),
        (json!({ "id": "bad", "root": "good", "scope": "home" }), "scope"),
        (json!({ "id": "bad", "root": "good", "includeFiles": ["absent.md"] }), "absent.md"),
        (json!({ "id": "bad", "root": "good", "includeFiles": ["../latin/SKILL.md"] }), "`..`"),
        (json!({ "id": "bad", "root": "good", "supportFiles": support("/etc/x") }), "absolute"),
        (json!({ "id": "bad", "root": "good", "supportFiles": support("skill.md") }), "collide"),
    ] {
        assert_reports(&import(&it, json!([{ "id": "good", "root": "good" }, entry])).await, "sources.json", cause);
        assert_eq!(it.ids().await, before, "{cause}");
    }
}

#[tokio::test]
async fn notes_and_placement_follow_the_manifest_until_the_owner_changes_them() {
    let it = Fixture::new().await;
    let owner = Caller::owner();
    it.skill("tool", "A tool", "");
    let entry =
        |category, notes| json!([{ "id": "tool", "root": "tool", "category": category, "routingNotes": notes }]);
    let is_found_by =
        async |word| route(&it.library, &owner, word).await.candidates.iter().any(|it| it.id == id("tool"));
    import(&it, entry("build", "walrus")).await;
    assert_eq!(names(&import(&it, entry("review", "giraffe")).await.updated), ["tool"]);
    assert_eq!(it.show("tool").await.summary.category, "review");
    assert!(is_found_by("giraffe").await && !is_found_by("walrus").await);

    it.library.as_owner().organizer.move_skill(&id("tool"), "life", None).await.unwrap();
    alter(&it, "tool", "routing_notes = 'octopus'").await;
    import(&it, entry("operate", "penguin")).await;
    assert_eq!(it.show("tool").await.summary.category, "life");
    assert!(is_found_by("octopus").await && !is_found_by("penguin").await);
}
