//! Short forms of the browser's calls that several components need.

use std::time::Duration;

use leptos::ev::{self, AnimationEvent};
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, FocusOptions, HtmlElement};

/// Runs once the views have caught up with the signals.
pub fn after_render(then: impl FnOnce() + 'static) {
    let _ = set_timeout(then, Duration::ZERO);
}

/// Runs when an element's animation is over, or at once if it has none. A timer could end before a slow frame is drawn.
pub fn after_animation(element: NodeRef<Div>, then: impl Fn() + Copy + 'static) {
    element.on_load(move |element| {
        let style = window().get_computed_style(&element).ok().flatten();
        let name = style.and_then(|style| style.get_property_value("animation-name").ok());
        if element.offset_parent().is_none() || name.is_none_or(|name| name == "none") {
            return then();
        }
        let finish = move |event: AnimationEvent| {
            if element.is_same_node(Some(&event_target(&event))) {
                then();
            }
        };
        on_window(ev::animationend, finish.clone());
        on_window(ev::animationcancel, finish);
    });
}

/// Handles an event of the window for as long as the component is shown.
pub fn on_window<E>(event: E, handle: impl Fn(E::EventType) + Clone + 'static)
where
    E: ev::EventDescriptor + Copy + 'static,
    E::EventType: JsCast,
{
    Effect::new(move || {
        let listener = window_event_listener(event, handle.clone());
        on_cleanup(move || listener.remove());
    });
}

/// The nearest element around an event's target that matches a selector.
pub fn closest(event: &Event, selector: &str) -> Option<HtmlElement> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?.map(JsCast::unchecked_into)
}

pub fn descendants(parent: &Element, selector: &str) -> Vec<HtmlElement> {
    let Ok(list) = parent.query_selector_all(selector) else { return Vec::new() };
    (0..list.length()).filter_map(|place| list.get(place)).map(JsCast::unchecked_into).collect()
}

pub fn focus_without_scrolling(element: &HtmlElement) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    let _ = element.focus_with_options(&options);
}
