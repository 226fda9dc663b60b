//! What is wrong with the library.

mod actions;
mod checks;
mod data;
mod overlap;
mod overview;
mod parts;
mod skill;
mod triggers;
mod usage;
mod why;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::{use_params_map, use_query_map};
use skilltree_model::grouped;

pub use self::actions::{AddExampleTask, SaveRoutingNotes};
use self::data::{Address, Content, HealthData, Progress, health_page};
pub use self::parts::with_code;
pub use self::skill::{SimilarSkills, SkillHealth};
use crate::components::Loaded;
use crate::live::Live;

const SECTIONS: [(&str, &str); 7] = [
    ("/health", "Overview"),
    ("/health/review", "Review"),
    ("/health/problems", "Problems"),
    ("/health/overlap", "Overlap"),
    ("/health/triggers", "Trigger tests"),
    ("/health/use", "Gaps and use"),
    ("/health/why", "Why not this skill?"),
];

#[component]
pub fn HealthPage() -> impl IntoView {
    let (path, query, live) = (use_params_map(), use_query_map(), Live::get());
    let address = move || Address::read(path.read().get("section").unwrap_or_default(), &query.read());
    let data = Resource::new(move || (address(), live.skills.get()), |(address, _)| health_page(address));
    view! { <Loaded data view=page /> }
}

fn page(HealthData { address, progress, content }: HealthData) -> AnyView {
    let here = SECTIONS.into_iter().find(|(href, _)| *href == address.path());
    let tab = |section @ (href, label): (&'static str, &'static str)| {
        view! { <a href=href aria-current=(here == Some(section)).then_some("page")>{label}</a> }
    };
    let title =
        here.filter(|_| !address.section.is_empty()).map_or("Health".to_owned(), |it| format!("{} · Health", it.1));
    let content = match content {
        Content::Waiting => ().into_any(),
        Content::Overview(counts, usage) => overview::overview(counts, usage),
        Content::Review(checks) => checks::review(&address, checks),
        Content::Problems(checks, counts) => checks::problems(&address, checks, counts),
        Content::Overlap(pairs, kept) => overlap::pairs(&address, pairs, kept),
        Content::Comparison(pair, diff) => overlap::comparison(pair, diff),
        Content::Triggers(results, failed) => triggers::all(&address, results, failed),
        Content::Use(usage, unused) => usage::charts(&address, usage, unused),
        Content::Why(explanation) => why::explanation(&address, explanation),
    };
    view! {
        <Title text=title />
        <div class="page health">
            <h1>"Health"</h1>
            <nav class="health-tabs" aria-label="Health">{SECTIONS.map(tab).collect_view()}</nav>
            {progress.map(surveying)}
            {content}
        </div>
    }
    .into_any()
}

fn surveying(Progress { stage, done, total }: Progress) -> AnyView {
    let text = match total {
        0 => format!("{stage} the skills…"),
        _ => format!("{stage} the skills: {} of {}", grouped(done), grouped(total)),
    };
    view! {
        <div class="surveying" data-live="always">
            <p>{text} <span class="lacks-script">" Reload to look again."</span></p>
            <progress aria-label="Progress" max=total.max(1) value=(total > 0).then_some(done)></progress>
        </div>
    }
    .into_any()
}
