//! What is wrong with the library.

mod actions;
mod checks;
mod data;
mod overlap;
mod overview;
mod parts;
mod real_use;
mod skill;
mod triggers;
mod usage;
mod why;
mod workflows;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::{use_params_map, use_query_map};
use skilltree_model::grouped;

pub use self::data::Reviewed;
#[cfg(feature = "ssr")]
pub use self::data::load::reviewed;
use self::data::{Address, Content, HealthData, Progress, health_page};
pub use self::skill::{similar_skills, skill_health};
use crate::components::{Loaded, load, optional, reload_while};
use crate::live::Follow;

const SECTIONS: [(&str, &str); 8] = [
    ("/health", "Overview"),
    ("/health/review", "Review"),
    ("/health/problems", "Problems"),
    ("/health/overlap", "Overlap"),
    ("/health/triggers", "Trigger tests"),
    ("/health/use", "Gaps and use"),
    ("/health/real-use", "Real use"),
    ("/health/why", "Why not this skill?"),
];

#[component]
pub fn HealthPage() -> impl IntoView {
    let (path, query) = (use_params_map(), use_query_map());
    let address = move || Address::read(path.read().get("section").unwrap_or_default(), &query.read());
    let data = load(Follow::Library, address, health_page);
    reload_while(data, |data| {
        data.progress.is_some() || matches!(&data.content, Content::RealUse(it) if it.is_at_work())
    });
    view! { <Loaded data view=page /> }
}

fn page(data: Memo<HealthData>) -> AnyView {
    let address = Memo::new(move |_| data.read().address.clone());
    let here = move || SECTIONS.into_iter().find(|(href, _)| *href == address.read().path());
    let tab = move |section @ (href, label): (&'static str, &'static str)| {
        view! { <a href=href aria-current=move || (here() == Some(section)).then_some("page")>{label}</a> }
    };
    let title =
        move || here().filter(|it| *it != SECTIONS[0]).map_or("Health".to_owned(), |it| format!("{} · Health", it.1));
    view! {
        <Title text=title />
        <div class="page health">
            <h1>"Health"</h1>
            <nav class="health-tabs" aria-label="Health">{SECTIONS.map(tab).collect_view()}</nav>
            {move || data.read().progress.clone().map(surveying)}
            {optional(move || Some(data.read().broken_workflows.clone()).filter(|it| !it.is_empty()), workflows::broken_workflows)}
            {sections(address, Memo::new(move |_| data.read().content.clone()))}
        </div>
    }
    .into_any()
}

/// Only one of them has content at a time.
fn sections(address: Memo<Address>, content: Memo<Content>) -> Vec<AnyView> {
    let charts = move || match content.get() {
        Content::Overview(counts, usage) => overview::overview(counts, usage),
        Content::Use(usage, unused) => usage::charts(&address.read(), usage, unused),
        _ => ().into_any(),
    };
    let review = move || if let Content::Review(page) = content.get() { Some(page) } else { None };
    let problems =
        move || if let Content::Problems(page, counts) = content.get() { Some((page, counts)) } else { None };
    let pairs = move || if let Content::Overlap(page, kept) = content.get() { Some((page, kept)) } else { None };
    let pair =
        move || if let Content::Comparison(pair, changes) = content.get() { Some((*pair, changes)) } else { None };
    let tests = move || if let Content::Triggers(page, failed) = content.get() { Some((page, failed)) } else { None };
    let real_use = move || if let Content::RealUse(data) = content.get() { Some(*data) } else { None };
    let why = move || if let Content::Why(answer) = content.get() { Some(answer) } else { None };
    vec![
        charts.into_any(),
        optional(review, move |page| checks::review(address, page)),
        optional(problems, move |found| checks::problems(address, found)),
        optional(pairs, move |pairs| overlap::pairs(address, pairs)),
        optional(pair, overlap::comparison),
        optional(tests, move |results| triggers::all(address, results)),
        optional(real_use, move |data| real_use::section(address, data)),
        optional(why, move |answer| why::explanation(address, answer)),
    ]
}

fn surveying(Progress { stage, done, total }: Progress) -> AnyView {
    let text = match total {
        0 => format!("{stage} the skills…"),
        _ => format!("{stage} the skills: {} of {}", grouped(done), grouped(total)),
    };
    view! {
        <div class="surveying">
            <p>{text} <span class="lacks-script">" Reload to look again."</span></p>
            <progress aria-label="Progress" max=total.max(1) value=(total > 0).then_some(done)></progress>
        </div>
    }
    .into_any()
}
