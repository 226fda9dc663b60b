//! Small controls.

use std::time::Duration;

use leptos::ev;
use leptos::html::Details;
use leptos::prelude::*;
use skilltree_model::SkillId;

use crate::dom::{after_render, closest, descendants};
use crate::links;

/// How long a button says that it has copied.
const COPIED: Duration = Duration::from_secs(2);

#[derive(Clone, PartialEq)]
pub struct Segment {
    pub label: &'static str,
    pub href: String,
    pub is_current: bool,
}

/// A row of links of which one is in force.
#[component]
pub fn Segments(label: &'static str, #[prop(into)] segments: Signal<Vec<Segment>>) -> impl IntoView {
    let link = |segment: Segment| {
        view! { <a href=segment.href data-noscroll="" aria-current=segment.is_current.then_some("true")>{segment.label}</a> }
    };
    view! { <nav class="segments" aria-label=label>{move || segments.get().into_iter().map(link).collect_view()}</nav> }
        .into_any()
}

/// Copies text. The style sheet hides it until the page is interactive.
#[component]
pub fn CopyButton(text: String, #[prop(default = "Copy")] label: &'static str) -> impl IntoView {
    let shown = ArcRwSignal::new(label);
    let said = shown.clone();
    let copy = move |_| {
        // Browsers have no clipboard for a page that came over plain HTTP from another machine.
        if window().is_secure_context() {
            let _ = window().navigator().clipboard().write_text(&text);
            said.set("Copied");
        } else {
            said.set("Copying needs HTTPS");
        }
        let said = said.clone();
        let _ = set_timeout(move || said.set(label), COPIED);
    };
    view! { <button type="button" class="button needs-script" on:click=copy>{move || shown.get()}</button> }.into_any()
}

/// A command or configuration to paste.
#[component]
pub fn Snippet(#[prop(into)] text: String) -> impl IntoView {
    view! {
        <div class="snippet">
            <pre tabindex="0"><code>{text.clone()}</code></pre>
            <CopyButton text />
        </div>
    }
    .into_any()
}

/// Three dots that open a list. Escape or any other click closes it.
#[component]
pub fn Menu(label: &'static str, #[prop(optional)] class: &'static str, children: Children) -> impl IntoView {
    let (menu, is_open) = (NodeRef::<Details>::new(), RwSignal::new(false));
    Effect::new(move || {
        let Some(menu) = menu.get().filter(|menu| is_open.get() || menu.open()) else { return };
        let Some(summary) = descendants(&menu, "summary").pop() else { return };
        let (clicked, opener) = (menu.clone(), summary.clone());
        let clicks = window_event_listener(ev::click, move |click| {
            if closest(&click, "summary").as_ref() != Some(&opener) {
                let menu = clicked.clone();
                after_render(move || menu.set_open(false));
            }
        });
        let keys = window_event_listener(ev::keydown, move |event| {
            if event.key() == "Escape" {
                menu.set_open(false);
                let _ = summary.focus();
            }
        });
        on_cleanup(move || {
            clicks.remove();
            keys.remove();
        });
    });
    let toggle = move |_| is_open.set(menu.get_untracked().is_some_and(|menu| menu.open()));
    view! {
        <details class="menu" node_ref=menu on:toggle=toggle>
            <summary class=class aria-label=label title=label>"···"</summary>
            {children()}
        </details>
    }
    .into_any()
}

pub fn badge(tone: &'static str, text: impl ToString) -> AnyView {
    view! { <span class=format!("badge {tone}")>{text.to_string()}</span> }.into_any()
}

/// Stands where a list would be.
pub fn empty(text: &'static str) -> AnyView {
    view! { <p class="empty">{text}</p> }.into_any()
}

pub fn skill_link(id: &SkillId) -> AnyView {
    view! { <a href=links::skill(id.as_str())>{id.to_string()}</a> }.into_any()
}
