//! Lights up each agent's route as it happens.

use leptos::prelude::*;
use skilltree_model::{Event, EventDetail};
use web_sys::js_sys::Date;

use super::data::TreeData;
use crate::links::TreeAddress;
use crate::navigation::Navigation;

/// Where the reader is at work, and must not have the page change under them.
const IN_USE: &str = "main :is(.map:active, .node:hover, .map :focus-visible, .panel :focus, .correction[open])";

/// For so many milliseconds, what the reader has opened stays open.
const READING_TIME: f64 = 10_000.0;

/// It never replaces a route that the reader asked for.
pub fn follow_agents(data: Memo<TreeData>) {
    let (navigation, followed) = (Navigation::get(), StoredValue::new(None::<String>));
    let (opened, opened_at) = (Memo::new(move |_| data.read().address.open.clone()), StoredValue::new(0.0));
    Effect::new(move || opened.with(|_| opened_at.set_value(Date::now())));
    let last_route = Memo::new(move |_| data.read().last_route.clone());
    let show = move |event: &Option<Event>, before: Option<&Option<Event>>, _| {
        let is_new = |event: &&Event| before.and_then(Option::as_ref).is_none_or(|before| before.id != event.id);
        let Some(Event { id, actor, channel, detail: EventDetail::Route { .. }, .. }) = event.as_ref().filter(is_new)
        else {
            return;
        };
        // The page follows an agent in the browser by itself.
        let is_by_agent = actor != "owner" && channel != "webmcp";
        let address = data.read_untracked().address.clone();
        let is_watching = !address.is_list
            && address.words.is_none()
            && address.organize.is_none()
            && (address.route.is_none() || address.route == followed.get_value())
            && document().query_selector(IN_USE) == Ok(None);
        if is_by_agent && is_watching {
            followed.set_value(Some(id.clone()));
            let is_reading = Date::now() - opened_at.get_value() < READING_TIME;
            let address = if is_reading { address } else { TreeAddress { open: None, from: 0, ..address } };
            navigation.replace(&TreeAddress { route: Some(id.clone()), ..address }.href());
        }
    };
    Effect::watch(move || last_route.get(), show, false);
}
