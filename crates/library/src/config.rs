//! The settings with which a library is opened.

use std::collections::HashMap;
use std::path::PathBuf;

use secrecy::{ExposeSecret, SecretString};
use skilltree_model::ContentHash;

use crate::secrets::hash;
use crate::team::Teams;

/// Where a library lives and how it is reached.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub data_dir: PathBuf,
    /// A PostgreSQL address; SQLite in `data_dir` if absent.
    pub database_url: Option<SecretString>,
    /// A bearer token that may read, route and report.
    pub token: Option<SecretString>,
    pub model: ModelSource,
    /// The process is about to route, so the model is loaded while the library is still being opened.
    pub routes_at_once: bool,
    /// The values that those of [`JEV_VARIABLES`](crate::JEV_VARIABLES) have. With none at all, as in the demo, Jev cannot be set up.
    pub jev: Option<HashMap<String, SecretString>>,
    /// Encrypts providers' keys, in place of a file in `data_dir`.
    pub secret_key: Option<SecretString>,
    pub scripts: Scripts,
    pub teams: Teams,
    /// The folder that this library mirrors, if [`Config::mirroring`] made it.
    pub mirrored: Option<PathBuf>,
    /// Anyone may be the owner of a demo, so it gets no way to reach this machine's files.
    pub is_demo: bool,
}

impl Config {
    pub(crate) fn token_hash(&self) -> Option<ContentHash> {
        self.token.as_ref().map(|token| hash(token.expose_secret()))
    }

    pub fn in_folder(data_dir: impl Into<PathBuf>) -> Self {
        Self { data_dir: data_dir.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ModelSource {
    #[default]
    Off,
    /// A folder that holds the model. Nothing is downloaded, and only the cache is written to.
    Folder { folder: PathBuf, cache: PathBuf },
    /// A folder that all libraries share, into which the model is downloaded once.
    Cache(PathBuf),
}

/// Whether this process runs skills' scripts. Only a flag switches it on, never anything stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scripts {
    #[default]
    Off,
    SandboxedOnly,
    /// In a sandbox where there is one, and otherwise without.
    EvenWithoutSandbox,
}
