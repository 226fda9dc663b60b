//! An import does no more than its preview showed.

use std::time::Duration;

use skilltree_library::{ImportOptions, ImportRequest};
use skilltree_model::JobState;

use crate::support::{AsOwner, Fixture, names};

async fn outcome(it: &Fixture, job: &str) -> JobState {
    loop {
        match it.library.as_host().imports.import_job(job).await.unwrap().state {
            JobState::Running { .. } => tokio::time::sleep(Duration::from_millis(20)).await,
            state => return state,
        }
    }
}

async fn preview(it: &Fixture) -> String {
    let options = ImportOptions { dry_run: true, ..ImportOptions::default() };
    let request = ImportRequest::Typed(vec![it.path("skills")]);
    let job = it.library.as_host().imports.start_import(request, options).await.unwrap();
    assert!(matches!(outcome(it, &job).await, JobState::Done(_)));
    job
}

async fn confirm(it: &Fixture, preview: &str) -> JobState {
    outcome(it, &it.library.as_host().imports.confirm_import(preview, &[]).await.unwrap()).await
}

#[tokio::test]
async fn a_skill_that_is_new_or_changed_since_the_preview_stops_the_import() {
    let it = Fixture::new().await;
    let before = it.ids().await;
    it.skill("skills/bonsai", "Prune a bonsai", "");
    for (skill, description) in [("compost", "Turn the heap"), ("bonsai", "Wire a bonsai")] {
        let job = preview(&it).await;
        it.skill(&format!("skills/{skill}"), description, "");
        let JobState::Failed(error) = confirm(&it, &job).await else { panic!("{skill} was imported") };
        assert_eq!(error.to_string(), format!("`{skill}` is new or has changed since the preview"));
        assert_eq!(it.ids().await, before);
    }
    let JobState::Done(report) = confirm(&it, &preview(&it).await).await else { panic!("nothing was imported") };
    assert_eq!((report.applied, names(&report.added)), (true, vec!["bonsai", "compost"]));
}

#[tokio::test]
async fn a_strict_preview_says_that_a_problem_stops_everything() {
    let it = Fixture::new().await;
    it.skill("skills/bonsai", "Prune a bonsai", "");
    it.write("skills/bonsai/.env", "KEY=1");
    for strict in [false, true] {
        let options = ImportOptions { strict, dry_run: true, ..ImportOptions::default() };
        assert_eq!(it.import_with("skills", options).await.refused, strict);
    }
}
