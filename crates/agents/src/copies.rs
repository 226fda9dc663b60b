//! The one guarded writer of skills' folders.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skilltree_bundle::package::{Batch, Occupant, Staged, differs_only_in_line_ends, executables, inspect, remove};
use skilltree_bundle::revision_id;
use skilltree_model::{BundlePath, Error, FileInfo, Result, RevisionId, SkillId};

use crate::ledger::Ledger;

/// A skill's folder, as it was or will be written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Installed {
    /// None for the bootstrap skill.
    pub skill: Option<SkillId>,
    pub revision: RevisionId,
    pub project: Option<PathBuf>,
    executables: Vec<BundlePath>,
    /// The folder's files, where they had to differ from the revision's for an agent to load or follow them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adapted: Option<Vec<FileInfo>>,
}

/// How a folder stands to what is wanted there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FolderContents {
    Empty,
    /// It holds what is wanted, whoever wrote it.
    AsWanted,
    /// Ours and unedited, so it may be replaced or removed. Its files add up to this.
    Disposable(RevisionId),
    /// Ours and unedited, but another program has added something that is not ours to delete, such as `.git`.
    Cluttered,
    /// Ours, and changed since: into this revision, if into any.
    Edited(Option<RevisionId>),
    Foreign,
}

impl Installed {
    pub fn new(skill: Option<SkillId>, files: &[FileInfo], project: Option<PathBuf>) -> Self {
        Self { skill, revision: revision_id(files), project, executables: executables(files), adapted: None }
    }

    /// Writes the copy beside a folder that is empty or disposable. `read` gives a file's next bytes from an offset.
    pub async fn stage(
        &self,
        batch: &mut Batch,
        path: &Path,
        contents: &FolderContents,
        files: &[FileInfo],
        read: impl AsyncFn(&FileInfo, u64) -> Result<Vec<u8>>,
    ) -> Result<Staged> {
        let replaceable =
            if let FolderContents::Disposable(there) = contents { std::slice::from_ref(there) } else { &[] };
        batch.stage(&self.written(), self.adapted.as_deref().unwrap_or(files), path, replaceable, read).await
    }

    /// What the folder's files add up to.
    fn written(&self) -> RevisionId {
        self.adapted.as_deref().map_or_else(|| self.revision.clone(), revision_id)
    }
}

impl Ledger {
    pub fn contents(&self, path: &Path, wanted: Option<&Installed>) -> Result<FolderContents> {
        self.standing_if(path, wanted, |copy, there| Ok(copy.written() == *there))
    }

    /// Looks again at a folder that seemed edited or foreign, since git changes line ends as it checks files out.
    ///
    /// `manifests` has the files of the revisions that it may be.
    pub fn standing_but_for_line_ends(
        &self,
        path: &Path,
        wanted: Option<&Installed>,
        manifests: &[Vec<FileInfo>],
    ) -> Result<FolderContents> {
        self.standing_if(path, wanted, |copy, _| {
            let files = copy.adapted.as_ref().or_else(|| manifests.iter().find(|it| revision_id(it) == copy.revision));
            files.map_or(Ok(false), |files| differs_only_in_line_ends(path, files))
        })
    }

    fn standing_if(
        &self,
        path: &Path,
        wanted: Option<&Installed>,
        is_there: impl Fn(&Installed, &RevisionId) -> std::io::Result<bool>,
    ) -> Result<FolderContents> {
        // The bootstrap skill and a synced namesake must not take each other's place.
        let is_same_kind = |ours: &&Installed| wanted.is_none_or(|new| new.skill.is_some() == ours.skill.is_some());
        let ours = self.copies.get(path).filter(is_same_kind);
        let executables: Vec<_> = ours.into_iter().chain(wanted).flat_map(|copy| copy.executables.clone()).collect();
        let unreadable = |cause| Error::file(path, cause);
        let is = |copy: Option<&Installed>, there| copy.map_or(Ok(false), |it| is_there(it, there)).map_err(unreadable);
        Ok(match &inspect(path, &executables).map_err(unreadable)? {
            Occupant::Nothing => FolderContents::Empty,
            Occupant::Files { revision, .. } if is(wanted, revision)? => FolderContents::AsWanted,
            Occupant::Files { revision, has_clutter } if is(ours, revision)? => {
                if *has_clutter {
                    FolderContents::Cluttered
                } else {
                    FolderContents::Disposable(revision.clone())
                }
            }
            _ if ours.is_none() => FolderContents::Foreign,
            Occupant::Files { revision, .. } => FolderContents::Edited(Some(revision.clone())),
            Occupant::Other => FolderContents::Edited(None),
        })
    }

    /// Takes the copies along if this project is one that was renamed or moved: each has left its old place, and the
    /// same place in this project holds a folder.
    pub fn follow_project(&mut self, project: &Path) {
        let moved = |(path, copy): (&PathBuf, &Installed)| {
            let old = copy.project.as_deref().filter(|old| *old != project && !path.exists())?;
            let new = project.join(path.strip_prefix(old).ok()?);
            (new.is_dir() && !self.copies.contains_key(&new)).then(|| (old.to_owned(), path.clone(), new))
        };
        let candidates: Vec<_> = self.copies.iter().filter_map(moved).collect();
        // One copy that is just as we wrote it shows which project this was, and so vouches for its edited ones.
        let is_intact = |(_, path, new): &&(PathBuf, PathBuf, PathBuf)| {
            let copy = &self.copies[path];
            matches!(inspect(new, &copy.executables), Ok(Occupant::Files { revision, .. }) if revision == copy.written())
        };
        let Some((former, ..)) = candidates.iter().find(is_intact).cloned() else { return };
        for (_, path, new) in candidates.into_iter().filter(|(old, ..)| *old == former) {
            if let Some(copy) = self.copies.remove(&path) {
                self.copies.insert(new, Installed { project: Some(project.to_owned()), ..copy });
            }
        }
    }

    /// Notes what a folder is about to hold, or has come to hold. Saved before the writing, this survives a kill.
    pub fn expect(&mut self, path: &Path, contents: &FolderContents, wanted: &Installed) {
        // A folder that someone else wrote stays theirs, even if it is just what we would write.
        if *contents == FolderContents::Empty
            || (*contents == FolderContents::AsWanted && self.copies.contains_key(path))
        {
            self.copies.insert(path.to_owned(), wanted.clone());
        }
    }

    /// Puts a copy that [`Installed::stage`] wrote in its place.
    pub fn install(&mut self, batch: &mut Batch, staged: Staged, path: &Path, wanted: &Installed) -> Result<()> {
        batch.commit(staged)?;
        self.copies.insert(path.to_owned(), wanted.clone());
        Ok(())
    }

    /// Removes a disposable folder, or forgets one that is gone.
    pub fn uninstall(&mut self, path: &Path, contents: &FolderContents) -> Result<()> {
        if let (Some(ours), FolderContents::Disposable(there)) = (self.copies.get(path), contents) {
            remove(path, there, &ours.executables)?;
        }
        self.copies.remove(path);
        Ok(())
    }
}
