//! The parsers, where their inputs start from, and what must hold for any input.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Component, Path};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use skilltree_bundle::package::read_header;
use skilltree_bundle::{Source, frontmatter_json, read_all, unportable_yaml};
use skilltree_model::BundlePath;
use skilltree_model::workflow::{Layout, References, Workflow, arrange, validate};
use skilltree_soak::Home;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::skills;

pub struct Target {
    pub name: &'static str,
    pub seeds: fn(&Home) -> Result<Vec<Vec<u8>>>,
    /// Pieces of its syntax.
    pub words: &'static [&'static str],
    /// Whether the input was accepted.
    pub check: fn(&Home, &[u8]) -> Result<bool>,
}

const PATH_WORDS: &[&str] =
    &["/", "\\", ".", "..", "../", "./", "//", "C:", "SKILL.md", "skill.md", ".git/", "!/", "a"];

pub const TARGETS: &[Target] = &[
    Target {
        name: "frontmatter",
        seeds: |_| Ok(FRONTMATTERS.map(|fields| format!("---\n{fields}\n---\n\nThe body.\n").into()).into()),
        words: &[
            "---\n",
            "...\n",
            "name: ",
            "description: ",
            "metadata:\n  ",
            "version: ",
            ": ",
            "- ",
            "? ",
            " #",
            "[",
            "]",
            "{",
            "}",
            ", ",
            "|\n  ",
            ">-\n  ",
            "&a ",
            "*a",
            "!",
            "%",
            "@",
            "\n  ",
            "<!--",
            "-->",
            ". ",
        ],
        check: frontmatter,
    },
    Target {
        name: "paths",
        seeds: |_| Ok(["references/guide.md", "scripts/../a.py", "other/SKILL.md"].map(Vec::from).into()),
        words: PATH_WORDS,
        check: path,
    },
    Target {
        name: "archives",
        seeds: |_| Ok(vec![archive("notes/references/guide.md")?]),
        words: PATH_WORDS,
        check: |home, bytes| read_source(home, "fuzzed.zip", bytes),
    },
    Target {
        name: "manifests",
        seeds: |_| Ok(vec![manifest().to_string().into()]),
        words: &["/", "./", "/.", "notes", "older", "packed.zip", "SKILL.md", "references", "root", "archive", "work"],
        check: manifest_within_home,
    },
    Target {
        name: "workflows",
        seeds: |_| Ok(vec![forked_workflow().to_string().into()]),
        words: &[
            "a", "b", "c", "d", "auto", "ask", "manual", "claude", "codex", "when", "command", "---", "!`", "@", ": ",
        ],
        check: workflow,
    },
];

const FRONTMATTERS: [&str; 5] = [
    "name: notes\ndescription: Takes notes.\nversion: 1.10\ntags: [a, b]",
    "name: notes\ndescription: Use when: you \"must\", or: never\nlicense: MIT",
    "name: 'notes' description: \"Lost its line\" license: MIT",
    "name: notes\ndescription: >-\n  Folded\n  text\nmetadata:\n  author: {name: A}\n  skillport:\n    category: a: b",
    "base: &a [x, y]\nname: notes\ndescription: 'It''s quoted'\ntags: *a\nargument-hint: [file] [line]",
];

/// What the manifests point at.
pub fn prepare(home: &Home) -> Result<()> {
    for (folder, version) in [("notes", 2), ("older", 1)] {
        let description = format!("Notes\nversion: {version}");
        home.write(&format!("{folder}/SKILL.md"), skills::instructions("notes", &description, "Steps."))?;
        home.write(&format!("{folder}/references/guide.md"), "A guide.")?;
    }
    home.write("packed.zip", archive("notes/references/guide.md")?)
}

fn frontmatter(_: &Home, input: &[u8]) -> Result<bool> {
    let Ok((id, header)) = read_header(input, "folder") else { return Ok(false) };
    for text in [&header.title, &header.description] {
        ensure!(!text.is_empty() && !text.contains(char::is_control), "the header is not clean: {header:?}");
    }
    let Some(text) = str::from_utf8(input).ok().filter(|text| !text.contains('\0')) else { return Ok(true) };
    if !text.contains('\r') {
        let saved_on_windows = read_header(format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes(), "folder");
        ensure!(saved_on_windows == Ok((id, header.clone())), "{header:?} with CRLF is {saved_on_windows:?}");
    }
    unportable_yaml(text);
    if let Some(fields) =
        text.strip_prefix("---\n").filter(|rest| rest.starts_with("name:") && !rest.contains("author"))
    {
        let author = read_header(format!("---\nauthor: Kept\n{fields}").as_bytes(), "folder")?.1.author;
        ensure!(author.is_some_and(|author| author.starts_with("Kept")), "a slip spoils the field before it");
    }
    if let Some(Value::String(valid)) = frontmatter_json(text).ok().and_then(|mut fields| fields.remove("description"))
    {
        let letters = |text: &str| text.replace(|c: char| c.is_whitespace() || c.is_control(), "");
        let is_kept = letters(&valid).is_empty() || letters(&valid) == letters(&header.description);
        ensure!(is_kept, "the description {valid:?} was read as {:?}", header.description);
    }
    Ok(true)
}

