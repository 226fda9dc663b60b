//! The website: pages, components and server functions. The same code renders on the server and hydrates in wasm.

#![recursion_limit = "256"]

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
use leptos_router::hooks::use_navigate;
use leptos_router::path;
use skilltree_model::Error;

use crate::components::{Failure, Header};
pub use crate::error::{PageError, status_of};
use crate::pages::{
    AccessPage, ActivityPage, AddPage, ArchivePage, BundlePage, ConnectPage, EditorPage, HistoryPage, ProfilePage,
    ProposalsPage, SettingsPage, SkillPage, TreePage, health, waiting_proposals, workflows,
};
#[cfg(feature = "ssr")]
pub use crate::server::{
    Installation, MISSING_CLIENT, SignedOut, Visit, content_security_policy, picture_type, shell, signed_out_page,
};
pub use crate::webmcp::PageTool;

/// Moves the page to an address.
pub type Navigate = Rc<dyn Fn(&str)>;

/// The whole site. `on_hydrated` runs once in the browser, when the page has become interactive.
#[component]
pub fn App(#[prop(optional)] on_hydrated: Option<fn(Navigate)>) -> impl IntoView {
    provide_meta_context();
    live::provide();
    view! {
        <Title formatter=|page: String| format!("{page} · Skilltree") />
        <Router>
            <Site on_hydrated />
        </Router>
    }
}

#[component]
fn Site(on_hydrated: Option<fn(Navigate)>) -> impl IntoView {
    let navigate = use_navigate();
    Effect::new(move || {
        let navigate = navigate.clone();
        if let Some(on_hydrated) = on_hydrated {
            on_hydrated(Rc::new(move |address| {
                match location_pathname().is_some_and(|path| links::is_editor(&path)) {
                    // A full load lets the browser ask about unsaved work.
                    true => drop(location().set_href(address)),
                    false => navigate(address, Default::default()),
                }
            }));
        }
    });
    let not_found = || view! { <Failure error=Error::not_found("such page", "check the address").into() /> };
    view! {
        <Header proposals=waiting_proposals() />
        <main id="main" on:click=links::leave_editor_by_loading()>
            <FlatRoutes fallback=not_found>
                <Route path=path!("/") view=TreePage />
                <Route path=path!("/skills/:id") view=SkillPage />
                <Route path=path!("/skills/:id/history") view=HistoryPage />
                <Route path=path!("/skills/:id/edit") view=EditorPage />
                <Route path=path!("/new") view=EditorPage />
                <Route path=path!("/archived") view=ArchivePage />
                <Route path=path!("/proposals") view=ProposalsPage />
                <Route path=path!("/access") view=AccessPage />
                <Route path=path!("/access/profile") view=ProfilePage />
                <Route path=path!("/access/bundle") view=BundlePage />
                <Route path=path!("/activity") view=ActivityPage />
                <Route path=path!("/workflows") view=workflows::WorkflowsPage />
                <Route path=path!("/new-workflow") view=workflows::DesignerPage />
                <Route path=path!("/workflows/:name") view=workflows::DesignerPage />
                <Route path=path!("/workflows/:name/generate") view=workflows::GeneratePage />
                <Route path=path!("/runs/:id") view=workflows::RunPage />
                <Route path=path!("/health") view=health::HealthPage />
                <Route path=path!("/health/:section") view=health::HealthPage />
                <Route path=path!("/add") view=AddPage />
                <Route path=path!("/connect") view=ConnectPage />
                <Route path=path!("/settings") view=SettingsPage />
            </FlatRoutes>
        </main>
    }
}
