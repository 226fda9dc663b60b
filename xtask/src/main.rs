//! `cargo xtask`: sets a machine up, then runs, tests or lints Skilltree.

mod postgres;
mod process;
mod provide;
#[path = "../../server/build/toolchain.rs"]
mod toolchain;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};

use crate::postgres::Postgres;
use crate::process::{become_program, cargo, run};
use crate::toolchain::{WASM_TARGET, target_folder};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  run [--release] [ARGUMENTS]   Build Skilltree and run it; with no arguments, serve your library
  demo [--release] [ARGUMENTS]  Build Skilltree and serve the examples from a temporary library
  install                       Put an optimized `skilltree`, with its wasm client, on your PATH
  test                          Rust tests on SQLite and PostgreSQL, then the stories in Chromium
  interop                       The MCP conformance suite, Inspector, the TypeScript client and Claude Code
  lint                          Formatting, Clippy for the host and for wasm, and the other languages' checks";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--").collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments.as_slice() {
        ["run", rest @ ..] => start(&[], rest),
        ["demo", rest @ ..] => start(&["demo"], rest),
        ["install"] => install(),
        ["test"] => test(),
        ["interop"] => interop(),
        ["lint"] => lint(),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("there is no such task\n\n{USAGE}"),
    }
}

fn workspace() -> PathBuf {
    // Read when running, since a cached `xtask` may have been built in another checkout.
    let manifest = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&manifest).parent().unwrap_or(Path::new(".")).to_owned()
}

fn binary(profile: &str) -> PathBuf {
    target_folder(&workspace()).join(profile).join(format!("skilltree{}", std::env::consts::EXE_SUFFIX))
}

fn start(command: &[&str], arguments: &[&str]) -> Result<()> {
    let (profile, flags, arguments) = match arguments {
        ["--release", rest @ ..] => ("release", ["--release"].as_slice(), rest),
        rest => ("debug", [].as_slice(), rest),
    };
    provide::wasm_toolchain()?;
    run(cargo().args(["build", "--locked", "--package", "skilltree"]).args(flags))?;
    become_program(Command::new(binary(profile)).args(command).args(arguments))
}

fn install() -> Result<()> {
    provide::wasm_toolchain()?;
    run(cargo().args(["install", "--locked", "--path", "server"]))
}

fn test() -> Result<()> {
    provide::wasm_toolchain()?;
    let node = provide::Node::for_stories()?;
    let chromium = provide::chromium(&node)?;
    let nginx = provide::nginx()?;
    let postgres = Postgres::start()?;

    run(cargo().args(["test", "--locked"]))?;
    eprintln!("xtask: the library's tests again, on PostgreSQL");
    run(cargo().args(["test", "--locked", "--test", "library"]).env("SKILL_TREE_TEST_POSTGRES", postgres.url()))?;
    drop(postgres);
    run(node
        .script("test")
        .env("SKILL_TREE_BINARY", binary("debug"))
        .env("NGINX_BINARY", nginx)
        .envs(chromium.map(|path| ("CHROMIUM", path))))
}

fn interop() -> Result<()> {
    provide::wasm_toolchain()?;
    let node = provide::Node::for_interop()?;
    // These targets share their features with `cargo test`, so after it nothing is built twice.
    run(cargo().args(["build", "--locked", "--all-targets"]))?;
    run(node.script("test").env("SKILL_TREE_BINARY", binary("debug")))
}

fn lint() -> Result<()> {
    let wasm = provide::wasm_toolchain()?;
    let deny_warnings = ["--", "-D", "warnings"];
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo().args(["clippy", "--locked", "--workspace", "--all-targets"]).args(deny_warnings))?;
    run(wasm
        .cargo()
        .current_dir(workspace())
        // Two compilers that share a folder rebuild each other's work.
        .env("CARGO_TARGET_DIR", target_folder(&workspace()).join("wasm-lint"))
        .args(["clippy", "--locked", "--package", "skilltree-frontend", "--target", WASM_TARGET])
        .args(deny_warnings))?;
    run(&mut provide::Node::for_stories()?.script("lint"))?;
    run(&mut provide::Node::for_interop()?.script("lint"))?;

    let python = provide::python_linters()?;
    for check in ["ruff check --no-cache", "ruff format --check --no-cache", "mypy --strict --cache-dir /dev/null"] {
        let script = "examples/skills/profile-csv/scripts";
        run(Command::new(&python).current_dir(workspace()).arg("-m").args(check.split(' ')).arg(script))?;
    }
    Ok(())
}
