//! The keys that `skilltree login` keeps, each for one server. Only this file holds them, and only its owner reads it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skilltree_model::Result;

use crate::files::{self, Readers};

const VERSION: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Logins {
    /// By the server's address.
    pub keys: BTreeMap<String, String>,
}

impl Logins {
    pub fn file(data_dir: &Path) -> PathBuf {
        data_dir.join("logins.json")
    }

    pub fn read(data_dir: &Path) -> Result<Self> {
        Ok(files::read_versioned(&Self::file(data_dir), VERSION, "delete it, and log in again")?.unwrap_or_default())
    }

    pub fn write(&self, data_dir: &Path) -> Result<()> {
        files::write_versioned(&Self::file(data_dir), VERSION, self, Readers::Owner)
    }

    /// The other server that this key is kept for, if there is one.
    pub fn other_server_of(&self, key: &str, address: &str) -> Option<&str> {
        self.keys.iter().find(|(server, kept)| *kept == key && *server != address).map(|(server, _)| server.as_str())
    }
}
