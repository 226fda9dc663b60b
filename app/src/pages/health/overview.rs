//! One figure for each section, and the cost in context.

use leptos::prelude::*;
use skilltree_model::health::LibraryUse;
use skilltree_model::{count_of, grouped};

use super::data::Counts;
use super::usage::context_chart;

pub fn overview(counts: Counts, usage: LibraryUse) -> AnyView {
    let surveyed = |count: usize| counts.is_known.then_some(count);
    let tests = match counts.tests {
        0 => "Add tasks that a skill should get".to_owned(),
        tests => format!("Of {}, rerun on every change", count_of(tests, "test")),
    };
    let trust = [
        card("review", Some(counts.held), "bad", "Waiting for you", "Held from agents until you approve".into()),
        card(
            "review",
            surveyed(counts.serious),
            "bad",
            "With serious findings",
            format!("{} more with minor ones", grouped(counts.minor)),
        ),
        card(
            "problems?only=invalid",
            surveyed(counts.invalid),
            "bad",
            "Invalid",
            format!("{} unfit for the MCP extension", grouped(counts.unfit)),
        ),
        card(
            "problems?only=links",
            surveyed(counts.broken),
            "bad",
            "With broken links",
            "They name files that they lack".into(),
        ),
    ];
    let routing = [
        card("triggers", surveyed(counts.failed_tests), "bad", "Failing trigger tests", tests),
        card(
            "overlap",
            surveyed(counts.pairs),
            "unsure",
            "Overlapping pairs",
            "Duplicates, and rivals for a task".into(),
        ),
        card("use", Some(usage.gaps.len()), "unsure", "Gaps", "Recurring tasks that nothing fits".into()),
        card(
            "use",
            Some(usage.failing.len()),
            "unsure",
            "Reported as failing",
            format!("{} of {} never used", grouped(counts.never_used), count_of(usage.active_skills, "skill")),
        ),
    ];
    view! {
        <section>
            <h2>"Skills"</h2>
            <ul class="health-cards">{trust.collect_view()}</ul>
        </section>
        <section>
            <h2>"Routing and use"</h2>
            <ul class="health-cards">{routing.collect_view()}</ul>
        </section>
        {context_chart(usage.context)}
    }
    .into_any()
}

/// The count is absent until it is known.
fn card(section: &str, count: Option<usize>, tone: &'static str, title: &'static str, detail: String) -> AnyView {
    let tone = count.map_or("quiet", |count| if count == 0 { "good" } else { tone });
    view! {
        <li>
            <a href=format!("/health/{section}")>
                <strong class=tone>{count.map_or("…".to_owned(), grouped)}</strong>
                " "
                <span>{title}</span>
                " "
                <small>{if count.is_some() { detail } else { "Being checked".to_owned() }}</small>
            </a>
        </li>
    }
    .into_any()
}
