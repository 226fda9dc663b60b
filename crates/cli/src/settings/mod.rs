//! Settings: a flag, then the environment, then `.env` in the data folder.
//!
//! A `.env` in the working folder is never read, because agents start us inside other people's repositories.

mod env_file;

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use secrecy::SecretString;
use skilltree_library::{Config, JEV_VARIABLES, ModelSource, Teams};
use skilltree_model::{Error, Result};
use url::Url;

use crate::remote::find_logins;
use crate::{FolderArguments, FolderTools, ScriptArguments};

pub struct Settings {
    pub library: Config,
    /// The address at which a proxy serves this installation.
    pub public_origin: Option<String>,
    /// The Tailscale login that counts as the owner at that address.
    pub tailscale_login: Option<String>,
}

impl Settings {
    pub fn load(data_dir: Option<PathBuf>) -> Result<Self> {
        let data_dir = match data_dir.or_else(|| from_environment("SKILL_TREE_DATA_DIR").map(PathBuf::from)) {
            Some(folder) => std::path::absolute(&folder).map_err(|cause| Error::file(&folder, cause))?,
            None => skilltree_agents::default_data_dir()?,
        };
        let file = env_file::read(&data_dir.join(".env"))?;
        let get =
            |name: &str| from_environment(name).or_else(|| file.get(name).cloned().filter(|value| !value.is_empty()));
        let secret = |name: &str| get(name).map(SecretString::from);
        let public_origin = public_origin(&get)?;
        let tailscale_login = get("TAILSCALE_ALLOWED_LOGIN");
        if tailscale_login.is_some() && public_origin.is_none() {
            let hint = "set it to the address that `tailscale serve` prints";
            return Err(Error::invalid("TAILSCALE_ALLOWED_LOGIN needs SKILL_TREE_PUBLIC_ORIGIN", hint));
        }
        let library = Config {
            database_url: secret("SKILL_TREE_DATABASE_URL"),
            token: secret("SKILL_TREE_TOKEN"),
            model: model_source(&get, &data_dir),
            jev: Some(JEV_VARIABLES.iter().filter_map(|name| Some((name.to_string(), secret(name)?))).collect()),
            secret_key: secret("SKILL_TREE_SECRET_KEY"),
            teams: Teams { chosen: None, find_logins: Some(find_logins), own_address: public_origin.clone() },
            ..Config::in_folder(data_dir)
        };
        Ok(Self { library, public_origin, tailscale_login })
    }

    /// The demo's settings. Of the user's own, only the model and the token that they chose for it are read.
    pub fn for_demo(data_dir: &Path) -> Self {
        let token = from_environment("SKILL_TREE_TOKEN").map(SecretString::from);
        let library = Config { token, model: model_source(&from_environment, data_dir), ..Config::in_folder(data_dir) };
        Self { library, public_origin: None, tailscale_login: None }
    }

    /// Folder mode's settings, from the environment alone. The user's library, database and providers stay out of it.
    pub fn for_folder(arguments: &FolderArguments) -> Result<Self> {
        let cache = cache_dir(&from_environment)
            .ok_or_else(|| Error::invalid("there is no home folder to keep a cache in", "set SKILL_TREE_CACHE_DIR"))?;
        let mut library = Config::mirroring(&arguments.root, &cache)?;
        library.token = from_environment("SKILL_TREE_TOKEN").map(SecretString::from);
        if arguments.tools == FolderTools::Router {
            library.model = model_source(&from_environment, &library.data_dir);
        }
        let settings = Self { library, public_origin: public_origin(&from_environment)?, tailscale_login: None };
        Ok(settings.with_scripts(arguments.scripts))
    }

    #[must_use]
    pub fn with_scripts(mut self, flags: ScriptArguments) -> Self {
        self.library.scripts = flags.into();
        self
    }
}

fn model_source(get: &dyn Fn(&str) -> Option<String>, data_dir: &Path) -> ModelSource {
    let cache = cache_dir(get).unwrap_or_else(|| data_dir.join("cache"));
    match get("SKILL_TREE_MODEL") {
        Some(off) if off.eq_ignore_ascii_case("off") => ModelSource::Off,
        Some(folder) => ModelSource::Folder { folder: folder.into(), cache },
        None => ModelSource::Cache(cache),
    }
}

/// A service may have no home folder, and so none.
fn cache_dir(get: &dyn Fn(&str) -> Option<String>) -> Option<PathBuf> {
    let platform = || Some(etcetera::base_strategy::choose_native_strategy().ok()?.cache_dir().join("skilltree"));
    get("SKILL_TREE_CACHE_DIR").map(PathBuf::from).or_else(platform)
}

fn public_origin(get: &dyn Fn(&str) -> Option<String>) -> Result<Option<String>> {
    get("SKILL_TREE_PUBLIC_ORIGIN").map(|origin| parse_origin(&origin)).transpose()
}

fn from_environment(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn parse_origin(text: &str) -> Result<String> {
    let origin = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
    origin.map(|url| url.origin().ascii_serialization()).ok_or_else(|| {
        Error::invalid(
            "SKILL_TREE_PUBLIC_ORIGIN is not an origin",
            "give a scheme and a host, as in https://skills.example.com",
        )
    })
}
