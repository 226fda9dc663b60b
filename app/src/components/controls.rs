//! Small controls.

use std::time::Duration;

use leptos::prelude::*;

pub struct Segment {
    pub label: &'static str,
    pub href: String,
    pub is_current: bool,
}

/// A row of links of which one is in force.
#[component]
pub fn Segments(label: &'static str, segments: Vec<Segment>) -> impl IntoView {
    let link = |segment: Segment| {
        view! { <a href=segment.href data-noscroll="" aria-current=segment.is_current.then_some("true")>{segment.label}</a> }
    };
    view! { <nav class="segments" aria-label=label>{segments.into_iter().map(link).collect_view()}</nav> }
}

/// Copies text. The style sheet hides it until the page is interactive.
#[component]
pub fn CopyButton(text: String, #[prop(default = "Copy")] label: &'static str) -> impl IntoView {
    let is_copied = RwSignal::new(false);
    let copy = move |_| {
        // Browsers have no clipboard for a page that came over plain HTTP from another machine.
        if window().is_secure_context() {
            let _ = window().navigator().clipboard().write_text(&text);
            is_copied.set(true);
            let _ = set_timeout(move || _ = is_copied.try_set(false), Duration::from_secs(2));
        }
    };
    view! {
        <button type="button" class="button needs-script" on:click=copy>
            {move || if is_copied.get() { "Copied" } else { label }}
        </button>
    }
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
}
