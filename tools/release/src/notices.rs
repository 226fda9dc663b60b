//! The notices that the dependencies' licences ask for. cargo-about finds the packages and their licences.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

const SETTINGS: &str = "tools/release/licences/about.toml";
/// The binary, and the wasm client within it.
const SHIPPED: [&str; 2] = ["server/Cargo.toml", "frontend/Cargo.toml"];
const INTRODUCTION: &str = "\
Skilltree contains the software below, unchanged. The source of each is at the address given, and in the Rust package
registry under its name and version. It also contains the Rust standard library (MIT OR Apache-2.0, copyright The Rust
Project Contributors) and SQLite, which is in the public domain. The embedding model is not included.
";

#[derive(Deserialize)]
struct Report {
    licenses: Vec<Licence>,
}

#[derive(Deserialize)]
struct Licence {
    text: String,
    /// None if the text is the standard one, which names no copyright holder.
    source_path: Option<PathBuf>,
    used_by: Vec<Value>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: String,
    authors: Vec<String>,
    repository: Option<String>,
    manifest_path: PathBuf,
}

/// Each text once, after the packages that it covers. Cargo must have fetched the packages of every platform.
pub fn gather(cargo_about: &Path) -> Result<String> {
    let mut texts: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for manifest in SHIPPED {
        let arguments = ["generate", "--frozen", "--fail", "--format=json", "--config", SETTINGS, "-m", manifest];
        let report: Report = serde_json::from_slice(&crate::output_of(Command::new(cargo_about).args(arguments))?)?;
        for licence in &report.licenses {
            for user in &licence.used_by {
                let package = Package::deserialize(&user["crate"])?;
                for text in package.texts(licence)? {
                    texts.entry(text.trim().replace("\r\n", "\n")).or_default().insert(package.heading());
                }
            }
        }
    }
    texts.insert(fs::read_to_string("public/fonts/LICENSE-inter.txt")?, ["The Inter typeface\n".to_owned()].into());
    let rule = "=".repeat(80);
    let sections = texts.into_iter().map(|(text, users)| format!("\n{rule}\n{}\n{text}\n", String::from_iter(users)));
    Ok(INTRODUCTION.to_owned() + &sections.collect::<String>())
}

impl Package {
    fn heading(&self) -> String {
        let authors = if self.authors.is_empty() { "its authors".to_owned() } else { self.authors.join(", ") };
        let address = self.repository.iter().map(|address| format!(", {address}")).collect::<String>();
        format!("{} {} ({}), by {authors}{address}\n", self.name, self.version, self.license)
    }

    /// cargo-about passes over files of notices, and over some licence files, such as `license-mit`.
    fn texts(&self, licence: &Licence) -> Result<Vec<String>> {
        let own = if licence.source_path.is_none() { self.files_named(&["licen", "copying"])? } else { Vec::new() };
        let licences = if own.is_empty() { vec![licence.text.clone()] } else { own };
        Ok([licences, self.files_named(&["notice", "copyright"])?].concat())
    }

    fn files_named(&self, starts: &[&str]) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for entry in fs::read_dir(self.manifest_path.with_file_name(""))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if starts.iter().any(|start| name.starts_with(start)) && entry.path().is_file() {
                texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).into_owned());
            }
        }
        Ok(texts)
    }
}
