//! The reader's place: scrolling and focus. A browser keeps it for pages that it loads itself, but not for pages whose
//! data arrives after their address has changed.

use std::cell::RefCell;
use std::collections::HashMap;

use leptos::ev;
use leptos::prelude::*;
use percent_encoding::percent_decode_str;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use crate::dom::{descendants, focus_without_scrolling};

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

#[derive(Default)]
struct State {
    /// By address.
    places: HashMap<String, Place>,
    has_moved: bool,
    is_returning: bool,
    /// A link that must stay under the finger, and how far down the screen it was.
    held: Option<(HtmlElement, f64)>,
    /// What had the focus last, and then each element around it.
    focused: Vec<HtmlElement>,
}

#[derive(Clone)]
struct Place {
    /// Of the document, and then of each part that scrolls by itself.
    offsets: Vec<i32>,
    /// The address of the link that had the focus.
    link: Option<String>,
}

pub fn remember(address: String) {
    let link = document().active_element().and_then(|element| element.get_attribute("href"));
    let place = Place { offsets: scrollers().iter().map(Element::scroll_top).collect(), link };
    STATE.with_borrow_mut(|state| state.places.insert(address, place));
}

pub fn hold(link: HtmlElement) {
    let top = link.get_bounding_client_rect().top();
    STATE.with_borrow_mut(|state| state.held = link.has_attribute("data-noscroll").then_some((link, top)));
}

pub fn expect_arrival() {
    STATE.with_borrow_mut(|state| state.has_moved = true);
}

/// The next arrival comes from Back or Forward.
pub fn expect_return() {
    STATE.with_borrow_mut(|state| state.is_returning = true);
}

pub fn follow_focus() {
    window_event_listener(ev::focusin, |event| {
        let around = std::iter::successors(Some(event_target::<Element>(&event)), |it| it.parent_element());
        STATE.with_borrow_mut(|state| state.focused = around.map(JsCast::unchecked_into).collect());
    });
    // A click on the background drops the focus on purpose.
    window_event_listener(ev::pointerdown, |_| STATE.with_borrow_mut(|state| state.focused.clear()));
}

/// Runs whenever the page has shown new data.
pub fn settle(address: &str) {
    let arrival = STATE.with_borrow_mut(|state| {
        std::mem::take(&mut state.has_moved).then(|| {
            let is_returning = std::mem::take(&mut state.is_returning);
            (state.places.get(address).filter(|_| is_returning).cloned(), state.held.take())
        })
    });
    match arrival {
        Some((Some(place), _)) => return_to(&place),
        Some((None, held)) => arrive(held),
        None => {}
    }
    keep_focus();
}

fn return_to(place: &Place) {
    for (scroller, offset) in scrollers().iter().zip(&place.offsets) {
        scroller.set_scroll_top(*offset);
    }
    let link = in_page("a[href]").into_iter().find(|link| link.get_attribute("href") == place.link);
    link.inspect(focus_without_scrolling);
}

fn arrive(held: Option<(HtmlElement, f64)>) {
    if let Some((link, top)) = held.filter(|(link, _)| link.is_connected()) {
        window().scroll_by_with_x_and_y(0.0, link.get_bounding_client_rect().top() - top);
    }
    // `:target` does not follow an address that a script has set.
    for marked in in_page("[data-target]") {
        let _ = marked.remove_attribute("data-target");
    }
    let id = location_hash().map(|hash| percent_decode_str(&hash).decode_utf8_lossy().into_owned());
    if let Some(anchor) = id.filter(|id| !id.is_empty()).and_then(|id| document().get_element_by_id(&id)) {
        let _ = anchor.set_attribute("data-target", "");
        anchor.scroll_into_view();
    }
    let _ = in_page("[autofocus]").first().map(HtmlElement::focus);
}

/// An element that is moved or removed loses the focus. It gets it back, or else the nearest one that is left does.
fn keep_focus() {
    if document().active_element().is_some_and(|element| element.tag_name() != "BODY") {
        return;
    }
    let focused = STATE.with_borrow(|state| state.focused.clone());
    let is_shown = |element: &&HtmlElement| element.get_bounding_client_rect().height() > 0.0;
    if let Some(element) = focused.iter().find(is_shown).filter(|element| element.tag_name() != "BODY") {
        if element.tab_index() < 0 {
            element.set_tab_index(-1);
        }
        focus_without_scrolling(element);
    }
}

fn scrollers() -> Vec<Element> {
    document().document_element().into_iter().chain(in_page("[data-scrolls]").into_iter().map(Into::into)).collect()
}

fn in_page(selector: &str) -> Vec<HtmlElement> {
    document().get_element_by_id("main").map(|main| descendants(&main, selector)).unwrap_or_default()
}
