//! Offers skills' ids while someone types in a field that takes them.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlInputElement, HtmlTextAreaElement, KeyboardEvent};

use super::{on, select, within};
use crate::pages::suggest_skills;

const MOST: usize = 8;

pub fn listen() {
    on("input", |event: Event| {
        if let Some(field) = within(&event, "[list=skill-ids]") {
            fill("#skill-ids", "option", field.unchecked_into());
        } else if let Some(field) = within(&event, ".offers input") {
            fill(".offers span", "button", field.unchecked_into());
        }
    });
    on("keydown", |event: KeyboardEvent| {
        // Enter in the picker's search would send the form around it.
        if event.key() == "Enter" && within(&event, ".offers input").is_some() {
            event.prevent_default();
        }
    });
    on("click", |event: Event| _ = within(&event, ".offers button").and_then(|offer| pick(&offer)));
}

/// Fills a list with an element for each skill that has the field's words and is not picked yet.
fn fill(list: &'static str, tag: &'static str, field: HtmlInputElement) {
    spawn_local(async move {
        let words = field.value();
        let ids = suggest_skills(words.clone(), MOST).await.unwrap_or_default();
        let Some(list) = select(list).filter(|_| field.value() == words) else { return };
        list.set_text_content(None);
        let text = picked().map(|picked| picked.value()).unwrap_or_default();
        for id in ids.iter().filter(|id| !text.split([',', ' ', '\n']).any(|picked| picked == id.as_str())) {
            let Ok(offer) = document().create_element(tag) else { return };
            let _ = offer.set_attribute("value", id.as_str());
            if tag == "button" {
                let _ = offer.set_attribute("type", "button");
                offer.set_class_name("button");
                offer.set_text_content(Some(&format!("+ {id}")));
            }
            let _ = list.append_child(&offer);
        }
    });
}

fn picked() -> Option<HtmlTextAreaElement> {
    select("textarea[name=skills]").map(JsCast::unchecked_into)
}

fn pick(offer: &Element) -> Option<()> {
    let (field, id) = (picked()?, offer.get_attribute("value")?);
    field.set_value(&match field.value().trim().trim_end_matches(',') {
        "" => id,
        others => format!("{others}, {id}"),
    });
    offer.remove();
    select(".offers input")?.focus().ok()
}
