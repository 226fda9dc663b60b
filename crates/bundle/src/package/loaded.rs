//! The folders in which an agent finds the skills that it has loaded.
//!
//! Each load is checked against its hashes. A folder that someone has changed is left to them, and a new one is written.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use skilltree_model::{BundlePath, Error, FileInfo, Layout, Name, PlacedSkill, Result, SkillRef};

use super::assemble::refuse_clutter;
use super::contents::{Inventory, executables};
use super::unpack::{refuse_special, write_file};
use crate::paths::{is_within, join, parents};
use crate::shared::shared_path;
use crate::{hash_bytes, revision_id};

const FOLDER: &str = "loaded";
const SERVER: &str = "server-";
/// Gemini CLI lists a permitted folder's files in every conversation, but does not open a folder of this name.
const INSIDE: &str = "dist";
/// Names the skills in a top folder. Its time is that of the last load.
const MARK: &str = ".skills";
const NAME_DIGITS: usize = 10;
const UNUSED_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
/// Beyond this many, the oldest go sooner, though never while an agent may well be working in them.
const MOST_KEPT: usize = 200;
const IN_USE_FOR: Duration = Duration::from_secs(3600);

/// The folders of the agents that have one grant. No other grant's skills are ever written here.
#[derive(Clone, Debug)]
pub struct LoadedFolders(PathBuf);

/// One top folder.
struct Top(PathBuf);

/// The files of a top folder, each with the skill and the entry that it comes from.
type Placed<'a> = BTreeMap<BundlePath, (&'a PlacedSkill, &'a FileInfo)>;

/// What a top folder must hold for one layout.
struct Wanted<'a> {
    placed: Placed<'a>,
    mark: String,
    /// The placed files and the mark.
    files: Vec<FileInfo>,
    /// The first folder to try. It is named after those files.
    path: PathBuf,
}

impl LoadedFolders {
    pub fn for_profile(data_dir: &Path, profile: Option<&Name>) -> Self {
        Self::named(data_dir, &profile.map_or("all".to_owned(), |profile| format!("profile-{profile}")))
    }

    /// For the skills that one key gets from another machine.
    pub fn for_server(data_dir: &Path, address: &str, key: &str) -> Self {
        Self::named(data_dir, &format!("{SERVER}{:.NAME_DIGITS$}", hash_bytes(format!("{address} {key}").as_bytes())))
    }

    /// For the server that the user has logged in to. Agents' settings name it, so it outlasts a new key.
    pub fn for_team(data_dir: &Path, address: &str) -> Self {
        Self::for_server(data_dir, address, "")
    }

    /// Those that hold the skills of the library in this data folder, under any grant.
    pub fn of_library(data_dir: &Path) -> Vec<Self> {
        let entries = fs::read_dir(data_dir.join(FOLDER)).into_iter().flatten().flatten();
        entries.filter(|it| !it.file_name().to_string_lossy().starts_with(SERVER)).map(|it| Self(it.path())).collect()
    }

    fn named(data_dir: &Path, name: &str) -> Self {
        // Agents compare real paths with what they may read.
        Self(dunce::canonicalize(data_dir).unwrap_or_else(|_| data_dir.to_owned()).join(FOLDER).join(name))
    }

