//! The header, and how loading and failure look.

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_location;
use skilltree_model::{Error, count_of};

use super::palette::Palette;
use crate::browser::{Notice, Page};
use crate::error::{PageError, PageResult};
use crate::links::{self, leave_editor_by_loading};
use crate::live::Live;

/// `proposals` is how many wait for the owner.
#[component]
pub fn Header(proposals: Signal<usize>) -> impl IntoView {
    let path = use_location().pathname;
    // `below` is where the other pages of the same subject are.
    let tab = move |href: &'static str, name: &'static str, below: &'static [&'static str]| {
        let is_current = move || path.with(|path| path == href || below.iter().any(|start| path.starts_with(start)));
        view! { <a href=href aria-current=move || is_current().then_some("page")>{name}</a> }.into_any()
    };
    let tabs = vec![
        tab("/", "Tree", &["/skills/"]),
        tab("/activity", "Activity", &[]),
        tab("/workflows", "Workflows", &["/workflows/", "/new-workflow", "/runs/"]),
        tab("/health", "Health", &["/health/"]),
        tab("/connect", "Connect", &[]),
        tab("/settings", "Settings", &[]),
    ];
    let waiting = move || {
        let count = Some(proposals.get()).filter(|count| *count > 0)?;
        Some(view! { <a class="badge good" href="/proposals">{count_of(count, "proposal")}</a> })
    };
    let trouble = Live::get().trouble;
    let banner = move || {
        let text = match trouble.get()?.0 {
            Error::Unreachable { .. } => "Skilltree is not answering, so this page may be out of date. Start it with \
                                          `skilltree serve`, and the page carries on by itself."
                .to_owned(),
            error => sentence(&error.with_hint()),
        };
        Some(view! { <p class="banner" role="alert">{with_code(&text)}</p> })
    };
    view! {
        <header class="site-header" on:click=leave_editor_by_loading()>
            <a class="skip" href="#main" rel="external">"Skip to the content"</a>
            <a class="brand" href="/">"Skilltree"</a>
            <nav aria-label="Pages">{tabs}</nav>
            <div class="tools">
                {waiting}
                <Palette />
                <a class="button" href="/add">"Add skills"</a>
                <details class="menu">
                    <summary class="button" aria-label="More" title="More">"···"</summary>
                    <div>
                        <a href=links::NEW_SKILL rel="external">"New skill"</a>
                        <a href="/proposals">"Proposals"</a>
                        <a href="/access">"Access"</a>
                        <a href="/archived">"Archived skills"</a>
                    </div>
                </details>
            </div>
        </header>
        {banner}
    }
    .into_any()
}

/// What became of the last form of a served page.
#[component]
pub fn Notices() -> impl IntoView {
    let notice = Page::get().notice;
    let toast = move |Notice { text, is_failure }| {
        view! {
            <div class="toast" class:bad=is_failure>
                <p role=if is_failure { "alert" } else { "status" }>{with_code(&text)}</p>
                <button aria-label="Dismiss" on:click=move |_| notice.set(None)>"×"</button>
            </div>
        }
    };
    view! { <div aria-live="polite">{move || notice.get().map(toast)}</div> }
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
    view! { <Transition fallback=|| view! { <p class="loading" aria-busy="true">"Loading…"</p> }>{content}</Transition> }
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
            <h1>{with_code(&sentence(&error.0.to_string()))}</h1>
            <p class="quiet">{with_code(&sentence(error.0.hint()))}</p>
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

/// Messages put names and commands between backticks, as a terminal wants them.
pub fn with_code(text: &str) -> Vec<AnyView> {
    let part = |(place, part): (usize, &str)| match place % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    text.split('`').enumerate().filter(|(_, part)| !part.is_empty()).map(part).collect()
}

/// Errors are worded for the middle of a line.
pub fn sentence(text: &str) -> String {
    let mut characters = text.chars();
    let first: String = characters.next().into_iter().flat_map(char::to_uppercase).collect();
    format!("{first}{}.", characters.as_str())
}
