//! Syncing skills to agents' folders, and the clients that were seen.

use std::fs;

use skilltree_library::{ImportOptions, Machine, Place};
use skilltree_model::{Agent, CopyState, Profile, Result, Saving, SyncRequest};

use crate::support::{AsOwner, Fixture, id, route};

const COPY: &str = "home/.claude/skills/bonsai/SKILL.md";
const LOCK: &str = "project/skilltree.lock";

fn machine(fixture: &Fixture) -> Machine {
    Machine::at(&fixture.path("home"))
}

fn global(fixture: &Fixture) -> Place {
    Place::global(&machine(fixture))
}

fn project(fixture: &Fixture) -> Place {
    fs::create_dir_all(fixture.path("project")).unwrap();
    Place::project(&machine(fixture), &fixture.path("project")).unwrap()
}

fn choose(skills: &[&str]) -> SyncRequest {
    let skills = skills.iter().map(|skill| skill.parse().unwrap()).collect();
    SyncRequest { agents: vec![Agent::ClaudeCode], skills, ..SyncRequest::default() }
}

fn remove(skill: &str) -> SyncRequest {
    SyncRequest { remove: vec![id(skill)], ..SyncRequest::default() }
}

fn update() -> SyncRequest {
    SyncRequest { update: true, ..SyncRequest::default() }
}

async fn sync(fixture: &Fixture, place: &Place, request: SyncRequest) -> Result<Vec<CopyState>> {
    let report = fixture.library.as_host().installs.sync(place, &request).await?;
    Ok(report.copies.iter().map(|copy| copy.state).collect())
}

async fn with_bonsai() -> Fixture {
    let fixture = Fixture::new().await;
    revise(&fixture, "Prune a bonsai").await;
    fixture
}

async fn revise(fixture: &Fixture, description: &str) {
    fixture.skill("skills/bonsai", description, "");
    fixture.import("skills").await;
}

fn read(fixture: &Fixture, path: &str) -> String {
    fs::read_to_string(fixture.path(path)).unwrap()
}

#[tokio::test]
async fn a_lock_reproduces_its_revision_elsewhere_until_it_is_updated() {
    let (first, second) = (with_bonsai().await, with_bonsai().await);
    sync(&first, &project(&first), choose(&["bonsai"])).await.unwrap();
    second.write(LOCK, read(&first, LOCK));
    revise(&second, "Wire a bonsai").await;

    let (place, copy) = (project(&second), "project/.claude/skills/bonsai/SKILL.md");
    let check = SyncRequest { check: true, ..SyncRequest::default() };
    assert_eq!(sync(&second, &place, check).await, Ok(vec![CopyState::Missing]));
    assert!(!second.path("home").exists() && !second.path("project/.claude").exists());
    assert_eq!(sync(&second, &place, SyncRequest::default()).await, Ok(vec![CopyState::Installed]));
    assert_eq!(read(&second, copy), read(&first, copy));
    assert_eq!(sync(&second, &place, update()).await, Ok(vec![CopyState::Updated]));
    assert!(read(&second, copy).contains("Wire"));

    first.write(LOCK, read(&second, LOCK));
    assert_eq!(sync(&first, &project(&first), update()).await, Ok(vec![CopyState::Unavailable]));
    assert!(read(&first, copy).contains("Prune"));
    assert_eq!(sync(&second, &place, remove("bonsai")).await, Ok(vec![CopyState::Removed]));
    assert_eq!(fs::read_dir(second.path("project/.claude/skills")).unwrap().count(), 0);
}

#[tokio::test]
async fn an_edited_copy_is_neither_replaced_nor_removed() {
    let fixture = with_bonsai().await;
    sync(&fixture, &global(&fixture), choose(&["bonsai"])).await.unwrap();
    fixture.write(COPY, "Mine");
    revise(&fixture, "Wire a bonsai").await;
    for request in [update(), remove("bonsai")] {
        assert_eq!(sync(&fixture, &global(&fixture), request).await, Ok(vec![CopyState::Edited]));
        assert_eq!(read(&fixture, COPY), "Mine");
    }
}

#[tokio::test]
async fn a_folder_that_we_did_not_write_stays_even_if_a_lock_lists_its_very_revision() {
    let fixture = with_bonsai().await;
    fixture.write(COPY, read(&fixture, "skills/bonsai/SKILL.md"));
    let place = global(&fixture);
    assert_eq!(sync(&fixture, &place, choose(&["bonsai"])).await, Ok(vec![CopyState::Current]));
    revise(&fixture, "Wire a bonsai").await;
    assert!(sync(&fixture, &place, update()).await.unwrap_err().to_string().contains("did not write"));
    assert_eq!(sync(&fixture, &place, remove("bonsai")).await, Ok(vec![]));
    assert!(read(&fixture, COPY).contains("Prune"));
}

