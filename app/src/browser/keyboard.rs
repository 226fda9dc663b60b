//! The tree by keyboard, as the ARIA pattern for a tree view has it.

use leptos::prelude::*;
use leptos_router::NavigateOptions;
use web_sys::wasm_bindgen::JsCast;
use web_sys::{Event, HtmlElement, KeyboardEvent, UrlSearchParams};

use super::{Page, canvas, on, select, select_all, within};

const ITEM: &str = "[role=treeitem]";

pub fn listen(page: Page) {
    on("focusin", |event: Event| _ = within(&event, ITEM).inspect(|_| keep_one_tab_stop()));
    on("keydown", move |event: KeyboardEvent| {
        if event.ctrl_key()
            || event.meta_key()
            || event.alt_key()
            || within(&event, "input, textarea, select").is_some()
        {
            return;
        }
        let handled = match (event.key().as_str(), within(&event, ITEM)) {
            ("/", _) => select("#served [type=search]").and_then(|field| field.focus().ok()),
            (key, Some(item)) => press(page, key, &item),
            _ => None,
        };
        handled.inspect(|()| event.prevent_default());
    });
}

/// Tab stops at one item of the tree. The server marks none, so that without scripts it stops at each.
pub fn keep_one_tab_stop() {
    let chosen = [":focus", "[tabindex='0']", "[aria-selected=true]", ""];
    let stop = chosen.into_iter().find_map(|state| select(&format!("{ITEM}{state}")));
    for item in select_all(ITEM) {
        item.set_tab_index(if Some(&item) == stop.as_ref() { 0 } else { -1 });
    }
}

fn press(page: Page, key: &str, item: &HtmlElement) -> Option<()> {
    let items = select_all(ITEM);
    let place = items.iter().position(|other| other == item)?;
    let next = match (key, item.get_attribute("aria-expanded").as_deref()) {
        (" ", _) | ("ArrowRight", Some("false")) | ("ArrowLeft", Some("true")) => {
            item.click();
            None
        }
        ("ArrowDown", _) | ("ArrowRight", Some(_)) => items.get(place + 1).cloned(),
        ("ArrowRight", None) => None,
        ("ArrowUp", _) => items[..place].last().cloned(),
        ("ArrowLeft", _) => item.closest(".fan").ok()??.previous_element_sibling().map(JsCast::unchecked_into),
        ("Home", _) => items.first().cloned(),
        ("End", _) => items.last().cloned(),
        ("F2", _) => return organize(page, item),
        ("+" | "=" | "-" | "0", _) => return canvas::zoom(key),
        _ if key.chars().count() == 1 => {
            let begins = |other: &&HtmlElement| {
                other
                    .text_content()
                    .is_some_and(|name| name.get(..key.len()).is_some_and(|it| it.eq_ignore_ascii_case(key)))
            };
            items[place + 1..].iter().chain(&items[..place]).find(begins).cloned()
        }
        _ => return None,
    };
    if let Some(next) = next {
        next.focus().ok()?;
        canvas::reveal(&next);
    }
    Some(())
}

/// Opens the form that moves a skill, or renames a category or branch.
fn organize(page: Page, item: &HtmlElement) -> Option<()> {
    let query = UrlSearchParams::new_with_str(&location().search().ok()?).ok()?;
    let (open, id) = match item.get_attribute("data-skill") {
        Some(skill) => (item.closest("li[data-key*='/']").ok()??.get_attribute("data-key")?, skill),
        None => item.get_attribute("data-place").map(|place| (place.clone(), place))?,
    };
    query.set("open", &open);
    query.set("organize", &if item.has_attribute("data-skill") { format!("skill:{id}") } else { id });
    let options = NavigateOptions { scroll: false, ..NavigateOptions::default() };
    page.go_with(&format!("/?{}", String::from(query.to_string())), options);
    Some(())
}
