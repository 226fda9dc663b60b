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
    let is_release = env::var("PROFILE")? == "release";
    let mut version = Sha256::new();
    let mut table = String::new();
    for (number, (name, bytes)) in assets.iter().enumerate() {
        version.update(name);
        version.update(bytes);
        let (gzip, brotli) = (out.join(format!("asset-{number}.gz")), out.join(format!("asset-{number}.br")));
        let level = if is_release { Compression::best() } else { Compression::fast() };
        let mut encoder = GzEncoder::new(fs::File::create(&gzip)?, level);
        encoder.write_all(bytes)?;
        encoder.finish()?;
        fs::write(&brotli, in_brotli(name, bytes, is_release)?)?;
        writeln!(
            table,
            "Asset {{ name: {name:?}, gzip: include_bytes!({gzip:?}), brotli: include_bytes!({brotli:?}) }},"
        )?;
    }
    let root = format!("/assets/{}", hex::encode(&version.finalize()[..6]));
    let code = format!("pub const ROOT: &str = {root:?};\nstatic ASSETS: &[Asset] = &[\n{table}];\n");
    Ok(fs::write(out.join("assets.rs"), code)?)
}

/// Nothing for a font, which is Brotli inside, nor for a debug build's large client, which would take too long.
fn in_brotli(name: &str, mut bytes: &[u8], is_release: bool) -> Result<Vec<u8>> {
    let mut compressed = Vec::new();
    if !name.ends_with(".woff2") && (is_release || !name.ends_with(".wasm")) {
        let quality = if is_release { 11 } else { 2 };
        let settings = brotli::enc::BrotliEncoderParams { quality, ..Default::default() };
        brotli::BrotliCompress(&mut bytes, &mut compressed, &settings)?;
    }
    Ok(compressed)
}
