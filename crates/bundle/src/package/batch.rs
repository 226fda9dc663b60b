//! Writes skills' folders in two steps, so that many can be flushed to the disk at once before any takes its place.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::{Path, PathBuf};
use std::{fs, io};

use skilltree_model::{BundlePath, Error, FileInfo, Result, RevisionId};

use super::contents::{Inventory, Occupant, executables, inspect};
use super::staging::Staging;
use super::unpack::{Unpacked, check_manifest, flush, left_alone, write_file};

/// Flushing a file system also waits for other programs' writes, so a few folders are flushed file by file.
const FOLDERS_FOR_ONE_FLUSH: usize = 8;

/// Whatever was staged and not committed is deleted when this is dropped.
pub struct Batch {
    /// By the folder that the targets are in, since a rename is atomic only within one file system.
    stagings: BTreeMap<PathBuf, Staging>,
    staged: usize,
    flushes_each_file: bool,
    is_flushed: bool,
}

/// A revision that is written beside its target.
pub struct Staged {
    target: Target,
    /// Where the new folder is, and where the old one goes. None if the target held the revision already.
    places: Option<(PathBuf, PathBuf)>,
}

struct Target {
    path: PathBuf,
    real: PathBuf,
    revision: RevisionId,
    executables: Vec<BundlePath>,
    replaceable: Vec<RevisionId>,
}

impl Batch {
    pub fn of(folders: usize) -> Self {
        let flushes_each_file = folders < FOLDERS_FOR_ONE_FLUSH || !cfg!(target_os = "linux");
        Self { stagings: BTreeMap::new(), staged: 0, flushes_each_file, is_flushed: true }
    }

    /// Takes the arguments of [`unpack`](super::unpack), and leaves the target as it is.
    pub async fn stage(
        &mut self,
        revision: &RevisionId,
        files: &[FileInfo],
        path: &Path,
        replaceable: &[RevisionId],
        read: impl AsyncFn(&FileInfo, u64) -> Result<Vec<u8>>,
    ) -> Result<Staged> {
        check_manifest(revision, files)?;
        let unusable = |cause| Error::file(path, cause);
        // A link to a folder stays a link, and the folder behind it is written.
        let real = if path.exists() { dunce::canonicalize(path) } else { std::path::absolute(path) };
        let target = Target {
            path: path.to_owned(),
            real: real.map_err(unusable)?,
            revision: revision.clone(),
            executables: executables(files),
            replaceable: replaceable.to_vec(),
        };
        if target.occupant()?.as_ref() == Some(revision) {
            return Ok(Staged { target, places: None });
        }
        let (new, old) = self.places_in(target.real.parent().unwrap_or(&target.real)).map_err(unusable)?;
        for file in files {
            let written = write_file(&new.join(file.path.as_str()), file, &read).await?;
            if self.flushes_each_file {
                written.sync_all().map_err(unusable)?;
            }
        }
        self.is_flushed = self.flushes_each_file;
        Ok(Staged { target, places: Some((new, old)) })
    }

    /// Puts a staged revision in its target's place, in one step.
    pub fn commit(&mut self, Staged { target, places }: Staged) -> Result<Unpacked> {
        let Some((new, old)) = places else { return Ok(Unpacked::AlreadyThere) };
        if !self.is_flushed {
            self.stagings.keys().try_for_each(|parent| flush(parent))?;
            self.is_flushed = true;
        }
        target.replace_with(&new, &old)
    }

    fn places_in(&mut self, parent: &Path) -> io::Result<(PathBuf, PathBuf)> {
        let staging = match self.stagings.entry(parent.to_owned()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                fs::create_dir_all(parent)?;
                let staging = entry.insert(Staging::new(parent)?);
                [staging.incoming(), staging.outgoing()].iter().try_for_each(fs::create_dir)?;
                staging
            }
        };
        self.staged += 1;
        let name = self.staged.to_string();
        Ok((staging.incoming().join(&name), staging.outgoing().join(name)))
    }
}

impl Target {
    /// The revision that is there. Anything that may not be replaced is an error.
    fn occupant(&self) -> Result<Option<RevisionId>> {
        match inspect(&self.real, &self.executables).map_err(|cause| Error::file(&self.path, cause))? {
            Occupant::Nothing => Ok(None),
            Occupant::Files { revision, .. } if revision == self.revision => Ok(Some(revision)),
            Occupant::Files { revision, has_clutter: false } if self.replaceable.contains(&revision) => {
                Ok(Some(revision))
            }
            _ => Err(Error::invalid(
                left_alone(&self.path),
                "choose a new or empty folder; `--update` replaces an unedited copy of another revision",
            )),
        }
    }

    fn replace_with(&self, new: &Path, old: &Path) -> Result<Unpacked> {
        let (real, unusable) = (&self.real, |cause| Error::file(&self.path, cause));
        // A folder that was private stays so.
        if let Ok(existing) = fs::metadata(real) {
            fs::set_permissions(new, existing.permissions()).map_err(unusable)?;
        }
        // A download takes long enough for someone to have edited the folder.
        match self.occupant()? {
            Some(there) if there == self.revision => return Ok(Unpacked::AlreadyThere),
            Some(_) => fs::rename(real, old).map_err(unusable)?,
            // Windows cannot rename onto an empty folder. This fails if it is no longer empty, and so does the rename.
            None => drop(fs::remove_dir(real)),
        }
        match fs::rename(new, real) {
            Ok(()) => {
                carry_packages_over(old, real);
                Ok(Unpacked::Written)
            }
            Err(_) if self.occupant()?.as_ref() == Some(&self.revision) => Ok(Unpacked::AlreadyThere),
            Err(cause) => {
                drop(fs::rename(old, real));
                Err(unusable(cause))
            }
        }
    }
}

/// What was installed for a skill's scripts is still needed after an update. It can be installed again if this fails.
fn carry_packages_over(old: &Path, new: &Path) {
    for package in Inventory::of_skill(old, &[]).into_iter().flatten().flat_map(|inventory| inventory.packages) {
        if let Ok(inside) = package.strip_prefix(old) {
            fs::rename(&package, new.join(inside)).ok();
        }
    }
}
