//! The command lines by which agents and people reach one library.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use skilltree_bundle::package::LoadedFolders;
use skilltree_model::{Error, Name, Result};

use crate::logins::Logins;
use crate::program;

/// Settings that are no secret. An agent that is started from a desktop would otherwise never see them.
const PLAIN_VARIABLES: [&str; 5] =
    ["SKILL_TREE_CACHE_DIR", "XDG_CACHE_HOME", "SKILL_TREE_MODEL", "HF_ENDPOINT", "HF_HUB_OFFLINE"];
/// These may hold a password, so only their names are ever written.
const SECRET_VARIABLES: [&str; 2] = ["SKILL_TREE_DATABASE_URL", "SKILL_TREE_SECRET_KEY"];
pub(crate) const NETWORK_VARIABLES: [&str; 10] = [
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "https_proxy",
    "http_proxy",
    "all_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
];

#[derive(Clone, Debug)]
pub struct Launch {
    program: String,
    pub(crate) data_dir: String,
    /// Those of the plain variables that are set.
    pub(crate) settings: Vec<(&'static str, String)>,
    pub(crate) secrets: Vec<&'static str>,
    /// The team's server whose skills an agent gets beside the library's.
    pub(crate) server: Option<String>,
}

impl Launch {
    /// This very program, on the library in `data_dir`.
    pub fn new(data_dir: &Path) -> Result<Self> {
        let program = program::lasting_path(data_dir)?;
        let text = |path: &Path| path.to_str().map(str::to_owned).ok_or_else(|| Error::file(path, "it is not UTF-8"));
        let settings = PLAIN_VARIABLES.into_iter().filter_map(|name| Some((name, plain_setting(name)?))).collect();
        Ok(Self {
            program: text(&program)?,
            data_dir: text(data_dir)?,
            settings,
            secrets: SECRET_VARIABLES.to_vec(),
            server: None,
        })
    }

    /// Names further variables that an agent should pass on.
    #[must_use]
    pub fn with_secrets(mut self, names: &[&'static str]) -> Self {
        self.secrets.extend(names);
        self
    }

    #[must_use]
    pub fn with_server(self, server: Option<String>) -> Self {
        Self { server, ..self }
    }

    /// The same, for an agent whose entry names `server`. It stays with that team for as long as the user is logged in.
    pub(crate) fn keeping_server(&self, server: Option<&str>) -> Self {
        let is_logged_in = |server: &&str| {
            Logins::read(Path::new(&self.data_dir)).is_ok_and(|logins| logins.keys.contains_key(*server))
        };
        self.clone().with_server(self.server.clone().or_else(|| server.filter(is_logged_in).map(str::to_owned)))
    }

    /// The secrets that this process has from its environment, and that an agent may lack.
    pub fn secrets_in_environment(&self) -> Vec<&'static str> {
        self.secrets.iter().copied().filter(|name| std::env::var_os(name).is_some_and(|it| !it.is_empty())).collect()
    }

    /// A line for a person to run.
    pub fn typed(&self, arguments: &[&str]) -> String {
        let is_default = default_data_dir().is_ok_and(|default| default == Path::new(&self.data_dir));
        let library = (!is_default).then_some(["--data-dir", &self.data_dir]);
        let server = self.server.as_deref().map(|server| ["--server", server]);
        shell_words::join(
            ["skilltree"].iter().chain(server.iter().flatten()).chain(arguments).chain(library.iter().flatten()),
        )
    }

    /// The program and its arguments. An agent has neither the user's `PATH` nor their variables.
    pub fn for_agent(&self, mode: &str, profile: Option<&Name>) -> Vec<String> {
        let profile = profile.into_iter().flat_map(|profile| ["--profile", profile.as_str()]);
        let options = profile.chain(self.server.iter().flat_map(|server| ["--server", server.as_str()]));
        [self.program.as_str(), mode, "--data-dir", &self.data_dir].into_iter().chain(options).map(Into::into).collect()
    }

    /// Makes sure that the program which [`Self::for_agent`] names is there.
    pub fn provide_program(&self) -> Result<()> {
        program::provide(Path::new(&self.program), Path::new(&self.data_dir))
    }

    pub(crate) fn loaded_folders(&self, profile: Option<&Name>) -> Vec<LoadedFolders> {
        let data_dir = Path::new(&self.data_dir);
        let teams = self.server.iter().map(|server| LoadedFolders::for_team(data_dir, server));
        [LoadedFolders::for_profile(data_dir, profile)].into_iter().chain(teams).collect()
    }
}

fn plain_setting(name: &str) -> Option<String> {
    let value = std::env::var(name).ok().filter(|value| !value.trim().is_empty())?;
    match name {
        "HF_ENDPOINT" => (!value.contains('@')).then_some(value),
        _ if name == "HF_HUB_OFFLINE" || value.eq_ignore_ascii_case("off") => Some(value),
        // The agent starts us in another working folder.
        _ => std::path::absolute(value).ok()?.into_os_string().into_string().ok(),
    }
}

pub fn default_data_dir() -> Result<PathBuf> {
    let platform = etcetera::base_strategy::choose_native_strategy().map_err(|_| {
        Error::invalid("there is no home folder to keep the library in", "set SKILL_TREE_DATA_DIR or pass --data-dir")
    })?;
    Ok(platform.data_dir().join("skilltree"))
}