/// The input is tried as a path, as a link, and as the name of an archive's member.
fn path(home: &Home, input: &[u8]) -> Result<bool> {
    let text = String::from_utf8_lossy(input);
    let (parsed, linked) = (text.parse::<BundlePath>().ok(), "a/b.md".parse::<BundlePath>()?.resolve(&text));
    parsed.iter().chain(&linked).try_for_each(only_descends)?;
    for name in [format!("notes/{text}"), text.into_owned()] {
        if let Ok(archive) = archive(&name) {
            read_source(home, "fuzzed.zip", &archive)?;
        }
    }
    Ok(parsed.is_some())
}

fn only_descends(path: &BundlePath) -> Result<()> {
    let mut parts = Path::new(path.as_str()).components();
    let is_plain = !path.as_str().contains(|c: char| c == '\\' || c.is_control());
    ensure!(is_plain && parts.all(|part| matches!(part, Component::Normal(_))), "{path:?} was accepted");
    Ok(())
}

fn archive(member: &str) -> Result<Vec<u8>> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for name in ["notes/SKILL.md", member] {
        zip.start_file(name, options)?;
        zip.write_all(skills::instructions("notes", "Notes", "").as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

fn manifest() -> Value {
    json!({ "skills": [
        { "id": "notes", "title": "Notes", "category": "Write", "branch": "Drafts", "scope": "work", "root": "notes",
          "entryFile": "SKILL.md", "candidates": [{ "root": "older" }], "includeFiles": ["references"],
          "supportFiles": [{ "absolutePath": "older/references/guide.md", "bundlePath": "shared/guide.md" }],
          "pathAliases": { "guide": "shared/guide.md" }, "routingNotes": ["For notes"], "provenance": { "author": "A" } },
        { "id": "packed", "archive": "packed.zip", "archivePrefix": "notes", "warnings": "Old", "duplicates": [{ "a": 1 }] },
    ], "excluded": [{ "path": "older" }] })
}

/// A manifest may name any file, so one that could point out of the trial's folder is not tried.
fn manifest_within_home(home: &Home, input: &[u8]) -> Result<bool> {
    let text =
        serde_json::from_slice::<Value>(input).map_or(String::from_utf8_lossy(input).into(), |it| it.to_string());
    if ["\"/", "\"~", ".."].iter().any(|way_out| text.contains(way_out)) {
        return Ok(false);
    }
    read_source(home, "fuzzed.json", input)
}

fn forked_workflow() -> Value {
    let node = |id: &str, tool: &str| json!({ "id": id, "skill": "notes", "tool": tool, "constraints": "Be brief" });
    json!({ "version": 1, "name": "forked", "description": "Forks, then joins.",
    "nodes": [node("a", "claude"), node("b", "claude"), node("c", "claude"), node("d", "codex")],
    "edges": [
        { "from": "a", "to": "b", "mode": "ask", "when": "It is long" },
        { "from": "a", "to": "c", "mode": "ask", "when": "It is short" },
        { "from": "b", "to": "d", "mode": "manual" },
        { "from": "c", "to": "d", "mode": "manual" },
    ] })
}

/// Even an invalid draft is kept unchanged, can be drawn, and gives a `SKILL.md` that needs no repair.
fn workflow(_: &Home, input: &[u8]) -> Result<bool> {
    let Ok(workflow) = Workflow::parse(&String::from_utf8_lossy(input)) else { return Ok(false) };
    ensure!(Workflow::parse(&workflow.to_json())? == workflow, "it changes when it is written and read");
    let is_draft = !validate(&workflow, None, &References::new()).is_empty();
    ensure!(arrange(&workflow, &Layout::new()).len() == workflow.nodes.len(), "a step has no place");
    let instructions = workflow.package()?.instructions;
    let mut fields = frontmatter_json(&instructions)?;
    ensure!(fields.remove("disable-model-invocation").is_some() == is_draft, "only a draft is kept from routes");
    ensure!(fields.len() == 2 && fields["name"] == workflow.name, "its frontmatter is {fields:?}");
    ensure!(!instructions.contains("!`"), "an agent would run a command in {instructions}");
    Ok(true)
}

/// Every skill that is found is either whole and safe, or reported.
fn read_source(home: &Home, name: &str, content: &[u8]) -> Result<bool> {
    let file = home.path(name);
    fs::write(&file, content)?;
    let source =
        if name.ends_with(".json") { Source::Manifest { file, working_folder: None } } else { Source::Path(file) };
    let Ok(found) = source.discover(false) else { return Ok(false) };
    let mut is_accepted = false;
    for reading in read_all(&found.skills) {
        ensure!(reading.bundle.is_some() || !reading.problems.is_empty(), "a skill was dropped without a word");
        let Some(bundle) = reading.bundle else { continue };
        ensure!(bundle.files.iter().any(|file| file.path.is_instructions()), "a skill has no SKILL.md");
        ensure!(bundle.files.is_sorted_by(|a, b| a.path < b.path), "a skill has a path twice");
        bundle.files.iter().try_for_each(|file| only_descends(&file.path))?;
        is_accepted = true;
    }
    Ok(is_accepted)
}
