//! Settings: a flag, then the environment, then `.env` in the data folder.
//!
//! A `.env` in the working folder is never read, because agents start us inside other people's repositories.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use secrecy::SecretString;
use skilltree_library::Config;
use skilltree_model::{Error, Result};
use url::Url;

pub struct Settings {
    pub library: Config,
    /// The address at which a proxy serves this installation.
    pub public_origin: Option<Url>,
}

impl Settings {
    pub fn load(data_dir: Option<PathBuf>) -> Result<Self> {
        let data_dir = match data_dir.or_else(|| from_environment("SKILL_TREE_DATA_DIR").map(PathBuf::from)) {
            Some(folder) => std::path::absolute(&folder).map_err(|cause| Error::file(&folder, cause))?,
            None => default_data_dir()?,
        };
        let file = read_env_file(&data_dir.join(".env"))?;
        let get =
            |name: &str| from_environment(name).or_else(|| file.get(name).cloned().filter(|value| !value.is_empty()));
        Ok(Self {
            public_origin: get("SKILL_TREE_PUBLIC_ORIGIN").map(|origin| parse_origin(&origin)).transpose()?,
            library: Config {
                database_url: get("SKILL_TREE_DATABASE_URL").map(SecretString::from),
                token: get("SKILL_TREE_TOKEN").map(SecretString::from),
                data_dir,
            },
        })
    }

    /// The demo's settings. Of the user's own, only the token that they chose for it is read.
    pub fn for_demo(data_dir: &Path) -> Self {
        let token = from_environment("SKILL_TREE_TOKEN").map(SecretString::from);
        Self { library: Config { token, ..Config::in_folder(data_dir) }, public_origin: None }
    }
}

fn from_environment(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn default_data_dir() -> Result<PathBuf> {
    let platform = etcetera::base_strategy::choose_native_strategy().map_err(|_| {
        Error::invalid("there is no home folder to keep the library in", "set SKILL_TREE_DATA_DIR or pass --data-dir")
    })?;
    Ok(platform.data_dir().join("skilltree"))
}

fn read_env_file(path: &Path) -> Result<HashMap<String, String>> {
    if !path.is_file() {
        return Ok(HashMap::new());
    }
    let text = std::fs::read_to_string(path).map_err(|cause| Error::file(path, cause))?;
    // The parser's own message quotes the line, which may hold a secret.
    let malformed = |_| {
        Error::invalid(
            format!("{} has a line that is not NAME=VALUE", path.display()),
            "put a value with spaces in quotes",
        )
    };
    dotenvy::from_read_iter(text.trim_start_matches('\u{feff}').as_bytes())
        .map(|entry| entry.map_err(malformed))
        .collect()
}

fn parse_origin(text: &str) -> Result<Url> {
    let origin = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
    origin.ok_or_else(|| {
        Error::invalid(
            "SKILL_TREE_PUBLIC_ORIGIN is not an origin",
            "give a scheme and a host, as in https://skills.example.com",
        )
    })
}
