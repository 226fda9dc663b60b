//! Imports that run in the background while a page looks on.
//!
//! Their state is in the store, since the page's next request may reach another server. The files are not, so the
//! server that made a preview waits for it to be confirmed, wherever that happens, and runs the import too.

use std::collections::HashMap;
use std::time::Duration;

use jiff::SignedDuration;
use skilltree_bundle::Source;
use skilltree_model::{Error, ImportJob, ImportProgress, ImportReport, JobState, ProgressStage, Result};
use tokio::sync::watch;
use tokio::time::sleep;

use super::{Choosing, ImportOptions, ImportRequest, Imports};
use crate::core::store::jobs::Confirmation;
use crate::core::store::now;
use crate::secrets::random_hex;

/// Older reports are dropped, and with them the archives of previews that nobody confirmed.
const JOBS_KEPT: i64 = 16;
const LIFETIME: SignedDuration = SignedDuration::from_hours(24);
const PAUSE: Duration = Duration::from_millis(250);
/// A running job that has been silent for this long has lost its server.
const SILENCE: SignedDuration = SignedDuration::from_secs(30);
/// The server that made a preview looks for its confirmation every [`PAUSE`], so after this long it is gone.
const TIME_TO_START: SignedDuration = SignedDuration::from_secs(3);
const STARTING: ImportProgress = ImportProgress { stage: ProgressStage::Starting, done: 0, total: 0 };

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
            choosing: Choosing::InPreview,
            ..Self::default()
        })
    }
}

impl Imports {
    /// Starts an import and returns the id of its job. A dry run is a preview, which can be confirmed.
    pub async fn start_import(&self, request: ImportRequest, options: ImportOptions) -> Result<String> {
        let (id, subject) = (random_hex::<8>()?, subject(&request));
        let job = ImportJob { id: id.clone(), subject, is_preview: options.dry_run, state: running(STARTING) };
        self.store.add_job(&job, JOBS_KEPT, LIFETIME).await?;
        let imports = self.clone();
        tokio::spawn(async move {
            let previewed = Some(imports.run_job(&job.id, &request, &options).await.unwrap_or_default().revisions);
            if options.dry_run
                && let Some(chosen) = imports.confirmation(&job.id).await
            {
                let skills = if chosen.is_empty() { options.skills.clone() } else { chosen };
                let options = ImportOptions { dry_run: false, previewed, skills, choosing: Choosing::No, ..options };
                imports.run_job(&job.id, &request, &options).await;
            }
        });
        Ok(id)
    }

    /// Imports what a preview showed, unless the source has changed since. The preview is used up.
    ///
    /// `chosen` takes the place of [`ImportOptions::skills`], unless it is empty.
    pub async fn confirm_import(&self, preview: &str, chosen: &[String]) -> Result<String> {
        let id = random_hex::<8>()?;
        let is_confirmed = self.store.confirm_job(job_id(preview)?, &id, &confirmed(), chosen).await?;
        is_confirmed.then_some(id).ok_or_else(unknown_job)
    }

    pub async fn import_job(&self, id: &str) -> Result<ImportJob> {
        let (mut job, seen_at) = self.store.job(job_id(id)?).await?.ok_or_else(unknown_job)?;
        if job.state == confirmed() && seen_at + TIME_TO_START < now() {
            let cause = "the server that made this preview has stopped";
            let failed = JobState::Failed(Error::invalid(cause, "preview it again"));
            // Recorded, so that a server that was only slow does not import after all.
            if self.store.replace_job_state(id, &confirmed(), &failed).await? {
                job.state = failed;
            }
        } else if matches!(job.state, JobState::Running { .. }) && seen_at + SILENCE < now() {
            let hint = "start it again; the activity lists every import that finished";
            job.state = JobState::Failed(Error::invalid("the server that had this import has stopped", hint));
        }
        Ok(job)
    }

    async fn run_job(&self, runner: &str, request: &ImportRequest, options: &ImportOptions) -> Option<ImportReport> {
        let (report, latest) = watch::channel(STARTING);
        let import = async move {
            let progress = |progress| _ = report.send_replace(progress);
            self.run_import(request, options, &progress).await
        };
        // Never cut short, so that no note of progress can land after the outcome.
        let tell_progress = async {
            while latest.has_changed().is_ok() {
                let state = running(*latest.borrow());
                self.store.set_job_state(runner, &state).await.ok();
                let mut ended = latest.clone();
                tokio::time::timeout(PAUSE, async { while ended.changed().await.is_ok() {} }).await.ok();
            }
        };
        let (outcome, ()) = tokio::join!(import, tell_progress);
        let state = outcome.map_or_else(JobState::Failed, |report| JobState::Done(Box::new(report)));
        while self.store.set_job_state(runner, &state).await.is_err() && !self.store.is_closed() {
            sleep(PAUSE).await;
        }
        if let JobState::Done(report) = state { Some(*report) } else { None }
    }

    /// Waits for a preview to be confirmed, and returns the skills that were chosen.
    async fn confirmation(&self, runner: &str) -> Option<Vec<String>> {
        let deadline = now() + LIFETIME;
        while now() < deadline && !self.store.is_closed() {
            match self.store.job_confirmation(runner).await {
                Ok(Some(Confirmation::Awaited)) | Err(_) => sleep(PAUSE).await,
                Ok(None) => return None,
                Ok(Some(Confirmation::Given(chosen))) => {
                    match self.store.replace_job_state(runner, &confirmed(), &running(STARTING)).await {
                        Ok(is_taken) => return is_taken.then_some(chosen),
                        Err(_) => sleep(PAUSE).await,
                    }
                }
            }
        }
        None
    }
}

/// PostgreSQL fails on some text that is no id at all.
fn job_id(text: &str) -> Result<&str> {
    text.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(text).ok_or_else(unknown_job)
}

fn running(ImportProgress { stage, done, total }: ImportProgress) -> JobState {
    JobState::Running { stage: stage.to_string(), done, total }
}

/// Until the server that made the preview takes the job up.
fn confirmed() -> JobState {
    JobState::Running { stage: "Waiting".to_owned(), done: 0, total: 0 }
}

fn subject(request: &ImportRequest) -> String {
    match request {
        ImportRequest::Typed(typed) => typed.iter().map(|typed| Source::shown(typed)).collect::<Vec<_>>().join(", "),
        ImportRequest::Upload { name, .. } => name.clone(),
        ImportRequest::Scanned { .. } => "this machine's agents".to_owned(),
        ImportRequest::Locked { source, .. } => source.git.clone(),
        ImportRequest::Update(named) if named.is_empty() => "every remembered source".to_owned(),
        ImportRequest::Update(named) => named.join(", "),
    }
}

fn unknown_job() -> Error {
    Error::not_found("such import any more", "it was confirmed, or is too old; the activity lists all imports")
}
