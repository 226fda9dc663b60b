//! A real disk that fills up, and then turns read-only: a small tmpfs that only this trial can see.

use std::fs::{self, File};
use std::io::Write;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::json;
use skilltree_soak::{Home, Mcp, TOKEN, eventually};

use crate::{Options, refused, skills};

const FULL: &[&str] = &["free some room", "the disk has room"];

pub fn run(options: &Options, rng: &mut Rng) -> Result<()> {
    if !options.may_mount {
        let mut again = Command::new("unshare");
        again.args(["--map-root-user", "--mount"]).arg(std::env::current_exe()?).arg("--binary").arg(&options.binary);
        let status = again.args(["--may-mount", "--seed", &options.seed.to_string(), "disk"]).status();
        let status = status.context("this trial needs Linux's `unshare`")?;
        ensure!(status.success(), "see above (`unshare` itself needs root, or user namespaces)");
        return Ok(());
    }
    let mut home = options.home()?;
    fs::create_dir(home.path("disk"))?;
    home.set("SKILL_TREE_DATA_DIR", home.path("disk/data"));
    mount(&home, "mount", &["-t", "tmpfs", "-o", "size=48m", "tmpfs"])?;
    let outcome = commands(&home, rng)
        .and_then(|()| server(&home, rng))
        .and_then(|()| agents(&home))
        .and_then(|()| read_only(&home));
    outcome.and(mount(&home, "umount", &[]))
}

fn mount(home: &Home, program: &str, arguments: &[&str]) -> Result<()> {
    ensure!(Command::new(program).args(arguments).arg(home.path("disk")).status()?.success(), "{program} failed");
    Ok(())
}

/// Leaves this many bytes free.
fn fill(home: &Home, room: u64) -> Result<()> {
    let mut ballast = File::create(home.path("disk/ballast"))?;
    while ballast.write_all(&[1; 1 << 16]).is_ok() {}
    Ok(ballast.set_len(ballast.metadata()?.len().saturating_sub(room))?)
}

fn free(home: &Home) -> Result<()> {
    Ok(fs::remove_file(home.path("disk/ballast"))?)
}

/// Each command runs out of room at once, and then at two points on its way.
fn commands(home: &Home, rng: &mut Rng) -> Result<()> {
    let before = skills::import(home, 20, rng)?;
    home.json(&["backup", "create", "earlier.backup"])?;
    let later = skills::write(home, 20, rng)?;
    fs::create_dir(home.path("disk/project"))?;
    let id = skills::id(0);
    let commands: [&[&str]; 6] = [
        &["import", "skills"],
        &["publish", &format!("skills/{id}"), "--expect", &before[&id]],
        &["sync", "--project", "disk/project", "--skill", &id, "--agent", "codex"],
        &["fetch", &id, "--to", "disk/fetched"],
        &["backup", "create", "disk/full.backup"],
        &["backup", "restore", "earlier.backup", "--replace"],
    ];
    for arguments in commands {
        for room in [0, rng.u64(40 << 10..200 << 10), rng.u64(200 << 10..1 << 20)] {
            fill(home, room)?;
            let ran = home.run(arguments)?;
            free(home)?;
            refused(&ran, FULL).with_context(|| format!("{arguments:?} with {room} bytes free"))?;
            ensure!(skills::listed(home)? == before, "{arguments:?} changed the library");
            skills::check_first(home)?;
        }
    }
    for path in ["disk/full.backup", "disk/fetched", "disk/project/.agents/skills/skill-0"] {
        ensure!(!home.path(path).exists(), "{path} is half written");
    }
    for arguments in &commands[2..] {
        home.json(arguments)?;
    }
    home.json(commands[0])?;
    ensure!(skills::listed(home)? == later, "the import did not work once there was room");
    println!("  full disk: {} commands refused at 3 points each, with nothing changed; all work again", commands.len());
    Ok(())
}

fn server(home: &Home, rng: &mut Rng) -> Result<()> {
    let key = skills::writers_key(home)?;
    let server = home.serve()?;
    let (mut client, mut acknowledged) = (server.mcp(&key)?, skills::Revisions::new());
    client.call("list_skills", json!({}))?;
    fill(home, rng.u64(100 << 10..400 << 10))?;
    let refusal = loop {
        let id = format!("published-{}", acknowledged.len());
        match skills::publish(&mut client, &id) {
            Ok(revision) => acknowledged.insert(id, revision),
            Err(refusal) => break refusal.to_string(),
        };
    };
    ensure!(FULL.iter().any(|cause| refusal.contains(cause)), "the agent was told: {refusal}");
    client.call("list_skills", json!({})).context("listing on a full disk")?;
    free(home)?;
    acknowledged.insert("afterwards".to_owned(), eventually(|| skills::publish(&mut client, "afterwards"))?);
    skills::check_kept(home, &acknowledged)?;
    home.json(&["doctor"])?;
    println!("  full disk under a server: a clear refusal, {} publishes kept, no restart", acknowledged.len());
    Ok(())
}

/// Each process starts on a disk with no room at all.
fn agents(home: &Home) -> Result<()> {
    let id = skills::id(0);
    fill(home, 0)?;
    let (mut agent, server) = (home.stdio()?, home.serve()?);
    let clients: [&mut dyn Mcp; 2] = [&mut agent, &mut server.mcp(TOKEN)?];
    for client in clients {
        client.call("route_query", json!({ "query": id })).context("a route on a full disk")?;
        client.call("get_skill", json!({ "id": id, "detail": "full" })).context("a handoff on a full disk")?;
    }
    let health = || Ok::<_, anyhow::Error>(server.http()?.get("/healthz", &[])?.text());
    ensure!(health()?.starts_with("degraded"), "/healthz said {}", health()?);
    let doctor = home.run(&["doctor"])?;
    ensure!(!doctor.status.success() && doctor.stdout.contains("the disk is full"), "doctor said {}", doctor.stdout);

    free(home)?;
    agent.call("get_skill", json!({ "id": id }))?;
    ensure!(health()? == "ok\n", "/healthz said {}", health()?);
    let activity = home.json(&["activity"])?.to_string();
    ensure!(activity.contains("Could not record 4 events"), "the activity has {activity:.2000}");
    println!("  full disk at the start: agents get their skills, and the activity counts what was not recorded");
    Ok(())
}

fn read_only(home: &Home) -> Result<()> {
    mount(home, "mount", &["-o", "remount,ro"])?;
    for arguments in [&["list"][..], &["import", "skills"], &["serve", "--port", "0", "--no-open"]] {
        refused(&home.run(arguments)?, &["Read-only file system"])?;
    }
    mount(home, "mount", &["-o", "remount,rw"])?;
    skills::check_first(home)?;
    println!("  read-only disk: refused, and works again");
    Ok(())
}