#[tokio::test]
async fn namesakes_are_refused_together_and_take_their_name_alone() {
    let fixture = with_bonsai().await;
    fixture.skill("other/bonsai", "Water a bonsai", "");
    let namesake = fixture.import("other").await.added.remove(0);
    let error = sync(&fixture, &global(&fixture), choose(&["bonsai", namesake.as_str()])).await.unwrap_err();
    assert!(error.to_string().contains("both named `bonsai`"), "{error}");
    assert!(!fixture.path("home/.claude").exists() && !fixture.path("home/.config").exists());
    sync(&fixture, &global(&fixture), choose(&[namesake.as_str()])).await.unwrap();
    assert!(read(&fixture, COPY).contains("Water"));
}

#[tokio::test]
async fn a_lock_cannot_name_a_path() {
    let fixture = with_bonsai().await;
    sync(&fixture, &project(&fixture), choose(&["bonsai"])).await.unwrap();
    let lock = read(&fixture, LOCK);
    for (from, to, cause) in [
        ("\"bonsai\"", "\"../bonsai\"", "not a skill id"),
        ("\"agents\"", "\"path\": \"..\", \"agents\"", "unknown field"),
        ("\"version\": 1", "\"version\": 3", "has version 3"),
    ] {
        fixture.write(LOCK, lock.replace(from, to));
        let error = sync(&fixture, &project(&fixture), SyncRequest::default()).await.unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_out_of_the_project_is_not_followed() {
    let fixture = with_bonsai().await;
    let place = project(&fixture);
    fs::create_dir(fixture.path("outside")).unwrap();
    std::os::unix::fs::symlink("../outside", fixture.path("project/.claude")).unwrap();
    assert!(sync(&fixture, &place, choose(&["bonsai"])).await.unwrap_err().to_string().contains("leads to"));
    assert_eq!(fs::read_dir(fixture.path("outside")).unwrap().count(), 0);
}

#[tokio::test]
async fn a_profile_brings_and_drops_skills_and_a_projects_skill_goes_only_there() {
    let fixture = with_bonsai().await;
    let place = project(&fixture);
    fixture.skill("own/deploy", "Deploy this project", "");
    fixture.import_with("own", ImportOptions { project: Some(fixture.path("project")), ..Default::default() }).await;
    let error = sync(&fixture, &global(&fixture), choose(&["deploy"])).await.unwrap_err();
    assert!(error.to_string().contains("belongs to the project"), "{error}");

    let mut profile = Profile { skills: vec![id("bonsai"), id("deploy")], ..Profile::named("team".parse().unwrap()) };
    fixture.library.as_owner().access.save_profile(profile.clone(), Saving::New).await.unwrap();
    let request = SyncRequest { profile: Some(profile.name.clone()), ..choose(&[]) };
    assert_eq!(sync(&fixture, &global(&fixture), request.clone()).await, Ok(vec![CopyState::Installed]));
    assert_eq!(sync(&fixture, &place, request.clone()).await, Ok(vec![CopyState::Installed; 2]));
    profile.skills.pop();
    fixture.library.as_owner().access.save_profile(profile, Saving::Existing).await.unwrap();
    assert_eq!(sync(&fixture, &place, request).await, Ok(vec![CopyState::Current, CopyState::Removed]));
}

#[tokio::test]
async fn clients_are_seen_when_they_connect_or_act_and_only_by_the_owner() {
    let fixture = with_bonsai().await;
    let agent = fixture.agent_in("project");
    for _ in 0..2 {
        fixture.library.activity.note_client(&agent.named("claude-code")).await.unwrap();
    }
    route(&fixture.library, &agent.named("codex"), "prune my bonsai").await;
    let overview = fixture.library.as_host().installs.agent_overview(&machine(&fixture), &[]).await.unwrap();
    let mut names: Vec<_> = overview.clients.iter().map(|client| client.name.as_str()).collect();
    names.sort_unstable();
    assert_eq!(names, ["claude-code", "codex"]);
}

#[tokio::test]
async fn caches_and_packages_are_no_drift_and_the_packages_outlast_an_update() {
    let fixture = with_bonsai().await;
    let place = global(&fixture);
    sync(&fixture, &place, choose(&["bonsai"])).await.unwrap();
    for left in [".DS_Store", "__pycache__/helper.cpython-311.pyc", "node_modules/left-pad/index.js"] {
        fixture.write(&format!("home/.claude/skills/bonsai/{left}"), "Left behind");
    }
    assert_eq!(sync(&fixture, &place, SyncRequest::default()).await, Ok(vec![CopyState::Current]));
    revise(&fixture, "Wire a bonsai").await;
    assert_eq!(sync(&fixture, &place, update()).await, Ok(vec![CopyState::Updated]));
    assert_eq!(read(&fixture, "home/.claude/skills/bonsai/node_modules/left-pad/index.js"), "Left behind");

    fixture.write("home/.claude/skills/bonsai/.git/HEAD", "Mine");
    assert_eq!(sync(&fixture, &place, remove("bonsai")).await, Ok(vec![CopyState::Blocked]));
}

#[tokio::test]
async fn a_renamed_project_and_other_line_ends_are_no_edit_but_an_edit_still_is() {
    let fixture = with_bonsai().await;
    fixture.skill("skills/compost", "Make compost", "");
    fixture.import("skills").await;
    sync(&fixture, &project(&fixture), choose(&["bonsai", "compost"])).await.unwrap();
    fs::rename(fixture.path("project"), fixture.path("renamed")).unwrap();
    let place = Place::project(&machine(&fixture), &fixture.path("renamed")).unwrap();
    let [bonsai, compost] = ["bonsai", "compost"].map(|name| format!("renamed/.claude/skills/{name}/SKILL.md"));
    assert_eq!(sync(&fixture, &place, SyncRequest::default()).await, Ok(vec![CopyState::Current; 2]));

    let crlf = |path: &str| read(&fixture, path).replace('\n', "\r\n");
    fixture.write(&bonsai, crlf(&bonsai));
    fixture.write(&compost, crlf(&compost) + "Turn it.\r\n");
    fixture.write("renamed/skilltree.lock", format!("\u{feff}{}", crlf("renamed/skilltree.lock")));
    assert_eq!(sync(&fixture, &place, SyncRequest::default()).await, Ok(vec![CopyState::Current, CopyState::Edited]));
    fixture.skill("skills/compost", "Sieve compost", "");
    revise(&fixture, "Wire a bonsai").await;
    assert_eq!(sync(&fixture, &place, update()).await, Ok(vec![CopyState::Updated, CopyState::Edited]));
    assert!(read(&fixture, &bonsai).contains("Wire") && read(&fixture, &compost).contains("Turn it"));
}

#[tokio::test]
async fn a_copy_brings_the_skills_and_the_shared_files_that_it_refers_to() {
    let fixture = Fixture::new().await;
    let text = "Read [soil](../../references/soil.md) and ../tools-folder/notes.md, run `${CLAUDE_PLUGIN_ROOT}/scripts/rain.sh`, \
                and finish with garden:tidy. Then `cd ../compost`.";
    fixture.write("garden/.claude-plugin/plugin.json", r#"{"name": "garden"}"#);
    fixture.write("garden/references/soil.md", "Loam");
    fixture.write("garden/scripts/rain.sh", "echo rain");
    fixture.write("garden/skills/water/SKILL.md", format!("---\nname: water\ndescription: Water\n---\n{text}\n"));
    fixture.write("garden/skills/tools-folder/SKILL.md", "---\nname: tools\ndescription: Tools\n---\nUse them.\n");
    fixture.write("garden/skills/tools-folder/notes.md", "Spade");
    fixture.skill("garden/skills/tidy", "Tidy up", "");
    fixture.skill("elsewhere/compost", "Make compost", "");
    fixture.import("garden").await;
    fixture.import("elsewhere").await;

    let place = global(&fixture);
    assert_eq!(sync(&fixture, &place, choose(&["water"])).await, Ok(vec![CopyState::Installed; 3]));
    let copy = read(&fixture, "home/.claude/skills/water/SKILL.md");
    for (written, content) in [
        ("(.shared/2/references/soil.md)", "Loam"),
        (" ../tools/notes.md,", "Spade"),
        ("${CLAUDE_SKILL_DIR}/.shared/2/scripts/rain.sh", "echo rain"),
    ] {
        assert!(copy.contains(written), "{copy}");
        let path = written.trim_matches(['(', ')', ' ', ',']).trim_start_matches("${CLAUDE_SKILL_DIR}/");
        assert_eq!(read(&fixture, &format!("home/.claude/skills/water/{path}")), content);
    }
    assert!(fixture.path("home/.claude/skills/tidy").exists() && !fixture.path("home/.claude/skills/compost").exists());
    assert_eq!(sync(&fixture, &place, SyncRequest::default()).await, Ok(vec![CopyState::Current; 3]));
}
