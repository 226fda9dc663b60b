//! The platforms that have packages, and what each ecosystem calls them.

use std::env::consts::{ARCH, OS};

use anyhow::{Context, Result};

#[derive(Clone, Copy)]
pub struct Platform {
    target: &'static str,
    /// As Rust calls them.
    pub os: &'static str,
    pub arch: &'static str,
    /// It names the oldest system that the program runs on, which `xtask` chooses when it builds.
    pub wheel_tag: &'static str,
}

pub const PLATFORMS: [Platform; 5] = [
    Platform { target: "x86_64-unknown-linux-gnu", os: "linux", arch: "x86_64", wheel_tag: "manylinux_2_17_x86_64" },
    Platform { target: "aarch64-unknown-linux-gnu", os: "linux", arch: "aarch64", wheel_tag: "manylinux_2_17_aarch64" },
    Platform { target: "x86_64-pc-windows-gnu", os: "windows", arch: "x86_64", wheel_tag: "win_amd64" },
    Platform { target: "x86_64-apple-darwin", os: "macos", arch: "x86_64", wheel_tag: "macosx_11_0_x86_64" },
    Platform { target: "aarch64-apple-darwin", os: "macos", arch: "aarch64", wheel_tag: "macosx_11_0_arm64" },
];

impl Platform {
    pub fn of_target(target: &str) -> Result<Self> {
        PLATFORMS.into_iter().find(|it| it.target == target).with_context(|| format!("{target} has no packages"))
    }

    /// This machine's, for a program that was built elsewhere and may need a newer glibc.
    pub fn of_unknown_build() -> Result<Self> {
        let platform = PLATFORMS.into_iter().find(Self::is_this_machine).context("this platform has no packages")?;
        let wheel_tag = match (OS, ARCH) {
            ("linux", "x86_64") => "linux_x86_64",
            ("linux", _) => "linux_aarch64",
            _ => platform.wheel_tag,
        };
        Ok(Self { wheel_tag, ..platform })
    }

    pub fn is_this_machine(&self) -> bool {
        (self.os, self.arch) == (OS, ARCH)
    }

    pub fn program(&self) -> &'static str {
        if self.os == "windows" { "skilltree.exe" } else { "skilltree" }
    }

    /// Node's `process.platform`.
    pub fn node_os(&self) -> &'static str {
        match self.os {
            "windows" => "win32",
            "macos" => "darwin",
            other => other,
        }
    }

    /// Node's `process.arch`.
    pub fn node_arch(&self) -> &'static str {
        if self.arch == "x86_64" { "x64" } else { "arm64" }
    }
}
