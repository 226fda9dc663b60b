//! Sends a served page's forms without leaving it, and works its small controls.

use std::time::Duration;

use gloo_net::http::Request;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::NavigateOptions;
use skilltree_model::Error;
use web_sys::wasm_bindgen::JsCast;
use web_sys::{
    Event, FormData, HtmlElement, HtmlFormElement, HtmlInputElement, KeyboardEvent, SubmitEvent, UrlSearchParams,
};

use super::{Page, on, select, select_all, within};
use crate::components::sentence;
use crate::error::PageError;

const OPEN_MENU: &str = "details.menu[open]";

pub fn listen(page: Page) {
    on("submit", move |event: SubmitEvent| _ = submit(page, &event));
    on("input", move |event: Event| {
        let form = within(&event, "[data-instant]").and_then(|_| within(&event, "form"));
        if let Some(form) = form {
            // A search is one step of the history, however many letters it has.
            let is_refining = within(&event, "input[value]").is_some();
            search(page, form.unchecked_ref(), None, is_refining);
        }
    });
    on("change", |event: Event| {
        let form = within(&event, ".drop input").and_then(|_| within(&event, "form"));
        let _ = form.map(|form| form.unchecked_ref::<HtmlFormElement>().request_submit());
    });
    on("click", |event: Event| {
        within(&event, "[data-tick-all]").inspect(|_| tick_all());
        within(&event, "[data-copy]").inspect(copy);
        if within(&event, ".menu > summary").is_none() {
            select_all(OPEN_MENU).iter().for_each(|menu| _ = menu.remove_attribute("open"));
        }
    });
    on("keydown", |event: KeyboardEvent| {
        if let Some(summary) = select(&format!("{OPEN_MENU} > summary")).filter(|_| event.key() == "Escape") {
            summary.click();
            let _ = summary.focus();
        }
    });
}

fn submit(page: Page, event: &SubmitEvent) -> Option<()> {
    let form: HtmlFormElement = within(event, "#served form")?.unchecked_into();
    // Not the properties, which fields of the same names would hide.
    let (method, action) = (form.get_attribute("method").unwrap_or_default(), form.get_attribute("action"));
    if !method.eq_ignore_ascii_case("post") {
        event.prevent_default();
        return search(page, &form, event.submitter(), false);
    }
    let action = action.filter(|action| action.starts_with("/api/"))?;
    event.prevent_default();
    let fields = fields(&form, event.submitter()).filter(|_| !form.has_attribute("aria-busy"))?;
    form.set_attribute("aria-busy", "true").ok()?;
    spawn_local(async move {
        if post(page, &action, &fields).await == Sent::Done {
            form.reset();
        }
        let _ = form.remove_attribute("aria-busy");
    });
    Some(())
}

fn fields(form: &HtmlFormElement, button: Option<HtmlElement>) -> Option<UrlSearchParams> {
    let data = FormData::new_with_form(form).ok()?;
    let fields = UrlSearchParams::new_with_str_sequence_sequence(&data).ok()?;
    if let Some((name, value)) =
        button.and_then(|button| button.get_attribute("name").zip(button.get_attribute("value")))
    {
        fields.append(&name, &value);
    }
    Some(fields)
}

fn search(page: Page, form: &HtmlFormElement, button: Option<HtmlElement>, replace: bool) -> Option<()> {
    let query = String::from(fields(form, button)?.to_string());
    let filled: Vec<&str> = query.split('&').filter(|pair| !pair.ends_with('=')).collect();
    let here = location_pathname()?;
    let path = form.get_attribute("action").filter(|action| !action.is_empty()).unwrap_or_else(|| here.clone());
    let address = format!("{path}?{}", filled.join("&"));
    let options = NavigateOptions { replace, scroll: path != here, ..NavigateOptions::default() };
    page.go_with(address.trim_end_matches('?'), options);
    Some(())
}

#[derive(PartialEq)]
pub enum Sent {
    Done,
    /// It was done, and the page is on its way elsewhere.
    Redirected,
    Refused,
}

/// Calls a server function. Its error is shown, and so is its result if that is text.
pub async fn post(page: Page, action: &str, fields: &UrlSearchParams) -> Sent {
    page.notice.set(None);
    let answer = async {
        let request = Request::post(action).header("accept", "application/json");
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        let response = request.body(fields.to_string())?.send().await?;
        Ok::<_, gloo_net::Error>((response.ok(), response.headers().get("location"), response.text().await?))
    };
    let failure = match page.while_sending(answer).await {
        Ok((true, redirect, body)) => {
            if let Ok(text) = serde_json::from_slice(body.as_bytes()) {
                page.tell(text, false);
            }
            match &redirect {
                Some(address) => page.go(address),
                None => page.refresh(),
            }
            return if redirect.is_some() { Sent::Redirected } else { Sent::Done };
        }
        Ok((false, _, body)) => serde_json::from_slice::<PageError>(body.as_bytes()).map_or(body, |it| it.to_string()),
        Err(_) => Error::Unreachable { cause: "the connection failed".to_owned() }.with_hint(),
    };
    page.tell(sentence(failure.trim()), true);
    // A refusal often means that the page was out of date.
    page.refresh();
    Sent::Refused
}

/// Ticks each box of the scan's list; or none, if all were.
fn tick_all() {
    let is_wanted = select(".scan [type=checkbox]:enabled:not(:checked)").is_some();
    for tick in select_all(".scan [type=checkbox]:enabled") {
        tick.unchecked_ref::<HtmlInputElement>().set_checked(is_wanted);
    }
}

fn copy(button: &HtmlElement) {
    // Browsers have no clipboard for a page that came over plain HTTP from another machine.
    if window().is_secure_context() {
        let _ = window().navigator().clipboard().write_text(&button.get_attribute("data-copy").unwrap_or_default());
        let Some(label) = button.first_child().filter(|label| label.node_value().as_deref() != Some("Copied")) else {
            return;
        };
        let before = label.node_value();
        label.set_node_value(Some("Copied"));
        let _ = set_timeout(move || label.set_node_value(before.as_deref()), Duration::from_secs(2));
    }
}
