//! Adding skills: from this machine's agents, a path, a git address or an archive, each after a preview.

mod data;
mod forms;
mod job;
mod provenance;
mod report;
mod scan;
mod sources;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use skilltree_model::Error;

use self::data::{Overview, add_page, scan_machine};
use self::forms::{ArchiveForm, SourceForm};
use self::job::JobPage;
pub use self::provenance::ProvenanceSection;
use self::scan::ScanSection;
use self::sources::{Conflicts, Sources};
use crate::components::Loaded;
use crate::links::parameter;

#[component]
pub fn AddPage() -> impl IntoView {
    let query = use_query_map().get_untracked();
    let content = match parameter::<String>(&query, "job") {
        Some(id) => view! { <JobPage id /> }.into_any(),
        None => choices(parameter(&query, "project")),
    };
    view! {
        <Title text="Add skills" />
        <div class="page add-page">{content}</div>
    }
}

fn choices(project: Option<String>) -> AnyView {
    let known = Resource::new(|| (), |()| add_page());
    let project = StoredValue::new(project);
    let scan = Resource::new(move || project.get_value(), scan_machine);
    let page = move |known: Option<Overview>| match known {
        None => {
            let refusal = Error::demo_imports_nothing();
            view! { <p class="notice" role="status">"Not here: " {refusal.with_hint().replace('`', "")} "."</p> }
                .into_any()
        }
        Some(Overview { sources, conflicts }) => view! {
            <p class="quiet">"Each import starts with a preview, and the originals are never touched."</p>
            <Conflicts conflicts />
            <section class="ways"><SourceForm /> <ArchiveForm /></section>
            <Loaded data=scan view=move |scan| view! { <ScanSection scan project=project.get_value() /> }.into_any() />
            <Sources sources />
        }
        .into_any(),
    };
    view! {
        <h1>"Add skills"</h1>
        <Loaded data=known view=page />
    }
    .into_any()
}
