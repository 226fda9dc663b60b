//! The designer. It loads its workflow once, so no change elsewhere costs unsaved work; only the library is live.

mod canvas;
mod data;
mod desk;
mod inspector;
mod palette;
mod saving;
mod scene;
mod viewport;

use std::collections::BTreeSet;

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;
use skilltree_model::workflow::{Draft, Node};

use self::data::{Start, designer_page, look_up};
use self::desk::{Desk, name_reference};
use self::inspector::typing;
use self::saving::Saving;
use super::{generate_link, runs_link};
use crate::components::{Loaded, keyed, load};
use crate::dom::on_window;
use crate::links;
use crate::live::{Follow, Live};
use crate::navigation::Navigation;

#[component]
pub fn DesignerPage() -> impl IntoView {
    let path = use_params_map();
    let data = load(Follow::Nothing, move || path.read().get("name"), designer_page);
    let name = |start: &Start| start.workflow.name.clone();
    view! { <Loaded data view=move |start| keyed(move || [start.get()], name, |start| designer(start.get_untracked())) /> }
}

fn designer(Start { stored, workflow, points, references }: Start) -> AnyView {
    let project = stored.as_ref().and_then(|stored| stored.arrangement.project.clone()).unwrap_or_default();
    let desk = Desk::new(Draft { workflow, points, project }, references);
    let saving = Saving::new(desk, stored);
    follow_library(desk);
    Navigation::get().protect(saving.has_changes.into());
    on_window(ev::keydown, move |event| shortcut(desk, saving, &event));
    view! {
        <div class="designer">
            {bar(desk, saving)}
            <p class="callout unsure lacks-script">"The designer needs the interactive client. Without it, use " <code>"skilltree workflow show"</code> " and " <code>"import"</code> "."</p>
            {saving.outcome()}
            <div class="flow-desk">{palette::palette(desk)} {canvas::canvas(desk)} {inspector::inspector(desk)}</div>
        </div>
    }
    .into_any()
}

/// Keeps what validation knows of the steps' skills, and of a new workflow's name, current.
fn follow_library(desk: Desk) {
    let library = Live::get().library();
    let wanted: Memo<BTreeSet<String>> = Memo::new(move |_| {
        let workflow = &desk.draft.read().workflow;
        let name = (!desk.has_name.get()).then(|| name_reference(workflow));
        workflow.nodes.iter().filter_map(Node::reference).chain(name).collect()
    });
    Effect::new(move || {
        let (asked, _) = (wanted.get(), library.get());
        spawn_local(async move {
            // A server that does not answer is reported by the page's banner, and asked again when that goes.
            if let Ok(references) = look_up(asked.clone()).await
                && wanted.try_get_untracked() == Some(asked)
            {
                desk.references.set(references);
            }
        });
    });
}

fn shortcut(desk: Desk, saving: Saving, event: &KeyboardEvent) {
    // The library's search is no part of the draft, and keeps the browser's own undo.
    let is_in_search = event_target::<web_sys::Element>(event).matches("[type=search]") == Ok(true);
    match event.key().to_ascii_lowercase().as_str() {
        _ if !(event.ctrl_key() || event.meta_key()) || event.alt_key() => return,
        "s" => saving.save(None),
        _ if is_in_search => return,
        "z" if !event.shift_key() => desk.undo(),
        "z" | "y" => desk.redo(),
        _ => return,
    }
    event.prevent_default();
}

fn bar(desk: Desk, saving: Saving) -> AnyView {
    let name = Memo::new(move |_| saving.stored.read().as_ref().map(|stored| stored.name.clone()));
    let title = move || name.get().map_or("New workflow".to_owned(), |name| name.to_string());
    let links = move || {
        let name = name.get()?;
        let is_ready = move || !saving.has_changes.get() && desk.problems.read().is_empty();
        let (generate, history) = (generate_link(&name), links::history(&name, None));
        Some(view! {
            <a class="button" href=history>"History"</a>
            <a class="button" href=runs_link(&name)>"Runs"</a>
            <a class="button" href=move || is_ready().then(|| generate.clone()) role="link"
                aria-disabled=move || (!is_ready()).then_some("true")
                title=move || (!is_ready()).then_some("Fix the problems and save first")>"Generate"</a>
        })
    };
    let is_archived = move || saving.stored.read().as_ref().is_some_and(|stored| !stored.is_active);
    let is_saved = move || !saving.has_changes.get() && name.read().is_some();
    view! {
        <Title text=title />
        <header class="flow-bar">
            <h1 class:visually-hidden=move || name.read().is_none()>{title}</h1>
            <a class="badge unsure" href="/archived" hidden=move || !is_archived()>"Archived"</a>
            <input class="needs-script" aria-label="Name" placeholder="Name, such as ship-notes" maxlength="64"
                hidden=move || name.read().is_some() prop:value=move || desk.draft.read().workflow.name.clone()
                on:input=typing(desk, "name", 0, |draft, _| Some(&mut draft.workflow.name)) />
            <input class="needs-script description" aria-label="Description" placeholder="What it does, and when to use it"
                prop:value=move || desk.draft.read().workflow.description.clone()
                on:input=typing(desk, "description", 0, |draft, _| Some(&mut draft.workflow.description)) />
            <p class="actions">
                <button type="button" class="button" disabled=move || desk.past.read().is_empty() on:click=move |_| desk.undo()>"Undo"</button>
                <button type="button" class="button" disabled=move || desk.future.read().is_empty() on:click=move |_| desk.redo()>"Redo"</button>
                {links}
                <button type="button" class="button needs-script" class:primary=move || !is_saved() on:click=move |_| saving.save(None)>
                    {move || if is_saved() { "Saved" } else { "Save" }}
                </button>
            </p>
        </header>
    }
    .into_any()
}
