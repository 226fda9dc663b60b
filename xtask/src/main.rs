//! `cargo xtask`: sets a machine up, then runs, tests, lints or packs Skilltree.

mod dist;
mod fuzz;
mod postgres;
mod process;
mod provide;
#[path = "../../server/build/toolchain.rs"]
mod toolchain;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::postgres::Postgres;
use crate::process::{become_program, cargo, in_workspace, run};
use crate::toolchain::{WASM_TARGET, target_folder};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  run [--release] [ARGUMENTS]   Build Skilltree and run it; with no arguments, serve your library
  demo [--release] [ARGUMENTS]  Build Skilltree and serve the examples from a temporary library
  install                       Put an optimized `skilltree`, with its wasm client, on your PATH
  test                          Rust tests on SQLite and PostgreSQL, then the stories in Chromium and Firefox
  interop                       The MCP conformance suite, Inspector, the TypeScript client and the real agents
  lint                          Formatting, Clippy for the host and for wasm, and the other languages' checks
  tour [ARGUMENTS]              Replay the guided demo, and refresh the README's pictures
  soak [ARGUMENTS]              Kills, faults and load, on an optimized build
  fuzz [TARGETS] [OPTIONS]      Fuzz the parsers, each for a minute; the options are libFuzzer's
  bench [ARGUMENTS]             Time each interface, on an optimized build
  reference                     Write docs/cli.md and docs/mcp.md from the program itself
  fixtures                      Make the current format's library and backup again, until that format is released
  check-public                  Look for secrets, private paths and unreviewed binary files, in all history too
  check-licences                Check every dependency's licence
  check-platforms               Clippy for macOS and Windows
  dist                          Build archives, npm packages, wheels and MCP bundles, in target/dist
  check-packages                Install each of those packages from its file, and use it

soak, bench, fixtures and dist take `--binary PATH`, in place of building one.";

const POSTGRES_PROGRAMS: &str = "SKILL_TREE_TEST_POSTGRES_PROGRAMS";
const REWRITE: &str = "SKILL_TREE_REWRITE_REFERENCE";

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
        ["tour", rest @ ..] => tour(rest),
        ["soak", rest @ ..] => {
            run(tool_on_binary("soak", &[], "release", rest)?.env(POSTGRES_PROGRAMS, provide::postgres()?))
        }
        ["fuzz", rest @ ..] => fuzz::fuzz(rest),
        ["bench", rest @ ..] => run(&mut tool_on_binary("bench", &[], "release", rest)?),
        ["reference"] => run(with_tools("test").args(["--test", "binary", "reference::"]).env(REWRITE, "1")),
        ["fixtures", rest @ ..] => run(&mut tool_on_binary("release", &["fixtures"], "debug", rest)?),
        ["check-public"] => run(tool("release").arg("check-public")),
        ["check-licences"] => check_licences(),
        ["check-platforms"] => dist::check_platforms(),
        ["dist", rest @ ..] => dist::dist(rest),
        ["check-packages"] => dist::check_packages(),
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
    let (profile, arguments) = match arguments {
        ["--release", rest @ ..] => ("release", rest),
        rest => ("debug", rest),
    };
    become_program(Command::new(build(profile)?).args(command).args(arguments))
}

fn build(profile: &str) -> Result<PathBuf> {
    provide::wasm_toolchain()?;
    let flag = (profile == "release").then_some("--release");
    run(cargo().args(["build", "--locked", "--package", "skilltree"]).args(flag))?;
    Ok(binary(profile))
}

/// A Cargo command on the product and the tools together. Cargo chooses the dependencies' features by the packages that
/// are selected, so commands that select the same ones share a build.
fn with_tools(subcommand: &str) -> Command {
    let mut command = cargo();
    command.args([subcommand, "--locked", "--workspace", "--exclude", "xtask", "--exclude", "skilltree-frontend"]);
    command
}

/// One of our programs in `tools`. They are apart from this one, which a newcomer must build before anything runs.
fn tool(name: &str) -> Command {
    let mut command = cargo();
    // A slow client would hide the differences that the benchmark looks for.
    let flag = (name == "bench").then_some("--release");
    command.args(["run", "--quiet", "--locked", "--package", &format!("skilltree-{name}")]).args(flag).arg("--");
    command
}

/// A tool with `--binary PATH`: the one among the arguments, or else one that is built now.
fn tool_on_binary(name: &str, task: &[&str], profile: &str, arguments: &[&str]) -> Result<Command> {
    let mut arguments = arguments.to_vec();
    let binary = match arguments.iter().position(|argument| *argument == "--binary") {
        Some(place) => {
            let given = arguments.drain(place..arguments.len().min(place + 2)).nth(1);
            std::path::absolute(given.context("--binary needs a path")?)?
        }
        None => build(profile)?,
    };
    let mut command = tool(name);
    command.args(task).arg("--binary").arg(binary).args(arguments);
    Ok(command)
}

fn tour(arguments: &[&str]) -> Result<()> {
    let node = provide::Node::for_stories()?;
    let chromium = provide::chromium(&node)?;
    run(node
        .script("tour")
        .arg("--")
        .args(arguments)
        .env("SKILL_TREE_BINARY", build("debug")?)
        .envs(chromium.map(|path| ("CHROMIUM", path))))
}

fn check_licences() -> Result<()> {
    let arguments = ["--workspace", "--locked", "check", "--config", "tools/release/licences/deny.toml", "licenses"];
    run(in_workspace(provide::cargo_plugin(provide::CARGO_DENY)?).args(arguments))
}

fn install() -> Result<()> {
    provide::wasm_toolchain()?;
    run(cargo().args(["install", "--locked", "--path", "server"]))
}

fn test() -> Result<()> {
    provide::wasm_toolchain()?;
    let node = provide::Node::for_stories()?;
    let chromium = provide::chromium(&node)?;
    let firefox = provide::firefox()?;
    let nginx = provide::nginx()?;
    let postgres = Postgres::start()?;

    run(&mut with_tools("test"))?;
    eprintln!("xtask: the library's and MCP's tests again, on PostgreSQL");
    let on_both = ["--test", "library", "--test", "mcp"];
    run(with_tools("test").args(on_both).env("SKILL_TREE_TEST_POSTGRES", postgres.url()))?;
    drop(postgres);
    run(with_tools("test")
        .args(["--test", "binary", "--", "--ignored", "replicas::", "on_postgres"])
        .env(POSTGRES_PROGRAMS, provide::postgres()?)
        .env("SKILL_TREE_TEST_PGBOUNCER", provide::pgbouncer()?))?;
    run(node
        .script("test")
        .env("SKILL_TREE_BINARY", binary("debug"))
        .env("FIREFOX", firefox)
        .env("NGINX_BINARY", nginx)
        .envs(chromium.map(|path| ("CHROMIUM", path))))
}

fn interop() -> Result<()> {
    provide::wasm_toolchain()?;
    let node = provide::Node::for_interop()?;
    // These targets share their features with `cargo test`, so after it nothing is built twice.
    run(with_tools("build").arg("--all-targets"))?;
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
    run(&mut in_workspace(provide::actionlint()?))?;

    let python = provide::python_linters()?.join("python");
    for check in ["ruff check --no-cache", "ruff format --check --no-cache", "mypy --strict --cache-dir /dev/null"] {
        // Each with the settings in its own folder, if it has any.
        for folder in ["examples/skills/profile-csv/scripts", "tools/tuning"] {
            run(Command::new(&python).current_dir(workspace().join(folder)).arg("-m").args(check.split(' ')).arg("."))?;
        }
    }
    Ok(())
}
