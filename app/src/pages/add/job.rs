//! One import: its progress, and then its preview or its report.

use leptos::prelude::*;
use skilltree_model::{ImportJob, ImportReport, JobState, SkillId, count_of, grouped};

use super::data::{ConfirmImport, JobWithLines};
use super::report::Report;
use super::ticks::{available, choice};
use crate::components::{Changes, ChangesView, Post, Postable, hidden, keyed, refusal};

pub fn job(data: Memo<JobWithLines>) -> AnyView {
    let job = Memo::new(move |_| data.read().0.clone());
    let lines = |lines: Memo<(SkillId, Changes)>| {
        let (id, changes) = lines.get_untracked();
        view! { <details class="report-group" open><summary>{format!("Lines of {id}")}</summary> <ChangesView changes /></details> }.into_any()
    };
    let title = move || match &*job.read() {
        ImportJob { state: JobState::Running { .. }, is_preview: true, .. } => "Preparing a preview",
        ImportJob { state: JobState::Running { .. }, .. } => "Importing",
        ImportJob { state: JobState::Done(report), .. } if report.skill_count() == 0 => "Nothing to import",
        ImportJob { state: JobState::Done(report), is_preview: true, .. } if report.refused => {
            "Nothing can be imported"
        }
        ImportJob { state: JobState::Done(_), is_preview: true, .. } => "Preview",
        ImportJob { state: JobState::Done(report), .. } if report.applied => "Imported",
        _ => "Nothing was imported",
    };
    let progress = move || match job.get() {
        ImportJob { id, state: JobState::Running { stage, done, total }, .. } => Some(running(&id, stage, done, total)),
        _ => None,
    };
    let ended = move || Some(job.get()).filter(|job| !matches!(job.state, JobState::Running { .. }));
    let outcome = |job: Memo<ImportJob>| match job.get_untracked() {
        ImportJob { id, is_preview, state: JobState::Done(report), .. } => finished(id, is_preview, *report),
        ImportJob { state: JobState::Failed(error), .. } => {
            view! { {refusal(error)} <p><a class="button" href="/add">"Back"</a></p> }.into_any()
        }
        _ => ().into_any(),
    };
    view! {
        <h1>{title}</h1>
        <p class="quiet">"From " {move || job.read().subject.clone()}</p>
        {progress}
        {keyed(ended, |job| job.id.clone(), outcome)}
        {keyed(move || data.get().1, |(id, _)| id.to_string(), lines)}
    }
    .into_any()
}

fn running(id: &str, stage: String, done: usize, total: usize) -> AnyView {
    let text =
        if total == 0 { format!("{stage}…") } else { format!("{stage}: {} of {}", grouped(done), grouped(total)) };
    view! {
        <progress aria-label="Progress" max=total.max(1) value=(total > 0).then_some(done)></progress>
        <p role="status">{text}</p>
        <p class="without-script"><a href=ImportJob::page(id)>"Look again"</a></p>
        <noscript inner_html=r#"<meta http-equiv="refresh" content="1">"#></noscript>
    }
    .into_any()
}

fn finished(id: String, is_preview: bool, mut report: ImportReport) -> AnyView {
    let (count, is_applied) = (report.skill_count(), report.applied);
    let (may_confirm, offered) = (is_preview && count > 0 && !report.refused, std::mem::take(&mut report.offered));
    let has_choice = !offered.is_empty();
    let choice = (may_confirm && has_choice).then(|| choice(id.clone(), offered));
    let confirm = (may_confirm && !has_choice).then(|| {
        view! {
            <Post to=ConfirmImport::target()>
                {hidden("preview", id)}
                <button class="button primary">{format!("Import {}", count_of(count, "skill"))}</button>
            </Post>
        }
    });
    let tally = match count {
        0 => None,
        _ if is_applied => Some(format!("{}.", report.tally())),
        _ if report.refused => Some("There are problems, and you asked to import nothing in that case.".to_owned()),
        _ => Some(format!("This would import {}. Nothing has changed yet.", report.tally())),
    };
    view! {
        <p role="status">{tally}</p>
        {choice}
        {available(&report.available)}
        <div class="actions">
            {confirm}
            {(is_applied && count > 0).then(|| view! { <a class="button primary" href="/">"See the tree"</a> })}
            <a class="button" href="/add">{if is_applied && count > 0 { "Add more" } else { "Back" }}</a>
        </div>
        <Report report />
    }
    .into_any()
}
