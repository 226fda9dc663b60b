//! What the client adds to served pages. It listens on the window, since their elements come and go.

mod canvas;
mod dragging;
mod forms;
mod keyboard;
mod page;
mod patch;
mod suggestions;

use leptos::prelude::{document, window_event_listener_untyped};
use web_sys::wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement};

pub use self::canvas::zoom_by_wheel;
pub use self::page::{Notice, Page};

/// Runs once, when the site has hydrated.
pub fn enhance(page: Page) {
    canvas::listen();
    dragging::listen(page);
    forms::listen(page);
    keyboard::listen(page);
    suggestions::listen();
}

fn on<E: JsCast>(name: &str, handle: impl Fn(E) + 'static) {
    window_event_listener_untyped(name, move |event| handle(event.unchecked_into()));
}

/// The element that an event happened in, among those that match a selector.
fn within(event: &Event, selector: &str) -> Option<HtmlElement> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?.map(JsCast::unchecked_into)
}

pub fn select(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok()?.map(JsCast::unchecked_into)
}

fn select_all(selector: &str) -> Vec<HtmlElement> {
    let Ok(list) = document().query_selector_all(selector) else { return Vec::new() };
    (0..list.length()).filter_map(|place| list.get(place)).map(JsCast::unchecked_into).collect()
}
