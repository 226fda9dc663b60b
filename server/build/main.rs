//! Builds the wasm client, and embeds it with the styles and public files, so that the binary needs nothing else.

mod client;
mod toolchain;

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

/// A file's name below `/assets/VERSION/`, and its bytes.
type Asset = (String, Vec<u8>);

fn main() -> Result<()> {
    let manifest = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let workspace = manifest.parent().context("the server has no workspace")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=../style\ncargo::rerun-if-changed=../public");

    let mut assets = files_below(&workspace.join("public"), "")?;
    let styles = files_below(&workspace.join("style"), "")?;
    assets.push(("site.css".to_owned(), styles.into_iter().flat_map(|(_, css)| css).collect()));
    assets.extend(client::build(workspace, &out)?);
    embed(&assets, &out)
}

/// In order of name, which is also the order of the style sheets.
fn files_below(folder: &Path, prefix: &str) -> Result<Vec<Asset>> {
    let mut assets = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            assets.extend(files_below(&entry.path(), &format!("{name}/"))?);
        } else if !entry.file_name().to_string_lossy().starts_with('.') {
            assets.push((name, fs::read(entry.path())?));
        }
    }
    assets.sort();
    Ok(assets)
}

/// Writes `assets.rs`: the table of files, and a hash of them all that lets browsers cache them for good.
fn embed(assets: &[Asset], out: &Path) -> Result<()> {
    let level = if env::var("PROFILE")? == "release" { Compression::best() } else { Compression::fast() };
    let mut version = Sha256::new();
    let mut table = String::new();
    for (number, (name, bytes)) in assets.iter().enumerate() {
        version.update(name);
        version.update(bytes);
        let (plain, gzip) = (out.join(format!("asset-{number}")), out.join(format!("asset-{number}.gz")));
        fs::write(&plain, bytes)?;
        let mut encoder = GzEncoder::new(fs::File::create(&gzip)?, level);
        encoder.write_all(bytes)?;
        encoder.finish()?;
        writeln!(
            table,
            "Asset {{ name: {name:?}, plain: include_bytes!({plain:?}), gzip: include_bytes!({gzip:?}) }},"
        )?;
    }
    let root = format!("/assets/{}", hex::encode(&version.finalize()[..6]));
    let code = format!("pub const ROOT: &str = {root:?};\nstatic ASSETS: &[Asset] = &[\n{table}];\n");
    Ok(fs::write(out.join("assets.rs"), code)?)
}
