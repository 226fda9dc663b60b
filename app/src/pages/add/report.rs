//! What an import did or would do, as the command line also tells it.

use leptos::prelude::*;
use skilltree_model::health::TriggerResult;
use skilltree_model::{FileChanges, ImportReport, Problem, ProblemGroup, SkillId, count_of, grouped};

use crate::components::message;
use crate::links;

/// A list of more rows, or of more ids, starts folded.
const ROWS_UNFOLDED: usize = 10;
const IDS_UNFOLDED: usize = 30;
/// Up to this many problems of one kind get a row each.
const ALIKE_UNFOLDED: usize = 2;

#[component]
pub fn Report(report: ImportReport) -> impl IntoView {
    if report.refused {
        return view! { <Problems title="Problems" problems=report.problems /> }.into_any();
    }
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
        <div class="serious"><Problems title="Serious findings" problems=report.findings /></div>
        <Problems title="Failing trigger tests" problems=failed_triggers />
        <Ids title="In conflict with your edits" ids=report.conflicts are_linked=true />
        <Ids title=if applied { "Added" } else { "To add" } ids=report.added are_linked=applied />
        <Ids title=if applied { "Updated" } else { "To update" } ids=report.updated are_linked=true />
        <Ids title=if applied { "Merged with your edits" } else { "To merge with your edits" } ids=report.merged are_linked=true />
        <Group title="What differs" count=changes.len() is_open={changes.len() <= ROWS_UNFOLDED}><ul class="rows">{changes.into_iter().map(change).collect_view()}</ul></Group>
        <Problems title="Problems" problems=report.problems />
        <Ids title="Gone from the source, and kept" ids=report.missing are_linked=true />
        <Problems title="Passed over" problems=report.duplicates />
        <Ids title="Unchanged" ids=report.unchanged are_linked=true />
        {examples}
    }
    .into_any()
}

#[component]
pub fn Problems(title: &'static str, problems: Vec<Problem>) -> impl IntoView {
    let row = |problem: &Problem| {
        let (path, text) = (problem.path.clone(), message(&problem.message));
        view! { <li><div><code class="quiet">{path}</code> <p>{text}</p></div></li> }.into_any()
    };
    let rows_of = |group: ProblemGroup<'_>| {
        let rows: Vec<AnyView> = group.problems.iter().copied().map(row).collect();
        if rows.len() <= ALIKE_UNFOLDED {
            return rows;
        }
        let text = message(&group.first().message);
        let count = format!("{} {}", grouped(rows.len()), if group.is_uniform() { "times" } else { "like this" });
        let summary = view! { <summary><span class="badge">{count}</span> " " {text}</summary> };
        vec![view! { <li><details>{summary} <ul class="rows">{rows}</ul></details></li> }.into_any()]
    };
    let rows: Vec<AnyView> = ProblemGroup::of(&problems).into_iter().flat_map(rows_of).collect();
    let (count, is_open) = (problems.len(), rows.len() <= ROWS_UNFOLDED);
    view! { <Group title count is_open><ul class="rows">{rows}</ul></Group> }
}

#[component]
fn Ids(title: &'static str, ids: Vec<SkillId>, are_linked: bool) -> impl IntoView {
    let item = move |id: SkillId| view! { <li><a href=are_linked.then(|| links::skill(id.as_str()))>{id.to_string()}</a></li> };
    view! { <Group title count=ids.len() is_open={ids.len() <= IDS_UNFOLDED}><ul class="ids">{ids.into_iter().map(item).collect_view()}</ul></Group> }
}

#[component]
fn Group(title: &'static str, count: usize, is_open: bool, children: Children) -> impl IntoView {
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
