//! Which project an agent on stdio is in.

use std::fs;
use std::process::Command;

use skilltree_library::ImportOptions;

use crate::support::{Fixture, listed, route};
use crate::writing::profile;

async fn with_projects(projects: &[(&str, &str)]) -> Fixture {
    let it = Fixture::new().await;
    it.write("shop/web/README", "");
    for command in ["init", "add .", "commit --message start", "worktree add ../shop-fix"] {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(command.split(' '));
        let output = git.env("GIT_CONFIG_GLOBAL", it.path("none")).current_dir(it.path("shop")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    for (skill, project) in projects {
        it.skill(&format!("in/{skill}"), "Of one project", "");
        it.import_with(&format!("in/{skill}"), ImportOptions { project: Some(it.path(project)), ..Default::default() })
            .await;
    }
    it
}

#[tokio::test]
async fn a_worktree_is_the_same_project_and_a_folder_that_claims_to_be_one_is_not() {
    let it = with_projects(&[("all", "shop"), ("fix", "shop-fix"), ("web", "shop/web")]).await;
    it.write("stranger/.git", fs::read(it.path("shop-fix/.git")).unwrap());
    it.write("forger/.git", "gitdir: own");
    it.write("forger/own/gitdir", "../.git");
    it.write("forger/own/commondir", "../../shop/.git");
    for (folder, skills) in
        [("shop", "all"), ("shop-fix", "all fix"), ("shop-fix/web", "all fix web"), ("stranger", ""), ("forger", "")]
    {
        assert_eq!(listed(&it.library, &it.agent_in(folder)).await.join(" "), skills, "{folder}");
    }
}

#[tokio::test]
async fn an_agent_that_moves_keeps_its_profile_and_name() {
    let it = with_projects(&[("all", "shop"), ("web", "shop/web")]).await;
    let with_key = it.agent_of(profile("narrow", &["web"], &[])).await;
    let restricted = async |folder| {
        it.library.authentication.restrict(&it.agent_in(folder), &"narrow".parse().unwrap()).await.unwrap()
    };
    let moved = restricted("home").await.named("cursor").moved_to(&it.path("shop-fix/web")).unwrap();
    assert_eq!(listed(&it.library, &it.library.authentication.renew(&moved).await.unwrap()).await, ["web"]);
    assert_eq!(listed(&it.library, &with_key.moved_to(&it.path("shop/web")).unwrap()).await, [""; 0]);

    route(&it.library, &moved, "a task").await;
    let events =
        it.library.activity.activity(&restricted("shop-fix/web").await, &Default::default()).await.unwrap().events;
    assert_eq!(events[0].actor, "cursor");
}
