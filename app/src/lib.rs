//! The website: pages, components and server functions.
//!
//! Every page is rendered on the server. The header and the pages that hold unsaved work also hydrate in wasm; the rest
//! are served.

#![recursion_limit = "256"]
// The client leaves out the served pages, and so does not use all that they share with the others.
#![cfg_attr(not(feature = "ssr"), allow(dead_code, unused_imports))]

#[macro_use]
mod served;

mod browser;
mod components;
mod error;
mod links;
mod live;
mod pages;
#[cfg(feature = "ssr")]
mod server;
mod webmcp;

use std::rc::Rc;

use leptos::prelude::*;
use leptos_meta::{Title, provide_meta_context};
use leptos_router::components::{FlatRoutes, Route, Router};
use leptos_router::path;
use skilltree_model::Error;

use crate::browser::Page;
use crate::components::{Failure, Header, Notices};
pub use crate::error::{PageError, status_of};
use crate::pages::{EditorPage, waiting_proposals, workflows};
#[cfg(feature = "ssr")]
pub use crate::server::{
    Installation, MISSING_CLIENT, SignedOut, Visit, content_security_policy, picture_type, shell, signed_out_page,
};
pub use crate::webmcp::{call_page_tool, page_tools};

const TITLE_END: &str = " · Skilltree";

/// Moves the page to an address.
pub type Navigate = Rc<dyn Fn(&str)>;

/// The whole site. `on_hydrated` runs once in the browser, when the page has become interactive.
#[component]
pub fn App(#[prop(optional)] on_hydrated: Option<fn(Navigate)>) -> impl IntoView {
    provide_meta_context();
    live::provide();
    view! {
        <Router>
            <Site on_hydrated />
        </Router>
    }
}

#[component]
fn Site(on_hydrated: Option<fn(Navigate)>) -> impl IntoView {
    let page = Page::provide();
    Effect::new(move || {
        browser::enhance(page);
        if let Some(on_hydrated) = on_hydrated {
            on_hydrated(Rc::new(move |address| page.go(address)));
        }
    });
    view! {
        <Title text=move || page.title.get() formatter=|title: String| title + TITLE_END />
        <Header proposals=waiting_proposals() />
        <main id="main" on:click=links::leave_editor_by_loading() on:wheel=browser::zoom_by_wheel>
            <FlatRoutes fallback=served!(not_found)>
                <Route path=path!("/") view=served!(pages::TreePage) />
                <Route path=path!("/skills/:id") view=served!(pages::SkillPage) />
                <Route path=path!("/skills/:id/history") view=served!(pages::HistoryPage) />
                <Route path=path!("/skills/:id/edit") view=EditorPage />
                <Route path=path!("/new") view=EditorPage />
                <Route path=path!("/archived") view=served!(pages::ArchivePage) />
                <Route path=path!("/proposals") view=served!(pages::ProposalsPage) />
                <Route path=path!("/access") view=served!(pages::AccessPage) />
                <Route path=path!("/access/profile") view=served!(pages::ProfilePage) />
                <Route path=path!("/access/bundle") view=served!(pages::BundlePage) />
                <Route path=path!("/activity") view=served!(pages::ActivityPage) />
                <Route path=path!("/workflows") view=served!(workflows::WorkflowsPage) />
                <Route path=path!("/new-workflow") view=workflows::DesignerPage />
                <Route path=path!("/workflows/:name") view=workflows::DesignerPage />
                <Route path=path!("/workflows/:name/generate") view=served!(workflows::GeneratePage) />
                <Route path=path!("/runs/:id") view=served!(workflows::RunPage) />
                <Route path=path!("/health") view=served!(pages::health::HealthPage) />
                <Route path=path!("/health/:section") view=served!(pages::health::HealthPage) />
                <Route path=path!("/add") view=served!(pages::AddPage) />
                <Route path=path!("/connect") view=served!(pages::ConnectPage) />
                <Route path=path!("/settings") view=served!(pages::SettingsPage) />
            </FlatRoutes>
        </main>
        <Notices />
        // The client fills it for any field that names it.
        <datalist id="skill-ids"></datalist>
    }
}

fn not_found() -> impl IntoView {
    view! { <Failure error=Error::not_found("such page", "check the address").into() /> }
}
