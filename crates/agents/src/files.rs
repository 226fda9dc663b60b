//! Reading and replacing small text files that other programs own or read.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use skilltree_model::{Error, Result};
use tempfile::TempPath;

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
    refuse_read_only(path)?;
    let real = real_path(path);
    let written = stage(&real, text, readers).and_then(|staged| Ok(staged.persist(&real)?));
    written.map_err(|cause| Error::file(path, cause))
}

/// Replaces or deletes a file that another program writes too. False, and nothing is changed, if it is no longer `old`.
pub fn replace_if_unchanged(path: &Path, old: Option<&str>, new: Option<&str>) -> Result<bool> {
    let real = real_path(path);
    let unusable = |cause| Error::file(path, cause);
    // Flushing the new text takes longest, so the comparison comes after it.
    let staged = new.map(|text| stage(&real, text, Readers::Owner)).transpose().map_err(unusable)?;
    if read(path)?.as_deref() != old {
        return Ok(false);
    }
    match (staged, old) {
        (None, _) => fs::remove_file(&real).map(|()| true).map_err(unusable),
        (Some(staged), None) => match staged.persist_noclobber(&real) {
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(false),
            written => written.map(|()| true).map_err(|failure| unusable(failure.error)),
        },
        // A swap keeps what it displaces, which shows whether a write came between the comparison and now.
        (Some(staged), Some(_)) if swap(&staged, &real).is_ok() => match read(&staged) {
            Ok(displaced) if displaced.as_deref() == old => Ok(true),
            _ => swap(&staged, &real).map(|()| false).map_err(unusable),
        },
        (Some(staged), Some(_)) => staged.persist(&real).map(|()| true).map_err(|failure| unusable(failure.error)),
    }
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn swap(first: &Path, second: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn swap(_: &Path, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub fn refuse_read_only(path: &Path) -> Result<()> {
    match fs::metadata(path) {
        Ok(existing) if existing.permissions().readonly() => Err(Error::file(path, "it is read-only")),
        _ => Ok(()),
    }
}

/// Writes the text beside the file that it is to replace.
#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
fn stage(real: &Path, text: &str, readers: Readers) -> io::Result<TempPath> {
    let folder = real.parent().unwrap_or(real);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if readers == Readers::Everyone {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut staged = builder.prefix(".skilltree-").tempfile_in(folder)?;
    if let Ok(existing) = fs::metadata(real) {
        staged.as_file().set_permissions(existing.permissions())?;
    }
    staged.write_all(text.as_bytes())?;
    staged.as_file().sync_all()?;
    Ok(staged.into_temp_path())
}

/// Joins a path that is written with `/`, so that it is shown with this platform's separator.
pub fn below(folder: &Path, path: &str) -> PathBuf {
    path.split('/').fold(folder.to_owned(), |folder, name| folder.join(name))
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

/// A JSON file that is Skilltree's own.
#[derive(Serialize, serde::Deserialize)]
struct Versioned<T> {
    version: u64,
    #[serde(flatten)]
    content: T,
}

/// Takes any version up to `newest`.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, newest: u64, remedy: &str) -> Result<Option<T>> {
    let Some(text) = read(path)? else { return Ok(None) };
    let damaged = |cause| Error::invalid(format!("{} cannot be read: {cause}", path.display()), remedy);
    let Versioned { version, content } =
        serde_json::from_str::<Versioned<serde_json::Value>>(text.trim_start_matches('\u{feff}')).map_err(damaged)?;
    if !(1..=newest).contains(&version) {
        let cause = format!("{} has version {version}, and this Skilltree reads version {newest}", path.display());
        return Err(Error::invalid(cause, "upgrade Skilltree; nothing was changed"));
    }
    serde_json::from_value(content).map(Some).map_err(damaged)
}

pub fn write_versioned(path: &Path, version: u64, content: &impl Serialize, readers: Readers) -> Result<()> {
    let text = serde_json::to_string_pretty(&Versioned { version, content });
    let text = text.map_err(|cause| Error::file(path, cause))? + "\n";
    if read(path)?.as_ref() == Some(&text) { Ok(()) } else { write(path, &text, readers) }
}
