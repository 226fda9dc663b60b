//! Importing: files are staged in short transactions, then every skill becomes current in one.

mod broken_save;
mod choosing;
mod commit;
mod conflicts;
mod copies;
mod download;
mod examples;
mod exported;
mod found;
mod identity;
mod jobs;
mod merging;
mod mirror;
mod mirroring;
mod plan;
mod reading;
mod remembered;
mod scan;
mod screening;
mod upstream;
mod watch;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilltree_agents::{LockedSource, Machine};
use skilltree_bundle::{GitAddress, Source};
use skilltree_model::{ImportProgress, ImportReport, Result, RevisionId, Scope, SkillId};
use tempfile::TempPath;

pub use self::choosing::{Choosing, EVERY_SKILL};
pub use self::examples::Examples;
pub use self::mirror::{Mirrored, MirroredSkill, tool_name};
use self::reading::{ImportReason, SourceReader, SourceToRead};
pub(crate) use self::scan::keys_by_origin;
use crate::core::store::Store;
use crate::core::{Core, HostFiles, Index, LiveCatalog, Permit, Watcher};
use crate::revisions::Revisions;
use crate::triggers::Triggers;

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// Outranks the scope in each skill's frontmatter.
    pub scope: Option<Scope>,
    /// Agents get these skills only in this folder.
    pub project: Option<PathBuf>,
    /// The names of the only skills to take, also in later updates. [`EVERY_SKILL`] ends an earlier choice.
    pub skills: Vec<String>,
    pub choosing: Choosing,
    /// Update a namesake from another source, instead of keeping both.
    pub replace: bool,
    /// Import nothing if there is any problem.
    pub strict: bool,
    pub dry_run: bool,
    /// Import each saved change from now on, while a server runs.
    pub watch: bool,
    /// For how many changed skills the report should have the lines that changed.
    pub most_diffs: usize,
    /// The revisions that a preview showed. If the import would bring any other, it brings none.
    pub previewed: Option<HashMap<SkillId, RevisionId>>,
}

/// Where an import is to take its skills from.
#[derive(Clone)]
pub enum ImportRequest {
    /// Paths and addresses, as they were typed.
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
    /// The revisions that a project's lock file names in one commit.
    Locked {
        source: LockedSource,
        revisions: Vec<RevisionId>,
    },
    /// These remembered sources, or all of them if none is named.
    Update(Vec<String>),
}

/// Imports skills, and keeps them current with their sources.
#[derive(Clone)]
pub struct Imports {
    owner: Permit,
    host: HostFiles,
    store: Arc<Store>,
    catalog: LiveCatalog,
    index: Arc<Index>,
    watcher: Watcher,
    library_id: String,
    data_dir: PathBuf,
    mirrored: Option<PathBuf>,
    triggers: Triggers,
    revisions: Revisions,
}

impl Imports {
    pub(crate) fn new(core: &Core, owner: &Permit, host: HostFiles, triggers: Triggers, revisions: Revisions) -> Self {
        Self {
            owner: owner.clone(),
            host,
            store: core.store.clone(),
            catalog: core.catalog.clone(),
            index: core.index.clone(),
            watcher: core.watcher.clone(),
            library_id: core.id.clone(),
            data_dir: core.config.data_dir.clone(),
            mirrored: core.config.mirrored.clone(),
            triggers,
            revisions,
        }
    }

    /// Imports every skill below the sources. A bad skill is reported; the rest arrive together or not at all.
    pub async fn import(
        &self,
        sources: &[PathBuf],
        options: &ImportOptions,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<ImportReport> {
        self.run_import(&ImportRequest::Typed(sources.to_vec()), options, progress).await
    }

    pub async fn run_import(
        &self,
        request: &ImportRequest,
        options: &ImportOptions,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<ImportReport> {
        self.read_and_commit(request, options, false, progress).await
    }

    /// Every way of importing: reads and stages what is asked for, then commits it.
    async fn read_and_commit(
        &self,
        request: &ImportRequest,
        options: &ImportOptions,
        is_watching: bool,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<ImportReport> {
        let project = options.project.as_deref().map(|folder| self.host.project_folder(folder)).transpose()?;
        let wanted = match request {
            ImportRequest::Typed(typed) => {
                typed.iter().map(|typed| SourceToRead::new(Source::shown(typed), Source::parse(typed))).collect()
            }
            ImportRequest::Upload { name, file } => {
                vec![SourceToRead::new(name.clone(), Ok(Source::Upload { name: name.clone(), file: file.clone() }))]
            }
            ImportRequest::Scanned { machine, project, keys } => {
                self.wanted_from_scan(machine, project.as_deref(), keys).await?
            }
            ImportRequest::Locked { source: LockedSource { git, commit }, revisions } => {
                let address = GitAddress::parse(git).and_then(|address| address.at_commit(commit));
                let mut wanted = SourceToRead::new(Source::shown(Path::new(git)), address.map(Source::Git));
                wanted.reason = ImportReason::Locked(revisions.clone());
                vec![wanted]
            }
            ImportRequest::Update(named) => self.wanted_again(named).await?,
        };
        if !options.dry_run {
            self.store.sweep_staged().await?;
        }
        let before = self.store.last_change().await?;
        let mut reader = SourceReader::new(self, options, project.clone(), progress).await?;
        reader.is_watching = is_watching;
        let staged = reader.stage(wanted).await?;
        let write = self.store.write_after_staging(&self.owner, &reader.reliance(&staged, before)).await?;
        drop(reader);
        self.commit_import(write, staged, options, project, progress).await
    }
}

/// Whether an origin or address is a path whose folder, archive or manifest no longer exists.
fn is_gone(place: &str) -> bool {
    let path = Path::new(place.split_once("!/").map_or(place, |(holder, _)| holder));
    path.is_absolute() && !path.exists()
}
