//! The agents' folders that `setup` has one library follow.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skilltree_model::Result;

use crate::files::{self, Readers};

const FILE: &str = "setup.json";
const VERSION: u64 = 1;

/// It is kept in the library's data folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Watching {
    /// The sources that were not watched before, and that an undo stops watching.
    pub watched: BTreeSet<String>,
    /// The folders that held no skill. Each is imported and watched once it holds one.
    pub awaited: BTreeSet<PathBuf>,
}

impl Watching {
    pub fn read(data_dir: &Path) -> Result<Self> {
        let remedy = "delete it, and run `skilltree setup` again";
        Ok(files::read_versioned(&data_dir.join(FILE), VERSION, remedy)?.unwrap_or_default())
    }

    pub fn write(&self, data_dir: &Path) -> Result<()> {
        files::write_versioned(&data_dir.join(FILE), VERSION, self, Readers::Owner)
    }
}
