//! A Python wheel that holds only the program, so that starting it costs no interpreter.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{Contents, DESCRIPTION, VERSION, run, write_all};

/// On the Python package index, `skilltree` is somebody else's project, and an upgrade would install that.
const NAME: &str = "skilltree-cli";

pub fn pack(contents: &Contents<'_>, python: &Path, to: &Path) -> Result<()> {
    let stem = format!("{}-{VERSION}", NAME.replace('-', "_"));
    let folder = contents.lay_out(&format!("{stem}.data/scripts"), &format!("{stem}.dist-info/licenses"))?;
    let licences: String = contents.licences.iter().map(|(file, _)| format!("License-File: {file}\n")).collect();
    let metadata = format!(
        "Metadata-Version: 2.4\nName: {NAME}\nVersion: {VERSION}\nSummary: {DESCRIPTION}\nLicense-Expression: MIT\n{licences}"
    );
    let tag = contents.platform.wheel_tag;
    let wheel = format!("Wheel-Version: 1.0\nGenerator: skilltree\nRoot-Is-Purelib: false\nTag: py3-none-{tag}\n");
    write_all(&folder.path().join(format!("{stem}.dist-info")), &[("METADATA", metadata), ("WHEEL", wheel)])?;
    run(Command::new(python).args(["-m", "wheel", "pack", "--dest-dir"]).arg(to).arg(folder.path()))
}
