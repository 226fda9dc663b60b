//! What the page asks of the server.

use std::collections::HashMap;

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilltree_model::{Conflict, Error, ImportJob, Scan, Side, SkillId, SourceInfo};
#[cfg(feature = "ssr")]
use {
    crate::Visit,
    skilltree_library::{ImportOptions, ImportRequest, Machine},
};

use crate::components::Changes;
use crate::error::PageResult;
use crate::undo::Done;

/// A form's fields by name. A box that is not ticked is absent.
type Fields = HashMap<String, String>;

/// A preview of an update shows the lines of this many skills, and names the changed files of all.
#[cfg(feature = "ssr")]
const MOST_DIFFS: usize = 30;

/// An import, and the lines that it changes in each skill.
pub type JobWithLines = (ImportJob, Vec<(SkillId, Changes)>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub sources: Vec<SourceInfo>,
    pub conflicts: Vec<Conflict>,
}

/// Nothing in the demo.
#[server(endpoint = "add_page", input = Json)]
pub async fn add_page() -> PageResult<Option<Overview>> {
    let Ok(host) = Visit::current()?.host() else { return Ok(None) };
    Ok(Some(Overview { sources: host.imports.sources().await?, conflicts: host.imports.conflicts().await? }))
}

/// Nothing in the demo. The inner error belongs beside the field that names the project.
#[server(endpoint = "scan", input = Json)]
pub async fn scan_machine(project: Option<String>) -> PageResult<Option<Result<Scan, Error>>> {
    let Ok(host) = Visit::current()?.host() else { return Ok(None) };
    let project = project.as_deref().map(|typed| std::path::Path::new(typed.trim()));
    Ok(Some(async { host.imports.scan(&Machine::from_environment()?, project).await }.await))
}

#[server(endpoint = "preview_source")]
pub async fn preview_source(source: String, #[server(default)] options: Fields) -> PageResult<Done> {
    let visit = Visit::current()?;
    // A path that was copied from a file manager may come in quotes.
    let source = source.trim().trim_matches(['"', '\'']);
    if source.is_empty() {
        return Err(Error::invalid("no source was given", "type a path or an address").into());
    }
    visit.start(ImportRequest::Typed(vec![source.into()]), ImportOptions::preview_from_form(&options)?).await
}

#[server(endpoint = "preview_scanned")]
pub async fn preview_scanned(project: Option<String>, #[server(default)] ticked: Fields) -> PageResult<Done> {
    let visit = Visit::current()?;
    let project = project.as_deref().map(str::trim).filter(|typed| !typed.is_empty()).map(Into::into);
    let request =
        ImportRequest::Scanned { machine: Machine::from_environment()?, project, keys: ticked.into_keys().collect() };
    visit.start(request, ImportOptions { dry_run: true, ..ImportOptions::default() }).await
}

#[server(endpoint = "update_sources")]
pub async fn update_sources(address: String) -> PageResult<Done> {
    let named = Some(address).filter(|address| !address.is_empty());
    let options = ImportOptions { dry_run: true, most_diffs: MOST_DIFFS, ..ImportOptions::default() };
    Visit::current()?.start(ImportRequest::Update(named.into_iter().collect()), options).await
}

#[server(endpoint = "confirm_import")]
pub async fn confirm_import(preview: String, #[server(default)] ticked: Fields) -> PageResult<Done> {
    let visit = Visit::current()?;
    let imports = &visit.host()?.imports;
    let offered = match imports.import_job(&preview).await?.state {
        skilltree_model::JobState::Done(report) => report.offered,
        _ => Vec::new(),
    };
    let chosen: Vec<String> = match ticked.into_values().collect::<Vec<_>>() {
        _ if offered.is_empty() => Vec::new(),
        names if names.is_empty() => return Err(Error::invalid("no skill is ticked", "tick at least one").into()),
        names if names.len() == offered.len() => vec![skilltree_library::EVERY_SKILL.to_owned()],
        names => names,
    };
    show_job(&imports.confirm_import(&preview, &chosen).await?);
    Ok(Done::default())
}

#[server(endpoint = "import_job", input = Json)]
pub async fn follow_job(id: String) -> PageResult<JobWithLines> {
    let visit = Visit::current()?;
    let mut job = visit.host()?.imports.import_job(&id).await?;
    let skilltree_model::JobState::Done(report) = &mut job.state else { return Ok((job, Vec::new())) };
    let lines = report.diffs.drain(..).map(|diff| (diff.id, Changes::new(diff.files, Vec::new()))).collect();
    Ok((job, lines))
}

#[server(endpoint = "forget_source")]
pub async fn forget_source(address: String) -> PageResult<Done> {
    let visit = Visit::current()?;
    visit.host()?.imports.forget_source(&address).await?;
    Ok(Done::saying(format!("Forgot `{address}`. Its skills stay.")))
}

#[server(endpoint = "watch_source")]
pub async fn watch_source(address: String, is_watched: bool) -> PageResult<Done> {
    let visit = Visit::current()?;
    visit.host()?.imports.watch_source(&address, is_watched).await?;
    Ok(Done::saying(format!("{} `{address}`.", if is_watched { "Watching" } else { "No longer watching" })))
}

#[server(endpoint = "settle_conflict")]
pub async fn settle_conflict(id: SkillId, keep: Side) -> PageResult<Done> {
    let visit = Visit::current()?;
    visit.host()?.imports.settle_conflict(&id, keep).await?;
    Ok(Done::saying(match keep {
        Side::Edit => format!("Kept your edit of {id}."),
        Side::Source => format!("Took the source's version of {id}."),
    }))
}

#[cfg(feature = "ssr")]
impl Visit {
    async fn start(&self, request: ImportRequest, options: ImportOptions) -> PageResult<Done> {
        show_job(&self.host()?.imports.start_import(request, options).await?);
        Ok(Done::default())
    }
}

#[cfg(feature = "ssr")]
fn show_job(id: &str) {
    leptos_axum::redirect(&ImportJob::page(id), false);
}
