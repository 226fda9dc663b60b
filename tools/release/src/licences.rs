//! The dependencies' licences: whether we may use them, and the notices that they ask for.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use spdx::{Expression, ParseMode};

/// Those that let a binary be given away under MIT, with a notice. MPL-2.0 binds only its own files, which we do not
/// change.
const ALLOWED: &[&str] = &[
    "MIT",
    "Apache-2.0",
    "0BSD",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "ISC",
    "MIT-0",
    "MPL-2.0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
];
/// The binary, and the wasm client within it.
const SHIPPED: [&str; 2] = ["skilltree", "skilltree-frontend"];
const INTRODUCTION: &str = "\
Skilltree contains the software below, unchanged. The source of each is at the address given, and in the Rust package
registry under its name and version. It also contains the Rust standard library (MIT OR Apache-2.0, copyright The Rust
Project Contributors) and SQLite, which is in the public domain. The embedding model is not included.
";

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    resolve: Resolve,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    name: String,
    version: String,
    license: Option<String>,
    authors: Vec<String>,
    repository: Option<String>,
    /// None for our own.
    source: Option<String>,
    manifest_path: PathBuf,
}

#[derive(Deserialize)]
struct Resolve {
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    deps: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    pkg: String,
    dep_kinds: Vec<DependencyKind>,
}

#[derive(Deserialize)]
struct DependencyKind {
    /// None unless it serves only builds or tests.
    kind: Option<String>,
}

/// Checks every package of every platform, those for builds and tests too.
pub fn check() -> Result<()> {
    let packages = Metadata::read()?.packages;
    let refused: Vec<String> =
        packages.iter().filter(|it| allowed_in(it.licence()).is_none()).map(Package::heading).collect();
    ensure!(
        refused.is_empty(),
        "these have no licence that crates/release allows; do without them:\n{}",
        refused.join("\n")
    );
    println!("Each of the {} packages has an allowed licence.", packages.len());
    Ok(())
}

/// Each text once, after the packages that it covers.
pub fn notices() -> Result<String> {
    let metadata = Metadata::read()?;
    let shipped = metadata.shipped();
    let mut texts: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for package in metadata.packages.iter().filter(|it| it.source.is_some() && shipped.contains(it.id.as_str())) {
        for text in package.licence_texts()? {
            texts.entry(text.trim().replace("\r\n", "\n")).or_default().push(package.heading());
        }
    }
    texts.insert(fs::read_to_string("public/fonts/LICENSE-inter.txt")?, vec!["The Inter typeface".to_owned()]);
    let mut notices = INTRODUCTION.to_owned();
    for (text, packages) in texts {
        write!(notices, "\n{}\n{}\n\n{text}\n", "=".repeat(80), packages.join("\n"))?;
    }
    Ok(notices)
}

/// The allowed licences that an expression names, if they are enough to satisfy it.
fn allowed_in(expression: &str) -> Option<Vec<spdx::LicenseId>> {
    let expression = Expression::parse_mode(expression, ParseMode::LAX).ok()?;
    let allowed = |wanted: &spdx::LicenseReq| wanted.license.id().filter(|id| ALLOWED.contains(&id.name));
    let named = expression.requirements().filter_map(|requirement| allowed(&requirement.req)).collect();
    expression.evaluate(|wanted| allowed(wanted).is_some()).then_some(named)
}

impl Metadata {
    fn read() -> Result<Self> {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        Ok(serde_json::from_slice(&crate::output_of(cargo.args(["metadata", "--locked", "--format-version=1"]))?)?)
    }

    /// The ids of the packages that are compiled in, on any platform.
    fn shipped(&self) -> BTreeSet<&str> {
        let nodes: BTreeMap<&str, &Node> = self.resolve.nodes.iter().map(|node| (node.id.as_str(), node)).collect();
        let roots = self.packages.iter().filter(|package| SHIPPED.contains(&package.name.as_str()));
        let (mut waiting, mut reached) =
            (roots.map(|package| package.id.as_str()).collect::<Vec<_>>(), BTreeSet::new());
        while let Some(id) = waiting.pop() {
            if reached.insert(id) {
                let linked = nodes[id].deps.iter().filter(|it| it.dep_kinds.iter().any(|kind| kind.kind.is_none()));
                waiting.extend(linked.map(|dependency| dependency.pkg.as_str()));
            }
        }
        reached
    }
}

impl Package {
    fn licence(&self) -> &str {
        self.license.as_deref().unwrap_or("no licence stated")
    }

    fn heading(&self) -> String {
        let authors = if self.authors.is_empty() { "its authors".to_owned() } else { self.authors.join(", ") };
        let address = self.repository.iter().map(|address| format!(", {address}")).collect::<String>();
        format!("{} {} ({}), by {authors}{address}", self.name, self.version, self.licence())
    }

    /// The files that it ships; failing those, the standard texts of the licences that it names.
    fn licence_texts(&self) -> Result<Vec<String>> {
        let named = allowed_in(self.licence()).with_context(|| format!("not allowed: {}", self.heading()))?;
        let mut texts = Vec::new();
        for entry in fs::read_dir(self.manifest_path.with_file_name(""))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            let is_notice =
                ["licen", "copying", "copyright", "notice", "unlicense"].iter().any(|it| name.starts_with(it));
            if is_notice && entry.path().is_file() {
                texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).into_owned());
            }
        }
        Ok(if texts.is_empty() { named.into_iter().map(|id| id.text().to_owned()).collect() } else { texts })
    }
}

#[cfg(test)]
mod tests {
    use super::allowed_in;

    #[test]
    fn one_allowed_choice_is_enough_and_every_part_of_it_must_be_allowed() {
        for allowed in ["MIT/Apache-2.0", "MIT OR LGPL-2.1-or-later", "(MIT OR Apache-2.0) AND Unicode-3.0"] {
            assert!(allowed_in(allowed).is_some(), "{allowed}");
        }
        for refused in ["GPL-3.0-only", "MIT AND AGPL-3.0-only", "no licence stated"] {
            assert!(allowed_in(refused).is_none(), "{refused}");
        }
    }
}
