//! A read-only data folder, damaged files and a port in use: a clear message, and recovery.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::json;
use skilltree_soak::{Home, Mcp};

use crate::{Options, refused, skills};

const MODEL_FILES: [&str; 2] = ["tokenizer.json", "model_quantized.onnx"];
const ROUNDS: usize = 20;

pub fn run(options: &Options, rng: &mut Rng) -> Result<()> {
    #[cfg(unix)]
    read_only_folder(options, rng).context("a read-only data folder")?;
    let mut home = options.home()?;
    skills::import(&home, 100, rng)?;
    index(&home, rng).context("a damaged index")?;
    port(&home).context("a port in use")?;
    database(&home, rng).context("a damaged database")?;
    model(&mut home, options.model.as_deref(), rng).context("a damaged model")
}

#[cfg(unix)]
fn read_only_folder(options: &Options, rng: &mut Rng) -> Result<()> {
    use std::os::unix::fs::{PermissionsExt, chown};
    use std::os::unix::process::CommandExt;

    let mut home = options.home()?;
    let user = skilltree_soak::Postgres::stand_in_for_root();
    // That user may not be able to reach the binary where it is.
    fs::copy(&options.binary, home.path("skilltree"))?;
    home.launcher = vec![home.path("skilltree").into()];
    chown(home.path(""), user, user)?;
    let run = |arguments: &[&str]| {
        let mut command = home.command(arguments);
        if let Some(user) = user {
            command.uid(user).gid(user);
        }
        skilltree_soak::run(&mut command)
    };
    let set_mode = |path: &str, mode| fs::set_permissions(home.path(path), fs::Permissions::from_mode(mode));
    skills::write(&home, 3, rng)?;
    run(&["import", "skills", "--json"])?.json()?;
    skills::write(&home, 3, rng)?;
    for (path, locked, open) in [("data", 0o500, 0o700), ("data/library.sqlite", 0o400, 0o600)] {
        set_mode(path, locked)?;
        let ran = run(&["import", "skills"]);
        set_mode(path, open)?;
        refused(&ran?, &["may write to the data folder", "Permission denied"]).context(path)?;
    }
    let report = run(&["import", "skills", "--json"])?.json()?;
    ensure!(skills::items(&report["updated"]).len() == 3, "once it could write: {report}");
    println!("  read-only data folder, and database file: refused, and works again");
    Ok(())
}

/// Cuts a file short, or overwrites a stretch of it, in place.
fn damage(path: &Path, rng: &mut Rng) -> Result<()> {
    let mut bytes = fs::read(path).with_context(|| path.display().to_string())?;
    let start = rng.usize(..bytes.len().max(1));
    let end = bytes.len().min(start + rng.usize(1..4096));
    if rng.bool() {
        bytes.truncate(start)
    } else {
        rng.fill(&mut bytes[start..end])
    }
    Ok(fs::write(path, bytes)?)
}

fn index(home: &Home, rng: &mut Rng) -> Result<()> {
    let task = skills::prose(rng, 60);
    let expected = home.json(&["route", &task])?["candidates"].clone();
    for _ in 0..ROUNDS {
        damage(&home.path("data/words.index"), rng)?;
        ensure!(home.json(&["route", &task])?["candidates"] == expected, "a command routes differently");
        let server = home.serve()?;
        let mut client = server.mcp(skilltree_soak::TOKEN)?;
        client.call("list_skills", json!({ "query": "anything" }))?;
        damage(&home.path("data/words.index"), rng)?;
        let route = client.call("route_query", json!({ "query": task, "detail": "full" }))?;
        ensure!(route["candidates"] == expected, "a running server routes differently");
    }
    println!("  damaged index: {} times, half of them under a server, and every route the same", 2 * ROUNDS);
    Ok(())
}

fn port(home: &Home) -> Result<()> {
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let port = taken.local_addr()?.port().to_string();
    let arguments = ["serve", "--no-open", "--json", "--port", &port];
    refused(&home.run(&arguments)?, &["cannot listen on"])?;
    drop(taken);
    home.start(&arguments)?.read()?;
    println!("  port in use: refused, and serves once it is free");
    Ok(())
}

/// Follows the hint.
fn database(home: &Home, rng: &mut Rng) -> Result<()> {
    let (before, file) = (skills::listed(home)?, home.path("data/library.sqlite"));
    home.json(&["backup", "create", "saved.backup"])?;
    let mut bytes = fs::read(&file)?;
    rng.fill(&mut bytes[..4096]);
    fs::write(&file, &bytes)?;
    refused(&home.run(&["list"])?, &["backup restore"])?;
    ensure!(fs::read(&file)? == bytes, "the damaged file was written to");
    home.json(&["backup", "restore", "saved.backup", "--replace"])?;
    ensure!(skills::listed(home)? == before, "the restored library differs");
    println!("  damaged database: refused untouched, and restored as the hint says");
    Ok(())
}

fn model(home: &mut Home, sound: Option<&Path>, rng: &mut Rng) -> Result<()> {
    home.set("SKILL_TREE_MODEL", home.path("model"));
    let lay_out = |name: &str| {
        let content = sound.map_or(Ok(b"not a model".to_vec()), |folder| fs::read(folder.join(name)))?;
        home.write(&format!("model/{name}"), content)
    };
    let words_alone = || Ok::<_, anyhow::Error>(skills::text(&home.json(&["route", "plan a trip"])?["wordsAlone"]));
    MODEL_FILES.into_iter().try_for_each(lay_out)?;
    for name in MODEL_FILES {
        damage(&home.path(&format!("model/{name}")), rng)?;
        ensure!(words_alone()?.contains("damaged"), "a route does not say that {name} is damaged");
        skills::check_first(home)?;
        lay_out(name)?;
    }
    if sound.is_none() {
        println!("  damaged model: routes go on by words, and say why (recovery needs --model)");
        return Ok(());
    }
    home.json(&["import", "skills"])?;
    ensure!(words_alone()?.is_empty(), "the mended model is not used");
    for file in fs::read_dir(home.path("data"))?.flatten().map(|entry| entry.path()) {
        if file.extension().is_some_and(|extension| extension == "vectors") {
            damage(&file, rng)?;
        }
    }
    home.json(&["import", "skills"])?;
    skills::check_first(home)?;
    println!("  damaged model and vectors: routes go on by words, say why, and use meaning again once mended");
    Ok(())
}
