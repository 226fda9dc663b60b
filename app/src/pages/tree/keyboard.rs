//! The tree by keyboard, as the ARIA pattern for a tree view has it.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::canvas::Canvas;
use super::data::TreeData;
use crate::dom::closest;
use crate::links::TreeAddress;
use crate::navigation::Navigation;

#[derive(Clone, Copy)]
pub struct Keyboard {
    canvas: Canvas,
    data: Memo<TreeData>,
    navigation: Navigation,
}

impl Keyboard {
    pub fn new(canvas: Canvas, data: Memo<TreeData>) -> Self {
        Self { canvas, data, navigation: Navigation::get() }
    }

    /// Tab stops at one item of the tree. The server marks none, so that without scripts it stops at each.
    pub fn keep_one_tab_stop(self) {
        let items = self.canvas.items();
        let first = |state| items.iter().find(|item| item.matches(state) == Ok(true));
        let stop = [":focus", "[tabindex='0']", "[aria-selected=true]", "*"].into_iter().find_map(first);
        for item in &items {
            item.set_tab_index(if Some(item) == stop { 0 } else { -1 });
        }
    }

    pub fn press(self, event: &KeyboardEvent) {
        let item =
            closest(event, "[role=treeitem]").filter(|_| !(event.ctrl_key() || event.meta_key() || event.alt_key()));
        item.and_then(|item| self.act(&event.key(), &item)).inspect(|()| event.prevent_default());
    }

    /// None for a key that means nothing here.
    fn act(self, key: &str, item: &HtmlElement) -> Option<()> {
        let items = self.canvas.items();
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
            ("F2", _) => return self.organize(item),
            ("+" | "=" | "-" | "0", _) => {
                self.canvas.zoom_by_key(key);
                None
            }
            _ if key.chars().count() == 1 && key != "/" => {
                let begins = |other: &&HtmlElement| {
                    other.text_content().is_some_and(|name| name.to_lowercase().starts_with(&key.to_lowercase()))
                };
                items[place + 1..].iter().chain(&items[..place]).find(begins).cloned()
            }
            _ => return None,
        };
        if let Some(next) = next {
            next.focus().ok()?;
            self.canvas.reveal(&next);
        }
        Some(())
    }

    /// Opens the form that moves a skill, or renames a category or branch.
    fn organize(self, item: &HtmlElement) -> Option<()> {
        let TreeData { address, open, .. } = self.data.get_untracked();
        let (open, focus, from) = match item.get_attribute("data-skill") {
            Some(skill) => (open, format!("skill:{skill}"), address.from),
            None => item.get_attribute("data-place").map(|place| (place.clone(), place, 0))?,
        };
        self.navigation.go(&TreeAddress { open: Some(open), organize: Some(focus), from, ..address }.href());
        Some(())
    }
}
