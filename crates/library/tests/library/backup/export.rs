//! Exporting, and importing the export.

use std::fs;

use skilltree_library::{Caller, Exported, ImportOptions};
use skilltree_model::workflow::Whereabouts;
use skilltree_model::{ImportReport, SkillQuery, TreeQuery};

use super::lived_in;
use crate::support::{AsOwner, Fixture, id, names};

const WORKFLOW: &str = r#"{"version": 1, "name": "tend", "description": "Tend the tree", "edges": [],
    "nodes": [{"id": "prune", "skill": "bonsai", "tool": "claude"}]}"#;

async fn export(it: &Fixture, folder: &str) -> skilltree_model::Result<Exported> {
    it.library.as_host().exports.export(&it.path(folder), &|_| {}).await
}

async fn picture(it: &Fixture) -> String {
    let (library, owner) = (&it.library, &Caller::owner());
    let skills = library.skills.list(owner, &SkillQuery::default()).await.unwrap().skills;
    let tree = library.skills.tree(owner, &TreeQuery::default()).await.unwrap();
    let workflows = library.workflows.workflows(owner).await.unwrap();
    format!(
        "{skills:#?}\n{workflows:#?}\n{tree:#?}\n{:#?}",
        library.as_owner().tuning.teaching(None).await.unwrap().notes
    )
}

#[tokio::test]
async fn an_export_imports_back_to_the_same_tree() {
    let it = lived_in().await;
    it.skill("more/zzz", "Qqq", "");
    it.skill("more/declared", "Tune a guitar", "metadata:\n  category: BigDataAndAnalytics/写作\n  scope: personal");
    it.skill("more/bonsai", "A namesake, which gets another id", "");
    it.write("more/Lone Name/SKILL.md", "No frontmatter.\r\n");
    it.write("more/lower/skill.md", "---\nname: lower\ndescription: Its file is in lower case.\n---\n");
    it.write("more/declared/run.sh", b"#!/bin/sh\n\xff");
    #[cfg(unix)]
    fs::set_permissions(it.path("more/declared/run.sh"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    it.import("more").await;
    it.write("curated/one/SKILL.md", "Steps");
    it.write("curated/sources.json", r#"{"skills":[{"id":"c","title":"C!","description":"Given","root":"one"}]}"#);
    it.import("curated/sources.json").await;
    it.skill("waiting/risky", "Not approved yet", "");
    it.write("waiting/sources.json", r#"{"skills":[{"id":"risky","root":"risky","skilltree":{"state":"held"}}]}"#);
    it.import("waiting/sources.json").await;
    it.skill("project/local", "Only here", "");
    it.import_with("project", ImportOptions { project: Some(it.path("project")), ..ImportOptions::default() }).await;
    it.library.as_owner().tuning.set_routing_notes(&id("bonsai"), "For little trees").await.unwrap();
    it.library.as_owner().review.unarchive(&id("plan-trip"), None).await.unwrap();
    it.write("workflow.json", WORKFLOW);
    let in_project = Whereabouts::Project(it.path("project").display().to_string());
    it.library.as_host().folders.import_workflow(&it.path("workflow.json"), in_project, None).await.unwrap();
    it.library.as_owner().organizer.move_skill(&id("tend"), "GardenAndYard", None).await.unwrap();

    let exported = export(&it, "out").await.unwrap();
    assert_eq!(names(&exported.workflows), ["tend"]);
    assert_eq!((exported.skills.len(), exported.archived.len(), exported.problems.len()), (11, 23, 0));
    assert_eq!(names(&exported.held), ["risky"]);
    assert!(it.path("out/held-for-review/risky/SKILL.md").exists());
    for source in ["out/sources.json", "out"] {
        let other = Fixture::new().await;
        let sources = [it.path(source)];
        for _ in 0..2 {
            let report =
                other.library.as_host().imports.import(&sources, &ImportOptions::default(), &|_| {}).await.unwrap();
            assert_eq!(names(&report.updated), [""; 0]);
            assert_eq!(picture(&other).await, picture(&it).await);
        }
    }

    it.skill("out/skills/added-later", "Not in the manifest", "");
    let ImportReport { added, updated, problems, .. } = it.import("out").await;
    // A built-in example is never continued by an import. It makes way for the exported copy.
    assert_eq!((names(&added), names(&updated)), (vec!["plan-trip"], vec![]));
    assert!(problems.iter().any(|problem| problem.path.ends_with("added-later")), "{problems:?}");
}

#[tokio::test]
async fn an_export_overwrites_nothing_and_saves_what_is_sound() {
    let it = lived_in().await;
    it.write("taken/notes.txt", "mine");
    assert!(export(&it, "taken").await.unwrap_err().to_string().contains("not empty"));
    assert_eq!(fs::read_dir(it.path("taken")).unwrap().count(), 1);

    it.damage_a_file().await;
    let exported = export(&it, "out").await.unwrap();
    assert_eq!((names(&exported.skills), exported.problems[0].path.as_str()), (vec!["bonsai"], "deploy"));
    assert!(!it.path("out/skills/deploy").exists());
}
