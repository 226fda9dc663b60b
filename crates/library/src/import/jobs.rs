//! Imports that run in the background while a page looks on. They live in this process's memory.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use skilltree_bundle::Source;
use skilltree_model::{Error, ImportJob, ImportProgress, JobState, Result};

use super::{ImportOptions, ImportRequest};
use crate::access::random_hex;
use crate::{Caller, Library};

/// Older reports are dropped, and with them the archives of previews that nobody confirmed.
const JOBS_KEPT: usize = 16;

/// What this process keeps about imports that are under way.
#[derive(Default)]
pub(crate) struct Imports(Mutex<VecDeque<Job>>);

struct Job {
    shown: ImportJob,
    /// What confirming a preview runs.
    confirmable: Option<(ImportRequest, ImportOptions)>,
}

impl ImportOptions {
    /// A preview with the options that a form names. A blank field, like a box that is not ticked, is absent.
    pub fn preview_from_form(fields: &HashMap<String, String>) -> Result<Self> {
        let field = |name: &str| fields.get(name).map(|value| value.trim()).filter(|value| !value.is_empty());
        Ok(Self {
            scope: field("scope").map(str::parse).transpose()?,
            project: field("project").map(Into::into),
            replace: field("replace").is_some(),
            strict: field("strict").is_some(),
            watch: field("watch").is_some(),
            dry_run: true,
        })
    }
}

impl Library {
    /// Starts an import and returns the id of its job. A dry run is a preview, which can be confirmed.
    pub fn start_import(&self, caller: &Caller, request: ImportRequest, options: ImportOptions) -> Result<String> {
        caller.require_owner("import skills")?;
        let id = random_hex::<8>()?;
        let mut jobs = self.jobs();
        if jobs.len() >= JOBS_KEPT
            && let Some(oldest) = jobs.iter().position(|job| !matches!(job.shown.state, JobState::Running { .. }))
        {
            jobs.remove(oldest);
        }
        let state = running(ImportProgress { stage: "Starting", done: 0, total: 0 });
        jobs.push_back(Job {
            shown: ImportJob { id: id.clone(), subject: subject(&request), is_preview: options.dry_run, state },
            confirmable: options
                .dry_run
                .then(|| (request.clone(), ImportOptions { dry_run: false, ..options.clone() })),
        });
        let (library, caller, job) = (self.clone(), caller.clone(), id.clone());
        tokio::spawn(async move {
            let progress = |progress| library.set_state(&job, running(progress));
            let outcome = library.run_import(&caller, &request, &options, &progress).await;
            library.set_state(&job, outcome.map_or_else(JobState::Failed, |report| JobState::Done(Box::new(report))));
        });
        Ok(id)
    }

    /// Imports what a preview showed, reading it again. The preview is used up.
    pub fn confirm_import(&self, caller: &Caller, preview: &str) -> Result<String> {
        caller.require_owner("import skills")?;
        let mut jobs = self.jobs();
        let place = jobs.iter().position(|job| job.shown.id == preview && job.confirmable.is_some());
        let (request, options) = place.and_then(|place| jobs.remove(place)?.confirmable).ok_or_else(unknown_job)?;
        drop(jobs);
        self.start_import(caller, request, options)
    }

    pub fn import_job(&self, caller: &Caller, id: &str) -> Result<ImportJob> {
        caller.require_owner("follow an import")?;
        self.jobs().iter().find(|job| job.shown.id == id).map(|job| job.shown.clone()).ok_or_else(unknown_job)
    }

    fn set_state(&self, id: &str, state: JobState) {
        if let Some(job) = self.jobs().iter_mut().find(|job| job.shown.id == id) {
            job.shown.state = state;
        }
    }

    fn jobs(&self) -> MutexGuard<'_, VecDeque<Job>> {
        self.0.imports.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn running(ImportProgress { stage, done, total }: ImportProgress) -> JobState {
    JobState::Running { stage: stage.to_owned(), done, total }
}

fn subject(request: &ImportRequest) -> String {
    match request {
        ImportRequest::Typed(typed) => typed.iter().map(|typed| Source::shown(typed)).collect::<Vec<_>>().join(", "),
        ImportRequest::Upload { name, .. } => name.clone(),
        ImportRequest::Scanned { .. } => "this machine's agents".to_owned(),
        ImportRequest::Update(named) if named.is_empty() => "every remembered source".to_owned(),
        ImportRequest::Update(named) => named.join(", "),
    }
}

fn unknown_job() -> Error {
    Error::not_found(
        "such import any more",
        "it was confirmed, or the server has restarted; the activity lists all imports",
    )
}
