//! The right to reach this machine's files by a path that a caller gave. The demo's library lacks it.

use std::path::Path;

use skilltree_bundle::expand_home;
use skilltree_model::{Error, Result};

use super::visibility::Visibility;
use crate::config::Config;

/// Every function that follows a caller's path needs one of these, and only [`Config`] gives one out.
#[derive(Clone, Copy)]
pub struct HostFiles(());

impl HostFiles {
    pub fn of(config: &Config) -> Result<Self> {
        if config.is_demo {
            let hint = "run `skilltree` to start a library of your own";
            return Err(Error::invalid("the demo never reads or writes this machine's files", hint));
        }
        Ok(Self(()))
    }

    /// What an agent sees in a folder, which is looked at in case it is a git worktree.
    pub fn visibility_in(self, folder: &str) -> Visibility {
        Visibility::in_folder(folder)
    }

    /// The real path of a project's folder, as skills store it.
    pub fn project_folder(self, folder: &Path) -> Result<String> {
        let real = expand_home(folder).canonicalize().map_err(|cause| Error::file(folder, cause))?;
        if !real.is_dir() {
            return Err(Error::file(folder, "a project must be a folder"));
        }
        real.into_os_string().into_string().map_err(|_| Error::file(folder, "its path is not UTF-8"))
    }
}
