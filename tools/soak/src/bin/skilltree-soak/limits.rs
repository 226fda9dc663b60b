//! One step past each limit on what can be imported: a quick refusal that names it, and nothing changed.

use std::fs::File;
use std::io::{Cursor, Write};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use skilltree_model::limits;
use skilltree_soak::Home;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::requests::{MOST_RESIDENT_BYTES, beside_a_client, capped_home};
use crate::{Options, mebibytes, refused, skills};

pub fn run(options: &Options) -> Result<()> {
    let home = capped_home(options)?;
    let (before, cases) = (skills::listed(&home)?, lay_out(&home)?);
    beside_a_client(&home.serve()?, || {
        for (arguments, cause) in cases {
            let ran = home.run(&arguments)?;
            let name = arguments[arguments.len() - 1];
            refused(&ran, &[cause]).context(name)?;
            println!("  {name}: refused in {:.0?}, with {}", ran.elapsed, mebibytes(ran.peak_memory));
            ensure!(ran.peak_memory < MOST_RESIDENT_BYTES, "that is too much");
        }
        Ok(())
    })?;
    ensure!(skills::listed(&home)? == before, "a refused import changed the library");
    Ok(())
}

/// Each command, with words that its refusal must have.
fn lay_out(home: &Home) -> Result<Vec<(Vec<&'static str>, &'static str)>> {
    let skill = |name: &str, description: &str, body: &str| {
        home.write(&format!("{name}/SKILL.md"), skills::instructions(name, description, body))
    };
    let sparse = |path: &str, bytes| File::create(home.path(path))?.set_len(bytes);
    skill("long-instructions", "Long", &"a".repeat(limits::SKILL_MD_BYTES as usize))?;
    skill("long-frontmatter", &"a".repeat(limits::FRONTMATTER_BYTES as usize), "")?;
    let aliases: String = (1..30).map(|level| format!("\nk{level}: &k{level} [*k{0}, *k{0}]", level - 1)).collect();
    skill("yaml-aliases", &format!("&k0 Aliases{aliases}"), "")?;
    for name in ["large-file", "large-skill", "many-files", "deep-folders"] {
        skill(name, "Past a limit", "")?;
    }
    sparse("large-file/large.bin", limits::FILE_BYTES + 1)?;
    for number in 0..limits::SKILL_BYTES / limits::FILE_BYTES {
        sparse(&format!("large-skill/{number}.bin"), limits::FILE_BYTES)?;
    }
    (0..limits::SKILL_FILES).try_for_each(|number| sparse(&format!("many-files/{number}.txt"), 0))?;
    home.write(&format!("deep-folders/{}a.txt", "a/".repeat(limits::FOLDER_DEPTH + 1)), "")?;

    home.write("many-entries.zip", archive(limits::ARCHIVE_ENTRIES, &[])?)?;
    home.write("large-archive.zip", claiming(archive(1, &[])?, limits::ARCHIVE_BYTES as u32 + 1)?)?;
    home.write("understated.zip", claiming(archive(1, &vec![0; 8 << 20])?, 10)?)?;
    sparse("large-manifest.json", limits::MANIFEST_BYTES + 1)?;

    let nodes = (0..=limits::WORKFLOW_STEPS)
        .map(|step| json!({ "id": format!("s{step}"), "skill": "plan-trip", "tool": "claude" }));
    let edges = (0..limits::WORKFLOW_STEPS)
        .map(|step| json!({ "from": format!("s{step}"), "to": format!("s{}", step + 1), "mode": "auto" }));
    let (nodes, edges): (Vec<_>, Vec<_>) = (nodes.collect(), edges.collect());
    let workflow = json!({ "version": 1, "name": "long", "description": "Long", "nodes": nodes, "edges": edges });
    home.write("many-steps.json", workflow.to_string())?;

    let imports = [
        ("long-instructions", "2 MiB"),
        ("long-frontmatter", "64 KiB"),
        ("yaml-aliases", "1 MiB"),
        ("large-file", "128 MiB"),
        ("large-skill", "512 MiB"),
        ("many-files", "20,000 files"),
        ("deep-folders", "32 folders"),
        ("many-entries.zip", "200,000 entries"),
        ("large-archive.zip", "2048 MiB"),
        ("understated.zip", "not imported"),
        ("large-manifest.json", "32 MiB"),
    ];
    let imports = imports.into_iter().map(|(source, cause)| (vec!["import", source], cause));
    Ok(imports.chain([(vec!["workflow", "import", "many-steps.json"], "500 steps")]).collect())
}

/// A skill with this many more files.
fn archive(files: usize, content: &[u8]) -> Result<Vec<u8>> {
    let method = if content.is_empty() { CompressionMethod::Stored } else { CompressionMethod::Deflated };
    let (mut zip, options) = (ZipWriter::new(Cursor::new(Vec::new())), SimpleFileOptions::default());
    zip.start_file("packed/SKILL.md", options)?;
    zip.write_all(skills::instructions("packed", "Packed", "").as_bytes())?;
    for number in 0..files {
        zip.start_file(format!("packed/{number}.txt"), options.compression_method(method))?;
        zip.write_all(content)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Rewrites the size that the archive's index gives for its last member.
fn claiming(mut archive: Vec<u8>, bytes: u32) -> Result<Vec<u8>> {
    const SIZE_IN_RECORD: usize = 24;
    let record = archive.windows(4).rposition(|signature| signature == b"PK\x01\x02").context("no index")?;
    archive[record + SIZE_IN_RECORD..][..4].copy_from_slice(&bytes.to_le_bytes());
    Ok(archive)
}
