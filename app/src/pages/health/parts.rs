//! Pieces that Health's sections share.

use leptos::prelude::*;
use skilltree_model::{BundlePath, SkillId, grouped};

use super::data::{Address, Paged};
use crate::links;

pub fn line_href(id: &SkillId, file: &BundlePath, line: usize) -> String {
    format!("{}#L{line}", links::skill_file(id.as_str(), file, true))
}

pub fn why_href(task: &str, skill: Option<&SkillId>) -> String {
    links::address("/health/why", &[("task", Some(task)), ("skill", skill.map(SkillId::as_str))])
}

pub fn pager<T>(address: &Address, page: &Paged<T>) -> Option<AnyView> {
    let end = page.from + page.entries.len();
    let link = |from, label: &'static str| view! { <a class="button" href=address.starting_at(from)>{label}</a> };
    (page.total > page.size).then(|| {
        view! {
            <nav class="health-pager" aria-label="More pages">
                <span class="quiet">{format!("{}–{} of {}", grouped(page.from + 1), grouped(end), grouped(page.total))}</span>
                {(page.from > 0).then(|| link(page.from.saturating_sub(page.size), "Previous"))}
                {(end < page.total).then(|| link(end, "Next"))}
            </nav>
        }
        .into_any()
    })
}

/// One row of a chart. Its text says all that its bar shows.
pub struct Bar {
    pub label: AnyView,
    pub value: f64,
    pub figure: String,
    pub tone: &'static str,
}

/// Bars on one scale, on which `full` fills the width. SVG's attributes size them, since inline styles are forbidden.
pub fn bars(title: &'static str, full: f64, bars: Vec<Bar>) -> AnyView {
    let row = |Bar { label, value, figure, tone }| {
        let width = if value > 0.0 { (100.0 * value / full).clamp(0.8, 100.0) } else { 0.0 };
        view! {
            <li>
                <div>{label}</div>
                <svg class=tone aria-hidden="true"><rect width=format!("{width:.1}%") height="100%" rx="3" /></svg>
                <span>{figure}</span>
            </li>
        }
    };
    view! { <ul class="health-bars" aria-label=title>{bars.into_iter().map(row).collect_view()}</ul> }.into_any()
}
