//! The notices that the dependencies' licences ask for. cargo-about gathers them.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

const SETTINGS: &str = "tools/release/licences/about.toml";
const TEMPLATE: &str = "tools/release/licences/notices.hbs";
const INTRODUCTION: &str = "\
Skilltree contains the software below, unchanged. The source of each is at the address given, and in the Rust package
registry under its name and version. It also contains the Rust standard library (MIT OR Apache-2.0, copyright The Rust
Project Contributors) and SQLite, which is in the public domain. The embedding model is not included.
";

/// Cargo must have fetched the packages of every platform, since nothing is downloaded here.
pub fn gather(cargo_about: &Path) -> Result<String> {
    let of_package = |manifest| -> Result<String> {
        let arguments = ["generate", "--frozen", "--fail", "--config", SETTINGS, "--manifest-path", manifest, TEMPLATE];
        Ok(String::from_utf8(crate::output_of(Command::new(cargo_about).args(arguments))?)?)
    };
    let parts = [
        ("THE PROGRAM", of_package("server/Cargo.toml")?),
        ("THE WEBSITE'S CLIENT", of_package("frontend/Cargo.toml")?),
        ("THE INTER TYPEFACE", format!("\n{}", fs::read_to_string("public/fonts/LICENSE-inter.txt")?)),
    ];
    Ok(parts.iter().fold(INTRODUCTION.to_owned(), |notices, (title, text)| format!("{notices}\n\n{title}\n{text}")))
}
