//! The header, and how loading and failure look.

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_location;

use crate::error::{PageError, PageResult};
use crate::links::{self, leave_editor_by_loading};
use crate::live::Live;

/// `proposals` is how many wait for the owner.
#[component]
pub fn Header(proposals: Signal<usize>) -> impl IntoView {
    let path = use_location().pathname;
    let tab = move |href: &'static str, name: &'static str| {
        let below = if href == "/" { "/skills/" } else { href };
        let is_current = move || path.with(|path| path == href || path.starts_with(below));
        let count = move || Some(proposals.get()).filter(|count| href == "/proposals" && *count > 0);
        let badge = move || count().map(|count| view! { <span class="badge good">{count}</span> });
        view! { <a href=href aria-current=move || is_current().then_some("page")>{name} {badge}</a> }
    };
    let trouble = Live::get().trouble;
    view! {
        <header class="site-header" on:click=leave_editor_by_loading()>
            <a class="skip" href="#main" rel="external">"Skip to the content"</a>
            <a class="brand" href="/">"Skilltree"</a>
            <nav aria-label="Pages">
                {tab("/", "Tree")}
                {tab("/activity", "Activity")}
                {tab("/workflows", "Workflows")}
                {tab("/health", "Health")}
                {tab("/proposals", "Proposals")}
                {tab("/access", "Access")}
                {tab("/connect", "Connect")}
                {tab("/settings", "Settings")}
            </nav>
            <p class="actions add">
                <a class="button" href=links::NEW_SKILL rel="external">"New skill"</a>
                <a class="button" href="/add">"Add skills"</a>
            </p>
        </header>
        {move || trouble.get().map(|error| view! { <p class="banner" role="alert">{sentence(&error.to_string())}</p> })}
    }
}

/// Shows what a page loaded, and keeps showing it while the next state loads.
#[component]
pub fn Loaded<T>(data: Resource<PageResult<T>>, view: impl Fn(T) -> AnyView + Send + Sync + 'static) -> impl IntoView
where
    T: Clone + Send + Sync + 'static,
{
    let content = move || {
        data.get().map(|result| match result {
            Ok(loaded) => view(loaded),
            Err(error) => view! { <Failure error /> }.into_any(),
        })
    };
    view! { <Transition fallback=|| view! { <p class="message quiet">"Loading…"</p> }>{content}</Transition> }
        .into_any()
}

#[component]
pub fn Failure(error: PageError) -> impl IntoView {
    #[cfg(feature = "ssr")]
    if let Some(response) = use_context::<leptos_axum::ResponseOptions>() {
        response.set_status(crate::status_of(&error.0));
    }
    view! {
        <Title text="Something went wrong" />
        <div class="message" role="alert">
            <h1>{sentence(&error.0.to_string())}</h1>
            <p>{sentence(error.0.hint())}</p>
            <a class="button" href="/">"Back to the tree"</a>
        </div>
    }
}

/// Why a form was refused.
#[component]
pub fn FormError(#[prop(into)] result: Signal<Option<PageResult<()>>>) -> impl IntoView {
    move || {
        result.get()?.err().map(|error| view! { <p class="form-error" role="alert">{sentence(&error.to_string())}</p> })
    }
}

/// Errors are worded for the middle of a line.
pub fn sentence(text: &str) -> String {
    let mut characters = text.chars();
    let first: String = characters.next().into_iter().flat_map(char::to_uppercase).collect();
    format!("{first}{}.", characters.as_str())
}
