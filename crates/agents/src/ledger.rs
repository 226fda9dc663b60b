//! What Skilltree wrote on this machine. Only what is recorded here, and still unedited, is ever replaced or removed.
//!
//! A lock file cannot serve for that, since it may come from anyone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skilltree_bundle::package::executables;
use skilltree_model::{BundlePath, Error, FileInfo, Result, RevisionId, SkillId};

use crate::files::{self, Readers};
use crate::folders::Machine;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// By real path.
    pub copies: BTreeMap<PathBuf, Installed>,
    /// By the real path of the configuration file.
    pub(crate) entries: BTreeMap<PathBuf, WrittenEntry>,
    /// The lock that lets this process save, and the file to save to.
    #[serde(skip)]
    turn: Option<(File, PathBuf)>,
}

/// A skill's folder, as it was or will be written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Installed {
    /// None for the bootstrap skill.
    pub skill: Option<SkillId>,
    pub revision: RevisionId,
    pub project: Option<PathBuf>,
    pub(crate) executables: Vec<BundlePath>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WrittenEntry {
    pub entry: Value,
    /// How many of the containers around it were there before. None if the file was not.
    pub depth: Option<usize>,
}

impl Installed {
    pub fn new(skill: Option<SkillId>, files: &[FileInfo], project: Option<PathBuf>) -> Self {
        Self { skill, revision: skilltree_bundle::revision_id(files), project, executables: executables(files) }
    }
}

impl Machine {
    /// Not among the settings, which people copy from machine to machine.
    pub(crate) fn ledger_file(&self) -> PathBuf {
        self.home.join(".local/state/skilltree/installs.json")
    }
}

impl Ledger {
    /// Writes nothing, now or when it is saved.
    pub fn read(machine: &Machine) -> Result<Self> {
        let remedy = "delete it; Skilltree will then leave alone all that it installed before";
        Ok(files::read_versioned(&machine.ledger_file(), remedy)?.unwrap_or_default())
    }

    /// Waits until no other process is changing agents' files.
    pub fn hold(machine: &Machine) -> Result<Self> {
        let path = machine.ledger_file();
        let turn = fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| File::create(path.with_extension("lock")))
            .and_then(|file| file.lock().map(|()| file))
            .map_err(|cause| Error::file(&path, cause))?;
        Ok(Self { turn: Some((turn, path)), ..Self::read(machine)? })
    }

    pub fn save(&self) -> Result<()> {
        self.turn.as_ref().map_or(Ok(()), |(_, path)| files::write_versioned(path, self, Readers::Owner))
    }

    /// Whether a real path is one of our copies, or inside one.
    pub fn wrote(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.copies.contains_key(folder))
    }

    /// The projects that hold copies.
    pub fn projects(&self) -> BTreeSet<PathBuf> {
        self.copies.values().filter_map(|copy| copy.project.clone()).collect()
    }
}
