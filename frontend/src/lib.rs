//! The wasm entry point: hydrates the page, and offers its tools to an agent in the browser.

#![cfg(target_arch = "wasm32")]
#![recursion_limit = "256"]

mod webmcp;

use leptos::prelude::*;
use skilltree_app::{App, Navigate};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_body(|| view! { <App on_hydrated /> });
}

fn on_hydrated(navigate: Navigate) {
    leptos::task::spawn_local(async move {
        if let Err(error) = webmcp::register(&navigate).await {
            web_sys::console::warn_2(&"WebMCP tools were not registered:".into(), &error);
        }
        // The style sheet shows the controls that need a script only from now on.
        if let Some(root) = document().document_element() {
            let _ = root.set_attribute("data-hydrated", "");
        }
    });
}
