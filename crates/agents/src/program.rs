//! The path by which an agent starts Skilltree. It must outlast an upgrade, and a cache that is emptied.
//!
//! A program that a package manager may move or delete is copied into the data folder, and agents start that copy.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use semver::Version;
use skilltree_model::{Error, Result};

use crate::files::{self, Readers, real_path};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const VERSION_FILE: &str = "version";

pub(crate) fn lasting_path(data_dir: &Path) -> Result<PathBuf> {
    let running = running()?;
    let fallback = || if is_in_package(&running) { copy_in(data_dir) } else { running.clone() };
    Ok(lasting_link(&running).unwrap_or_else(fallback))
}

/// Makes the copy, if `path` is the copy's and it is missing, older, or another build of this version.
pub(crate) fn provide(path: &Path, data_dir: &Path) -> Result<()> {
    if path != copy_in(data_dir) {
        return Ok(());
    }
    let length = |program: &Path| fs::metadata(program).map(|it| it.len()).ok();
    let is_current = match (length(path), version_of(path)) {
        (Some(bytes), Some(version)) if version == own_version() => Some(bytes) == length(&running()?),
        (Some(_), Some(version)) => version > own_version(),
        _ => false,
    };
    if is_current { Ok(()) } else { write_copy(path) }
}

/// Replaces a copy of an older version, which could not open the library once this version has migrated it.
pub fn upgrade_program_copy(data_dir: &Path) -> Result<()> {
    let copy = copy_in(data_dir);
    if version_of(&copy).is_some_and(|version| version < own_version()) { write_copy(&copy) } else { Ok(()) }
}

fn running() -> Result<PathBuf> {
    let running = std::env::current_exe().map_err(|cause| Error::file(Path::new("skilltree"), cause))?;
    // Linux marks the path of a program that was replaced while it ran.
    Ok(running.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map_or(running.clone(), Into::into))
}

/// A link by which this program was started or can be found. It outlasts an upgrade, and its target may not.
fn lasting_link(running: &Path) -> Option<PathBuf> {
    let started_as = std::env::args_os().next().into_iter().flat_map(which::which);
    let mut ways = started_as.chain(which::which_all("skilltree").into_iter().flatten()).flat_map(std::path::absolute);
    // A path through `..` depends on the folder in which it was typed.
    let is_direct = |way: &Path| !way.components().any(|it| it == Component::ParentDir);
    ways.find(|way| way != running && real_path(way) == real_path(running) && is_direct(way) && !is_in_package(way))
}

/// In an npm package, in a Python environment, or in a folder that is named after this version.
fn is_in_package(program: &Path) -> bool {
    let is_package = |name: &str| name == "node_modules" || name.contains(VERSION);
    program.iter().any(|name| name.to_str().is_some_and(is_package))
        || program.ancestors().nth(2).is_some_and(|environment| environment.join("pyvenv.cfg").is_file())
}

fn copy_in(data_dir: &Path) -> PathBuf {
    data_dir.join("bin").join(format!("skilltree{EXE_SUFFIX}"))
}

fn own_version() -> Version {
    VERSION.parse().expect("Cargo checks the version")
}

fn version_of(copy: &Path) -> Option<Version> {
    fs::read_to_string(copy.with_file_name(VERSION_FILE)).ok()?.trim().parse().ok()
}

fn write_copy(copy: &Path) -> Result<()> {
    let (running, version_file) = (running()?, copy.with_file_name(VERSION_FILE));
    if real_path(copy) == real_path(&running) {
        return Ok(());
    }
    if fs::symlink_metadata(copy).is_ok() && !version_file.exists() {
        let cause = format!("{} is where Skilltree keeps a copy of itself, but it did not write it", copy.display());
        return Err(Error::invalid(cause, "move that file away, and try again"));
    }
    // This marks the copy as ours, and as out of date until it is whole.
    files::write(&version_file, "0.0.0\n", Readers::Owner)?;
    replace(copy, &running).map_err(|cause| Error::file(copy, cause))?;
    files::write(&version_file, &format!("{VERSION}\n"), Readers::Owner)
}

/// In one step, since agents may be running the old copy, or may start it at this moment.
fn replace(copy: &Path, program: &Path) -> io::Result<()> {
    let folder = copy.parent().unwrap_or(copy);
    let (mut source, mut staged) = (File::open(program)?, tempfile::NamedTempFile::new_in(folder)?);
    io::copy(&mut source, staged.as_file_mut())?;
    staged.as_file().set_permissions(source.metadata()?.permissions())?;
    staged.as_file().sync_all()?;
    // Windows lets a running program be renamed, but not replaced.
    if cfg!(windows) && copy.exists() {
        fs::rename(copy, copy.with_extension(format!("{}.old", jiff::Timestamp::now().as_millisecond())))?;
    }
    staged.into_temp_path().persist(copy)?;
    let files = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    // One that is still running stays until the next upgrade.
    files.filter(|file| file.extension().is_some_and(|it| it == "old")).for_each(|file| drop(fs::remove_file(file)));
    Ok(())
}
