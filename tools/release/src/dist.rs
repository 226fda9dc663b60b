//! The archive that people download.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;

use crate::output_of;

const COMPLETIONS: &[(&str, &str)] =
    &[("bash", "skilltree.bash"), ("zsh", "_skilltree"), ("fish", "skilltree.fish"), ("powershell", "skilltree.ps1")];

pub fn pack(binary: &Path, folder: &Path, cargo_about: &Path) -> Result<()> {
    let program = fs::read(binary).with_context(|| format!("cannot read {}", binary.display()))?;
    fs::create_dir_all(folder)?;
    require_client(binary, &folder.join("trial"))?;
    let mut files = vec![
        (format!("skilltree{EXE_SUFFIX}"), 0o755, program),
        ("LICENSE".to_owned(), 0o644, fs::read("LICENSE")?),
        ("THIRD-PARTY-NOTICES.txt".to_owned(), 0o644, crate::notices::gather(cargo_about)?.into_bytes()),
    ];
    for (shell, file) in COMPLETIONS {
        files.push((
            format!("completions/{file}"),
            0o644,
            output_of(Command::new(binary).args(["completions", shell]))?,
        ));
    }

    let name = format!("skilltree-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for (path, mode, bytes) in files {
        // No owner, so that the archive says nothing of the machine that made it.
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(mode);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(std::time::UNIX_EPOCH.elapsed()?.as_secs());
        archive.append_data(&mut header, format!("{name}/{path}"), bytes.as_slice())?;
    }
    let (bytes, name) = (archive.into_inner()?.finish()?, format!("{name}.tar.gz"));
    fs::write(folder.join(&name), &bytes)?;
    fs::write(folder.join(format!("{name}.sha256")), format!("{}  {name}\n", skilltree_bundle::hash_bytes(&bytes)))?;
    println!("{}", folder.join(name).display());
    Ok(())
}

fn require_client(binary: &Path, home: &Path) -> Result<()> {
    let report = output_of(crate::fixtures::isolated(binary, &std::path::absolute(home)?).args(["doctor", "--json"]));
    fs::remove_dir_all(home)?;
    let report: Value = serde_json::from_slice(&report?)?;
    let mut checks = report["checks"].as_array().into_iter().flatten();
    let has_client = checks.any(|check| check["check"] == "client" && check["status"] == "ok");
    ensure!(has_client, "{} has no interactive client; let `cargo xtask dist` build one", binary.display());
    Ok(())
}
