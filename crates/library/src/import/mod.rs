//! Importing: files are staged in short transactions, then every skill becomes current in one.

mod broken_save;
mod commit;
mod conflicts;
mod copies;
mod exported;
mod found;
mod identity;
mod jobs;
mod mirroring;
mod plan;
mod provenance;
mod reading;
mod remembered;
mod scan;
mod screening;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use skilltree_agents::{Machine, project_around};
use skilltree_bundle::{Source, expand_home};
use skilltree_model::{Error, ImportProgress, ImportReport, Result, Scope};
use tempfile::TempPath;

pub(crate) use self::found::{Found, Terms};
pub(crate) use self::plan::Plan;
use self::reading::{Reader, Wanted};
use crate::{Caller, Library};

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// Outranks the scope in each skill's frontmatter.
    pub scope: Option<Scope>,
    /// Agents get these skills only in this folder.
    pub project: Option<PathBuf>,
    /// Update a namesake from another source, instead of keeping both.
    pub replace: bool,
    /// Import nothing if there is any problem.
    pub strict: bool,
    pub dry_run: bool,
    /// Import each saved change from now on, while a server runs.
    pub watch: bool,
}

/// Where an import is to take its skills from.
#[derive(Clone)]
pub enum ImportRequest {
    /// Paths and git addresses, as they were typed.
    Typed(Vec<PathBuf>),
    Upload {
        name: String,
        file: Arc<TempPath>,
    },
    /// The skills of a scan that have these keys.
    Scanned {
        machine: Machine,
        project: Option<PathBuf>,
        keys: Vec<String>,
    },
    /// These remembered sources, or all of them if none is named.
    Update(Vec<String>),
}

impl Library {
    /// Imports every skill below the sources. A bad skill is reported; the rest arrive together or not at all.
    pub async fn import(
        &self,
        caller: &Caller,
        sources: &[PathBuf],
        options: &ImportOptions,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<ImportReport> {
        self.run_import(caller, &ImportRequest::Typed(sources.to_vec()), options, progress).await
    }

    pub async fn run_import(
        &self,
        caller: &Caller,
        request: &ImportRequest,
        options: &ImportOptions,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<ImportReport> {
        self.read_and_commit(caller, request, options, false, progress).await
    }

    /// Every way of importing: reads and stages what is asked for, then commits it.
    async fn read_and_commit(
        &self,
        caller: &Caller,
        request: &ImportRequest,
        options: &ImportOptions,
        is_watching: bool,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<ImportReport> {
        caller.require_owner("import skills")?;
        let project = options.project.as_deref().map(project_folder).transpose()?;
        let wanted = match request {
            ImportRequest::Typed(typed) => {
                typed.iter().map(|typed| Wanted::new(Source::shown(typed), Source::parse(typed))).collect()
            }
            ImportRequest::Upload { name, file } => {
                vec![Wanted::new(name.clone(), Ok(Source::Upload { name: name.clone(), file: file.clone() }))]
            }
            ImportRequest::Scanned { machine, project, keys } => {
                self.wanted_from_scan(machine, project.as_deref(), keys).await?
            }
            ImportRequest::Update(named) => self.wanted_again(named).await?,
        };
        if !options.dry_run {
            self.store().sweep_staged().await?;
            self.store().hold_staged().await?;
        }
        let before = self.store().last_change().await?;
        let mut reader = Reader::new(self, caller, options, project.clone(), progress).await?;
        reader.is_watching = is_watching;
        let staged = reader.stage(wanted).await?;
        let write = self.write_after_staging(before).await?;
        self.commit_import(write, caller, staged, options, project, progress).await
    }
}

pub(crate) fn project_folder(folder: &Path) -> Result<String> {
    let real = expand_home(folder).canonicalize().map_err(|cause| Error::file(folder, cause))?;
    if !real.is_dir() {
        return Err(Error::file(folder, "a project must be a folder"));
    }
    real.into_os_string().into_string().map_err(|_| Error::file(folder, "its path is not UTF-8"))
}

/// Whether an origin or address is a path whose folder, archive or manifest no longer exists.
fn is_gone(place: &str) -> bool {
    let path = Path::new(place.split_once("!/").map_or(place, |(holder, _)| holder));
    path.is_absolute() && !path.exists()
}
