//! Importing: files are staged in short transactions, then every skill becomes current in one.

mod copies;
mod identity;
mod plan;
mod provenance;
mod watch;

use std::path::{Path, PathBuf};

use skilltree_bundle::{Bundle, Header, Location, Reading};
use skilltree_model::{
    Error, EventDetail, Filing, ImportProgress, ImportReport, Problem, Result, RevisionId, Scope, SkillId, SkillState,
};

pub(crate) use self::plan::Plan;
use crate::index::Index;
use crate::store::Staging;
use crate::{Caller, Library, blocking, examples};

const SKILLS_PER_BATCH: usize = 64;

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
}

/// A skill whose files are staged.
pub(crate) struct Found {
    name: SkillId,
    header: Header,
    revision: RevisionId,
    source: String,
    origin: String,
}

impl Found {
    pub fn new(source: &str, bundle: Bundle) -> Self {
        let Bundle { id, header, revision, origin, .. } = bundle;
        Self { name: id, header, revision, source: source.to_owned(), origin }
    }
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
        caller.require_owner("import skills")?;
        let project = options.project.as_deref().map(project_folder).transpose()?;
        let mut problems = Vec::new();
        let mut found = Vec::new();
        let mut roots = Vec::new();
        for source in sources {
            let path = source.clone();
            match blocking(move || skilltree_bundle::discover(&path)).await {
                Ok(discovery) => {
                    problems.extend(discovery.problems);
                    let bundles = Batches { library: self, root: &discovery.root, options, progress };
                    bundles.stage(&discovery.skills, &mut found, &mut problems).await?;
                    roots.push(discovery.root);
                }
                Err(error) => problems.push(Problem::new(source, error.to_string())),
            }
        }

        let mut write = self.store().write().await?;
        let catalog = self.latest_catalog().await?;
        let mut plan = Plan::new(&catalog, found, options, project);
        plan.report.problems.extend(problems);
        plan.report.problems.sort();
        let is_cancelled = options.strict && !plan.report.problems.is_empty();
        if !plan.is_empty() && !is_cancelled && write.examples().await? == examples::SHOWN_UNTIL_FIRST_IMPORT {
            let is_untouched = |skill: &crate::store::SkillRecord| skill.summary.filing != Filing::Owner;
            plan.report.archived_examples = plan.set_state_of_examples(SkillState::Archived, is_untouched);
            write.set_examples(examples::SETTLED).await?;
        }
        let mut report = std::mem::take(&mut plan.report);
        report.applied = !options.dry_run && !is_cancelled;
        if !report.applied || plan.is_empty() {
            return Ok(report);
        }

        // Taken before the commit, so that other processes can tell that the index is on its way.
        let index_lock = match Index::is_worth_saving(plan.len(), &catalog) {
            true => Some(self.0.index.lock().await?),
            false => None,
        };
        plan.apply(&mut write, caller).await?;
        write.record(caller, None, import_event(roots, &report)).await?;
        write.commit().await?;
        if let Some(lock) = index_lock {
            self.0.index.save(self.store(), lock, progress).await?;
        }
        Ok(report)
    }
}

/// Reads and stages the skills of one source, a batch at a time, so that memory does not grow with their files.
struct Batches<'a> {
    library: &'a Library,
    root: &'a str,
    options: &'a ImportOptions,
    progress: &'a (dyn Fn(ImportProgress) + Sync),
}

impl Batches<'_> {
    async fn stage(&self, locations: &[Location], found: &mut Vec<Found>, problems: &mut Vec<Problem>) -> Result<()> {
        let read = |batch: Option<&[Location]>| {
            let batch = batch.unwrap_or_default().to_vec();
            blocking(move || skilltree_bundle::read_all(&batch))
        };
        let mut staging = Staging::new(self.library.store());
        let mut batches = locations.chunks(SKILLS_PER_BATCH);
        let mut readings = read(batches.next()).await;
        let mut done = 0;
        while !readings.is_empty() {
            done += readings.len();
            let (next, staged) =
                tokio::join!(read(batches.next()), self.stage_batch(&mut staging, readings, found, problems));
            staged?;
            readings = next;
            (self.progress)(ImportProgress { stage: "Reading", done, total: locations.len() });
        }
        Ok(staging.flush().await?)
    }

    async fn stage_batch(
        &self,
        staging: &mut Staging<'_>,
        readings: Vec<Reading>,
        found: &mut Vec<Found>,
        problems: &mut Vec<Problem>,
    ) -> Result<()> {
        let mut bundles = Vec::new();
        for reading in readings {
            problems.extend(reading.problems);
            bundles.extend(reading.bundle);
        }
        let known =
            self.library.store().known_revisions(bundles.iter().map(|bundle| &bundle.revision).collect()).await?;
        for bundle in bundles {
            let needs_staging = !self.options.dry_run && !known.contains(bundle.revision.as_str());
            match if needs_staging { staging.add(&bundle).await? } else { Ok(()) } {
                Ok(()) => found.push(Found::new(self.root, bundle)),
                Err(cause) => problems.push(Problem { path: bundle.origin, message: format!("left out: {cause}") }),
            }
        }
        Ok(())
    }
}

fn project_folder(folder: &Path) -> Result<String> {
    let real = folder.canonicalize().map_err(|cause| Error::file(folder, cause))?;
    if !real.is_dir() {
        return Err(Error::file(folder, "a project must be a folder"));
    }
    real.into_os_string().into_string().map_err(|_| Error::file(folder, "its path is not UTF-8"))
}

fn import_event(sources: Vec<String>, report: &ImportReport) -> EventDetail {
    EventDetail::Import {
        sources,
        added: report.added.len(),
        updated: report.updated.len(),
        unchanged: report.unchanged.len(),
        problems: report.problems.len(),
    }
}

/// What this process keeps about imports that are under way.
#[derive(Default)]
pub(crate) struct Imports {}
