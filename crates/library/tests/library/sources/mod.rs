//! Sources: remembering them, staying current with them, and what they say about their skills.

mod conflicts;
mod exports;
mod manifests;
mod plugins;
mod previews;
mod round_trip;
mod routing;
mod scan;
mod sweeping;
mod updates;
mod watching;

use skilltree_library::{ImportOptions, ImportRequest};
use skilltree_model::{ImportReport, Provenance};

use crate::support::{AsOwner, Fixture};

async fn run(it: &Fixture, request: ImportRequest) -> ImportReport {
    it.library.as_host().imports.run_import(&request, &ImportOptions::default(), &|_| {}).await.unwrap()
}

async fn update(it: &Fixture) -> ImportReport {
    run(it, ImportRequest::Update(Vec::new())).await
}

async fn description(it: &Fixture, id: &str) -> String {
    it.show(id).await.summary.description
}

async fn provenance(it: &Fixture, id: &str) -> Provenance {
    it.show(id).await.provenance.unwrap_or_default()
}

async fn paths(it: &Fixture, id: &str) -> Vec<String> {
    it.show(id).await.files.iter().map(|file| file.path.to_string()).collect()
}

/// Changes a skill's row as an operation would, so that the library notices.
async fn alter(it: &Fixture, id: &str, assignments: &str) {
    it.execute(&format!(
        "UPDATE library SET last_change = last_change + 1;
         UPDATE skills SET {assignments} WHERE id = '{id}';
         INSERT INTO changes (change, kind, skill) SELECT last_change, 'text', key FROM library, skills WHERE skills.id = '{id}'"
    ))
    .await;
}

#[track_caller]
fn assert_reports(report: &ImportReport, path: &str, message: &str) {
    let is_reported = report.problems.iter().any(|it| it.path.contains(path) && it.message.contains(message));
    assert!(is_reported, "no `{message}` at `{path}` in {:#?}", report.problems);
}
