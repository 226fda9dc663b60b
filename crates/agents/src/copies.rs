//! The one guarded writer of skills' folders.

use std::path::Path;

use skilltree_bundle::package::{Occupant, inspect, remove, unpack};
use skilltree_model::{Error, FileInfo, Result, RevisionId};

use crate::ledger::{Installed, Ledger};

/// How a folder stands to what is wanted there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Empty,
    /// It holds what is wanted, whoever wrote it.
    AsWanted,
    /// Ours and unedited, so it may be replaced or removed.
    Disposable,
    /// Ours and unedited, but another program has added files such as `.git`.
    Cluttered,
    /// Ours, and changed since: into this revision, if into any.
    Edited(Option<RevisionId>),
    Foreign,
}

impl Ledger {
    pub fn standing(&self, path: &Path, wanted: Option<&Installed>) -> Result<Standing> {
        // The bootstrap skill and a synced namesake must not take each other's place.
        let is_same_kind = |ours: &&Installed| wanted.is_none_or(|new| new.skill.is_some() == ours.skill.is_some());
        let ours = self.copies.get(path).filter(is_same_kind);
        let executables: Vec<_> = ours.into_iter().chain(wanted).flat_map(|copy| copy.executables.clone()).collect();
        let is = |copy: Option<&Installed>, revision: &RevisionId| copy.is_some_and(|copy| copy.revision == *revision);
        Ok(match inspect(path, &executables).map_err(|cause| Error::file(path, cause))? {
            Occupant::Nothing => Standing::Empty,
            Occupant::Files { revision, .. } if is(wanted, &revision) => Standing::AsWanted,
            Occupant::Files { revision, has_clutter: false } if is(ours, &revision) => Standing::Disposable,
            Occupant::Files { revision, .. } if is(ours, &revision) => Standing::Cluttered,
            _ if ours.is_none() => Standing::Foreign,
            Occupant::Files { revision, .. } => Standing::Edited(Some(revision)),
            Occupant::Other => Standing::Edited(None),
        })
    }

    /// Notes what a folder is about to hold, or has come to hold. Saved before the writing, this survives a kill.
    pub fn expect(&mut self, path: &Path, standing: &Standing, wanted: &Installed) {
        // A folder that someone else wrote stays theirs, even if it is just what we would write.
        if *standing == Standing::Empty || (*standing == Standing::AsWanted && self.copies.contains_key(path)) {
            self.copies.insert(path.to_owned(), wanted.clone());
        }
    }

    /// Writes a folder that is empty or disposable. `read` gives the next bytes of a file from an offset.
    pub async fn install(
        &mut self,
        path: &Path,
        wanted: &Installed,
        files: &[FileInfo],
        read: impl AsyncFn(&FileInfo, u64) -> Result<Vec<u8>>,
    ) -> Result<()> {
        let replaceable: Vec<_> = self.copies.get(path).map(|ours| ours.revision.clone()).into_iter().collect();
        unpack(&wanted.revision, files, path, &replaceable, read).await?;
        self.copies.insert(path.to_owned(), wanted.clone());
        Ok(())
    }

    /// Removes a disposable folder, or forgets one that is gone.
    pub fn uninstall(&mut self, path: &Path, standing: &Standing) -> Result<()> {
        if let (Some(ours), Standing::Disposable) = (self.copies.get(path), standing) {
            remove(path, &ours.revision, &ours.executables)?;
        }
        self.copies.remove(path);
        Ok(())
    }
}
