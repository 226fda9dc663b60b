//! Made-up skills, and what a library or a folder should hold of them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use skilltree_bundle::package::{Occupant, inspect};
use skilltree_soak::{Home, Mcp};

/// Each skill's revision, by id.
pub type Revisions = BTreeMap<String, String>;

/// More than one of the store's chunks.
const LARGE_FILE_BYTES: usize = 1200 << 10;

pub fn id(number: usize) -> String {
    format!("skill-{number}")
}

/// One of 4,096 words.
pub fn word(rng: &mut Rng) -> String {
    const SYLLABLES: [&str; 16] =
        ["ba", "ce", "di", "fo", "gu", "ha", "ke", "li", "mo", "nu", "pa", "re", "si", "to", "vu", "za"];
    (0..3).map(|_| SYLLABLES[rng.usize(..SYLLABLES.len())]).collect()
}

pub fn prose(rng: &mut Rng, words: usize) -> String {
    (0..words).map(|_| word(rng)).collect::<Vec<_>>().join(" ")
}

pub fn instructions(id: &str, description: &str, body: &str) -> String {
    format!("---\nname: {id}\ndescription: {description}\n---\n\n{body}\n")
}

/// Writes new contents for the first `count` skills below `skills/`. The first of them has a large file.
pub fn write(home: &Home, count: usize, rng: &mut Rng) -> Result<Revisions> {
    let mut large = vec![0; LARGE_FILE_BYTES];
    rng.fill(&mut large);
    home.write(&format!("skills/{}/assets/large.bin", id(0)), large)?;
    let write_one = |id: String| {
        home.write(&format!("skills/{id}/SKILL.md"), instructions(&id, &prose(rng, 12), &prose(rng, 200)))?;
        home.write(&format!("skills/{id}/references/notes.md"), prose(rng, 300))?;
        let revision = revision_in(&home.path(&format!("skills/{id}")))?.context("nothing was written")?;
        Ok((id, revision))
    };
    (0..count).map(id).map(write_one).collect()
}

/// Writes new contents and imports them.
pub fn import(home: &Home, count: usize, rng: &mut Rng) -> Result<Revisions> {
    let written = write(home, count, rng)?;
    let report = home.json(&["import", "skills", "--no-embed"])?;
    ensure!(report["problems"] == json!([]), "the import had problems: {}", report["problems"]);
    Ok(written)
}

pub fn revision_in(folder: &Path) -> Result<Option<String>> {
    match inspect(folder, &[])? {
        Occupant::Nothing => Ok(None),
        Occupant::Files { revision, .. } => Ok(Some(revision.to_string())),
        Occupant::Other => bail!("{} is not a skill's folder", folder.display()),
    }
}

pub fn listed(home: &Home) -> Result<Revisions> {
    Ok(items(&home.json(&["list"])?).iter().map(|skill| (text(&skill["id"]), text(&skill["revision"]))).collect())
}

/// Checks that the first skill's files come back whole, and that the index finds it by its current description.
pub fn check_first(home: &Home) -> Result<()> {
    let (id, folder) = (id(0), home.path("fetched"));
    let skill = home.json(&["show", &id])?;
    home.json(&["fetch", &id, "--to", "fetched"])?;
    ensure!(revision_in(&folder)? == Some(text(&skill["revision"])), "the files of {id} are not its revision");
    std::fs::remove_dir_all(folder)?;
    let route = home.json(&["route", &text(&skill["description"])])?;
    ensure!(route["candidates"][0]["id"] == id, "the index does not find {id}: {route}");
    Ok(())
}

/// A key that may create and update any skill.
pub fn writers_key(home: &Home) -> Result<String> {
    home.json(&["profile", "create", "writers", "--scope", "all", "--allow", "create,update"])?;
    Ok(text(&home.json(&["key", "create", "writers"])?["key"]))
}

/// Publishes a new skill, and gives its revision.
pub fn publish(client: &mut impl Mcp, id: &str) -> Result<String> {
    let files = json!([{ "path": "SKILL.md", "content": instructions(id, "Published by an agent", id) }]);
    Ok(text(&client.call("publish_skill", json!({ "files": files }))?["revision"]))
}

pub fn check_kept(home: &Home, acknowledged: &Revisions) -> Result<()> {
    let listed = listed(home)?;
    let lost = acknowledged.iter().find(|(id, revision)| listed.get(*id) != Some(revision));
    ensure!(lost.is_none(), "an acknowledged revision is lost: {lost:?}");
    Ok(())
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
