//! The nested build of the wasm client.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

use crate::toolchain::{WASM_TARGET, WasmToolchain};
use crate::{Asset, files_below};

/// The client's files; none when linting, or where there is no wasm toolchain.
pub fn build(workspace: &Path, out: &Path) -> Result<Vec<Asset>> {
    for variable in ["CLIPPY_ARGS", "SKILL_TREE_CLIENT"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    if env::var_os("CLIPPY_ARGS").is_some() || env::var("SKILL_TREE_CLIENT").is_ok_and(|client| client == "off") {
        return Ok(Vec::new());
    }
    let Some(toolchain) = WasmToolchain::find(workspace) else {
        println!("cargo::warning=no wasm toolchain, so the website is built without its interactive client");
        println!("cargo::warning=to fix it: rustup target add {WASM_TARGET}");
        // A path that never exists makes every build look for a toolchain again.
        println!("cargo::rerun-if-changed={}", out.join("no-wasm-toolchain").display());
        return Ok(Vec::new());
    };
    for input in ["app", "frontend", "crates/model", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed=../{input}");
    }

    let profile = if env::var("PROFILE")? == "release" { "wasm-release" } else { "wasm-dev" };
    // The outer build holds the lock on its own folders. This one is shared by all of its feature sets and platforms.
    let own = out.ancestors().find(|folder| folder.ends_with("build")).unwrap_or(out).with_file_name("wasm-client");
    let platform = env::var_os("TARGET").context("Cargo names the target")?;
    let target: PathBuf = own.iter().filter(|name| *name != platform).collect();
    let status = toolchain
        .cargo()
        .current_dir(workspace)
        .args(["build", "--locked", "--package", "skilltree-frontend", "--target", WASM_TARGET, "--profile", profile])
        .env("CARGO_TARGET_DIR", &target)
        .env("CARGO_BUILD_BUILD_DIR", &target)
        .status()
        .context("cannot start cargo for the wasm client")?;
    ensure!(status.success(), "the wasm client did not build");

    let bindings = out.join("client");
    Bindgen::new()
        .input_path(target.join(WASM_TARGET).join(profile).join("skilltree_frontend.wasm"))
        .out_name("client")
        .web(true)?
        .typescript(false)
        .remove_name_section(true)
        .omit_default_module_path(false)
        .generate(&bindings)?;
    files_below(&bindings, "")
}
