//! Running processes whose surroundings change or fail.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::json;
use skilltree_soak::{Home, Mcp, TOKEN, eventually};

const BINARY: &str = env!("CARGO_BIN_EXE_skilltree");

fn with_a_skill() -> Result<Home> {
    let home = Home::new(BINARY)?;
    home.write("skills/bonsai/SKILL.md", "---\nname: bonsai\ndescription: Prune a bonsai\n---\nSteps.\n")?;
    home.json(&["import", "skills"])?;
    Ok(home)
}

#[test]
fn a_server_and_an_agent_refuse_once_their_library_is_deleted() -> Result<()> {
    let home = with_a_skill()?;
    let (server, mut agent) = (home.serve()?, home.stdio()?);
    agent.call("list_skills", json!({}))?;
    // Both are still starting, and may write a file there meanwhile.
    eventually(|| Ok(fs::remove_dir_all(home.path("data"))?))?;
    home.json(&["import", "skills"])?;

    let over_http = server.mcp(TOKEN)?.call("get_skill", json!({ "id": "bonsai" }));
    for refusal in [agent.call("get_skill", json!({ "id": "bonsai" })), over_http] {
        let said = refusal.unwrap_err().to_string();
        assert!(said.contains("was deleted") && said.contains("restart"), "{said}");
    }
    assert_eq!(server.health()?, 503);
    Ok(())
}

#[test]
fn a_server_makes_the_daily_backup_after_its_program_is_replaced() -> Result<()> {
    let mut home = with_a_skill()?;
    fs::remove_dir_all(home.path("data/backups"))?;
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let [program, newer] = ["skilltree", "newer"].map(|name| folder.path().join(name));
    fs::hard_link(BINARY, &program)?;
    home.launcher = vec![program.clone().into()];
    let _server = home.serve()?;
    fs::write(&newer, "another program")?;
    fs::rename(newer, program)?;

    home.launcher = vec![BINARY.into()];
    eventually(|| {
        ensure!(home.json(&["backup", "list"])?[0]["occasion"] == "daily", "there is none: {}", home.log());
        Ok(())
    })
}

/// A limit on the size of files stands for a full disk, which only root could make. The soak uses a real one.
#[test]
fn agents_get_their_skills_where_nothing_can_be_written() -> Result<()> {
    let mut home = with_a_skill()?;
    home.launcher = ["/bin/sh", "-c", "trap '' XFSZ; ulimit -f 16; exec \"$@\"", "sh", BINARY].map(Into::into).into();
    let (server, mut agent) = (home.serve()?, home.stdio()?);
    let clients: [&mut dyn Mcp; 2] = [&mut agent, &mut server.mcp(TOKEN)?];
    for client in clients {
        let route = client.call("route_query", json!({ "query": "prune a bonsai", "detail": "full" }))?;
        assert_eq!(route["selectedSkill"], "bonsai");
        assert_eq!(client.call("get_skill", json!({ "id": "bonsai", "detail": "full" }))?["id"], "bonsai");
    }
    let health = server.http()?.get("/healthz", &[])?;
    assert!(health.status == 200 && health.text().starts_with("degraded"), "{}", health.text());
    let doctor = home.run(&["doctor"])?;
    assert!(!doctor.status.success() && doctor.stdout.contains("4 events could not be recorded"), "{}", doctor.stdout);
    assert!(home.log().contains("activity is not being recorded"), "{}", home.log());

    home.launcher = vec![BINARY.into()];
    home.json(&["route", "prune a bonsai"])?;
    assert_eq!(home.json(&["activity", "--type", "change"])?["events"][0]["title"], "Could not record 4 events");
    Ok(())
}

#[test]
fn a_token_in_the_env_file_counts_only_whole() -> Result<()> {
    let mut home = with_a_skill()?;
    home.set("SKILL_TREE_TOKEN", "");
    home.write("data/.env", "\u{feff}SKILL_TREE_TOKEN=ab$cd#ef\\gh\r\n")?;
    let server = home.serve()?;
    for (token, status) in [("ab", 401), ("ab$cd#ef\\gh", 200)] {
        assert_eq!(server.mcp(token)?.exchange("tools/list", json!({}))?.status, status);
    }
    Ok(())
}
