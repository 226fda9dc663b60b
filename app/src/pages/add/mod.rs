//! Adding skills: from this machine's agents, a path, a git address or an archive, each after a preview.

mod data;
mod forms;
mod job;
mod provenance;
mod report;
mod scan;
mod sources;
mod ticks;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use skilltree_model::{Error, JobState};

use self::data::{Overview, add_page, follow_job, scan_machine};
use self::forms::{ArchiveForm, SourceForm};
use self::job::job;
pub use self::provenance::{conflict, provenance};
use self::scan::scan_section;
use self::sources::{conflicts, sources};
use crate::components::{Loaded, load, optional, reload_while, when, with_code};
use crate::links::parameter;
use crate::live::Follow;

#[component]
pub fn AddPage() -> impl IntoView {
    let query = use_query_map();
    let (wanted, project) = (
        Memo::new(move |_| parameter::<String>(&query.read(), "job")),
        Memo::new(move |_| parameter::<String>(&query.read(), "project")),
    );
    // With a job in the address the page shows that alone, and otherwise the ways to start one.
    let progress = load(
        Follow::Nothing,
        move || wanted.get(),
        |id| async {
            let Some(id) = id else { return Ok(None) };
            follow_job(id).await.map(Some)
        },
    );
    reload_while(progress, |job| job.as_ref().is_some_and(|(job, _)| matches!(job.state, JobState::Running { .. })));
    let known = load(Follow::Library, || (), |()| add_page());
    let scan = load(
        Follow::Library,
        move || wanted.read().is_none().then(|| project.get()),
        |project| async {
            let Some(project) = project else { return Ok(None) };
            scan_machine(project).await
        },
    );
    let is_choosing = move || wanted.read().is_none();
    let ways = move |known: Memo<Option<Overview>>| {
        let ways =
            move || (when(move || known.read().is_none(), in_the_demo), optional(move || known.get(), ways)).into_any();
        when(is_choosing, ways)
    };
    let remembered = move |known: Memo<Option<Overview>>| {
        optional(
            move || known.get().filter(|_| is_choosing()).map(|known| known.sources).filter(|it| !it.is_empty()),
            sources,
        )
    };
    view! {
        <Title text="Add skills" />
        <div class="page add-page">
            <Loaded data=progress view=move |it| optional(move || it.get().filter(|_| !is_choosing()), job) />
            {move || is_choosing().then(|| view! { <h1>"Add skills"</h1> })}
            <Loaded data=known view=ways />
            <Loaded data=scan view=move |it| optional(move || it.get().filter(|_| is_choosing()), move |it| scan_section(it, project)) />
            <Loaded data=known view=remembered />
        </div>
    }
}

fn ways(known: Memo<Overview>) -> AnyView {
    view! {
        <p class="quiet">"Each import starts with a preview, and the originals are never touched."</p>
        {move || conflicts(&known.read().conflicts)}
        <section class="ways"><SourceForm /> <ArchiveForm /></section>
    }
    .into_any()
}

fn in_the_demo() -> AnyView {
    let text = format!("Not here: {}.", Error::demo_imports_nothing().with_hint());
    view! { <p class="notice" role="status">{with_code(&text)}</p> }.into_any()
}
