//! Reading and replacing small text files that other programs own or read.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use skilltree_model::{Error, Result};

/// Who may read a file that is new.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readers {
    Owner,
    Everyone,
}

pub fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|cause| Error::file(path, cause)),
    }
}

/// Replaces a file in one step. It keeps its mode, and a link to it stays a link.
pub fn write(path: &Path, text: &str, readers: Readers) -> Result<()> {
    replace(&real_path(path), text, readers).map_err(|cause| Error::file(path, cause))
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
fn replace(real: &Path, text: &str, readers: Readers) -> io::Result<()> {
    let folder = real.parent().unwrap_or(real);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if readers == Readers::Everyone {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut staged = builder.prefix(".skilltree-").tempfile_in(folder)?;
    if let Ok(existing) = fs::metadata(real) {
        if existing.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        staged.as_file().set_permissions(existing.permissions())?;
    }
    staged.write_all(text.as_bytes())?;
    staged.as_file().sync_all()?;
    staged.persist(real)?;
    Ok(())
}

/// Where a path leads, even if its end does not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let missing = match dunce::canonicalize(path) {
        Ok(real) => return real,
        Err(cause) => cause.kind() == ErrorKind::NotFound,
    };
    let (true, Some(parent), Some(name)) = (missing, path.parent(), path.file_name()) else { return path.to_owned() };
    match fs::read_link(path) {
        Ok(target) => real_path(&parent.join(target)),
        Err(_) => real_path(parent).join(name),
    }
}

/// The version of the JSON files that are Skilltree's own.
const VERSION: u64 = 1;

#[derive(Serialize, serde::Deserialize)]
struct Versioned<T> {
    version: u64,
    #[serde(flatten)]
    content: T,
}

pub fn read_versioned<T: DeserializeOwned>(path: &Path, remedy: &str) -> Result<Option<T>> {
    let Some(text) = read(path)? else { return Ok(None) };
    let damaged = |cause| Error::invalid(format!("{} cannot be read: {cause}", path.display()), remedy);
    let Versioned { version, content } =
        serde_json::from_str::<Versioned<serde_json::Value>>(&text).map_err(damaged)?;
    if version != VERSION {
        let cause = format!("{} has version {version}, and this Skilltree reads version {VERSION}", path.display());
        return Err(Error::invalid(cause, "upgrade Skilltree; nothing was changed"));
    }
    serde_json::from_value(content).map(Some).map_err(damaged)
}

pub fn write_versioned(path: &Path, content: &impl Serialize, readers: Readers) -> Result<()> {
    let text = serde_json::to_string_pretty(&Versioned { version: VERSION, content });
    let text = text.map_err(|cause| Error::file(path, cause))? + "\n";
    if read(path)?.as_ref() == Some(&text) { Ok(()) } else { write(path, &text, readers) }
}
