//! What must hold for any input to the parsers that we wrote. `cargo xtask fuzz` looks for an input that breaks it.

use skilltree_bundle::Network;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Component, Path};

use anyhow::{Result, ensure};
use serde_json::Value;
use skilltree_bundle::package::read_header;
use skilltree_bundle::{Source, frontmatter_json, read_all, unportable_yaml};
use skilltree_model::BundlePath;
use skilltree_model::workflow::{Layout, References, Workflow, arrange, validate};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// Says whether the parser accepted the input. An error is a broken promise.
pub type Target = fn(&[u8]) -> Result<bool>;

/// libFuzzer takes a panic for a finding.
pub fn check(target: Target, input: &[u8]) {
    target(input).expect("a parser broke a promise");
}

pub fn frontmatter(input: &[u8]) -> Result<bool> {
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
pub fn path(input: &[u8]) -> Result<bool> {
    let text = String::from_utf8_lossy(input);
    let (parsed, linked) = (text.parse::<BundlePath>().ok(), "a/b.md".parse::<BundlePath>()?.resolve(&text));
    parsed.iter().chain(&linked).try_for_each(only_descends)?;
    for name in [format!("notes/{text}"), text.into_owned()] {
        if let Ok(bytes) = zip_with(&name) {
            archive(&bytes)?;
        }
    }
    Ok(parsed.is_some())
}

pub fn archive(input: &[u8]) -> Result<bool> {
    let file = tempfile::NamedTempFile::with_suffix(".zip")?;
    fs::write(&file, input)?;
    read_source(&Source::Path(file.path().to_owned()))
}

/// A manifest may name any file, so one that could point out of its temporary folder is not tried.
pub fn manifest(input: &[u8]) -> Result<bool> {
    // In what is not plain JSON, an escape or UTF-16 could hide a path.
    let json = serde_json::from_slice::<Value>(input).map(|json| json.to_string());
    let has_way_out = |text: &str| ["\"/", "\"~", ".."].iter().any(|start| text.contains(start));
    let may_hide_one = || input.contains(&b'\\') || input.contains(&0) || has_way_out(&String::from_utf8_lossy(input));
    if json.map_or_else(|_| may_hide_one(), |text| has_way_out(&text)) {
        return Ok(false);
    }
    let folder = tempfile::tempdir()?;
    for (name, version) in [("notes", 2), ("older", 1)] {
        let skill = folder.path().join(name);
        fs::create_dir_all(skill.join("references"))?;
        fs::write(skill.join("SKILL.md"), instructions(version))?;
        fs::write(skill.join("references/guide.md"), "A guide.")?;
    }
    fs::write(folder.path().join("packed.zip"), zip_with("notes/references/guide.md")?)?;
    let file = folder.path().join("sources.json");
    fs::write(&file, input)?;
    read_source(&Source::Manifest { file, working_folder: None })
}

/// Even an invalid draft is kept unchanged, can be drawn, and gives a `SKILL.md` that needs no repair.
pub fn workflow(input: &[u8]) -> Result<bool> {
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
fn read_source(source: &Source) -> Result<bool> {
    let Ok(found) = source.discover(&Network::default()) else { return Ok(false) };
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

fn only_descends(path: &BundlePath) -> Result<()> {
    let mut parts = Path::new(path.as_str()).components();
    let is_plain = !path.as_str().contains(|c: char| c == '\\' || c.is_control());
    ensure!(is_plain && parts.all(|part| matches!(part, Component::Normal(_))), "{path:?} was accepted");
    Ok(())
}

fn zip_with(member: &str) -> Result<Vec<u8>> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for name in ["notes/SKILL.md", member] {
        zip.start_file(name, options)?;
        zip.write_all(instructions(1).as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

fn instructions(version: u32) -> String {
    format!("---\nname: notes\ndescription: Notes\nversion: {version}\n---\n\nSteps.\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A seed that is refused would leave the fuzzer nowhere to start from.
    #[test]
    fn the_seeds_keep_the_promises_and_get_past_their_parsers() {
        let targets: [(&str, Target); 5] = [
            ("archives", archive),
            ("frontmatter", frontmatter),
            ("manifests", manifest),
            ("paths", path),
            ("workflows", workflow),
        ];
        for (name, target) in targets {
            let seeds = fs::read_dir(Path::new("seeds").join(name)).unwrap();
            let accepted = seeds.filter(|seed| target(&fs::read(seed.as_ref().unwrap().path()).unwrap()).unwrap());
            assert!(accepted.count() > 0, "{name}");
        }
    }
}
