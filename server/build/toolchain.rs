//! Finds a Rust toolchain that builds for wasm. Shared by the server's build script and `xtask`.

use std::path::{Path, PathBuf};
use std::process::Command;

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

pub struct WasmToolchain {
    cargo: PathBuf,
    rustc: PathBuf,
}

impl WasmToolchain {
    /// The first that has the target: the active toolchain, the one on `PATH`, the one that `xtask` installed.
    pub fn find(workspace: &Path) -> Option<Self> {
        let active = |variable: &str, program: &str| std::env::var_os(variable).map_or(program.into(), PathBuf::from);
        let installed = installed_folder(workspace).join("bin");
        [
            Self { cargo: active("CARGO", "cargo"), rustc: active("RUSTC", "rustc") },
            Self { cargo: "cargo".into(), rustc: "rustc".into() },
            Self { cargo: installed.join("cargo"), rustc: installed.join("rustc") },
        ]
        .into_iter()
        .find(Self::has_target)
    }

    /// `cargo`, free of the settings of whichever build called us.
    pub fn cargo(&self) -> Command {
        let mut command = Command::new(&self.cargo);
        for variable in
            ["CARGO", "CARGO_BUILD_TARGET", "CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER"]
        {
            command.env_remove(variable);
        }
        command.env("RUSTC", &self.rustc);
        // Its own Clippy and linker must be found before another toolchain's.
        if let Some(bin) = self.cargo.parent().filter(|bin| bin.is_dir()) {
            let path = std::env::var_os("PATH").unwrap_or_default();
            let folders = std::iter::once(bin.to_owned()).chain(std::env::split_paths(&path));
            command.env("PATH", std::env::join_paths(folders).unwrap_or(path));
        }
        command
    }

    fn has_target(&self) -> bool {
        let output = Command::new(&self.rustc).args(["--print", "target-libdir", "--target", WASM_TARGET]).output();
        output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
    }
}

pub fn target_folder(workspace: &Path) -> PathBuf {
    workspace.join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Where `xtask` puts a toolchain when the active one cannot be given the target.
pub fn installed_folder(workspace: &Path) -> PathBuf {
    target_folder(workspace).join("tools/wasm")
}