    /// What an agent must be allowed to read.
    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn create(&self) -> Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(self.0.join(INSIDE)).map_err(|cause| Error::file(&self.0, cause))
    }

    /// The top folder that holds exactly this layout, if there is one already.
    pub fn find(&self, layout: &Layout) -> Result<Option<PathBuf>> {
        let wanted = Wanted::new(self, layout)?;
        Ok(wanted.reused(wanted.taken()))
    }

    /// The same, but it is written if there is none. `read` gives the next bytes of a skill's file from an offset.
    pub async fn lay_out(
        &self,
        layout: &Layout,
        read: impl AsyncFn(&PlacedSkill, &FileInfo, u64) -> Result<Vec<u8>>,
    ) -> Result<PathBuf> {
        let wanted = Wanted::new(self, layout)?;
        let taken = wanted.taken();
        if let Some(top) = wanted.reused(taken) {
            return Ok(top);
        }
        let top = self.claim(taken + 1, |number| wanted.numbered(number))?;
        let Wanted { placed, mark, .. } = wanted;
        // The mark comes first, so that a purge finds the folder. Nothing is flushed, since each load checks the files.
        let mut written = fs::write(top.join(MARK), mark).map_err(|cause| Error::file(&top, cause));
        for (path, (skill, file)) in &placed {
            if written.is_ok() {
                let read = async |file: &FileInfo, offset| read(skill, file, offset).await;
                written = write_file(&top.join(path.as_str()), file, &read).await.map(drop);
            }
        }
        written.inspect_err(|_| drop(remove(&top))).map(|()| top)
    }

    /// Makes the first free folder from a number on. Another agent may be loading the same skill at this moment.
    fn claim(&self, mut number: usize, numbered: impl Fn(usize) -> PathBuf) -> Result<PathBuf> {
        if !self.0.join(INSIDE).is_dir() {
            self.create()?;
        }
        loop {
            match fs::create_dir(numbered(number)) {
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => number += 1,
                made => return made.map(|()| numbered(number)).map_err(|cause| Error::file(&self.0, cause)),
            }
        }
    }

    /// The top folders, one at a time, since busy agents can load thousands before the first is old.
    fn tops(&self) -> impl Iterator<Item = Top> {
        fs::read_dir(self.0.join(INSIDE)).into_iter().flatten().flatten().map(|entry| Top(entry.path()))
    }

    /// Erases the folders that no agent has loaded lately. One that resists is tried again next time.
    pub fn clear_old(&self) {
        let mut tops: Vec<(SystemTime, Top)> = self.tops().map(|top| (top.last_used(), top)).collect();
        tops.sort_by_key(|(used, _)| std::cmp::Reverse(*used));
        for (place, (used, top)) in tops.iter().enumerate() {
            if used.elapsed().is_ok_and(|unused| unused > if place < MOST_KEPT { UNUSED_FOR } else { IN_USE_FOR }) {
                top.erase().ok();
            }
        }
    }

    /// The skills that the folders hold, each revision once.
    pub fn skills(&self) -> Vec<SkillRef> {
        let mut skills: Vec<SkillRef> = self.tops().filter_map(|top| top.skills()).flatten().collect();
        skills.sort_unstable_by(|a, b| (&a.id, &a.revision).cmp(&(&b.id, &b.revision)));
        skills.dedup();
        skills
    }

    /// Erases each folder that holds one of these revisions, or may hold one since its mark is gone.
    pub fn erase(&self, unserved: &[SkillRef]) -> Result<()> {
        let goes = |top: &Top| match top.skills() {
            Some(skills) => skills.iter().any(|skill| unserved.contains(skill)),
            // One that is being written gets its mark before its files, and may have got both since the first look.
            None => top.has_files() && top.skills().is_none(),
        };
        self.tops().filter(goes).try_for_each(|top| top.erase())
    }

    /// The root stays, since agents' settings name it.
    pub fn erase_all(&self) -> Result<()> {
        remove(&self.0.join(INSIDE)).map_err(|cause| Error::file(&self.0, cause))
    }
}

impl<'a> Wanted<'a> {
    fn new(folders: &LoadedFolders, layout: &'a Layout) -> Result<Self> {
        let placed = place(layout)?;
        let mark: String = layout.skills().map(|skill| format!("{}\n", skill.pinned())).collect();
        let mut files: Vec<FileInfo> =
            placed.iter().map(|(path, (_, file))| FileInfo { path: path.clone(), ..(*file).clone() }).collect();
        let (bytes, sha256) = (mark.len() as u64, hash_bytes(mark.as_bytes()));
        files.push(FileInfo { path: MARK.parse()?, bytes, sha256, executable: false });
        let path = folders.0.join(INSIDE).join(format!("{:.NAME_DIGITS$}", revision_id(&files)));
        Ok(Self { placed, mark, files, path })
    }

