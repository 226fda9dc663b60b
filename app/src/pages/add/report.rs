//! What an import did or would do, as the command line also tells it.

use leptos::prelude::*;
use skilltree_model::health::TriggerResult;
use skilltree_model::{FileChanges, ImportReport, Problem, SkillId, count_of, grouped};

use crate::links;
use crate::pages::health::with_code;

/// A longer list starts folded.
const ITEMS_UNFOLDED: usize = 100;

#[component]
pub fn Report(report: ImportReport) -> impl IntoView {
    let applied = report.applied;
    let examples = (!report.archived_examples.is_empty()).then(|| {
        let examples = count_of(report.archived_examples.len(), "example");
        let verb = if applied { "made" } else { "would make" };
        view! { <p class="quiet">{format!("{examples} {verb} way for your own. ")} <code>"skilltree examples on"</code> " brings them back."</p> }
    });
    let change = |changes: FileChanges| view! { <li><div><strong>{changes.id.to_string()}</strong> <p>{changes.in_words()}</p></div></li> };
    let changes = report.changes;
    let held = (!report.held.is_empty()).then(|| {
        let text = format!("Agents do not get {} until you approve what was found. ", count_of(report.held.len(), "skill"));
        view! { <p class="callout unsure">{text} {applied.then(|| view! { <a href="/health/review">"Review now"</a> })}</p> }
    });
    let failed = |test: TriggerResult| Problem { path: test.test.skill_id.to_string(), message: test.to_string() };
    let failed_triggers = report.failed_triggers.into_iter().map(failed).collect();
    view! {
        {held}
        <Ids title="Held for your review" ids=report.held are_linked=applied />
        <Problems title="Serious findings" problems=report.findings />
        <Problems title="Failing trigger tests" problems=failed_triggers />
        <Ids title="In conflict with your edits" ids=report.conflicts are_linked=true />
        <Ids title=if applied { "Added" } else { "To add" } ids=report.added are_linked=applied />
        <Ids title=if applied { "Updated" } else { "To update" } ids=report.updated are_linked=true />
        <Group title="What differs" count=changes.len()><ul class="rows">{changes.into_iter().map(change).collect_view()}</ul></Group>
        <Problems title="Problems" problems=report.problems />
        <Ids title="Gone from the source, and kept" ids=report.missing are_linked=true />
        <Problems title="Passed over" problems=report.duplicates />
        <Ids title="Unchanged" ids=report.unchanged are_linked=true />
        {examples}
    }
}

#[component]
pub fn Problems(title: &'static str, problems: Vec<Problem>) -> impl IntoView {
    let row = |Problem { path, message }| {
        let message = with_code(&message);
        view! { <li><div><code class="quiet">{path}</code> <p class="sentence">{message}</p></div></li> }
    };
    view! { <Group title count=problems.len()><ul class="rows">{problems.into_iter().map(row).collect_view()}</ul></Group> }
}

#[component]
fn Ids(title: &'static str, ids: Vec<SkillId>, are_linked: bool) -> impl IntoView {
    let item = move |id: SkillId| view! { <li><a href=are_linked.then(|| links::skill(id.as_str()))>{id.to_string()}</a></li> };
    view! { <Group title count=ids.len()><ul class="ids">{ids.into_iter().map(item).collect_view()}</ul></Group> }
}

#[component]
fn Group(title: &'static str, count: usize, children: Children) -> impl IntoView {
    let is_open = count <= ITEMS_UNFOLDED;
    (count > 0).then(|| {
        view! {
            <details class="report-group" open=is_open>
                <summary>{title} " " <span class="badge">{grouped(count)}</span></summary>
                {children()}
            </details>
        }
        .into_any()
    })
}
