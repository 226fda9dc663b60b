//! The command palette: jump to a skill, a part of the tree or a page, or route what was typed.

use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html::{Dialog, Input};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};

use super::{Actions, message, request};
use crate::dom::on_window;
use crate::error::{PageError, PageResult};
use crate::navigation::Navigation;
use crate::pages::RouteTask;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Destination {
    pub label: String,
    pub remark: String,
    /// None for the offer to route what was typed.
    pub address: Option<String>,
}

#[server(endpoint = "destinations", input = Json)]
async fn destinations(words: String) -> PageResult<Vec<Destination>> {
    crate::server::destinations(&crate::Visit::current()?, words.trim()).await
}

/// Without scripts it is a link to the searchable list.
#[component]
pub fn Palette() -> impl IntoView {
    let (dialog, input) = (NodeRef::<Dialog>::new(), NodeRef::<Input>::new());
    let (navigation, actions, failure) = (Navigation::get(), Actions::get(), RwSignal::new(None::<PageError>));
    let (found, chosen) = (RwSignal::new(Vec::<Destination>::new()), RwSignal::new(0_usize));
    // Enter may come before the answer to the last letter, and then waits for it.
    let (is_waiting, is_entered) = (StoredValue::new(false), StoredValue::new(false));
    let close = move || _ = dialog.get_untracked().map(|dialog| dialog.close());
    let typed = move || input.get_untracked().map(|input| input.value()).unwrap_or_default();
    let go = move |place: usize| {
        let Some(Destination { address, .. }) = found.read_untracked().get(place).cloned() else { return };
        close();
        match address {
            Some(address) => navigation.go(&address),
            None => actions.run(&request(RouteTask { task: typed(), scope: Default::default() }), drop),
        }
    };
    let search = move || {
        let words = typed();
        is_waiting.set_value(true);
        is_entered.set_value(false);
        spawn_local(async move {
            let answer = destinations(words.clone()).await;
            if typed() == words {
                failure.set(answer.as_ref().err().cloned());
                found.set(answer.unwrap_or_default());
                chosen.set(0);
                is_waiting.set_value(false);
                if is_entered.get_value() {
                    go(0);
                }
            }
        });
    };
    let open = move || {
        input.get_untracked().inspect(|input| input.set_value(""));
        let _ = dialog.get_untracked().map(|dialog| dialog.show_modal());
        search();
    };
    on_window(leptos::ev::keydown, move |event| {
        if (event.ctrl_key() || event.meta_key()) && event.key().eq_ignore_ascii_case("k") {
            event.prevent_default();
            open();
        }
    });
    // A frozen server never answers, so the page's own trouble counts too.
    let trouble = crate::live::Live::get().trouble;
    let excuse = move || {
        let error = failure.get().or(trouble.get())?;
        Some(view! { <p class="quiet">{message(&error.to_string())}</p> })
    };
    let press = move |event: KeyboardEvent| {
        let count = found.read_untracked().len().max(1);
        match event.key().as_str() {
            _ if event.is_composing() => return,
            "ArrowDown" => chosen.update(|place| *place = (*place + 1) % count),
            "ArrowUp" => chosen.update(|place| *place = (*place + count - 1) % count),
            "Enter" if is_waiting.get_value() => is_entered.set_value(true),
            "Enter" => go(chosen.get_untracked()),
            _ => return,
        }
        event.prevent_default();
    };
    let option = move |(place, Destination { label, remark, .. }): (usize, Destination)| {
        view! {
            <li role="option" id=format!("jump-{place}") aria-selected=(chosen.get() == place).to_string() on:click=move |_| go(place)>
                <strong>{label}</strong>
                <span>{remark}</span>
            </li>
        }
    };
    let options = move || found.get().into_iter().enumerate().map(option).collect_view();
    let active = move || (!found.read().is_empty()).then(|| format!("jump-{}", chosen.get()));
    let close_from_outside = move |event: MouseEvent| {
        if event.target() == dialog.get_untracked().map(Into::into) {
            close();
        }
    };
    view! {
        <a class="jump" href="/?view=list" aria-keyshortcuts="Control+K Meta+K" on:click=move |event| { event.prevent_default(); open() }>
            <span>"Jump to a skill"</span>
            <kbd aria-hidden="true">"Ctrl K"</kbd>
        </a>
        <dialog class="palette" aria-label="Jump to" node_ref=dialog on:click=close_from_outside>
            <input role="combobox" aria-label="Jump to" aria-expanded="true" aria-controls="jumps" aria-activedescendant=active
                placeholder="A skill, a branch, a page or a task" autocomplete="off" node_ref=input on:input=move |_| search() on:keydown=press />
            <ul id="jumps" role="listbox" aria-label="Places">{options}</ul>
            {excuse}
        </dialog>
    }
    .into_any()
}
