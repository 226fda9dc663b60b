//! Builds for other platforms, and the packages. Zig is the C compiler and the linker, since it needs no platform's SDK.

use std::process::Command;

use anyhow::{Result, bail};

use crate::process::{cargo, in_workspace, run};
use crate::toolchain::target_folder;
use crate::{provide, tool, workspace};

const LINUX: [&str; 2] = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"];
const WINDOWS: &str = "x86_64-pc-windows-gnu";
const MACOS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-apple-darwin"];
/// The wheels' tags repeat these.
const OLDEST_GLIBC: &str = "2.17";
const OLDEST_MACOS: &str = "11.0";

pub fn dist(arguments: &[&str]) -> Result<()> {
    let (cargo_about, python) = (provide::cargo_plugin(provide::CARGO_ABOUT)?, provide::packagers()?);
    let mut packer = tool("release");
    packer.arg("dist").arg("--target-folder").arg(target_folder(&workspace()));
    packer.arg("--cargo-about").arg(cargo_about).arg("--python").arg(python.join("python"));
    packer.env("PATH", provide::Node::for_interop()?.path_with_packages()?);
    match arguments {
        ["--binary", binary] => drop(packer.arg("--binary").arg(std::path::absolute(binary)?)),
        [] => {
            // Linking for macOS takes Apple's SDK, which only a Mac may have.
            let targets = if cfg!(target_os = "macos") { &MACOS[..] } else { &[LINUX[0], LINUX[1], WINDOWS] };
            build(targets)?;
            packer.args(targets.iter().flat_map(|target| ["--target", target]));
        }
        _ => bail!("dist takes only `--binary PATH`"),
    }
    // The notices cover the packages of every platform, and a build fetches only those that it needs.
    run(cargo().args(["fetch", "--locked"]))?;
    run(&mut packer)
}

/// Clippy for the platforms that the other checks do not see.
pub fn check_platforms() -> Result<()> {
    [MACOS[0], WINDOWS].into_iter().try_for_each(|target| {
        provide::rust_target(target)?;
        run(with_zig("clippy")?.args([
            "--locked",
            "--package",
            "skilltree",
            "--target",
            target,
            "--",
            "-D",
            "warnings",
        ]))
    })
}

/// Installs each package in `target/dist` that can run here, and uses it.
pub fn check_packages() -> Result<()> {
    let (node, installers) = (provide::Node::for_interop()?, provide::python_installers()?);
    let target = target_folder(&workspace());
    let mut command = node.script("packages");
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        provide::emulators()?;
        // Zig builds a library that Wine lacks.
        command.env("ZIG_PYTHON", provide::packagers()?.join("python"));
    }
    command.env("SKILL_TREE_DIST", target.join("dist")).env("SKILL_TREE_CACHE_DIR", target.join("tmp"));
    run(command.env("PYTHON_INSTALLERS", installers))
}

/// In one run of Cargo, so that the last crates of one target, which use a single core, leave no core idle.
fn build(targets: &[&str]) -> Result<()> {
    provide::wasm_toolchain()?;
    let mut command = if cfg!(target_os = "macos") { cargo() } else { with_zig("zigbuild")? };
    if cfg!(target_os = "macos") {
        command.arg("build").env("MACOSX_DEPLOYMENT_TARGET", OLDEST_MACOS);
    }
    for target in targets {
        provide::rust_target(target)?;
        let glibc = if LINUX.contains(target) { format!(".{OLDEST_GLIBC}") } else { String::new() };
        command.arg(format!("--target={target}{glibc}"));
    }
    run(command.args(["--locked", "--release", "--package", "skilltree"]))
}

fn with_zig(subcommand: &str) -> Result<Command> {
    let programs = provide::packagers()?;
    let mut command = in_workspace(programs.join("cargo-zigbuild"));
    command.arg(subcommand).env("CARGO_ZIGBUILD_PYTHON_PATH", programs.join("python"));
    Ok(command)
}
