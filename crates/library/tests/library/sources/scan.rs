//! Other agents' folders.

use skilltree_library::{ImportRequest, Machine};
use skilltree_model::ScannedSkill;

use super::{description, run, update};
use crate::support::{AsOwner, Fixture, listed, names};

fn machine(it: &Fixture) -> Machine {
    Machine::at(&it.path("home"))
}

async fn scan(it: &Fixture) -> Vec<ScannedSkill> {
    std::fs::create_dir_all(it.path("shop")).unwrap();
    it.library.as_host().imports.scan(&machine(it), Some(&it.path("shop"))).await.unwrap().skills
}

async fn import_all_but(it: &Fixture, declined: &str) {
    let keys =
        scan(it).await.into_iter().filter(|skill| skill.name.as_str() != declined).map(|skill| skill.key).collect();
    run(it, ImportRequest::Scanned { machine: machine(it), project: Some(it.path("shop")), keys }).await;
}

#[tokio::test]
async fn what_is_ticked_is_imported_and_a_projects_skills_stay_its_own() {
    let it = Fixture::new().await;
    for folder in [
        "home/.codex/skills/wanted",
        "home/.codex/skills/declined",
        "home/.codex/skills/.system/built-in",
        "home/.config/goose/skills/goose",
    ] {
        it.skill(folder, "Global", "");
    }
    it.write("home/.claude/commands/git/ship.md", "Ship it.");
    it.skill("shop/.cursor/skills/local", "Local", "");
    import_all_but(&it, "declined").await;
    assert_eq!(listed(&it.library, &it.agent_in("elsewhere")).await, ["goose", "ship", "wanted"]);
    assert_eq!(listed(&it.library, &it.agent_in("shop/src")).await, ["goose", "local", "ship", "wanted"]);

    it.skill("home/.codex/skills/later", "Global", "");
    assert_eq!(names(&update(&it).await.added), ["later"]);
    let new: Vec<_> =
        scan(&it).await.into_iter().filter(|skill| skill.imported_as.is_none()).map(|it| it.name).collect();
    assert_eq!(names(&new), ["declined"]);
}

#[tokio::test]
async fn neither_a_plugin_nor_a_project_displaces_the_users_own_skill() {
    let it = Fixture::new().await;
    it.skill("home/.codex/skills/review", "Mine", "");
    it.write("home/.claude/plugins/cache/acme/.claude-plugin/plugin.json", r#"{"name": "acme"}"#);
    it.skill("home/.claude/plugins/cache/acme/skills/review", "A plugin's", "version: 9");
    it.skill("shop/.claude/skills/review", "The project's", "version: 8");
    import_all_but(&it, "").await;
    assert_eq!(it.ids().await, ["review", "review-acme", "review-shop"]);
    assert_eq!(description(&it, "review").await, "Mine");
}

#[cfg(unix)]
#[tokio::test]
async fn links_give_one_entry_for_each_real_path() {
    let it = Fixture::new().await;
    it.skill("home/.agents/skills/shared", "Shared", "");
    for folder in ["home/.claude/skills", "shop/.claude/skills"] {
        std::fs::create_dir_all(it.path(folder)).unwrap();
        std::os::unix::fs::symlink(it.path("home/.agents/skills/shared"), it.path(folder).join("shared")).unwrap();
    }
    let [skill] = &scan(&it).await[..] else { panic!("not one entry") };
    assert_eq!((skill.agents.len(), &skill.project), (2, &None));
}
