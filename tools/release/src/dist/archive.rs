//! The program with its licences and completions: a `.zip` for Windows, and a `.tar.gz` for the others.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;

use super::Contents;
use crate::output_of;

const COMPLETIONS: &[(&str, &str)] =
    &[("bash", "skilltree.bash"), ("zsh", "_skilltree"), ("fish", "skilltree.fish"), ("powershell", "skilltree.ps1")];

/// A file's path, mode and content.
pub type Entry = (String, u32, Vec<u8>);

pub fn completions(binary: &Path) -> Result<Vec<Entry>> {
    let script = |shell: &str| output_of(Command::new(binary).args(["completions", shell]));
    COMPLETIONS.iter().map(|(shell, file)| Ok((format!("completions/{file}"), 0o644, script(shell)?))).collect()
}

pub fn pack(contents: &Contents<'_>, completions: &[Entry], to: &Path) -> Result<()> {
    let name = contents.name();
    let program = (contents.platform.program().to_owned(), 0o755, fs::read(&contents.program)?);
    let licences = contents.licences.iter().map(|(file, text)| (file.to_string(), 0o644, text.clone().into_bytes()));
    let entries = [program].into_iter().chain(licences).chain(completions.iter().cloned());
    let entries = entries.map(|(path, mode, bytes)| (format!("{name}/{path}"), mode, bytes));
    match contents.platform.os {
        "windows" => write_zip(File::create(to.join(format!("{name}.zip")))?, entries),
        _ => write_tar(File::create(to.join(format!("{name}.tar.gz")))?, entries),
    }
}

fn write_tar(file: File, entries: impl Iterator<Item = Entry>) -> Result<()> {
    let mut archive = tar::Builder::new(GzEncoder::new(file, Compression::default()));
    for (path, mode, bytes) in entries {
        // No owner, so that the archive says nothing of the machine that made it.
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(mode);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(std::time::UNIX_EPOCH.elapsed()?.as_secs());
        archive.append_data(&mut header, path, bytes.as_slice())?;
    }
    Ok(archive.into_inner()?.finish().map(drop)?)
}

fn write_zip(file: File, entries: impl Iterator<Item = Entry>) -> Result<()> {
    let mut archive = zip::ZipWriter::new(file);
    for (path, mode, bytes) in entries {
        archive.start_file(path, SimpleFileOptions::default().unix_permissions(mode))?;
        archive.write_all(&bytes)?;
    }
    Ok(archive.finish().map(drop)?)
}
