//! The website: pages, components and server functions.
//!
//! The server renders the first page, and the same components then hydrate in wasm and draw every later one.
#![recursion_limit = "256"]

mod clock;
mod components;
mod demo;
mod dom;
mod error;
mod links;
mod live;
mod navigation;
mod pages;
#[cfg(feature = "ssr")]
mod server;
mod undo;
mod visitor;
mod webmcp;

use std::rc::Rc;

use leptos::prelude::*;
use leptos_meta::{Title, provide_meta_context};
use leptos_router::components::{Route, Router, Routes};
use leptos_router::path;
use skilltree_model::Error;

use crate::clock::Clock;
use crate::components::{Actions, Failure, Feedback, Header};
use crate::demo::Demo;
pub use crate::error::{PageError, status_of};
use crate::live::Live;
use crate::navigation::Navigation;
#[cfg(feature = "ssr")]
pub use crate::pages::issue_key;
use crate::pages::{FreshKey, waiting_proposals, workflows};
#[cfg(feature = "ssr")]
pub use crate::server::{
    FirstPage, Installation, MISSING_CLIENT, SignedOut, Visit, content_security_policy, picture_type, shell,
    signed_out_page,
};
pub use crate::visitor::is_open_to_teammates;
use crate::visitor::{Visitor, owners};
pub use crate::webmcp::{call_page_tool, page_tools};

/// Where the server streams its news. Each event is the library's pulse, or why there is none, as a JSON `Result`.
pub const NEWS_PATH: &str = "/api/news";

/// Moves the page to an address.
pub type Navigate = Rc<dyn Fn(&str)>;

/// The whole site. `on_hydrated` runs once in the browser, when the page has become interactive.
#[component]
pub fn App(#[prop(optional)] on_hydrated: Option<fn(Navigate)>) -> impl IntoView {
    provide_meta_context();
    Live::provide();
    Clock::provide();
    Demo::provide();
    Visitor::provide();
    Navigation::provide();
    FreshKey::provide();
    view! {
        <Router>
            <Site on_hydrated />
        </Router>
    }
}

#[component]
fn Site(on_hydrated: Option<fn(Navigate)>) -> impl IntoView {
    let navigation = Navigation::get();
    navigation.connect();
    Actions::provide();
    Effect::new(move || _ = on_hydrated.map(|then| then(Rc::new(move |address| navigation.go(address)))));
    view! {
        <Title formatter=|title: String| title + " · Skilltree" />
        <Header proposals=waiting_proposals() />
        <main id="main" data-loading=move || navigation.is_loading()>{routes()}</main>
        <Feedback />
    }
}

fn routes() -> AnyView {
    view! {
        <Routes fallback=|| view! { <Failure error=Error::not_found("such page", "check the address").into() /> }>
            <Route path=path!("/") view=pages::TreePage />
            <Route path=path!("/skills") view=owners(pages::TablePage) />
            <Route path=path!("/skills/:id") view=pages::SkillPage />
            <Route path=path!("/skills/:id/history") view=pages::HistoryPage />
            <Route path=path!("/skills/:id/edit") view=pages::EditorPage />
            <Route path=path!("/new") view=pages::EditorPage />
            <Route path=path!("/remove") view=owners(pages::RemovePage) />
            <Route path=path!("/archived") view=owners(pages::ArchivePage) />
            <Route path=path!("/proposals") view=pages::ProposalsPage />
            <Route path=path!("/access") view=owners(pages::AccessPage) />
            <Route path=path!("/access/profile") view=owners(pages::ProfilePage) />
            <Route path=path!("/access/bundle") view=owners(pages::BundlePage) />
            <Route path=path!("/activity") view=pages::ActivityPage />
            <Route path=path!("/workflows") view=workflows::WorkflowsPage />
            <Route path=path!("/new-workflow") view=owners(workflows::DesignerPage) />
            <Route path=path!("/workflows/:name") view=workflow_page />
            <Route path=path!("/workflows/:name/generate") view=owners(workflows::GeneratePage) />
            <Route path=path!("/runs/:id") view=workflows::RunPage />
            <Route path=path!("/health/:section?") view=owners(pages::HealthPage) />
            <Route path=path!("/add") view=owners(pages::AddPage) />
            <Route path=path!("/connect") view=owners(pages::AgentsPage) />
            <Route path=path!("/settings") view=owners(pages::SettingsPage) />
        </Routes>
    }
    .into_any()
}

/// Only the owner designs a workflow. A teammate gets its runs.
fn workflow_page() -> AnyView {
    if Visitor::get().is_owner() { workflows::DesignerPage().into_any() } else { workflows::WorkflowsPage().into_any() }
}
