//! The form whose fields become the address.

use leptos::ev::{Event, SubmitEvent};
use leptos::html::Form;
use leptos::prelude::*;
use leptos_router::hooks::use_location;

use super::post::encoded_fields;
use crate::dom::after_render;
use crate::navigation::Navigation;

/// Its fields should take their `value` from the address. They return to it when something else changes the address.
#[component]
pub fn Search(
    #[prop(into)] action: String,
    #[prop(optional)] class: &'static str,
    #[prop(optional, into)] role: Option<&'static str>,
    /// The name of a field that sends the form at each change.
    #[prop(optional)]
    instant: &'static str,
    children: Children,
) -> impl IntoView {
    let (navigation, location, form) = (Navigation::get(), use_location(), NodeRef::<Form>::new());
    let (path, sent) = (StoredValue::new(action.clone()), StoredValue::new(None::<String>));
    let address = move || {
        let fields = form.get_untracked().as_ref().and_then(encoded_fields).unwrap_or_default();
        let query = fields.split('&').filter(|pair| !pair.ends_with('=')).collect::<Vec<_>>().join("&");
        sent.set_value(Some(query.clone()));
        if query.is_empty() { path.get_value() } else { format!("{}?{query}", path.read_value().as_str()) }
    };
    let follow_address = move |query: &String, _: Option<&String>, _| {
        if sent.write_value().take().as_ref() != Some(query) {
            // Only once the fields have their new values. Otherwise Firefox takes an emptied date for a half-typed one.
            after_render(move || _ = form.try_get_untracked().flatten().inspect(|form| form.reset()));
        }
    };
    Effect::watch(move || location.search.get(), follow_address, false);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        navigation.go(&address());
    };
    let input = move |event: Event| {
        let field = event_target::<web_sys::Element>(&event);
        // A search is one step of the history, however many letters it has.
        let is_refining = field.tag_name() == "INPUT" && location.query.read_untracked().get_str(instant).is_some();
        match field.get_attribute("name") {
            Some(name) if name == instant && is_refining => navigation.replace(&address()),
            Some(name) if name == instant => navigation.go(&address()),
            _ => {}
        }
    };
    view! { <form action=action class=class role=role node_ref=form on:submit=submit on:input=input>{children()}</form> }
        .into_any()
}
