//! One import: its progress, and then its preview or its report.

use leptos::prelude::*;
use skilltree_model::{ImportJob, ImportReport, JobState, count_of, grouped};

use super::data::{ConfirmImport, follow_job};
use super::report::Report;
use crate::components::FormError;
use crate::error::PageError;
use crate::served::awaited;

#[component]
pub fn JobPage(id: String) -> impl IntoView {
    let page = |ImportJob { id, subject, is_preview, state }| {
        let (title, body) = match state {
            JobState::Running { stage, done, total } => {
                (if is_preview { "Preparing a preview" } else { "Importing" }, running(&id, stage, done, total))
            }
            JobState::Failed(error) => {
                let result = Signal::stored(Some(Err(PageError(error))));
                (
                    "Nothing was imported",
                    view! { <FormError result /> <p><a class="button" href="/add">"Back"</a></p> }.into_any(),
                )
            }
            JobState::Done(report) => {
                let title = match report.skill_count() {
                    0 => "Nothing to import",
                    _ if is_preview => "Preview",
                    _ if report.applied => "Imported",
                    _ => "Nothing was imported",
                };
                (title, finished(id, is_preview, *report))
            }
        };
        view! { <h1>{title}</h1> <p class="quiet">"From " {subject}</p> {body} }.into_any()
    };
    awaited(async move { follow_job(id).await.map(page) })
}

fn running(id: &str, stage: String, done: usize, total: usize) -> AnyView {
    let text =
        if total == 0 { format!("{stage}…") } else { format!("{stage}: {} of {}", grouped(done), grouped(total)) };
    view! {
        <progress aria-label="Progress" max=total.max(1) value=(total > 0).then_some(done)></progress>
        <p role="status" data-live="always">{text}</p>
        <p class="without-script"><a href=ImportJob::page(id)>"Look again"</a></p>
        <noscript inner_html=r#"<meta http-equiv="refresh" content="1">"#></noscript>
    }
    .into_any()
}

fn finished(id: String, is_preview: bool, report: ImportReport) -> AnyView {
    let action = ServerAction::<ConfirmImport>::new();
    let (count, is_applied) = (report.skill_count(), report.applied);
    let confirm = (is_preview && count > 0).then(|| {
        view! {
            <ActionForm action>
                <input type="hidden" name="preview" value=id />
                <button class="button primary">{format!("Import {}", count_of(count, "skill"))}</button>
            </ActionForm>
        }
    });
    let tally = match count {
        0 => None,
        _ if is_applied => Some(format!("{}.", report.tally())),
        _ if is_preview => Some(format!("This would import {}. Nothing has changed yet.", report.tally())),
        _ => Some("There were problems, and you asked to import nothing in that case.".to_owned()),
    };
    view! {
        <p role="status" data-live="never">{tally}</p>
        <div class="actions">
            {confirm}
            {(is_applied && count > 0).then(|| view! { <a class="button primary" href="/">"See the tree"</a> })}
            <a class="button" href="/add">{if is_applied && count > 0 { "Add more" } else { "Back" }}</a>
        </div>
        <Report report />
    }
    .into_any()
}