    fn numbered(&self, number: usize) -> PathBuf {
        let mut path = self.path.clone();
        if number > 1 {
            path.as_mut_os_string().push(format!("-{number}"));
        }
        path
    }

    /// How many folders have been made for this layout.
    fn taken(&self) -> usize {
        (1_usize..).take_while(|number| self.numbered(*number).symlink_metadata().is_ok()).count()
    }

    /// The last of those, unless someone has changed it.
    fn reused(&self, taken: usize) -> Option<PathBuf> {
        Some(self.numbered(taken)).filter(|top| taken > 0 && reuse(top, &self.files))
    }
}

impl Top {
    /// None if its mark is gone or damaged.
    fn skills(&self) -> Option<Vec<SkillRef>> {
        let mark = fs::read_to_string(self.0.join(MARK)).ok().filter(|mark| !mark.is_empty())?;
        mark.lines().map(|line| line.parse().ok()).collect()
    }

    fn has_files(&self) -> bool {
        fs::read_dir(&self.0).into_iter().flatten().flatten().any(|entry| entry.file_name() != MARK)
    }

    fn last_used(&self) -> SystemTime {
        let metadata = self.0.join(MARK).metadata().or_else(|_| self.0.symlink_metadata());
        metadata.and_then(|metadata| metadata.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
    }

    fn erase(&self) -> Result<()> {
        remove(&self.0).map_err(|cause| Error::file(&self.0, cause))
    }
}

/// Each skill in its folder, and its shared files also where its references expect them. The first to claim a path has it.
fn place(layout: &Layout) -> Result<Placed<'_>> {
    let own = layout.skills().flat_map(|skill| {
        skill.files.iter().map(move |file| (join(skill.folder.as_str(), file.path.as_str()), skill, file))
    });
    let shared = layout.skills().flat_map(|skill| {
        skill.files.iter().filter_map(move |file| {
            let (ups, path) = shared_path(&file.path)?;
            let root = std::iter::once("").chain(parents(skill.folder.as_str())).rev().nth(ups - 1)?;
            Some((join(root, path), skill, file))
        })
    });
    // A stranger's skill may name any path, and must add nothing to another skill's folder.
    let is_free = |path: &str| {
        let mut folders = layout.skills().map(|skill| skill.folder.as_str());
        folders.all(|folder| !is_within(path, folder) && !is_within(folder, path))
    };
    let (mut placed, mut folders) = (Placed::new(), HashSet::new());
    let mut names = HashSet::from([MARK.to_owned()]);
    for (path, skill, file) in own.chain(shared.filter(|(path, ..)| is_free(path))) {
        // Some file systems take names that differ in case for one.
        let folded = path.to_lowercase();
        if names.contains(&folded) || folders.contains(&folded) || parents(&folded).any(|it| names.contains(it)) {
            continue;
        }
        let path: BundlePath = path.try_into()?;
        refuse_clutter(&path).and_then(|()| refuse_special(&path))?;
        folders.extend(parents(&folded).map(str::to_owned));
        names.insert(folded);
        placed.insert(path, (skill, file));
    }
    Ok(placed)
}

/// Whether a top folder holds exactly these files, once the caches that its scripts left are deleted.
fn reuse(top: &Path, files: &[FileInfo]) -> bool {
    let bytes = files.iter().map(|file| file.bytes).sum();
    let is_folder = top.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    let Ok(Some(found)) = Inventory::within(top, &executables(files), files.len(), bytes) else { return false };
    let is_exact =
        is_folder && found.packages.is_empty() && !found.has_clutter && revision_id(&found.files) == revision_id(files);
    if is_exact {
        File::options().write(true).open(top.join(MARK)).and_then(|mark| mark.set_modified(SystemTime::now())).ok();
    }
    is_exact && found.caches.iter().all(|cache| remove(cache).is_ok())
}

/// A link is removed, and never followed.
fn remove(path: &Path) -> io::Result<()> {
    let removed = path
        .symlink_metadata()
        .and_then(|it| if it.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) });
    removed.or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}
