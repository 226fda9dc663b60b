//! The command lines by which agents and people reach one library.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use skilltree_model::{Error, Name, Result};

pub(crate) const HOOK_COMMAND: &str = "prompt-hook";

#[derive(Clone, Debug)]
pub struct Launch {
    program: String,
    pub(crate) data_dir: String,
}

impl Launch {
    /// This very program, on the library in `data_dir`.
    pub fn new(data_dir: &Path) -> Result<Self> {
        let program = std::env::current_exe().map_err(|cause| Error::file(Path::new("skilltree"), cause))?;
        let text = |path: &Path| path.to_str().map(str::to_owned).ok_or_else(|| Error::file(path, "it is not UTF-8"));
        Ok(Self { program: text(&program)?, data_dir: text(data_dir)? })
    }

    /// A line for a person to run.
    pub fn typed(&self, arguments: &[&str]) -> String {
        let is_default = default_data_dir().is_ok_and(|default| default == Path::new(&self.data_dir));
        let library = (!is_default).then_some(["--data-dir", &self.data_dir]);
        shell_words::join(["skilltree"].iter().chain(arguments).chain(library.iter().flatten()))
    }

    /// The program and its arguments. An agent has neither the user's `PATH` nor their variables.
    pub fn for_agent(&self, mode: &str, profile: Option<&Name>) -> Vec<String> {
        let profile = profile.into_iter().flat_map(|profile| ["--profile", profile.as_str()]);
        [self.program.as_str(), mode, "--data-dir", &self.data_dir].into_iter().chain(profile).map(Into::into).collect()
    }
}

pub fn default_data_dir() -> Result<PathBuf> {
    let platform = etcetera::base_strategy::choose_native_strategy().map_err(|_| {
        Error::invalid("there is no home folder to keep the library in", "set SKILL_TREE_DATA_DIR or pass --data-dir")
    })?;
    Ok(platform.data_dir().join("skilltree"))
}
