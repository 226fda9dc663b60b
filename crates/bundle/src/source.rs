//! What someone asks to import, told apart by how they wrote it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilltree_model::{Error, Result, SourceKind};
use tempfile::TempPath;

use crate::discovery::Discovery;
use crate::git::{self, GitAddress};
use crate::manifest;
use crate::marketplace::fetch_remote_plugins;
use crate::network::Network;
use crate::paths::{COMMANDS_FOLDER, PLUGIN_FOLDER, expand_home, has_extension, is_instructions};
use crate::search::{discover_in_git, discover_on_disk, discover_upload};
use crate::web::{self, WebAddress};

#[derive(Clone, Debug)]
pub enum Source {
    /// A folder, a `SKILL.md` or an archive.
    Path(PathBuf),
    /// A Claude command file, or a folder of them.
    Commands(PathBuf),
    /// Relative paths are looked for in the working folder, then beside the file.
    Manifest {
        file: PathBuf,
        working_folder: Option<PathBuf>,
    },
    Git(GitAddress),
    Web(WebAddress),
    Upload {
        name: String,
        file: Arc<TempPath>,
    },
}

impl Source {
    /// A path that exists is never taken for a git address.
    pub fn parse(typed: &Path) -> Result<Self> {
        let path = expand_home(typed);
        let starts_here = || path.iter().next().is_some_and(|first| Path::new(first).exists());
        if let Some(text) = typed.to_str().filter(|text| !path.exists() && git::is_address(text, starts_here())) {
            let web = WebAddress::parse(text).ok().filter(WebAddress::names_a_file);
            return match (GitAddress::parse(text), web) {
                // A link to a file in a repository means the folder that it is in.
                (Ok(git), Some(web)) if git.is_link() && !web.is_release_asset() => Ok(Self::Git(git)),
                (_, Some(web)) => Ok(Self::Web(web)),
                (git, None) => git.map(Self::Git),
            };
        }
        let path = std::path::absolute(&path).map_err(|cause| Error::file(typed, cause))?;
        let plugin = path.ancestors().take(2).find(|folder| folder.ends_with(PLUGIN_FOLDER)).and_then(Path::parent);
        let is_command = has_extension(&path, "md")
            && !path.file_name().is_some_and(is_instructions)
            && path.iter().any(|part| part == COMMANDS_FOLDER);
        Ok(if let Some(plugin) = plugin {
            Self::Path(plugin.to_owned())
        } else if path.join("HEAD").is_file() && path.join("objects").is_dir() && path.join("refs").is_dir() {
            Self::Git(GitAddress::of_bare_repository(&path)?)
        } else if has_extension(&path, "json") && !path.is_dir() {
            Self::Manifest { file: path, working_folder: std::env::current_dir().ok() }
        } else if manifest::is_export(&path) {
            Self::Manifest { file: path.join(manifest::EXPORT_MANIFEST), working_folder: None }
        } else if is_command || path.ends_with(COMMANDS_FOLDER) {
            Self::Commands(path)
        } else {
            Self::Path(path)
        })
    }

    /// What someone typed, without any credentials in it.
    pub fn shown(typed: &Path) -> String {
        git::without_credentials(&typed.to_string_lossy())
    }

    /// A source as it was remembered.
    pub fn recall(kind: SourceKind, address: &str, working_folder: Option<PathBuf>) -> Result<Self> {
        Ok(match kind {
            SourceKind::Path | SourceKind::Upload => Self::Path(address.into()),
            SourceKind::Commands => Self::Commands(address.into()),
            SourceKind::Manifest => Self::Manifest { file: address.into(), working_folder },
            SourceKind::Git => Self::Git(GitAddress::parse(address)?),
            SourceKind::Web => Self::Web(WebAddress::parse(address)?),
        })
    }

    pub fn kind(&self) -> SourceKind {
        match self {
            Self::Path(_) => SourceKind::Path,
            Self::Commands(_) => SourceKind::Commands,
            Self::Manifest { .. } => SourceKind::Manifest,
            Self::Git(_) => SourceKind::Git,
            Self::Web(_) => SourceKind::Web,
            Self::Upload { .. } => SourceKind::Upload,
        }
    }

    /// The address by which it is remembered, if it exists.
    pub fn address(&self) -> Option<String> {
        match self {
            Self::Path(path) | Self::Commands(path) | Self::Manifest { file: path, .. } => {
                Some(dunce::canonicalize(path).ok()?.display().to_string())
            }
            Self::Git(address) => Some(address.to_string()),
            Self::Web(address) => Some(address.to_string()),
            Self::Upload { .. } => None,
        }
    }

    /// The site that this may be, if it turns out to be no repository.
    pub fn as_site(&self) -> Option<Self> {
        let Self::Git(address) = self else { return None };
        WebAddress::parse(address.possible_site()?).ok().map(Self::Web)
    }

    /// Finds its skills.
    pub fn discover(&self, network: &Network) -> Result<Discovery> {
        let mut found = match self {
            Self::Path(path) => discover_on_disk(path, false),
            Self::Commands(path) => discover_on_disk(path, true),
            Self::Manifest { file, working_folder } => manifest::discover(file, working_folder.as_deref()),
            Self::Git(address) => discover_in_git(address, network.may_prompt),
            Self::Web(address) => web::discover(address, network),
            Self::Upload { name, file } => discover_upload(name, file),
        }?;
        fetch_remote_plugins(&mut found, network);
        Ok(found)
    }
}
