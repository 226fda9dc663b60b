//! What people download: for each platform an archive, an npm package, a wheel and a bundle for Claude Desktop.

mod archive;
mod mcpb;
mod npm;
mod platform;
mod wheel;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;
use tempfile::TempDir;

use self::platform::Platform;
use crate::output_of;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const DESCRIPTION: &str = "Keeps your Agent Skills, routes a task to the right one, and hands it to any agent";

#[derive(Args)]
pub struct Arguments {
    /// A program of unknown build for this machine, in place of the built ones
    #[arg(long)]
    binary: Option<PathBuf>,
    /// A Rust target whose program has been built
    #[arg(long = "target")]
    targets: Vec<String>,
    /// Cargo's target folder. The packages go to `dist` within it
    #[arg(long)]
    target_folder: PathBuf,
    #[arg(long)]
    cargo_about: PathBuf,
    /// A Python that has the `wheel` package
    #[arg(long)]
    python: PathBuf,
}

/// What goes into each package of one platform.
struct Contents<'a> {
    platform: Platform,
    program: PathBuf,
    licences: &'a [(&'static str, String)],
}

pub fn pack(arguments: Arguments) -> Result<()> {
    let Arguments { binary, targets, target_folder, cargo_about, python } = arguments;
    let notices = crate::notices::gather(&cargo_about)?;
    let licences = &[("LICENSE", fs::read_to_string("LICENSE")?), ("THIRD-PARTY-NOTICES.txt", notices)];
    let mut builds = Vec::new();
    for target in &targets {
        let platform = Platform::of_target(target)?;
        let program = target_folder.join(target).join("release").join(platform.program());
        builds.push(Contents { platform, program, licences });
    }
    if let Some(program) = binary {
        builds.push(Contents { platform: Platform::of_unknown_build()?, program, licences });
    }
    let own = builds.iter().find(|it| it.platform.is_this_machine()).context("no program runs on this machine")?;
    require_client(&own.program)?;
    let completions = archive::completions(&own.program)?;

    let to = target_folder.join("dist");
    if to.exists() {
        fs::remove_dir_all(&to)?;
    }
    fs::create_dir_all(&to)?;
    npm::pack_launcher(licences, &to)?;
    for contents in &builds {
        archive::pack(contents, &completions, &to)?;
        npm::pack(contents, &to)?;
        wheel::pack(contents, &python, &to)?;
        mcpb::pack(contents, &to)?;
    }
    write_checksums(&to)
}

impl Contents<'_> {
    /// The name of an archive or a bundle, without its extension.
    fn name(&self) -> String {
        format!("skilltree-{VERSION}-{}-{}", self.platform.arch, self.platform.os)
    }

    /// A temporary folder for a packager, with the program and the licences in the given folders.
    fn lay_out(&self, program_folder: &str, licence_folder: &str) -> Result<TempDir> {
        let folder = tempfile::tempdir()?;
        let program = folder.path().join(program_folder);
        fs::create_dir_all(&program)?;
        fs::copy(&self.program, program.join(self.platform.program()))
            .with_context(|| format!("cannot copy {}", self.program.display()))?;
        write_all(&folder.path().join(licence_folder), self.licences)?;
        Ok(folder)
    }
}

fn write_all(folder: &Path, files: &[(&str, String)]) -> Result<()> {
    fs::create_dir_all(folder)?;
    files.iter().try_for_each(|(name, text)| Ok(fs::write(folder.join(name), text)?))
}

fn require_client(binary: &Path) -> Result<()> {
    let home = tempfile::tempdir()?;
    let report = output_of(crate::fixtures::isolated(binary, home.path()).args(["doctor", "--json"]))?;
    let report: Value = serde_json::from_slice(&report)?;
    let mut checks = report["checks"].as_array().into_iter().flatten();
    let has_client = checks.any(|check| check["check"] == "client" && check["status"] == "ok");
    ensure!(has_client, "{} has no interactive client; let `cargo xtask dist` build one", binary.display());
    Ok(())
}

fn write_checksums(folder: &Path) -> Result<()> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    for file in files {
        let (hash, name) = (skilltree_bundle::hash_bytes(&fs::read(&file)?), file.file_name().unwrap_or_default());
        fs::write(file.with_added_extension("sha256"), format!("{hash}  {}\n", name.display()))?;
        println!("{}", file.display());
    }
    Ok(())
}

fn run(command: &mut Command) -> Result<()> {
    output_of(command).map(drop)
}
