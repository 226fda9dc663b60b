//! Names and versions.

use std::cmp::Ordering;

use skilltree_bundle::compare_versions;

use crate::fixture::{Folder, document, plain, plain_with, read, summary};

#[track_caller]
fn check_version(fields: &str, version: &str) {
    read("units", plain_with("units", fields)).describes("units", &summary("units"), Some(version)).quietly();
}

#[test]
fn name_with_spaces() {
    let import = read("standup", document("name: Daily Standup Notes\ndescription: Writes up a standup."));
    assert_eq!(import.quietly().skill("daily-standup-notes").header.title, "Daily Standup Notes");
}

#[test]
fn name_differs_from_folder() {
    read("03-garden", plain("sowing-calendar")).gives(&["sowing-calendar"]).quietly();
}

#[test]
fn name_missing() {
    read("packing-list", document("description: Lists what to pack.")).gives(&["packing-list"]).quietly();
}

#[test]
fn name_is_a_number() {
    read("puzzle", plain("2048")).gives(&["2048"]).quietly();
}

#[test]
fn name_without_latin_letters() {
    let folder = Folder::new()
        .file("weekly-report/SKILL.md", document("name: 周报整理\ndescription: 把一周的工作整理成周报。"))
        .file("travel-claim/SKILL.md", document("name: 差旅报销\ndescription: 核对差旅发票并填写报销单。"));
    folder.import().gives(&["travel-claim", "weekly-report"]).quietly();
}

#[test]
fn version_looks_like_a_float() {
    check_version("version: 1.10", "1.10");
}

#[test]
fn version_in_metadata() {
    check_version("metadata:\n  version: \"2.3.1\"\n  category: money", "2.3.1");
}

#[test]
fn version_not_semantic() {
    check_version("version: 3", "3");
    check_version("version: v2", "v2");
}

#[test]
fn same_skill_copied() {
    let agents = [".claude", ".codex", ".cursor"];
    let folder = agents.iter().fold(Folder::new(), |folder, agent| folder.skill(&format!("{agent}/skills/code-tour")));
    let import = folder.import();
    import.gives(&["code-tour"; 3]).quietly();
    assert!(import.bundles.iter().all(|copy| copy.revision == import.bundles[0].revision));
}

#[test]
fn same_skill_in_three_versions() {
    let mut folder = Folder::new();
    for (place, version) in [("desktop", "1.9.0"), ("laptop", "1.12.0"), ("stick", "1.2.0")] {
        folder = folder.file(&format!("{place}/tax/SKILL.md"), plain_with("tax", &format!("version: {version}")));
    }
    folder.import().describes("tax", &summary("tax"), Some("1.12.0")).quietly();
}

#[test]
fn versions_follow_semver_order_leniently() {
    let rising =
        ["draft", "0", "0.9", "1.0.0-alpha", "1.0.0-rc.2", "1.0.0-rc.10", "v1", "1.2", "1.10", "1.10.0.1", "3"];
    let rising: Vec<_> = std::iter::once(None).chain(rising.map(Some)).collect();
    for (i, &a) in rising.iter().enumerate() {
        for (j, &b) in rising.iter().enumerate() {
            assert_eq!(compare_versions(a, b), i.cmp(&j), "{a:?} and {b:?}");
        }
    }
    assert_eq!(compare_versions(Some("v1"), Some("1.0.0+build.5")), Ordering::Equal);
}
