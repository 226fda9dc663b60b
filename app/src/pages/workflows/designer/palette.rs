//! Searching the library for a step, to drag onto the canvas or to add with a click or Enter.

use leptos::ev::{DragEvent, KeyboardEvent};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::data::{Candidate, search};
use super::desk::Desk;
use crate::components::{keyed, sentence};
use crate::live::Live;

/// A type of our own, so that text dragged from elsewhere adds no step.
const DRAGGED: &str = "application/x-skilltree-step";

pub fn palette(desk: Desk) -> AnyView {
    let (words, library) = (RwSignal::new(String::new()), Live::get().library());
    // With the words that they answer.
    let found = RwSignal::new((String::new(), Vec::<Candidate>::new()));
    let wants_first = StoredValue::new(false);
    let add_first = move || {
        let (answered, candidates) = found.get_untracked();
        // Enter may come before the answer to what was typed.
        wants_first.set_value(answered != words.get_untracked());
        if let Some(first) = candidates.first().filter(|_| !wants_first.get_value()) {
            desk.add(&first.id, first.is_command, None);
        }
    };
    Effect::new(move || {
        let (asked, _) = (words.get(), library.get());
        spawn_local(async move {
            match search(asked.clone()).await {
                _ if words.try_get_untracked().as_ref() != Some(&asked) => {}
                Ok(candidates) => {
                    found.set((asked, candidates));
                    if wants_first.get_value() {
                        add_first();
                    }
                }
                Err(error) => desk.notice.set(sentence(&error.to_string())),
            }
        });
    });
    // What is typed next is a new search, and no addition to the last.
    let replace_search = |event: leptos::ev::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    let person = Candidate { id: String::new(), summary: "Done by hand, with no skill".to_owned(), is_command: false };
    let is_fruitless = move || found.with(|(answered, candidates)| candidates.is_empty() && !answered.is_empty());
    view! {
        <aside class="flow-palette needs-script" aria-label="Library">
            <input type="search" aria-label="Search the library" placeholder="Search the library"
                on:focus=replace_search
                on:input=move |event| words.set(event_target_value(&event))
                on:keydown=move |event: KeyboardEvent| if event.key() == "Enter" { add_first() } />
            <p class="quiet" hidden=move || !is_fruitless()>"No skill has those words."</p>
            <div>{keyed(move || found.get().1, |it| it.id.clone(), move |it| offer(desk, it.get_untracked()))}</div>
            {offer(desk, person)}
        </aside>
    }
    .into_any()
}

fn offer(desk: Desk, Candidate { id, summary, is_command }: Candidate) -> AnyView {
    let name = if is_command { format!("/{id}") } else { id.clone() };
    let label = if id.is_empty() { "A person's step".to_owned() } else { name.clone() };
    let start = move |event: DragEvent| {
        if let Some(data) = event.data_transfer() {
            let _ = data.set_data(DRAGGED, &format!(":{name}"));
        }
    };
    view! {
        <button type="button" draggable="true" on:dragstart=start on:click=move |_| desk.add(&id, is_command, None)>
            <strong>{label}</strong>
            <span class="quiet">{summary}</span>
        </button>
    }
    .into_any()
}

/// The id that was dropped, and whether it is a command's.
pub fn dropped_step(event: &DragEvent) -> Option<(String, bool)> {
    let data = event.data_transfer()?.get_data(DRAGGED).ok()?;
    let name = data.strip_prefix(':')?;
    Some((name.trim_start_matches('/').to_owned(), name.starts_with('/')))
}
