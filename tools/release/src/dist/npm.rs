//! The npm packages: one with the program for each platform, and a launcher that depends on whichever of them fits.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::platform::{PLATFORMS, Platform};
use super::{Contents, DESCRIPTION, VERSION, run, write_all};

const LAUNCHER: &str = include_str!("../../packaging/launcher.mjs");

pub fn pack(contents: &Contents<'_>, to: &Path) -> Result<()> {
    let (platform, name) = (contents.platform, package_name(&contents.platform));
    // The command has the package's name, since npm refuses to install two packages that both have `skilltree`.
    let mut fields = json!({
        "os": [platform.node_os()],
        "cpu": [platform.node_arch()],
        "bin": { &name: platform.program() },
        "preferUnplugged": true,
    });
    if platform.os == "linux" {
        fields["libc"] = json!(["glibc"]);
    }
    npm_pack(contents.lay_out("", "")?.path(), &name, fields, to)
}

pub fn pack_launcher(licences: &[(&str, String)], to: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    write_all(folder.path(), &[licences[0].clone(), ("launcher.mjs", LAUNCHER.to_owned())])?;
    let programs: Map<_, _> = PLATFORMS.iter().map(|platform| (package_name(platform), json!(VERSION))).collect();
    let fields = json!({
        "bin": { "skilltree": "launcher.mjs" },
        "engines": { "node": ">=18" },
        "optionalDependencies": programs,
    });
    npm_pack(folder.path(), "skilltree", fields, to)
}

fn package_name(platform: &Platform) -> String {
    format!("skilltree-{}-{}", platform.node_os(), platform.node_arch())
}

fn npm_pack(folder: &Path, name: &str, mut manifest: Value, to: &Path) -> Result<()> {
    for (field, value) in [("name", name), ("version", VERSION), ("description", DESCRIPTION), ("license", "MIT")] {
        manifest[field] = json!(value);
    }
    write_all(folder, &[("package.json", format!("{manifest:#}\n"))])?;
    run(Command::new("npm").current_dir(folder).args(["pack", "--loglevel=error", "--pack-destination"]).arg(to))
}
